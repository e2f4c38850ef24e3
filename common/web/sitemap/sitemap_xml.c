#include "web/sitemap/sitemap_xml.h"

#define XML_DTD /* or expat.h hides the limits on entities */
#include <expat.h>
#include <malloc.h>
#include <stdlib.h>

#include "web/sitemap/sitemap_mend.h"

/* Expat 2.9 deprecates the function that older versions have. */
#if XML_MAJOR_VERSION == 2 && XML_MINOR_VERSION < 9
#define XML_GetCurrentByteIndex64 XML_GetCurrentByteIndex
#endif

/* Going past one of these limits is a fault like any other. */
enum {
    MAX_MEMORY = 16 * MIB, /* expat keeps every name that it has seen */
    MAX_TOKEN = 256 * KIB, /* it reads an unfinished tag again with each block */
    MAX_ENTITIES = 256,    /* it recurses through them */
    FREE_EXPANSION = MIB,  /* past which entities may make the document only so many times as long: */
    MAX_EXPANSION = 10,
};

/* The text is handled in blocks of one size, so the pieces that it came in make no difference. */
enum { BLOCK_SIZE = 4 * KIB };

/* The part of the document that one expat parser reads, up to a fault. */
struct run {
    XML_Parser parser;
    int64_t memory, fed;
    size_t since_event, entities;
};

struct sitemap_xml {
    const struct sitemap_xml_handlers *handlers;
    void *context;
    struct buf unmended, mended;
    enum sitemap_mend_state state;
    struct run run;
    size_t faults;
};

/* Expat's allocator has no context. This is set while a parser is at work. */
static _Thread_local struct run *charged;

static void *metered_resize(void *old, size_t size)
{
    if (!charged)
        return realloc(old, size);
    int64_t others = charged->memory - (int64_t)malloc_usable_size(old);
    void *block = others + (int64_t)size <= MAX_MEMORY ? realloc(old, size) : NULL;
    if (block)
        charged->memory = others + (int64_t)malloc_usable_size(block);
    return block;
}

static void *metered_allocate(size_t size)
{
    return metered_resize(NULL, size);
}

static void metered_free(void *block)
{
    if (charged)
        charged->memory -= (int64_t)malloc_usable_size(block);
    free(block);
}

static void on_open(void *context, const char *name, const char **attributes)
{
    struct sitemap_xml *xml = context;
    xml->run.since_event = 0;
    xml->handlers->open(xml->context, str_of(name), attributes);
}

static void on_close(void *context, const char *name)
{
    struct sitemap_xml *xml = context;
    xml->run.since_event = 0;
    xml->handlers->close(xml->context, str_of(name));
}

static void on_text(void *context, const char *text, int len)
{
    struct sitemap_xml *xml = context;
    xml->run.since_event = 0;
    xml->handlers->text(xml->context, (struct str){text, (size_t)len});
}

/* An unknown entity in a URL is usually an unescaped query, as in "?a&b;c", so it is kept as written. */
static void on_unknown_entity(void *context, const char *name, int is_parameter)
{
    if (is_parameter)
        return;
    on_text(context, "&", 1);
    on_text(context, name, (int)strlen(name));
    on_text(context, ";", 1);
}

#define UNUSED __attribute__((unused))

static void on_entity_declaration(void *context, UNUSED const char *name, UNUSED int is_parameter,
                                  UNUSED const char *value, UNUSED int len, UNUSED const char *base,
                                  UNUSED const char *system, UNUSED const char *public,
                                  UNUSED const char *notation)
{
    struct sitemap_xml *xml = context;
    if (++xml->run.entities > MAX_ENTITIES)
        XML_StopParser(xml->run.parser, XML_FALSE);
}

/* Expat applies <!ATTLIST> defaults at every tag, which can make parsing quadratic. No sitemap needs them. */
static void on_attribute_declaration(void *context, UNUSED const char *element, UNUSED const char *name,
                                     UNUSED const char *type, UNUSED const char *value,
                                     UNUSED int is_required)
{
    struct sitemap_xml *xml = context;
    XML_StopParser(xml->run.parser, XML_FALSE);
}

static bool parse(struct run *run, struct str text, bool is_final)
{
    struct run *outer = charged;
    charged = run;
    run->fed += (int64_t)text.len;
    run->since_event += text.len;
    bool is_sound = XML_Parse(run->parser, text.ptr, (int)text.len, is_final) == XML_STATUS_OK;
    charged = outer;
    return is_sound;
}

