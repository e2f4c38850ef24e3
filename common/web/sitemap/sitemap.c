/* Bytes are decoded to UTF-8, and then read as XML or as lines. The first kilobytes decide how. */
#include "web/sitemap/sitemap.h"

#include <stdlib.h>

#include "web/sitemap/sitemap_element.h"
#include "web/sitemap/sitemap_sniff.h"

struct sitemap {
    struct buf start;
    struct charset_decoder *decoder; /* NULL while `start` fills */
    struct sitemap_xml *xml;         /* NULL for lines */
    struct sitemap_elements elements;
    const struct charset *given;
    size_t room; /* for more bytes */
};

struct sitemap *sitemap_begin(const struct sitemap_source *source, sitemap_callback *callback, void *context)
{
    struct sitemap *sitemap = mem_zalloc(sizeof *sitemap);
    sitemap->given = source->charset;
    sitemap->room = source->max_size;
    sitemap_element_init(&sitemap->elements, source->url, callback, context);
    return sitemap;
}

static bool read_utf8(void *context, struct str text)
{
    struct sitemap *sitemap = context;
    if (!sitemap->xml)
        sitemap_element_add_lines(&sitemap->elements, text);
    else if (!sitemap_xml_add(sitemap->xml, text))
        sitemap_element_note(&sitemap->elements, SITEMAP_OVER_LIMIT);
    return !sitemap_element_is_done(&sitemap->elements);
}

static void read_start(struct sitemap *sitemap)
{
    struct str start = buf_str(&sitemap->start);
    const struct charset *charset = sitemap_sniff_charset(&start, sitemap->given);
    struct buf text = {0};
    charset_decode(charset, start, sink_to_buf(&text));
    if (sitemap_sniff_is_xml(buf_str(&text)))
        sitemap->xml = sitemap_xml_begin(&sitemap_element_handlers, &sitemap->elements);
    buf_free(&text);
    sitemap->decoder = charset_decoder_begin(charset, (struct sink){read_utf8, sitemap});
    charset_decoder_add(sitemap->decoder, start);
}

/* Collects the first bytes, for sniffing. Leading white space of any length must not fill the buffer. */
static struct str fill_start(struct sitemap *sitemap, struct str bytes)
{
    while (!sitemap->start.len && sitemap->given != charset_utf16le && bytes.len &&
           ascii_is_space(bytes.ptr[0]))
        bytes = str_skip(bytes, 1);
    struct str piece = str_head(bytes, SITEMAP_SNIFF_SIZE - sitemap->start.len);
    buf_add(&sitemap->start, piece);
    if (sitemap->start.len == SITEMAP_SNIFF_SIZE)
        read_start(sitemap);
    return str_skip(bytes, piece.len);
}

bool sitemap_feed(struct sitemap *sitemap, struct str bytes)
{
    struct str allowed = str_head(bytes, sitemap->room);
    sitemap->room -= allowed.len;
    struct str rest = sitemap->decoder ? allowed : fill_start(sitemap, allowed);
    /* In steps, so that a stop is noticed soon. */
    for (; rest.len && !sitemap_element_is_done(&sitemap->elements);
         rest = str_skip(rest, SITEMAP_SNIFF_SIZE))
        charset_decoder_add(sitemap->decoder, str_head(rest, SITEMAP_SNIFF_SIZE));
    if (allowed.len < bytes.len)
        sitemap_element_note(&sitemap->elements, SITEMAP_OVER_LIMIT);
    return !sitemap_element_is_done(&sitemap->elements);
}

static bool feed_sink(void *context, struct str bytes)
{
    return sitemap_feed(context, bytes);
}

struct sink sitemap_sink(struct sitemap *sitemap)
{
    return (struct sink){feed_sink, sitemap};
}

enum sitemap_result sitemap_end(struct sitemap *sitemap)
{
    if (!sitemap->decoder)
        read_start(sitemap);
    charset_decoder_end(sitemap->decoder);
    if (!sitemap->xml)
        sitemap_element_add_lines(&sitemap->elements, STR("\n"));
    else if (sitemap_xml_end(sitemap->xml) > 0)
        sitemap_element_note(&sitemap->elements, SITEMAP_DAMAGED);

    enum sitemap_result result = sitemap->elements.result;
    sitemap_element_free(&sitemap->elements);
    buf_free(&sitemap->start);
    free(sitemap);
    return result;
}

enum sitemap_result sitemap_read(const struct sitemap_source *source, struct str text,
                                 sitemap_callback *callback, void *context)
{
    struct sitemap *sitemap = sitemap_begin(source, callback, context);
    sitemap_feed(sitemap, text);
    return sitemap_end(sitemap);
}
