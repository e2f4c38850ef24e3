/* Emptying attributes only shortens a file, and doing it again changes nothing. */
#include "web/html/quoted_html.h"

#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (enum quoted_html_in format = QUOTED_HTML_IN_JSON; format <= QUOTED_HTML_IN_XML; format++) {
        struct buf once = {0}, twice = {0};
        quoted_html_empty_attributes(&once, (struct str){(const char *)data, size}, format);
        quoted_html_empty_attributes(&twice, buf_str(&once), format);
        assert(once.len <= size && str_equal(buf_str(&once), buf_str(&twice)));
        buf_free(&once);
        buf_free(&twice);
    }
    return 0;
}
