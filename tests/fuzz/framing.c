/* Any bytes as a response: where they are cut into pieces must change nothing. */
#include "web/http/framing.h"

#include <stdlib.h>

#include "web/http/headers.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static enum framing_state read_all(struct str input, size_t piece_size, struct buf *out)
{
    struct framing framing = {0};
    struct buf head = {0};
    for (; input.len; input = str_skip(input, piece_size))
        for (struct str piece = str_head(input, piece_size); piece.len && !framing_is_over(&framing);)
            buf_add(out, framing_take(&framing, &head, &piece));
    framing_close(&framing, &head);
    if (framing_has_head(&framing) && headers_status(buf_str(&head)) < 200)
        abort();
    buf_add(out, framing_has_head(&framing) ? buf_str(&head) : STR(""));
    buf_free(&head);
    return framing.state;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str input = {(const char *)data, size};
    struct buf whole = {0}, pieces = {0};
    if (read_all(input, size, &whole) != read_all(input, 1 + size % 5, &pieces) ||
        !str_equal(buf_str(&whole), buf_str(&pieces)))
        abort();
    if (framing_may_be_misread(input) && !str_starts_nocase(input, STR("Content-Length")) &&
        !str_starts_nocase(input, STR("Transfer-Encoding")))
        abort();
    buf_free(&whole);
    buf_free(&pieces);
    return 0;
}
