/* html - cut markup into tags and text. */
#include "web/html/html_private.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { SPACE = 1, SLASH = 2, CLOSE = 4, EQUALS = 8 };

static const uint8_t classes[256] = {
    [' '] = SPACE,  ['\t'] = SPACE, ['\n'] = SPACE, ['\f'] = SPACE,
    ['\r'] = SPACE, ['/'] = SLASH,  ['>'] = CLOSE,  ['='] = EQUALS,
};

static inline const char *skip_over(const char *at, const char *end, unsigned wanted)
{
    while (at < end && classes[(uint8_t)*at] & wanted)
        at++;
    return at;
}

static inline const char *skip_until(const char *at, const char *end, unsigned wanted)
{
    while (at < end && !(classes[(uint8_t)*at] & wanted))
        at++;
    return at;
}

enum { LANES = 16, WINDOW = 4 * LANES };

#ifdef __SSE2__

/* A bit for each of the next LANES bytes that is `c`. */
static inline uint64_t matches(const char *at, char c)
{
    return (uint32_t)_mm_movemask_epi8(_mm_cmpeq_epi8(_mm_loadu_si128((const void *)at), _mm_set1_epi8(c)));
}

/* Passes over up to LANES of the bytes that most names are made of. None of them can end a name. */
static inline const char *skip_letters(const char *at)
{
    __m128i bytes = _mm_loadu_si128((const void *)at);
    __m128i letters = _mm_cmpgt_epi8(bytes, _mm_set1_epi8('>')) | _mm_cmpeq_epi8(bytes, _mm_set1_epi8('-'));
    return at + __builtin_ctz(~_mm_movemask_epi8(letters));
}

#endif

/* The first `c`, or `end`. It is mostly so near that calling memchr() would cost more than the search. */
static inline const char *find(const char *at, const char *end, char c)
{
#ifdef __SSE2__
    for (int round = 0; round < 4 && end - at >= LANES; round++, at += LANES) {
        uint64_t found = matches(at, c);
        if (found)
            return at + __builtin_ctzll(found);
    }
#endif
    const char *found = memchr(at, c, (size_t)(end - at));
    return found ? found : end;
}

/* Reads one attribute, and returns the position after it. `at` is the first byte of its name, which may be
 * any character. */
__attribute__((always_inline)) static inline const char *read_attribute(const char *at, const char *end,
                                                                        struct html_attribute *attribute)
{
    const char *name_end = skip_until(at + 1, end, SPACE | SLASH | CLOSE | EQUALS);
    *attribute = (struct html_attribute){.name = str_between(at, name_end)};
    at = skip_over(name_end, end, SPACE);
    if (at == end || *at != '=')
        return at;

    at = skip_over(at + 1, end, SPACE);
    if (at < end && (*at == '"' || *at == '\'')) {
        const char *closer = find(at + 1, end, *at);
        attribute->quote = *at;
        attribute->value = str_between(at + 1, closer);
        return closer + (closer < end);
    }
    const char *value_end = skip_until(at, end, SPACE | CLOSE);
    attribute->value = str_between(at, value_end);
    return value_end;
}

/* The fast path for name="value", which is nearly every attribute. It has no branch that depends on a length,
 * and mispredicting those is the main cost of the general path. NULL for any other form. */
static inline const char *read_usual_attribute(const char *at, const char *end,
                                               struct html_attribute *attribute)
{
#ifdef __SSE2__
    if (end - at < WINDOW)
        return NULL;
    const char *name_end = skip_letters(at);
    if (name_end == at || memcmp(name_end, "=\"", 2) != 0)
        return NULL;

    uint64_t quotes = matches(at, '"') | matches(at + LANES, '"') << LANES |
                      matches(at + 2 * LANES, '"') << 2 * LANES | matches(at + 3 * LANES, '"') << 3 * LANES;
    quotes &= quotes - 1; /* the first is the opening one */
    const char *closer = quotes ? at + __builtin_ctzll(quotes) : find(at + WINDOW, end, '"');
    *attribute = (struct html_attribute){str_between(at, name_end), str_between(name_end + 2, closer), '"'};
    return closer < end ? closer + 1 : NULL;
#else
    (void)at, (void)end, (void)attribute;
    return NULL;
#endif
}

