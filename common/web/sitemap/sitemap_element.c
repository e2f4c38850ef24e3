#include "web/sitemap/sitemap_element.h"

#include "base/hash.h"
#include "web/sitemap/sitemap_sniff.h"
#include "web/url/url.h"

/* Where in a document an element stands. */
enum place { NOWHERE = 1, IN_URLSET = 2, IN_INDEX = 4, IN_FEED = 8, IN_IMAGE = 16 };

/* The first of these tells the format, even if the root was damaged. */
static const struct {
    struct str name;
    enum place place;
} roots[] = {
    {STR_INIT("urlset"), IN_URLSET}, {STR_INIT("sitemapindex"), IN_INDEX}, {STR_INIT("rss"), IN_FEED},
    {STR_INIT("feed"), IN_FEED},     {STR_INIT("channel"), IN_FEED},       {STR_INIT("entry"), IN_FEED},
    {STR_INIT("url"), IN_URLSET},
};

static bool is_named(struct str name, const char *wanted)
{
    return str_equal_nocase(name, str_of(wanted));
}

/* Its `ptr` is NULL if there is none. */
static struct str attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (is_named(str_of(attributes[0]), name))
            return str_trim(str_of(attributes[1]));
    return (struct str){0};
}

/* Whether an Atom link's rel leads to content. Relations such as "self", "edit" and "hub" do not. */
static bool is_followed_relation(const char **attributes)
{
    static const char *const followed[] = {"",        "alternate", "enclosure",    "related",
                                           "replies", "first",     "last",         "next",
                                           "prev",    "previous",  "next-archive", "prev-archive"};
    const struct str registry = STR("http://www.iana.org/assignments/relation/");
    struct str relation = attribute(attributes, "rel");
    if (str_starts(relation, registry))
        relation = str_skip(relation, registry.len);
    for (size_t i = 0; i < COUNT_OF(followed); i++)
        if (is_named(relation, followed[i]))
            return true;
    return false;
}

static bool is_permalink(const char **attributes)
{
    return !is_named(attribute(attributes, "isPermaLink"), "false");
}

/* For each element, the first rule that fits decides. */
static const struct sitemap_rule {
    struct str name;
    unsigned places;
    enum sitemap_kind kind;
    const char *attribute; /* that has the URL; otherwise the text does */
    bool (*condition)(const char **attributes);
    bool needs_scheme; /* the text is often something else */
} rules[] = {
#define RULE(element, ...)                               \
    {                                                    \
        .name = STR_INIT(element), .places = __VA_ARGS__ \
    }
    RULE("loc", IN_IMAGE, SITEMAP_LINK_EMBED),
    RULE("loc", IN_INDEX, SITEMAP_LINK_SITEMAP),
    RULE("loc", IN_URLSET | NOWHERE, SITEMAP_LINK_PAGE),
    RULE("url", IN_IMAGE, SITEMAP_LINK_EMBED),
    RULE("url", IN_URLSET, SITEMAP_LINK_PAGE, .needs_scheme = true),
    RULE("sitemap", IN_INDEX, SITEMAP_LINK_SITEMAP, .needs_scheme = true),
    RULE("thumbnail_loc", IN_URLSET, SITEMAP_LINK_EMBED),
    RULE("content_loc", IN_URLSET, SITEMAP_LINK_EMBED),
    RULE("player_loc", IN_URLSET, SITEMAP_LINK_EMBED),
    RULE("link", IN_URLSET | IN_FEED, SITEMAP_LINK_PAGE, "href", is_followed_relation),
    RULE("link", IN_FEED, SITEMAP_LINK_PAGE),
    RULE("guid", IN_FEED, SITEMAP_LINK_PAGE, NULL, is_permalink, true),
    RULE("comments", IN_FEED, SITEMAP_LINK_PAGE, .needs_scheme = true),
    RULE("a", IN_FEED, SITEMAP_LINK_PAGE, "href"),
    RULE("img", IN_FEED, SITEMAP_LINK_EMBED, "src"),
    RULE("enclosure", IN_FEED, SITEMAP_LINK_PAGE, "url"),
    RULE("content", IN_FEED, SITEMAP_LINK_PAGE, "url"),
    RULE("content", IN_FEED, SITEMAP_LINK_PAGE, "src"),
    RULE("thumbnail", IN_FEED, SITEMAP_LINK_EMBED, "url"),
    RULE("image", IN_FEED, SITEMAP_LINK_EMBED, "href"),
    RULE("icon", IN_FEED, SITEMAP_LINK_EMBED),
    RULE("logo", IN_FEED, SITEMAP_LINK_EMBED),
#undef RULE
};

static const struct sitemap_rule *find_rule(struct str name, unsigned place, const char **attributes)
{
    for (const struct sitemap_rule *rule = rules; rule < rules + COUNT_OF(rules); rule++)
        if ((rule->places & place) && str_equal_nocase(name, rule->name) &&
            (!rule->attribute || attribute(attributes, rule->attribute).ptr))
            return !rule->condition || rule->condition(attributes) ? rule : NULL;
    return NULL;
}

void sitemap_element_init(struct sitemap_elements *elements, struct str url, sitemap_callback *callback,
                          void *context)
{
    *elements = (struct sitemap_elements){
        .callback = callback, .context = context, .root = NOWHERE, .place = NOWHERE};
    buf_add(&elements->bases[0].url, url);
}

