#include "web/sitemap/sitemap_sniff.h"

#include "web/html/html.h"

static const struct {
    struct str name;
    enum sitemap_format format;
    struct str proof; /* for a root that other formats have too */
} roots[] = {
    {STR_INIT("urlset"), SITEMAP_URLSET, STR_INIT("")},
    {STR_INIT("sitemapindex"), SITEMAP_INDEX, STR_INIT("")},
    {STR_INIT("rss"), SITEMAP_FEED, STR_INIT("")},
    {STR_INIT("feed"), SITEMAP_FEED, STR_INIT("")},
    {STR_INIT("RDF"), SITEMAP_FEED, STR_INIT("<channel")},
};

static bool is_utf16(const struct charset *charset)
{
    return charset == charset_utf16le || charset == charset_utf16be;
}

/* What follows the first `mark`, if anything. */
static struct str after(struct str text, struct str mark)
{
    return str_skip(str_skip(text, str_find(text, mark)), mark.len);
}

static const struct charset *declared_charset(struct str start)
{
    start = str_trim(start);
    if (!str_starts(start, STR("<?xml")))
        return NULL;
    struct str rest = str_trim(after(after(str_cut(&start, '>'), STR("encoding")), STR("=")));
    if (!rest.len)
        return NULL;
    struct str label = str_skip(rest, 1);
    return charset_by_label(str_cut(&label, rest.ptr[0]));
}

const struct charset *sitemap_sniff_charset(struct str *start, const struct charset *given)
{
    const struct charset *charset = charset_take_bom(start);
    if (charset || given)
        return charset ? charset : given;
    if (str_starts(*start, STR("<\0")) || str_starts(*start, STR("\0<")))
        return start->ptr[0] ? charset_utf16le : charset_utf16be;
    /* We have just read the declaration as ASCII, so the text cannot be UTF-16 even if it says so. */
    charset = declared_charset(*start);
    return charset && !is_utf16(charset) ? charset : charset_utf8;
}

bool sitemap_sniff_is_url(struct str text)
{
    return str_starts_nocase(text, STR("http://")) || str_starts_nocase(text, STR("https://"));
}

bool sitemap_sniff_is_xml(struct str start)
{
    enum sitemap_format format = sitemap_sniff_named(start);
    if (format != SITEMAP_UNKNOWN)
        return format != SITEMAP_TEXT;
    /* No known root element was found, but it may be damaged or lie beyond the sample. */
    start = str_trim(start);
    return str_starts(start, STR("<")) || (!sitemap_sniff_is_url(start) && after(start, STR("<?xml")).len) ||
           after(start, STR("<loc>")).len;
}

struct str sitemap_sniff_local_name(struct str name)
{
    size_t colon = str_find_char(name, ':');
    return colon == STR_NONE ? name : str_skip(name, colon + 1);
}

/* Passes over comments, instructions and a document type, whose declarations look like more of the same. */
static struct str skip_prolog(struct str text)
{
    for (;; text = str_skip(text, str_find_char(text, '<'))) {
        if (str_starts(text, STR("<!--")))
            text = after(text, STR("-->"));
        else if (str_starts(text, STR("<?")) || str_starts(text, STR("<!")))
            text = str_skip(text, 1);
        else
            return text;
    }
}

static enum sitemap_format format_of_root(struct str name, struct str text)
{
    for (size_t i = 0; i < COUNT_OF(roots); i++)
        if (str_equal_nocase(sitemap_sniff_local_name(name), roots[i].name) &&
            str_find(text, roots[i].proof) != STR_NONE)
            return roots[i].format;
    return SITEMAP_UNKNOWN;
}

static bool has_url_line(struct str text)
{
    while (text.len)
        if (sitemap_sniff_is_url(str_trim(str_cut(&text, '\n'))))
            return true;
    return false;
}

enum sitemap_format sitemap_sniff_named(struct str start)
{
    struct html html;
    struct html_token token;
    bool only_text = true; /* or such tags as <b> and <br>, with which it has no links as a page */
    for (html_start(&html, start, HTML_SYNTAX_HTML); html_next(&html, &token);) {
        if (token.type != HTML_TOKEN_START)
            continue;
        enum sitemap_format format = format_of_root(token.name, start);
        if (format != SITEMAP_UNKNOWN || token.tag == HTML_HTML || token.tag == HTML_HEAD ||
            token.tag == HTML_BODY)
            return format;
        only_text &=
            html_tag_is(token.tag, HTML_IS_BREAKOUT) && str_find_char(token.attributes, '=') == STR_NONE;
    }
    return only_text && has_url_line(start) ? SITEMAP_TEXT : SITEMAP_UNKNOWN;
}

static enum sitemap_format sniff_text(struct str text)
{
    text = str_trim(text);
    if (!str_starts(text, STR("<")))
        return sitemap_sniff_is_url(text) ? SITEMAP_TEXT : SITEMAP_UNKNOWN;
    text = str_skip(skip_prolog(text), 1);
    size_t len = 0;
    while (len < text.len && !ascii_is_space(text.ptr[len]) && text.ptr[len] != '>' && text.ptr[len] != '/')
        len++;
    return format_of_root(str_head(text, len), text);
}

enum sitemap_format sitemap_sniff(struct str start)
{
    start = str_head(start, 8 * SITEMAP_SNIFF_SIZE);
    const struct charset *charset = sitemap_sniff_charset(&start, NULL);
    if (!is_utf16(charset))
        return sniff_text(start);
    struct buf text = {0};
    charset_decode(charset, start, sink_to_buf(&text));
    enum sitemap_format format = sniff_text(buf_str(&text));
    buf_free(&text);
    return format;
}