/* Keeps the attributes that follow `*gap`, and moves that past the last. Returns the tag's ">", or the end.
 */
static inline const char *keep_attributes(struct html *html, const char **gap)
{
    const char *end = html->end, *at;
    size_t count = 0;
    while ((at = skip_over(*gap, end, SPACE | SLASH)) < end && *at != '>') {
        struct html_attribute *attribute = &html->attributes[count++ % HTML_KEPT_ATTRIBUTES];
        const char *next = html->vectors ? read_usual_attribute(at, end, attribute) : NULL;
        *gap = next ? next : read_attribute(at, end, attribute);
    }
    html->attribute_count = count;
    return at;
}

bool html_next_attribute(struct str *rest, struct html_attribute *attribute)
{
    if (rest->len == 0)
        return false;
    const char *end = rest->ptr + rest->len, *at = skip_over(rest->ptr, end, SPACE | SLASH | CLOSE);
    if (at == end)
        return false;
    *rest = str_between(read_attribute(at, end, attribute), end);
    return true;
}

bool html_find_attribute(const struct html_token *token, struct str name, struct str *value)
{
    struct html_attribute attribute;
    for (struct str rest = token->attributes; html_next_attribute(&rest, &attribute);)
        if (str_equal_nocase(attribute.name, name)) {
            *value = attribute.value;
            return true;
        }
    *value = STR("");
    return false;
}

static enum html_tag find_xml_tag(struct str name)
{
    size_t colon = str_find_char(name, ':');
    struct str local = colon == STR_NONE ? name : str_skip(name, colon + 1);
    enum html_tag tag = html_tag_find(local);
    /* SVG has names in mixed case, such as foreignObject. */
    return str_equal(local, html_tag_name(tag)) || html_tag_is(tag, HTML_IS_FOREIGN) ? tag : HTML_UNKNOWN;
}

/* The fast path for <a>, the commonest tag in a search for links. It needs no table lookup and changes no
 * state. */
static bool is_plain_anchor(const struct html *html, const struct html_token *token)
{
    return str_equal(token->name, STR("a")) && html->syntax == HTML_SYNTAX_HTML && html->depth == 0;
}

/* The functions from here on take what is at `html->at`, and return whether that made a token. */
static bool take_tag(struct html *html, struct html_token *token, enum html_token_type type)
{
    const char *start = html->at, *end = html->end, *name = start + (type == HTML_TOKEN_END ? 2 : 1);
    const char *name_end = skip_until(name, end, SPACE | SLASH | CLOSE), *gap = name_end;
    const char *at = keep_attributes(html, &gap);
    html->at = at + (at < end);
    if (at == end)
        return false;

    *token = (struct html_token){
        .type = type,
        .empty = type == HTML_TOKEN_START && at > gap && at[-1] == '/',
        .text = str_between(start, html->at),
        .name = str_between(name, name_end),
        .attributes = str_between(name_end, at),
    };
    if (is_plain_anchor(html, token)) {
        token->tag = HTML_A;
        token->empty = false;
        return true;
    }
    token->tag = html->syntax == HTML_SYNTAX_XML ? find_xml_tag(token->name) : html_tag_find(token->name);
    if (type == HTML_TOKEN_START)
        html_open_element(html, token);
    else if (html->depth)
        html_close_element(html, token);
    return true;
}

static struct str rest_of(const struct html *html)
{
    return str_between(html->at, html->end);
}

/* Returns what lies between `opener` and `closer`, or the end of the input. */
static struct str take_enclosed(struct html *html, struct str opener, struct str closer)
{
    struct str rest = str_skip(rest_of(html), opener.len), inside = str_head(rest, str_find(rest, closer));
    html->at = str_skip(rest, inside.len + closer.len).ptr;
    return inside;
}

static bool make_text(struct html_token *token, struct str text, bool literal)
{
    *token = (struct html_token){.type = HTML_TOKEN_TEXT, .literal = literal, .text = text};
    return text.len > 0;
}

