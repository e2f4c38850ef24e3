/* srcset - a URL runs up to a space and may hold commas; its descriptors run up to a comma. */
#include "web/links/srcset.h"

static size_t descriptors_length(struct str text)
{
    bool in_parentheses = false;
    size_t len = 0;
    for (; len < text.len && (in_parentheses || text.ptr[len] != ','); len++)
        if (text.ptr[len] == '(' || text.ptr[len] == ')')
            in_parentheses = text.ptr[len] == '(';
    return len;
}

bool srcset_next(struct str *rest, struct str *url)
{
    struct str text = *rest;
    while (text.len && (ascii_is_space(text.ptr[0]) || text.ptr[0] == ','))
        text = str_skip(text, 1);
    if (text.len == 0)
        return false;

    size_t len = 0;
    while (len < text.len && !ascii_is_space(text.ptr[len]))
        len++;
    *url = str_head(text, len);
    while (url->ptr[url->len - 1] == ',')
        url->len--;
    text = str_skip(text, len);
    *rest = url->len < len ? text : str_skip(text, descriptors_length(text));
    return true;
}
