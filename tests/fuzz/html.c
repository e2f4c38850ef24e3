/* Any bytes as HTML and as XML. Tokens must lie in order, and skipping must not lose a tag with an href. */
#include "web/html/html.h"

#include <stdlib.h>

#include "web/html/entity.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool has_href(const struct html_token *token)
{
    struct str value;
    return token->type == HTML_TOKEN_START && html_find_attribute(token, STR("href"), &value) && value.len;
}

static void read_all(struct str text, enum html_syntax syntax)
{
    struct buf scratch = {0};
    struct html every, notable;
    struct html_token token, found;
    struct html_watch watch = {0};
    html_watch(&watch, STR("href"));
    html_start(&every, text, syntax);
    html_start(&notable, text, syntax);
    for (const char *passed = text.ptr; html_next(&every, &token); passed = token.text.ptr + token.text.len) {
        if (token.text.ptr < passed || token.text.ptr + token.text.len > text.ptr + text.len)
            abort();
        entity_view(&scratch, token.text,
                    token.type == HTML_TOKEN_TEXT ? ENTITY_IN_TEXT : ENTITY_IN_ATTRIBUTE);
        if (!has_href(&token))
            continue;
        do {
            if (!html_next_notable(&notable, &watch, &found))
                abort();
        } while (!has_href(&found));
        if (found.text.ptr != token.text.ptr)
            abort();
    }
    buf_free(&scratch);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_all((struct str){(const char *)data, size}, HTML_SYNTAX_HTML);
    read_all((struct str){(const char *)data, size}, HTML_SYNTAX_XML);
    return 0;
}