static bool take_instruction(struct html *html, struct html_token *token)
{
    const char *start = html->at;
    struct str inside = take_enclosed(html, STR("<?"), STR("?>"));
    struct str name = str_between(inside.ptr, skip_until(inside.ptr, inside.ptr + inside.len, SPACE));
    *token = (struct html_token){
        .type = HTML_TOKEN_INSTRUCTION,
        .text = str_between(start, html->at),
        .name = name,
        .attributes = str_skip(inside, name.len),
    };
    return true;
}

/* What begins with "<!", "<?", or "</" and no name. */
static bool take_other_markup(struct html *html, struct html_token *token)
{
    struct str rest = rest_of(html);
    bool xml = html->syntax == HTML_SYNTAX_XML;
    if (str_starts(rest, STR("<![CDATA[")) && (xml || html_in_foreign(html)))
        return make_text(token, take_enclosed(html, STR("<![CDATA["), STR("]]>")), true);
    if (xml && rest.ptr[1] == '?')
        return take_instruction(html, token);

    if (str_starts(rest, STR("<!--")))
        html->at += html_comment_length(rest);
    else if (xml)
        html->at += html_xml_declaration_length(rest);
    else
        take_enclosed(html, STR("<"), STR(">"));
    return false;
}

static bool take_raw_text(struct html *html, struct html_token *token)
{
    enum html_tag tag = html->raw;
    struct str text = {html->at, html_raw_length(rest_of(html), tag)};
    html->at += text.len;
    html->raw = HTML_UNKNOWN;
    return make_text(token, text, html_tag_is(tag, HTML_IS_RAW));
}

static inline bool starts_name(const struct html *html, char c)
{
    return ascii_is_alpha(c) || (html->syntax == HTML_SYNTAX_XML && (c == '_' || (uint8_t)c >= 0x80));
}

/* Whether the "<" here begins a tag, a comment or the like. Any other "<", as in "a < b", is text. */
static inline bool starts_markup(const struct html *html, const char *at)
{
    if (*at != '<' || html->end - at < 2)
        return false;
    return starts_name(html, at[1]) || (at[1] == '/' && html->end - at > 2) || at[1] == '!' || at[1] == '?';
}

static bool take_text(struct html *html, struct html_token *token)
{
    const char *start = html->at, *at = start;
    do
        at = find(at + 1, html->end, '<');
    while (at < html->end && !starts_markup(html, at));
    html->at = at;
    return make_text(token, str_between(start, at), false);
}

/* Takes the markup that begins here, or else the text up to the next markup. */
__attribute__((always_inline)) static inline bool take_markup(struct html *html, struct html_token *token)
{
    const char *at = html->at;
    if (!starts_markup(html, at))
        return take_text(html, token);
    if (starts_name(html, at[1]))
        return take_tag(html, token, HTML_TOKEN_START);
    if (at[1] == '/' && starts_name(html, at[2]))
        return take_tag(html, token, HTML_TOKEN_END);
    return take_other_markup(html, token);
}

void html_start(struct html *html, struct str text, enum html_syntax syntax)
{
    html->start = html->at = html->counted = text.len ? text.ptr : "";
    html->end = html->start + text.len;
    html->syntax = syntax;
    html->raw = HTML_UNKNOWN;
    html->vectors = html_has_vectors();
    html->depth = html->untracked = 0;
    html->guessed = false;
}

bool html_next_markup(struct html *html, struct html_token *token)
{
    if (html->raw != HTML_UNKNOWN)
        take_raw_text(html, token);
    while (html->at < html->end) {
        if (*html->at != '<')
            html->at = find(html->at, html->end, '<');
        else if (take_markup(html, token) && token->type != HTML_TOKEN_TEXT)
            return true;
    }
    return false;
}

bool html_next(struct html *html, struct html_token *token)
{
    while (html->at < html->end)
        if (html->raw != HTML_UNKNOWN ? take_raw_text(html, token) : take_markup(html, token))
            return true;
    return false;
}
