#include "web/html/fragment.h"

#include "web/html/entity.h"
#include "web/url/url.h"

static void offer_attribute(const struct html_token *token, struct str name, struct buf *scratch,
                            fragment_callback *offer, void *context)
{
    struct str value;
    if (html_find_attribute(token, name, &value) && value.len)
        offer(context, entity_view(scratch, value, ENTITY_IN_ATTRIBUTE));
}

void fragment_each(struct str html, enum html_syntax syntax, fragment_callback *offer, void *context)
{
    struct html tokenizer;
    struct buf scratch = {0};
    size_t templates = 0;
    html_start(&tokenizer, html, syntax);
    for (struct html_token token; html_next(&tokenizer, &token);) {
        if (token.type == HTML_TOKEN_END && token.tag == HTML_TEMPLATE && templates)
            templates--;
        if (token.type != HTML_TOKEN_START)
            continue;
        bool is_html = token.space == HTML_SPACE_HTML;
        if (!templates)
            offer_attribute(&token, STR("id"), &scratch, offer, context);
        if (!templates && is_html && token.tag == HTML_A)
            offer_attribute(&token, STR("name"), &scratch, offer, context);
        templates += is_html && token.tag == HTML_TEMPLATE && !token.empty;
    }
    buf_free(&scratch);
}

/* Code forges put one of these before the ids in a README, and a script finds the anchor without it. */
static const char *const forge_prefixes[] = {"user-content-", "markdown-header-"};

static bool is_offered_with_prefix(struct str name, fragment_lookup *is_offered, void *context)
{
    struct buf prefixed = {0};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(forge_prefixes) && !found; i++) {
        prefixed.len = 0;
        buf_add(&prefixed, str_of(forge_prefixes[i]));
        buf_add(&prefixed, name);
        found = is_offered(context, buf_str(&prefixed));
        for (size_t at = 0; at < prefixed.len; at++)
            prefixed.ptr[at] = ascii_lower(prefixed.ptr[at]);
        found = found || is_offered(context, buf_str(&prefixed));
    }
    buf_free(&prefixed);
    return found;
}

/* Lines of a source file on a forge, as in L10 or L10-L20. */
static bool names_lines(struct str fragment)
{
    for (size_t i = 0; i < fragment.len; i++)
        if (!ascii_is_digit(fragment.ptr[i]) && fragment.ptr[i] != 'L' && fragment.ptr[i] != 'C' &&
            fragment.ptr[i] != '-')
            return false;
    return fragment.len > 1 && fragment.ptr[0] == 'L' && ascii_is_digit(fragment.ptr[1]);
}

enum fragment_result fragment_find(struct str fragment, fragment_lookup *is_offered, void *context)
{
    fragment = str_head(fragment, str_find(fragment, STR(":~:")));
    if (!fragment.len || is_offered(context, fragment))
        return FRAGMENT_FOUND;

    struct buf decoded = {0};
    url_percent_decode(&decoded, fragment);
    bool found = is_offered(context, buf_str(&decoded)) || str_equal_nocase(buf_str(&decoded), STR("top")) ||
                 is_offered_with_prefix(buf_str(&decoded), is_offered, context);
    buf_free(&decoded);
    if (found)
        return FRAGMENT_FOUND;
    return fragment.ptr[0] == '!' || fragment.ptr[0] == '/' || names_lines(fragment) ? FRAGMENT_UNCHECKABLE
                                                                                     : FRAGMENT_MISSING;
}
