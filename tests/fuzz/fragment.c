/* Whatever a page offers is found, unless a text directive cuts it short. */
#include "web/html/fragment.h"

#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool is_only_name(void *only, struct str name)
{
    return str_equal(name, *(const struct str *)only);
}

static void check(void *page, struct str name)
{
    assert(name.len);
    enum fragment_result result = fragment_find(name, is_only_name, &name);
    assert(result == FRAGMENT_FOUND || str_find(name, STR(":~:")) != STR_NONE);
    fragment_find(name, is_only_name, page);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str page = {(const char *)data, size};
    fragment_each(page, HTML_SYNTAX_HTML, check, &page);
    fragment_each(page, HTML_SYNTAX_XML, check, &page);
    return 0;
}
