/* document - choose the type and the character set of a response, and hand it to the reader of its links. */
#include "web/links/document.h"

#include <stdlib.h>

#include "web/http/coding.h"
#include "web/http/headers.h"
#include "web/links/declared.h"
#include "web/links/extractor.h"
#include "web/links/playlist.h"
#include "web/links/sniff.h"
#include "web/links/srcset.h"
#include "web/sitemap/sitemap.h"

struct document_memory {
    struct extractor_memory extractor;
    struct coding *coding; /* NULL until a gzip file comes */
    struct buf start;      /* the first bytes, if they had to be unpacked or transcoded for sniffing */
    struct buf location;
};

static enum coding_result gunzip(struct document *document, uint64_t limit, struct sink out)
{
    if (!document->memory->coding)
        document->memory->coding = coding_new();
    return coding_gunzip(document->memory->coding, document->input.body, limit, out);
}

static enum document_type find_type(struct document *document, struct str media)
{
    struct buf *decoded = &document->memory->start;
    struct str start = str_head(document->text, SNIFF_SIZE);
    bool named = document->input.sitemap;
    decoded->len = 0;
    if (coding_is_gzip(document->input.body) && (named || sniff_may_link(media))) {
        gunzip(document, SNIFF_SIZE, sink_to_buf(decoded));
        return sniff_packed(buf_str(decoded), named);
    }
    if (document->charset == charset_utf16le || document->charset == charset_utf16be) {
        charset_decode(document->charset, start, sink_to_buf(decoded));
        start = buf_str(decoded);
    }
    enum document_type type = sniff_type(media, start, named);
    if (type == DOCUMENT_OTHER && sniff_is_style_sheet(media, url_path(document->input.url), start))
        return DOCUMENT_CSS;
    return type;
}

static const struct charset *declared_charset(const struct document *document)
{
    if (document->type == DOCUMENT_HTML)
        return declared_in_html(document->text);
    return document->type == DOCUMENT_CSS ? declared_in_css(document->text) : declared_in_xml(document->text);
}

bool document_may_link(struct str head, bool sitemap)
{
    return sitemap || sniff_may_link(headers_content_type(head).media);
}

void document_open(struct document *document, const struct document_input *input)
{
    spill_reset(&document->utf8);
    *document = (struct document){
        .input = *input,
        .base = input->url,
        .text = input->body,
        .utf8 = document->utf8,
        .memory = document->memory ? document->memory : mem_zalloc(sizeof *document->memory),
    };
    struct headers_type given = headers_content_type(document->input.head);
    document->charset = charset_take_bom(&document->text);
    if (!document->charset && given.charset.len)
        document->charset = charset_by_label(given.charset);
    document->type = find_type(document, given.media);
    if (!document->charset)
        document->charset = declared_charset(document);
}

const struct charset *document_charset(struct document *document)
{
    if (!document->charset)
        document->charset = charset_detect(document->text);
    return document->charset;
}

struct str document_text(struct document *document)
{
    if (!document->is_utf8 &&
        (document_charset(document) != charset_utf8 || !charset_is_valid_utf8(document->text))) {
        charset_decode(document->charset, document->text, spill_sink(&document->utf8));
        document->text = spill_view(&document->utf8);
    }
    document->is_utf8 = true;
    return document->text;
}

/* A header has no character set, so a browser requests the very bytes that it was sent. */
static struct str escape_if_not_utf8(struct buf *scratch, struct str text)
{
    if (charset_is_valid_utf8(text))
        return text;
    scratch->len = 0;
    for (size_t i = 0; i < text.len; i++)
        buf_printf(scratch, (uint8_t)text.ptr[i] < 0x80 ? "%c" : "%%%02X", (uint8_t)text.ptr[i]);
    return buf_str(scratch);
}

static void report_sourceless(struct extractor *extractor, struct str url, struct reference reference)
{
    struct document *document = extractor->document;
    reference.text = escape_if_not_utf8(&document->memory->location, url);
    reference.base = document->input.url;
    extractor->stopped = extractor->stopped || !extractor->found(extractor->context, &reference);
}

static bool read_redirect(struct extractor *extractor, struct str head)
{
    if (!headers_is_redirect(headers_status(head)))
        return false;
    struct str location = headers_get(head, STR("Location"));
    if (location.len)
        report_sourceless(extractor, location, (struct reference){.kind = REFERENCE_REDIRECT});
    return location.len > 0;
}

static void read_link_header(struct extractor *extractor, struct headers_link link)
{
    struct reference reference = {0};
    if (!reference_take_rel(&reference, link.rel))
        return;
    report_sourceless(extractor, link.url, reference);
    for (struct str url; reference.kind == REFERENCE_EMBED && srcset_next(&link.imagesrcset, &url);)
        report_sourceless(extractor, url, REFERENCE_ASSET);
}

static void read_headers(struct extractor *extractor, struct str head)
{
    struct headers_field field;
    struct headers_link link;
    struct reference refresh = {0};
    while (headers_next(&head, &field)) {
        if (str_equal_nocase(field.name, STR("Refresh")) && reference_take_refresh(&refresh, field.value))
            report_sourceless(extractor, refresh.text, refresh);
        while (str_equal_nocase(field.name, STR("Link")) && headers_next_link(&field.value, &link))
            read_link_header(extractor, link);
    }
}

static bool report_listed(void *context, const struct sitemap_link *link)
{
    static const enum reference_kind kinds[] = {
        [SITEMAP_LINK_PAGE] = REFERENCE_LINK,
        [SITEMAP_LINK_SITEMAP] = REFERENCE_SITEMAP,
        [SITEMAP_LINK_EMBED] = REFERENCE_EMBED,
    };
    struct extractor *extractor = context;
    struct url base;
    struct reference reference = {.text = link->url,
                                  .base = url_split(link->base, &base) ? &base : extractor->base,
                                  .kind = kinds[link->kind]};
    return extractor->found(extractor->context, &reference);
}

