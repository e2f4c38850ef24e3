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

enum fragment_result fragment_find(struct str fragment, fragment_lookup *is_offered, void *context)
{
    fragment = str_head(fragment, str_find(fragment, STR(":~:")));
    if (!fragment.len || is_offered(context, fragment))
        return FRAGMENT_FOUND;

    struct buf decoded = {0};
    url_percent_decode(&decoded, fragment);
    bool found = is_offered(context, buf_str(&decoded)) || str_equal_nocase(buf_str(&decoded), STR("top"));
    buf_free(&decoded);
    if (found)
        return FRAGMENT_FOUND;
    return fragment.ptr[0] == '!' || fragment.ptr[0] == '/' ? FRAGMENT_UNCHECKABLE : FRAGMENT_MISSING;
}
