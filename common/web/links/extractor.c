/* harvest - decode the values that hold links, and report each link with its place in the source. */
#include "web/links/extractor.h"

#include "web/charset/charset.h"
#include "web/links/css.h"
#include "web/links/srcset.h"

static bool fits_in_memory(struct harvest *harvest, struct str text)
{
    if (text.len <= HARVEST_MAX_VALUE)
        return true;
    if (!str_starts_nocase(text, STR("data:")))
        harvest->document->limit = DOCUMENT_LIMIT_VALUE;
    return false;
}

static bool is_in_xml(const struct harvest *harvest, const struct harvest_value *value)
{
    return harvest->is_xml && !value->outer;
}

static bool expand(struct harvest *harvest, struct buf *out, struct str rest, enum entity_place place)
{
    size_t allowed = MIN(harvest->fuel, HARVEST_MAX_VALUE), fuel = allowed;
    bool fits = true;
    for (out->len = 0; fits && rest.len;)
        fits = xml_entity_take(&harvest->memory->entities, out, &rest, place, &fuel);
    harvest->fuel -= allowed - fuel;
    if (!fits)
        harvest->document->limit = DOCUMENT_LIMIT_VALUE;
    return fits;
}

bool harvest_decode(struct harvest *harvest, struct harvest_value *value, enum entity_place place)
{
    struct buf *memory = &harvest->memory->values[value->escapes++];
    bool is_xml = is_in_xml(harvest, value);
    if (is_xml ? xml_entity_is_plain(value->text, place) : entity_is_plain(value->text, place))
        return true;
    if (!fits_in_memory(harvest, value->text) || (is_xml && !expand(harvest, memory, value->text, place)))
        return false;
    value->decoded = true;
    value->place = place;
    value->unmapped = value->text;
    value->text = is_xml ? buf_str(memory) : entity_view(memory, value->text, place);
    return true;
}

/* Where a byte of the value's text was written. It only goes forward, which keeps the cost linear. */
static const char *locate(struct harvest *harvest, struct harvest_value *value, const char *at)
{
    struct buf *scratch = &harvest->memory->scratch;
    for (; value; value = value->outer) {
        if (!value->decoded)
            continue;
        size_t offset = (size_t)(at - value->text.ptr);
        if (offset == value->text.len) {
            at = value->unmapped.ptr + value->unmapped.len;
            continue;
        }
        for (; value->mapped < offset; value->mapped += scratch->len) {
            scratch->len = 0;
            if (is_in_xml(harvest, value)) /* it has been paid for */
                xml_entity_take(&harvest->memory->entities, scratch, &value->unmapped, value->place,
                                &(size_t){SIZE_MAX});
            else
                entity_take(scratch, &value->unmapped, value->place);
        }
        at = value->unmapped.ptr;
    }
    return at;
}

static bool is_ascii(struct str text)
{
    uint64_t all = 0, word;
    if (text.len < sizeof word) {
        for (size_t at = 0; at < text.len; at++)
            all |= (uint8_t)text.ptr[at];
        return all < 0x80;
    }
    for (size_t at = 0; at < text.len; at += sizeof word) {
        memcpy(&word, text.ptr + MIN(at, text.len - sizeof word), sizeof word);
        all |= word;
    }
    return !(all & UINT64_C(0x8080808080808080));
}

bool harvest_trusts(struct harvest *harvest, struct str text)
{
    if (harvest->trust == HARVEST_ALL || is_ascii(text) ||
        (harvest->trust == HARVEST_WHERE_VALID && charset_is_valid_utf8(text)))
        return true;
    harvest->stopped = harvest->needs_text = true;
    return false;
}

static bool leads_anywhere(struct harvest *harvest, const struct reference *reference)
{
    /* A browser loads nothing for src="", and url(#id) is in the same document. */
    if (reference->kind == REFERENCE_EMBED) {
        struct str text = str_trim(reference->text);
        if (text.len == 0 || text.ptr[0] == '#')
            return false;
    }
    struct url url;
    harvest->memory->scratch.len = 0;
    return harvest->base_is_web ||
           url_resolve(&harvest->memory->scratch, NULL, reference->text, NULL, &url) == URL_OK;
}

/* `written` is the part of the value's text that the reference was made from. */
static void report(struct harvest *harvest, struct harvest_value *value, struct str written,
                   struct reference *reference)
{
    if (harvest->stopped || !leads_anywhere(harvest, reference) || !harvest_trusts(harvest, reference->text))
        return;
    if (harvest->count == DOCUMENT_MAX_LINKS) {
        /* The search goes on, for a robots meta tag. */
        harvest->document->limit = DOCUMENT_LIMIT_LINKS;
        return;
    }
    if (++harvest->count <= harvest->repeat)
        return;

    reference->base = harvest->base;
    reference->charset = harvest->document->charset;
    reference->escapes = value->escapes;
    if (written.ptr) {
        const char *start = locate(harvest, value, written.ptr);
        reference->source = str_between(start, locate(harvest, value, written.ptr + written.len));
    }
    harvest->stopped = !harvest->found(harvest->context, reference);
}

void harvest_url(struct harvest *harvest, struct harvest_value *value, struct reference *reference)
{
    report(harvest, value, reference->text, reference);
}

void harvest_srcset(struct harvest *harvest, struct harvest_value *value, bool (*refuses)(struct str url))
{
    for (struct str rest = value->text, url; !harvest->stopped && srcset_next(&rest, &url);)
        if (!refuses || !refuses(url))
            report(
                harvest, value, url,
                &(struct reference){
                    .text = url, .kind = REFERENCE_EMBED, .is_asset = true, .syntax = REFERENCE_IN_SRCSET});
}

void harvest_css(struct harvest *harvest, struct harvest_value *value)
{
    struct css css = {.rest = value->text};
    for (struct str url; !harvest->stopped && css_next_url(&css, &url);) {
        if (str_find_char(url, '\\') != STR_NONE && !fits_in_memory(harvest, url))
            continue;
        struct str text = css_unescape(&harvest->memory->unescaped, url);
        report(harvest, value, url,
               &(struct reference){
                   .text = text, .kind = REFERENCE_EMBED, .is_asset = true, .syntax = REFERENCE_IN_CSS});
    }
}

void harvest_memory_free(struct harvest_memory *memory)
{
    for (size_t i = 0; i < HARVEST_MAX_NESTING; i++) {
        buf_free(&memory->values[i]);
        buf_free(&memory->bases[i]);
    }
    buf_free(&memory->unescaped);
    buf_free(&memory->scratch);
}