static void start_run(struct sitemap_xml *xml, struct str preamble)
{
    static const XML_Memory_Handling_Suite metered = {metered_allocate, metered_resize, metered_free};
    XML_ParserFree(xml->run.parser);
    XML_Parser parser = mem_check(XML_ParserCreate_MM("UTF-8", &metered, NULL));
    xml->run = (struct run){.parser = parser};
    XML_SetBillionLaughsAttackProtectionActivationThreshold(parser, FREE_EXPANSION);
    XML_SetBillionLaughsAttackProtectionMaximumAmplification(parser, MAX_EXPANSION);
    /* No DTD is ever fetched, but the chance of one makes unknown entities legal. */
    XML_UseForeignDTD(parser, XML_TRUE);
    parse(&xml->run, preamble, false);

    XML_SetUserData(parser, xml);
    XML_SetElementHandler(parser, on_open, on_close);
    XML_SetCharacterDataHandler(parser, on_text);
    XML_SetSkippedEntityHandler(parser, on_unknown_entity);
    XML_SetEntityDeclHandler(parser, on_entity_declaration);
    XML_SetAttlistDeclHandler(parser, on_attribute_declaration);
}

struct sitemap_xml *sitemap_xml_begin(const struct sitemap_xml_handlers *handlers, void *context)
{
    struct sitemap_xml *xml = mem_alloc(sizeof *xml);
    *xml = (struct sitemap_xml){.handlers = handlers, .context = context};
    start_run(xml, STR(""));
    return xml;
}

/* Starts a new parser after a fault in `text`, and returns what it should read. */
static struct str recover(struct sitemap_xml *xml, struct str text)
{
    const struct str root = STR("<_>");
    struct run *run = &xml->run;
    int64_t start = run->fed - (int64_t)text.len,
            fault = (int64_t)XML_GetCurrentByteIndex64(run->parser) - start;
    /* A tag may have failed only because of its place, so the new parser starts at it. If it fails there too,
     * it is skipped. */
    int64_t least = start == (int64_t)root.len && xml->faults ? 1 : 0;
    struct str rest = str_skip(text, (size_t)MAX(fault, least));

    if (XML_GetErrorCode(run->parser) == XML_ERROR_TAG_MISMATCH && fault >= 0)
        xml->handlers->close(xml->context, str_trim(str_head(rest, str_find_char(rest, '>'))));
    xml->faults++;
    start_run(xml, root);
    return str_skip(rest, str_find_char(rest, '<'));
}

static void read_mended(struct sitemap_xml *xml, struct str text)
{
    while (text.len && xml->faults < SITEMAP_MAX_FAULTS) {
        if (parse(&xml->run, text, false) && xml->run.since_event <= MAX_TOKEN)
            return;
        text = recover(xml, text);
    }
}

static void drop_start(struct buf *buf, size_t len)
{
    buf->len -= len;
    if (buf->len)
        memmove(buf->ptr, buf->ptr + len, buf->len);
}

static void read_block(struct sitemap_xml *xml)
{
    drop_start(&xml->unmended, sitemap_mend(&xml->state, buf_str(&xml->unmended), BLOCK_SIZE, &xml->mended));
    /* Hold back an unfinished last tag, so that after a fault a new parser can be given the whole of it. */
    size_t last_tag = str_find_last_char(buf_str(&xml->mended), '<');
    struct str ready = str_head(buf_str(&xml->mended), last_tag ? last_tag : STR_NONE);
    read_mended(xml, ready);
    drop_start(&xml->mended, ready.len);
}

bool sitemap_xml_add(struct sitemap_xml *xml, struct str text)
{
    const size_t full = BLOCK_SIZE + SITEMAP_MEND_LOOKAHEAD;
    while (text.len && xml->faults < SITEMAP_MAX_FAULTS) {
        struct str piece = str_head(text, full - xml->unmended.len);
        buf_add(&xml->unmended, piece);
        text = str_skip(text, piece.len);
        if (xml->unmended.len == full)
            read_block(xml);
    }
    return xml->faults < SITEMAP_MAX_FAULTS;
}

size_t sitemap_xml_end(struct sitemap_xml *xml)
{
    sitemap_mend(&xml->state, buf_str(&xml->unmended), xml->unmended.len, &xml->mended);
    read_mended(xml, buf_str(&xml->mended));
    size_t faults = xml->faults + !parse(&xml->run, STR(""), true);
    XML_ParserFree(xml->run.parser);
    buf_free(&xml->unmended);
    buf_free(&xml->mended);
    free(xml);
    return faults;
}
