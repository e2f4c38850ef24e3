/* Any bytes as a style sheet and as a srcset. */
#include "web/links/css.h"

#include <stdlib.h>

#include "web/links/srcset.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str text = {(const char *)data, size}, url;
    struct buf scratch = {0};
    for (struct css css = {.rest = text}; css_next_url(&css, &url);)
        if (css_unescape(&scratch, url).len > 2 * url.len)
            abort();
    buf_free(&scratch);
    css_charset_label(text);

    while (srcset_next(&text, &url))
        if (url.len == 0)
            abort();
    return 0;
}