void sitemap_element_free(struct sitemap_elements *elements)
{
    for (size_t i = 0; i < COUNT_OF(elements->bases); i++)
        buf_free(&elements->bases[i].url);
    buf_free(&elements->text);
}

void sitemap_element_note(struct sitemap_elements *elements, enum sitemap_result result)
{
    if (!sitemap_element_is_done(elements))
        elements->result = result;
}

static void report(struct sitemap_elements *elements, struct str url, enum sitemap_kind kind)
{
    struct sitemap_link link = {url, buf_str(&elements->bases[elements->base].url), kind};
    if (!url.len || sitemap_element_is_done(elements))
        return;
    if (url.len > SITEMAP_MAX_URL)
        elements->result = SITEMAP_DAMAGED;
    else if (++elements->count > SITEMAP_MAX_URLS)
        elements->result = SITEMAP_OVER_LIMIT;
    else if (!elements->callback(elements->context, &link))
        elements->result = SITEMAP_STOPPED;
}

static void gather(struct sitemap_elements *elements, struct str text)
{
    while (!elements->text.len && text.len && ascii_is_space(text.ptr[0]))
        text = str_skip(text, 1);
    /* Keep one byte more than the limit, so that an overlong URL can be recognised later. */
    buf_add(&elements->text, str_head(text, SITEMAP_MAX_URL + 1 - elements->text.len));
}

/* False if there is text, and it is no URL. */
static bool report_text(struct sitemap_elements *elements, enum sitemap_kind kind, bool needs_scheme)
{
    struct str text = buf_str(&elements->text);
    elements->text.len = 0;
    if (text.len && needs_scheme && !sitemap_sniff_is_url(text))
        return false;
    report(elements, text.len > SITEMAP_MAX_URL ? text : str_trim(text), kind);
    return true;
}

void sitemap_element_add_lines(struct sitemap_elements *elements, struct str text)
{
    while (text.len) {
        size_t len = 0;
        while (len < text.len && text.ptr[len] != '\n' && text.ptr[len] != '\r')
            len++;
        gather(elements, str_head(text, len));
        if (len < text.len && !report_text(elements, SITEMAP_LINK_PAGE, true))
            sitemap_element_note(elements, SITEMAP_DAMAGED);
        text = str_skip(text, len + 1);
    }
}

/* Any tag ends a URL, so a missing end tag costs nothing. */
static void end_text(struct sitemap_elements *elements)
{
    if (elements->rule)
        report_text(elements, elements->rule->kind, elements->rule->needs_scheme);
    elements->rule = NULL;
}

static void push_base(struct sitemap_elements *elements, struct str name, struct str link)
{
    struct sitemap_base *outer = &elements->bases[elements->base], *inner = outer + 1;
    if (link.len && elements->base + 1 < COUNT_OF(elements->bases)) {
        struct url url;
        const struct url *base = url_split(buf_str(&outer->url), &url) ? &url : NULL;
        inner->url.len = 0;
        if (url_resolve(&inner->url, base, link, NULL, &url) == URL_OK) {
            inner->element = hash_64(name, 0);
            inner->open = 1;
            elements->base++;
            return;
        }
    }
    if (elements->base && outer->element == hash_64(name, 0))
        outer->open++;
}

static void pop_base(struct sitemap_elements *elements, struct str name)
{
    struct sitemap_base *base = &elements->bases[elements->base];
    if (elements->base && base->element == hash_64(name, 0) && --base->open == 0)
        elements->base--;
}

/* Each entry resets the state, so that an unclosed tag in one entry does not damage the next. */
static void enter(struct sitemap_elements *elements, struct str name)
{
    for (size_t i = 0; elements->root == NOWHERE && i < COUNT_OF(roots); i++)
        if (str_equal_nocase(name, roots[i].name))
            elements->root = elements->place = roots[i].place;

    bool is_feed = elements->root == IN_FEED, is_sitemap = !is_feed && is_named(name, "sitemap");
    if (is_sitemap || (is_feed ? is_named(name, "item") || is_named(name, "entry") : is_named(name, "url"))) {
        elements->place = is_sitemap ? IN_INDEX : elements->root;
        elements->depth = 1;
    }
    if (++elements->depth > SITEMAP_MAX_DEPTH)
        sitemap_element_note(elements, SITEMAP_OVER_LIMIT);
}

static void on_open(void *context, struct str name, const char **attributes)
{
    struct sitemap_elements *elements = context;
    struct str local = sitemap_sniff_local_name(name);
    end_text(elements);
    push_base(elements, name, attribute(attributes, "xml:base"));
    enter(elements, local);

    unsigned place = is_named(name, "image:loc") ? IN_IMAGE : elements->place;
    const struct sitemap_rule *rule = find_rule(local, place, attributes);
    if (rule && rule->attribute)
        report(elements, attribute(attributes, rule->attribute), rule->kind);
    else
        elements->rule = rule;
    if (is_named(local, "image"))
        elements->place = IN_IMAGE;
}

static void on_close(void *context, struct str name)
{
    struct sitemap_elements *elements = context;
    end_text(elements);
    pop_base(elements, name);
    elements->depth -= elements->depth > 0;
    if (is_named(sitemap_sniff_local_name(name), "image"))
        elements->place = elements->root;
}

static void on_text(void *context, struct str text)
{
    struct sitemap_elements *elements = context;
    if (elements->rule)
        gather(elements, text);
}

const struct sitemap_xml_handlers sitemap_element_handlers = {on_open, on_close, on_text};
