/* html_links - which attributes and elements of a page hold links, and of what kind. */
#include "base/scan.h"
#include "web/html/keyword.h"
#include "web/http/headers.h"
#include "web/links/extractor.h"
#include "web/links/lazy.h"
#include "web/session/action.h"

/* These run for every attribute of a page and do little, so the overhead of a call would dominate. */
#define HOT __attribute__((always_inline)) static inline

enum role {
    AS_NONE,
    AS_LINK,
    AS_ASSET,
    AS_FRAME, /* an embed that may be a page */
    AS_SRCSET,
    AS_CSS,
    AS_LAZY,        /* an embed if it looks like one, since pages use these names for other things too */
    AS_LAZY_IMAGE,  /* only if it names an image, since that name more often holds something else */
    AS_LAZY_SOURCE, /* an embed whatever it looks like, unless it is code */
    AS_LAZY_SET,    /* a srcset, less the candidates that are code */
    AS_TEXT,        /* no link, though it is one on other elements */
    AS_REL,         /* as the rel attribute says */
    AS_BUTTON,      /* an embed if type=image */
    AS_PARAM,       /* an embed if name=movie */
    AS_META,        /* a refresh, or orders for robots */
    AS_DOCUMENT,
};

enum attribute {
    OTHER,
#define ATTRIBUTE(id, name, anywhere, in_svg) id,
#include "web/links/html_attributes.def"
    ATTRIBUTE_COUNT
};

_Static_assert(ATTRIBUTE_COUNT <= 64, "those that a tag has had are the bits of a word");

static const struct str names[ATTRIBUTE_COUNT] = {
#define ATTRIBUTE(id, name, anywhere, in_svg) [id] = STR_INIT(name),
#include "web/links/html_attributes.def"
};

static const struct {
    uint8_t anywhere, in_svg;
} general_roles[ATTRIBUTE_COUNT] = {
#define ATTRIBUTE(id, name, anywhere, in_svg) [id] = {AS_##anywhere, AS_##in_svg},
#include "web/links/html_attributes.def"
};

#define LAZY_SOURCES                                                                                 \
    [DATA_SRC] = AS_LAZY_SOURCE, [DATA_LAZY_SRC] = AS_LAZY_SOURCE, [DATA_ORIGINAL] = AS_LAZY_SOURCE, \
    [DATA_ORIGINAL_SRC] = AS_LAZY_SOURCE
#define IMAGE_ROLES                                                                             \
    {                                                                                           \
        [SRC] = AS_ASSET, [SRCSET] = AS_SRCSET,                                                 \
        LAZY_SOURCES, [DATA_ACTUALSRC] = AS_LAZY_SOURCE, [DATA_CFSRC] = AS_LAZY_SOURCE,         \
        [DATA_ECHO] = AS_LAZY_SOURCE, [DATA_FLICKITY_LAZYLOAD] = AS_LAZY_SOURCE,                \
        [DATA_SPLIDE_LAZY] = AS_LAZY_SOURCE, [DATA_IMAGE] = AS_LAZY, [DATA_URL] = AS_LAZY_IMAGE \
    }

static const uint8_t roles[HTML_TAG_COUNT][ATTRIBUTE_COUNT] = {
    [HTML_A] = {[HREF] = AS_LINK},
    [HTML_AREA] = {[HREF] = AS_LINK},
    [HTML_LINK] = {[HREF] = AS_REL, [IMAGESRCSET] = AS_SRCSET},
    [HTML_META] = {[CONTENT] = AS_META},
    [HTML_IMG] = IMAGE_ROLES,
    [HTML_IMAGE] = IMAGE_ROLES, /* which a browser takes for <img> */
    [HTML_AMP_IMG] = IMAGE_ROLES,
    [HTML_SOURCE] = IMAGE_ROLES,
    [HTML_INPUT] = {[SRC] = AS_BUTTON, [DATA_ORIGINAL] = AS_TEXT},
    [HTML_TEXTAREA] = {[DATA_ORIGINAL] = AS_TEXT},
    [HTML_SCRIPT] = {[SRC] = AS_ASSET},
    [HTML_FRAME] = {[SRC] = AS_FRAME},
    [HTML_IFRAME] = {[SRC] = AS_FRAME, [SRCDOC] = AS_DOCUMENT, LAZY_SOURCES},
    [HTML_VIDEO] = {[SRC] = AS_ASSET, [POSTER] = AS_ASSET, [DATA_POSTER] = AS_LAZY_SOURCE, LAZY_SOURCES},
    [HTML_AUDIO] = {[SRC] = AS_ASSET, LAZY_SOURCES},
    [HTML_TRACK] = {[SRC] = AS_ASSET},
    [HTML_EMBED] = {[SRC] = AS_FRAME, LAZY_SOURCES},
    [HTML_OBJECT] = {[DATA] = AS_FRAME},
    [HTML_PARAM] = {[VALUE] = AS_PARAM},
    [HTML_BODY] = {[BACKGROUND] = AS_ASSET},
    [HTML_TABLE] = {[BACKGROUND] = AS_ASSET},
    [HTML_THEAD] = {[BACKGROUND] = AS_ASSET},
    [HTML_TBODY] = {[BACKGROUND] = AS_ASSET},
    [HTML_TFOOT] = {[BACKGROUND] = AS_ASSET},
    [HTML_TR] = {[BACKGROUND] = AS_ASSET},
    [HTML_TD] = {[BACKGROUND] = AS_ASSET},
    [HTML_TH] = {[BACKGROUND] = AS_ASSET},
};

