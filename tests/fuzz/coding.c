/* The first byte chooses the codings, and the rest is the body. The limit must hold exactly. */
#include "web/http/coding.h"

#include <stdlib.h>

enum { LIMIT = 300 * KIB };

static const char *const heads[] = {
    "Content-Encoding: gzip", "Content-Encoding: deflate",       "Content-Encoding: br",
    "Content-Encoding: zstd", "Content-Encoding: gzip, deflate", "Content-Encoding: zstd, br, deflate",
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    struct str head = str_of(heads[data[0] % COUNT_OF(heads)]), body = {(const char *)data + 1, size - 1};
    struct coding *coding = coding_new();
    struct buf out = {0};
    enum coding_result result = coding_decode(coding, head, body, LIMIT, sink_to_buf(&out));
    if (out.len > LIMIT || result == CODING_STOPPED)
        abort();
    if (!coding_is_coded(head, body) && !str_equal(buf_str(&out), str_head(body, LIMIT)))
        abort();
    buf_free(&out);
    coding_free(coding);
    return 0;
}
