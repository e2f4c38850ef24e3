/* reference - what link relations mean, and how to write a URL back into a document. */
#include "web/links/reference.h"

#include "web/http/headers.h"
#include "web/session/words.h"

static const struct str asset_relations[] = {
    STR_INIT("stylesheet"),
    STR_INIT("icon"),
    STR_INIT("apple-touch-icon"),
    STR_INIT("apple-touch-icon-precomposed"),
    STR_INIT("apple-touch-startup-image"),
    STR_INIT("mask-icon"),
    STR_INIT("preload"),
    STR_INIT("modulepreload"),
    STR_INIT("manifest"),
};

/* The relations that lead a reader or a search engine to another document. */
static const char reading_relations[] =
    " alternate amphtml appendix author bookmark canonical chapter contents "
    "copyright feed first glossary help home index last license me next prev previous search section "
    "shortlink "
    "sitemap start subsection toc top up ";

static struct str cut_word(struct str *rest)
{
    size_t len = 0;
    while (len < rest->len && !ascii_is_space(rest->ptr[len]))
        len++;
    struct str word = str_head(*rest, len);
    *rest = str_skip(*rest, len + 1);
    return word;
}

bool reference_take_rel(struct reference *reference, struct str rel)
{
    bool only_a_host = false, is_prefetch = false, is_asset = false, is_for_reading = false;
    while (rel.len) {
        struct str word = cut_word(&rel);
        only_a_host |=
            str_equal_nocase(word, STR("preconnect")) || str_equal_nocase(word, STR("dns-prefetch"));
        reference->is_canonical |= str_equal_nocase(word, STR("canonical"));
        is_for_reading |= words_has(reading_relations, word);
        is_prefetch |= str_equal_nocase(word, STR("prefetch"));
        for (size_t i = 0; i < COUNT_OF(asset_relations); i++)
            is_asset |= str_equal_nocase(word, asset_relations[i]);
    }
    reference->kind = is_asset || is_prefetch ? REFERENCE_EMBED : REFERENCE_LINK;
    reference->is_asset = is_asset && !is_prefetch;
    reference->is_for_programs = reference->kind == REFERENCE_LINK && !is_for_reading;
    return reference->kind == REFERENCE_EMBED || !only_a_host;
}

bool reference_take_refresh(struct reference *reference, struct str value)
{
    reference->kind = REFERENCE_REFRESH;
    reference->delay = headers_refresh_delay(value);
    return headers_parse_refresh(value, &reference->text);
}

/* A percent-escape is safe in HTML, srcset and CSS alike, so it is used for every troublesome character but
 * the "&" of a query, whose meaning it would change. */
static bool needs_percent(const struct reference *reference, struct str target, size_t at)
{
    char c = target.ptr[at];
    if (c == ',')
        return reference->syntax == REFERENCE_IN_SRCSET && (at == 0 || at == target.len - 1);
    if (c == '(' || c == ')')
        return reference->syntax == REFERENCE_IN_CSS;
    return (uint8_t)c <= ' ' || c == 0x7f || strchr("\"'<>\\`", c);
}

void reference_quote(struct buf *out, const struct reference *reference, struct str target)
{
    for (size_t at = 0; at < target.len; at++) {
        if (needs_percent(reference, target, at))
            buf_printf(out, "%%%02X", (uint8_t)target.ptr[at]);
        else
            buf_add_char(out, target.ptr[at]);
        for (unsigned layer = 0; target.ptr[at] == '&' && layer < reference->escapes; layer++)
            buf_add(out, STR("amp;"));
    }
}
