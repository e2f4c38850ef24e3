/* sniff - a given type is believed, but sitemaps and feeds are served as anything, and are known by content.
 */
#include "web/links/sniff.h"

#include "web/links/playlist.h"
#include "web/sitemap/sitemap.h"

enum family { FOREIGN, UNTYPED, HTML, XHTML, SVG, CSS, XML, M3U, BYTES };

static const struct {
    struct str media;
    enum family family;
} families[] = {
    {STR_INIT("text/html"), HTML},
    {STR_INIT("text/css"), CSS},
    {STR_INIT("application/xhtml+xml"), XHTML},
    {STR_INIT("image/svg+xml"), SVG},
    {STR_INIT("text/xml"), XML},
    {STR_INIT("application/xml"), XML},
    {STR_INIT("application/vnd.apple.mpegurl"), M3U},
    {STR_INIT("application/x-mpegurl"), M3U},
    {STR_INIT("audio/mpegurl"), M3U},
    {STR_INIT("audio/x-mpegurl"), M3U},
    {STR_INIT(""), UNTYPED},
    {STR_INIT("*/*"), UNTYPED},
    {STR_INIT("unknown/unknown"), UNTYPED},
    {STR_INIT("application/unknown"), UNTYPED},
    {STR_INIT("text/plain"), BYTES},
    {STR_INIT("application/octet-stream"), BYTES},
    {STR_INIT("binary/octet-stream"), BYTES},
    {STR_INIT("application/gzip"), BYTES},
    {STR_INIT("application/x-gzip"), BYTES},
};

static enum family family_of(struct str media)
{
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (str_equal_nocase(media, families[i].media))
            return families[i].family;
    struct str suffix = STR("+xml");
    return media.len > suffix.len && str_equal_nocase(str_skip(media, media.len - suffix.len), suffix)
               ? XML
               : FOREIGN;
}

static enum document_type by_root_element(struct str start)
{
    struct html html;
    struct html_token token;
    html_start(&html, start, HTML_SYNTAX_XML);
    while (html_next(&html, &token))
        if (token.type == HTML_TOKEN_START)
            return token.tag == HTML_HTML  ? DOCUMENT_XHTML
                   : token.tag == HTML_SVG ? DOCUMENT_SVG
                                           : DOCUMENT_OTHER;
    return DOCUMENT_OTHER;
}

/* The MIME Sniffing Standard lists the tags that pages most often begin with. We take any of HTML's. */
static enum document_type by_first_bytes(struct str start)
{
    start = str_trim(start);
    if (str_starts(start, STR("<?xml")))
        return by_root_element(start);
    if (str_starts_nocase(start, STR("<!doctype html")) || str_starts(start, STR("<!--")))
        return DOCUMENT_HTML;
    size_t len = 0;
    while (len < start.len && start.ptr[len] != '>' && !ascii_is_space(start.ptr[len]))
        len++;
    bool is_tag =
        str_starts(start, STR("<")) && html_tag_find(str_skip(str_head(start, len), 1)) != HTML_UNKNOWN;
    return is_tag ? DOCUMENT_HTML : DOCUMENT_OTHER;
}

static enum document_type as_listing(struct str start, bool named_as_sitemap)
{
    enum sitemap_format format = sitemap_sniff(start);
    if (format == SITEMAP_UNKNOWN && named_as_sitemap)
        format = sitemap_sniff_named(start);
    if (format == SITEMAP_UNKNOWN || (format == SITEMAP_TEXT && !named_as_sitemap))
        return DOCUMENT_OTHER;
    return format == SITEMAP_FEED ? DOCUMENT_FEED : DOCUMENT_SITEMAP;
}

static enum document_type by_family(enum family family, struct str start)
{
    static const enum document_type settled[BYTES + 1] = {
        [HTML] = DOCUMENT_HTML, [XHTML] = DOCUMENT_XHTML, [SVG] = DOCUMENT_SVG, [CSS] = DOCUMENT_CSS};
    if (!settled[family] && playlist_sniff(start))
        return DOCUMENT_PLAYLIST;
    return family == UNTYPED ? by_first_bytes(start)
           : family == XML   ? by_root_element(start)
                             : settled[family];
}

bool sniff_may_link(struct str media)
{
    return family_of(media) != FOREIGN;
}

bool sniff_is_untyped(struct str media)
{
    return family_of(media) == UNTYPED;
}

bool sniff_is_xml(struct str media)
{
    return family_of(media) == XML;
}

bool sniff_is_style_sheet(struct str media, struct str path, struct str start)
{
    enum family family = family_of(media);
    if (str_ends(path, STR(".css")))
        return family == UNTYPED || family == BYTES;
    start = str_trim(start);
    return family == UNTYPED && (str_starts(start, STR("@charset")) || str_starts(start, STR("@import")));
}

enum document_type sniff_packed(struct str start, bool named_as_sitemap)
{
    enum document_type type = as_listing(start, named_as_sitemap);
    return type == DOCUMENT_OTHER && named_as_sitemap ? DOCUMENT_SITEMAP : type;
}

enum document_type sniff_type(struct str media, struct str start, bool named_as_sitemap)
{
    enum family family = family_of(media);
    if (family == FOREIGN && !named_as_sitemap)
        return DOCUMENT_OTHER;
    enum document_type type = as_listing(start, named_as_sitemap);
    if (type == DOCUMENT_OTHER)
        type = by_family(family, start);
    /* A text sitemap may begin with a line that is not a URL, such as a comment. */
    return type == DOCUMENT_OTHER && named_as_sitemap ? DOCUMENT_SITEMAP : type;
}