static struct keyword_index by_name;
static struct html_watch watch;

__attribute__((constructor)) static void index_names(void)
{
    keyword_index(&by_name, names, COUNT_OF(names));
    /* SVG's presentation attributes need no watching, since its tags are never passed over. */
    for (enum attribute attribute = OTHER + 1; attribute < ATTRIBUTE_COUNT; attribute++)
        if (general_roles[attribute].anywhere != AS_NONE || general_roles[attribute].in_svg != AS_CSS)
            html_watch(&watch, names[attribute]);
}

/* A page or a srcdoc, and the token that we are at. */
struct page {
    struct extractor *extractor;
    struct extractor_value *outer;
    struct html html;
    struct html_token token;
};

static size_t nesting_of(const struct extractor_value *outer)
{
    return outer ? outer->escapes : 0;
}

HOT enum attribute identify(const struct page *page, struct str name)
{
    enum attribute attribute = keyword_find(&by_name, name);
    if (page->html.syntax == HTML_SYNTAX_HTML)
        return attribute;
    if (str_ends(name, STR(":href"))) /* in XML the prefix is the author's choice */
        return XLINK_HREF;
    return str_equal(name, names[attribute]) ? attribute : OTHER;
}

/* Within <svg>, a name that only HTML has, such as <link>, makes an element that does nothing. */
static bool is_svg(const struct html_token *token)
{
    enum html_tag tag = token->tag;
    return token->space == HTML_SPACE_SVG && (tag == HTML_UNKNOWN || tag == HTML_A || tag == HTML_IMAGE ||
                                              tag == HTML_SCRIPT || html_tag_is(tag, HTML_IS_FOREIGN));
}

HOT enum role role_of(const struct html_token *token, enum attribute attribute)
{
    struct str href;
    if (token->space == HTML_SPACE_HTML && roles[token->tag][attribute])
        return roles[token->tag][attribute];
    if (!is_svg(token))
        return general_roles[attribute].anywhere;
    if (attribute == XLINK_HREF && html_find_attribute(token, names[HREF], &href))
        return AS_NONE;
    if (token->tag == HTML_A && (attribute == HREF || attribute == XLINK_HREF))
        return AS_LINK;
    return general_roles[attribute].in_svg;
}

/* Another attribute of the tag, decoded, until the next use of the scratch memory. */
static struct str sibling(const struct page *page, struct str name)
{
    struct str value;
    html_find_attribute(&page->token, name, &value);
    return str_trim(
        entity_view(&page->extractor->memory->scratch, str_head(value, KIB), ENTITY_IN_ATTRIBUTE));
}

static void read_meta(const struct page *page, struct extractor_value *content)
{
    struct document *document = page->extractor->document;
    struct str agent = document->input.agent, name = sibling(page, STR("name"));
    struct reference refresh = {0};
    if (!page->outer &&
        (str_equal_nocase(name, STR("robots")) || (agent.len && str_equal_nocase(name, agent)))) {
        unsigned orders = headers_parse_robots(content->text, agent);
        document->nofollow |= (orders & HEADERS_NOFOLLOW) != 0;
        document->noindex |= (orders & HEADERS_NOINDEX) != 0;
    }
    if (!page->outer && str_equal_nocase(name, STR("referrer")) && referrer_policy_of_meta(content->text))
        document->referrer_policy = referrer_policy_of_meta(content->text);
    if (str_equal_nocase(sibling(page, STR("http-equiv")), STR("refresh")) &&
        reference_take_refresh(&refresh, content->text))
        extractor_url(page->extractor, content, &refresh);
}

static void read_embed(const struct page *page, struct extractor_value *value, bool is_asset)
{
    extractor_url(page->extractor, value,
                  &(struct reference){value->text, .kind = REFERENCE_EMBED, .is_asset = is_asset});
}