static void read_listing(struct extractor *extractor)
{
    struct document *document = extractor->document;
    bool is_packed = coding_is_gzip(document->input.body), too_large = false;
    struct sitemap_source source = {.url = document->input.url->text, .max_size = SITEMAP_MAX_SIZE};
    /* The charset in the Content-Type of a .gz file does not apply to the file inside it. */
    if (!is_packed)
        source.charset = charset_by_label(headers_content_type(document->input.head).charset);
    struct sitemap *sitemap = sitemap_begin(&source, report_listed, extractor);
    if (is_packed)
        too_large = gunzip(document, source.max_size, sitemap_sink(sitemap)) == CODING_OVER_LIMIT;
    else
        sitemap_feed(sitemap, document->input.body);
    if (sitemap_end(sitemap) == SITEMAP_OVER_LIMIT || too_large)
        document->limit = DOCUMENT_LIMIT_SITEMAP;
}

/* Reports the <?xml-stylesheet?> links of XML that is neither XHTML nor SVG, such as a feed. */
static void read_prolog(struct extractor *extractor)
{
    struct document *document = extractor->document;
    struct buf *start = &document->memory->start;
    start->len = 0;
    charset_decode(document->charset ? document->charset : charset_utf8, str_head(document->text, SNIFF_SIZE),
                   sink_to_buf(start));

    struct html html;
    struct html_token token;
    html_start(&html, buf_str(start), HTML_SYNTAX_XML);
    for (struct str href; html_next(&html, &token) && token.type != HTML_TOKEN_START;)
        if (xml_names_style_sheet(&token, &href) && href.len)
            report_sourceless(extractor, entity_view(&extractor->memory->scratch, href, ENTITY_IN_ATTRIBUTE),
                              REFERENCE_ASSET);
}

static void search(struct extractor *extractor)
{
    struct document *document = extractor->document;
    extractor->trust = document->is_utf8                   ? EXTRACTOR_ALL
                       : document->charset == charset_utf8 ? EXTRACTOR_WHERE_VALID
                                                           : EXTRACTOR_ONLY_ASCII;
    if (document->type == DOCUMENT_CSS) {
        struct extractor_value sheet = extractor_value(document->text, NULL);
        extractor_css(extractor, &sheet);
    } else if (document->type == DOCUMENT_PLAYLIST) {
        struct extractor_value list = extractor_value(document->text, NULL);
        struct reference part = REFERENCE_ASSET;
        for (struct str rest = list.text; !extractor->stopped && playlist_next(&rest, &part.text);)
            extractor_url(extractor, &list, &part);
    } else {
        extractor_html(extractor, document->text, document_syntax(document), NULL);
    }
}

/* Searches the body without transcoding it, since most links are ASCII. At the first link that needs
 * transcoding, the search starts again in the decoded text. */
static void read_markup(struct extractor *extractor)
{
    struct document *document = extractor->document;
    if (document->charset && !charset_is_ascii_safe(document->charset))
        document_text(document);
    search(extractor);
    if (!extractor->needs_text)
        return;
    document_text(document);
    extractor->repeat = extractor->count;
    extractor->count = 0;
    extractor->stopped = false;
    search(extractor);
}

static bool ignore(void *context __attribute__((unused)),
                   const struct reference *reference __attribute__((unused)))
{
    return true;
}

void document_links(struct document *document, reference_callback *found, void *context)
{
    struct extractor extractor = {
        .document = document,
        .memory = &document->memory->extractor,
        .found = found ? found : ignore,
        .context = context,
        .base = document->input.url,
        .base_is_web = true,
    };
    struct str head = document->input.head;
    document->referrer_policy = referrer_policy_of_head(head);
    if (read_redirect(&extractor, head))
        return;

    unsigned orders = headers_robots(head, document->input.agent);
    document->nofollow = orders & HEADERS_NOFOLLOW;
    document->noindex = orders & HEADERS_NOINDEX;
    read_headers(&extractor, head);
    bool is_listing = document->type == DOCUMENT_SITEMAP || document->type == DOCUMENT_FEED;
    if (is_listing ? !coding_is_gzip(document->input.body)
                   : document->type == DOCUMENT_OTHER && sniff_is_xml(headers_content_type(head).media))
        read_prolog(&extractor);
    if (extractor.stopped || document->type == DOCUMENT_OTHER)
        return;
    if (is_listing)
        read_listing(&extractor);
    else
        read_markup(&extractor);
    document->attributes = STR("");
}

const char *document_limit_text(enum document_limit limit)
{
    static const char *const texts[] = {
        [DOCUMENT_LIMIT_NONE] = "no limit",
        [DOCUMENT_LIMIT_LINKS] = "more than a million links",
        [DOCUMENT_LIMIT_VALUE] = "an escaped value of more than 8 MiB, or runaway entities",
        [DOCUMENT_LIMIT_NESTING] = "srcdoc frames more than three deep",
        [DOCUMENT_LIMIT_SITEMAP] = "a sitemap that is too large or too deep",
    };
    return texts[limit];
}

void document_free(struct document *document)
{
    if (document->memory) {
        extractor_memory_free(&document->memory->extractor);
        if (document->memory->coding)
            coding_free(document->memory->coding);
        buf_free(&document->memory->start);
        buf_free(&document->memory->location);
        free(document->memory);
    }
    spill_free(&document->utf8);
    *document = (struct document){0};
}
