/* extractor - decode the values that hold links, and report each link with its place in the source. */
#include "web/links/extractor.h"

#include "web/charset/charset.h"
#include "web/links/css.h"
#include "web/links/srcset.h"

static bool fits_in_memory(struct extractor *extractor, struct str text)
{
    if (text.len <= EXTRACTOR_MAX_VALUE)
        return true;
    if (!str_starts_nocase(text, STR("data:")))
        extractor->document->limit = DOCUMENT_LIMIT_VALUE;
    return false;
}

static bool is_in_xml(const struct extractor *extractor, const struct extractor_value *value)
{
    return extractor->is_xml && !value->outer;
}

static bool expand(struct extractor *extractor, struct buf *out, struct str rest, enum entity_place place)
{
    size_t allowed = MIN(extractor->fuel, EXTRACTOR_MAX_VALUE), fuel = allowed;
    bool fits = true;
    for (out->len = 0; fits && rest.len;)
        fits = xml_entity_take(&extractor->memory->entities, out, &rest, place, &fuel);
    extractor->fuel -= allowed - fuel;
    if (!fits)
        extractor->document->limit = DOCUMENT_LIMIT_VALUE;
    return fits;
}

bool extractor_decode(struct extractor *extractor, struct extractor_value *value, enum entity_place place)
{
    struct buf *memory = &extractor->memory->values[value->escapes++];
    bool is_xml = is_in_xml(extractor, value);
    if (is_xml ? xml_entity_is_plain(value->text, place) : entity_is_plain(value->text, place))
        return true;
    if (!fits_in_memory(extractor, value->text) || (is_xml && !expand(extractor, memory, value->text, place)))
        return false;
    value->decoded = true;
    value->place = place;
    value->unmapped = value->text;
    value->text = is_xml ? buf_str(memory) : entity_view(memory, value->text, place);
    return true;
}

/* Maps a position in the decoded value back to the source. Calls must come in increasing order, which keeps
 * the cost linear. */
static const char *locate(struct extractor *extractor, struct extractor_value *value, const char *at)
{
    struct buf *scratch = &extractor->memory->scratch;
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
            if (is_in_xml(extractor, value)) /* charged when the value was decoded */
                xml_entity_take(&extractor->memory->entities, scratch, &value->unmapped, value->place,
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

bool extractor_trusts(struct extractor *extractor, struct str text)
{
    if (extractor->trust == EXTRACTOR_ALL || is_ascii(text) ||
        (extractor->trust == EXTRACTOR_WHERE_VALID && charset_is_valid_utf8(text)))
        return true;
    extractor->stopped = extractor->needs_text = true;
    return false;
}

static bool leads_anywhere(struct extractor *extractor, const struct reference *reference)
{
    /* A browser loads nothing for src="", and url(#id) is in the same document. */
    if (reference->kind == REFERENCE_EMBED) {
        struct str text = str_trim(reference->text);
        if (text.len == 0 || text.ptr[0] == '#')
            return false;
    }
    struct url url;
    extractor->memory->scratch.len = 0;
    return extractor->base_is_web ||
           url_resolve(&extractor->memory->scratch, NULL, reference->text, NULL, &url) == URL_OK;
}

/* `written` is the part of the value's text that the reference was made from. */
static void report(struct extractor *extractor, struct extractor_value *value, struct str written,
                   struct reference *reference)
{
    if (extractor->stopped || !leads_anywhere(extractor, reference) ||
        !extractor_trusts(extractor, reference->text))
        return;
    if (extractor->count == DOCUMENT_MAX_LINKS) {
        /* The search goes on, for a robots meta tag. */
        extractor->document->limit = DOCUMENT_LIMIT_LINKS;
        return;
    }
    if (++extractor->count <= extractor->repeat)
        return;

    reference->base = extractor->base;
    reference->charset = extractor->document->charset;
    reference->escapes = value->escapes;
    if (written.ptr) {
        const char *start = locate(extractor, value, written.ptr);
        reference->source = str_between(start, locate(extractor, value, written.ptr + written.len));
    }
    extractor->stopped = !extractor->found(extractor->context, reference);
}

void extractor_url(struct extractor *extractor, struct extractor_value *value, struct reference *reference)
{
    report(extractor, value, reference->text, reference);
}

void extractor_srcset(struct extractor *extractor, struct extractor_value *value,
                      bool (*refuses)(struct str url))
{
    for (struct str rest = value->text, url; !extractor->stopped && srcset_next(&rest, &url);)
        if (!refuses || !refuses(url))
            report(
                extractor, value, url,
                &(struct reference){
                    .text = url, .kind = REFERENCE_EMBED, .is_asset = true, .syntax = REFERENCE_IN_SRCSET});
}

void extractor_css(struct extractor *extractor, struct extractor_value *value)
{
    struct css css = {.rest = value->text};
    for (struct str url; !extractor->stopped && css_next_url(&css, &url);) {
        if (str_find_char(url, '\\') != STR_NONE && !fits_in_memory(extractor, url))
            continue;
        struct str text = css_unescape(&extractor->memory->unescaped, url);
        report(extractor, value, url,
               &(struct reference){
                   .text = text, .kind = REFERENCE_EMBED, .is_asset = true, .syntax = REFERENCE_IN_CSS});
    }
}

void extractor_memory_free(struct extractor_memory *memory)
{
    for (size_t i = 0; i < EXTRACTOR_MAX_NESTING; i++) {
        buf_free(&memory->values[i]);
        buf_free(&memory->bases[i]);
    }
    buf_free(&memory->unescaped);
    buf_free(&memory->scratch);
}