static void read_lazy(const struct page *page, struct extractor_value *value, enum role role)
{
    struct extractor *extractor = page->extractor;
    struct str text = str_trim(value->text);
    if (role == AS_LAZY_SET ? lazy_is_json(text) : lazy_is_code(text))
        return;
    if (role == AS_LAZY_SET)
        extractor_srcset(extractor, value, lazy_is_code);
    else if (role == AS_LAZY_SOURCE ? str_starts_nocase(text, STR("url("))
                                    : str_find_nocase(text, STR("url(")) != STR_NONE)
        extractor_css(extractor, value);
    else if (role == AS_LAZY_SOURCE || (role == AS_LAZY ? lazy_looks_like_url : lazy_names_image)(text))
        read_embed(page, value, roles[page->token.tag][SRC] == AS_ASSET); /* it stands in for src */
}

HOT bool is_action(const struct page *page)
{
    size_t count;
    const struct html_attribute *kept = html_kept_attributes(&page->html, &count);
    for (size_t i = 0; kept && i < count; i++)
        if (kept[i].name.len >= ACTION_SHORTEST_ATTRIBUTE && action_in_attribute(&kept[i]))
            return true;
    struct html_attribute written;
    for (struct str rest = page->token.attributes; !kept && html_next_attribute(&rest, &written);)
        if (action_in_attribute(&written))
            return true;
    return false;
}

HOT void read_value(const struct page *page, struct str written, enum role role)
{
    struct extractor *extractor = page->extractor;
    struct extractor_value value = extractor_value(written, page->outer);
    if (!extractor_decode(extractor, &value, ENTITY_IN_ATTRIBUTE))
        return;

    struct reference link = {value.text, .kind = REFERENCE_LINK};
    switch (role) {
    case AS_NONE:
    case AS_TEXT:
        break;
    case AS_LINK:
        link.is_action = is_action(page);
        extractor_url(extractor, &value, &link);
        break;
    case AS_ASSET:
    case AS_FRAME:
        read_embed(page, &value, role == AS_ASSET);
        break;
    case AS_SRCSET:
        extractor_srcset(extractor, &value, NULL);
        break;
    case AS_CSS:
        extractor_css(extractor, &value);
        break;
    case AS_LAZY:
    case AS_LAZY_IMAGE:
    case AS_LAZY_SOURCE:
    case AS_LAZY_SET:
        read_lazy(page, &value, role);
        break;
    case AS_REL:
        if (reference_take_rel(&link, sibling(page, STR("rel"))))
            extractor_url(extractor, &value, &link);
        break;
    case AS_BUTTON:
        if (str_equal_nocase(sibling(page, STR("type")), STR("image")))
            read_embed(page, &value, true);
        break;
    case AS_PARAM:
        if (str_equal_nocase(sibling(page, STR("name")), STR("movie")))
            read_embed(page, &value, false);
        break;
    case AS_META:
        read_meta(page, &value);
        break;
    case AS_DOCUMENT:
        extractor_html(extractor, value.text, HTML_SYNTAX_HTML, &value);
        break;
    }
}

/* A quick test, since SVG has a style attribute on nearly every element: a URL in CSS needs a "u", a quoted
 * string or an escape. A value that is too long to decode passes, so that the limit is reported. */
static bool may_spell_url(struct str css)
{
    return css.len > EXTRACTOR_MAX_VALUE || scan_has_any(css, STR("uU\"'\\&"));
}

/* `seen` has a bit for each attribute met on this tag, since only the first of a name counts. The commonest
 * name is tested before the table is searched. */
HOT void read_attribute(const struct page *page, const struct html_attribute *written, uint64_t *seen)
{
    enum attribute attribute = str_equal(written->name, STR("href")) ? HREF : identify(page, written->name);
    if (*seen & UINT64_C(1) << attribute)
        return;
    *seen |= UINT64_C(1) << attribute;
    enum role role = role_of(&page->token, attribute);
    if (role != AS_NONE && (role != AS_CSS || may_spell_url(written->value)))
        read_value(page, written->value, role);
}

static void read_attributes(const struct page *page)
{
    uint64_t seen = UINT64_C(1) << OTHER;
    size_t count;
    const struct html_attribute *kept = html_kept_attributes(&page->html, &count);
    if (kept) {
        for (size_t i = 0; i < count; i++)
            read_attribute(page, &kept[i], &seen);
        return;
    }
    struct html_attribute written;
    for (struct str rest = page->token.attributes; html_next_attribute(&rest, &written);)
        read_attribute(page, &written, &seen);
}

