#include "web/sitemap/sitemap_mend.h"

static const struct mark {
    struct str text, becomes;
    enum sitemap_mend_state from, to;
} marks[] = {
    {STR_INIT("<![CDATA["), STR_INIT(""), SITEMAP_MEND_TEXT, SITEMAP_MEND_CDATA},
    {STR_INIT("<!--"), STR_INIT(""), SITEMAP_MEND_TEXT, SITEMAP_MEND_COMMENT},
    {STR_INIT("<?"), STR_INIT(""), SITEMAP_MEND_TEXT, SITEMAP_MEND_INSTRUCTION},
    {STR_INIT("]]>"), STR_INIT("]]&gt;"), SITEMAP_MEND_TEXT, SITEMAP_MEND_TEXT},
    {STR_INIT("]]>"), STR_INIT(""), SITEMAP_MEND_CDATA, SITEMAP_MEND_TEXT},
    {STR_INIT("</loc>"), STR_INIT("</loc>"), SITEMAP_MEND_CDATA, SITEMAP_MEND_TEXT}, /* it was never closed */
    {STR_INIT(">"), STR_INIT("&gt;"), SITEMAP_MEND_CDATA, SITEMAP_MEND_CDATA},
    {STR_INIT("-->"), STR_INIT(""), SITEMAP_MEND_COMMENT, SITEMAP_MEND_TEXT},
    {STR_INIT(">"), STR_INIT(""), SITEMAP_MEND_INSTRUCTION, SITEMAP_MEND_TEXT},
};

static const struct mark *find_mark(enum sitemap_mend_state state, struct str rest)
{
    for (const struct mark *mark = marks; mark < marks + COUNT_OF(marks); mark++)
        if (mark->from == state && mark->text.ptr[0] == rest.ptr[0] && str_starts(rest, mark->text))
            return mark;
    return NULL;
}

static bool starts_name(char c)
{
    return ascii_is_alpha(c) || c == '_' || (c & 0x80);
}

static bool starts_markup(struct str rest)
{
    return rest.len > 1 && (starts_name(rest.ptr[1]) || rest.ptr[1] == '/' || rest.ptr[1] == '!');
}

static bool starts_reference(struct str rest)
{
    rest = str_head(rest, SITEMAP_MEND_LOOKAHEAD);
    if (rest.len < 2 || (!starts_name(rest.ptr[1]) && rest.ptr[1] != '#'))
        return false;
    size_t at = 2;
    while (at < rest.len && (starts_name(rest.ptr[at]) || ascii_is_digit(rest.ptr[at]) ||
                             rest.ptr[at] == '-' || rest.ptr[at] == '.'))
        at++;
    return at < rest.len && rest.ptr[at] == ';';
}

static bool is_plain(char c)
{
    return (unsigned char)c >= ' ' && c != '<' && c != '>' && c != '&' && c != ']';
}

/* Takes a character, or a run of those that need no care. */
static size_t mend_characters(bool is_cdata, struct str rest, size_t most, struct buf *out)
{
    char c = rest.ptr[0];
    size_t len = 1;
    if (c == '&' && (is_cdata || !starts_reference(rest))) {
        buf_add(out, STR("&amp;"));
    } else if (c == '<' && (is_cdata || !starts_markup(rest))) {
        buf_add(out, STR("&lt;"));
    } else if ((unsigned char)c >= ' ' || (ascii_is_space(c) && c != '\f')) {
        while (len < most && is_plain(rest.ptr[len]))
            len++;
        buf_add(out, str_head(rest, len));
    }
    return len;
}

size_t sitemap_mend(enum sitemap_mend_state *state, struct str text, size_t len, struct buf *out)
{
    size_t at = 0;
    while (at < len) {
        struct str rest = str_skip(text, at);
        const struct mark *mark = find_mark(*state, rest);
        if (mark) {
            buf_add(out, mark->becomes);
            *state = mark->to;
            at += mark->text.len;
        } else if (*state == SITEMAP_MEND_COMMENT || *state == SITEMAP_MEND_INSTRUCTION) {
            at++;
        } else {
            at += mend_characters(*state == SITEMAP_MEND_CDATA, rest, len - at, out);
        }
    }
    return at;
}
