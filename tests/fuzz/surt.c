/* Any URL has index keys that are one word of printable ASCII. The rest of the input is a text to sketch. */
#include "archive/surt.h"

#include <assert.h>

#include "export/corpus/sketch.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str rest = {(const char *)data, size}, link = str_cut(&rest, '\n');
    struct buf text = {0}, keys = {0};
    struct url base, url;
    url_split(STR("http://www.a.test/"), &base);
    if (url_resolve(&text, &base, link, NULL, &url) == URL_OK) {
        surt_add_for_wabac(&keys, &url);
        surt_add_for_pywb(&keys, &url);
    }
    for (size_t i = 0; i < keys.len; i++)
        assert(keys.ptr[i] > ' ' && keys.ptr[i] <= '~');
    struct sketch sketch = sketch_of(rest);
    assert(sketch_is_alike(&sketch, &sketch));
    buf_free(&text);
    buf_free(&keys);
    return 0;
}