/* Reads the text of a <style>. Returns whether there is a token after it. */
static bool read_style(struct page *page)
{
    while (html_next(&page->html, &page->token)) {
        if (page->token.type != HTML_TOKEN_TEXT)
            return true;
        struct extractor_value value = extractor_value(page->token.text, page->outer);
        if (page->token.literal || extractor_decode(page->extractor, &value, ENTITY_IN_TEXT))
            extractor_css(page->extractor, &value);
    }
    return false;
}

static void start_page(struct page *page, struct str text, enum html_syntax syntax)
{
    struct xml_spaces *spaces = &page->extractor->memory->spaces;
    html_start(&page->html, text, syntax);
    if (syntax == HTML_SYNTAX_XML)
        spaces->depth = spaces->count = 0;
}

/* Whether the token is the start tag of an HTML, SVG or MathML element. It tracks namespaces, so call it once
 * for each token. */
HOT bool starts_element(struct page *page)
{
    struct extractor_memory *memory = page->extractor->memory;
    if (page->html.syntax == HTML_SYNTAX_XML &&
        !xml_space_follow(&memory->spaces, &memory->entities, &page->token, &memory->scratch))
        return false;
    return page->token.type == HTML_TOKEN_START;
}

/* Reads the token that we are at, and moves to the next that matters. False at the end. */
static bool read_token(struct page *page)
{
    const struct html_token *token = &page->token;
    struct str href;
    if (starts_element(page)) {
        page->extractor->document->attributes = token->attributes;
        read_attributes(page);
        if (token->tag == HTML_STYLE && !token->empty && token->space != HTML_SPACE_MATH)
            return read_style(page);
    } else if (xml_names_style_sheet(token, &href)) {
        read_value(page, href, AS_ASSET);
    }
    return html_next_notable(&page->html, &watch, &page->token);
}

/* Moves to the first <base> that has an href and is not in a template. */
static bool find_base(struct page *page, struct str *href)
{
    const struct html_token *token = &page->token;
    size_t templates = 0;
    while (html_next(&page->html, &page->token)) {
        bool starts = starts_element(page) && token->space == HTML_SPACE_HTML;
        if (token->tag == HTML_TEMPLATE && starts && !token->empty)
            templates++;
        else if (token->tag == HTML_TEMPLATE && token->type == HTML_TOKEN_END && templates)
            templates--;
        else if (token->tag == HTML_BASE && starts && !templates &&
                 html_find_attribute(token, names[HREF], href))
            return true;
    }
    return false;
}

/* A <base> also applies to the links that come before it, so it is looked for first. */
static void apply_base(struct page *page, struct url *base)
{
    struct extractor *extractor = page->extractor;
    struct extractor_value value = extractor_value(STR(""), page->outer);
    if (!find_base(page, &value.text) || !extractor_decode(extractor, &value, ENTITY_IN_ATTRIBUTE) ||
        !extractor_trusts(extractor, value.text))
        return;

    struct str href = str_trim(value.text);
    struct buf *memory = &extractor->memory->bases[nesting_of(page->outer)];
    memory->len = 0;
    enum url_result result = url_resolve(memory, extractor->base, href, extractor->document->charset, base);
    if (result == URL_OK) {
        extractor->base = base;
        extractor->base_is_web = true;
    } else if (result == URL_NOT_WEB && !str_starts_nocase(href, STR("data:")) &&
               !str_starts_nocase(href, STR("javascript:"))) {
        extractor->base_is_web = false;
    }
    if (!page->outer) {
        extractor->document->base = extractor->base;
        extractor->document->base_tag = page->token.text;
    }
}

void extractor_html(struct extractor *extractor, struct str text, enum html_syntax syntax,
                    struct extractor_value *outer)
{
    if (nesting_of(outer) == EXTRACTOR_MAX_NESTING) {
        extractor->document->limit = DOCUMENT_LIMIT_NESTING;
        return;
    }
    struct page page = {.extractor = extractor, .outer = outer};
    const struct url *outer_base = extractor->base;
    bool outer_base_is_web = extractor->base_is_web;
    struct url frame_base;

    if (syntax == HTML_SYNTAX_XML) {
        extractor->is_xml = true;
        extractor->fuel = EXTRACTOR_FREE_EXPANSION + EXTRACTOR_MAX_EXPANSION * text.len;
        xml_entity_declare(&extractor->memory->entities, text);
    }
    start_page(&page, text, syntax);
    if (html_may_hold(&page.html, HTML_BASE)) {
        apply_base(&page, outer ? &frame_base : &extractor->memory->page_base);
        start_page(&page, text, syntax);
    }
    for (bool more = html_next(&page.html, &page.token); more && !extractor->stopped;)
        more = read_token(&page);

    extractor->base = outer_base;
    extractor->base_is_web = outer_base_is_web;
}
