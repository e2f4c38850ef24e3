/* Any bytes decode to valid UTF-8, and to the same when they come one by one. The first picks the set. */
#include "web/charset/charset.h"

#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const labels[] = {"utf-8", "utf-16le",  "utf-16be", "windows-1255", "gbk",
                                         "big5",  "shift_jis", "euc-jp",   "iso-2022-jp",  "euc-kr"};
    if (!size)
        return 0;
    struct str bytes = {(const char *)data + 1, size - 1};
    const struct charset *charset = data[0] == UINT8_MAX
                                        ? charset_detect(bytes)
                                        : charset_by_label(str_of(labels[data[0] % COUNT_OF(labels)]));
    struct buf whole = {0}, pieces = {0};
    charset_decode(charset, bytes, sink_to_buf(&whole));
    struct charset_decoder *decoder = charset_decoder_begin(charset, sink_to_buf(&pieces));
    for (size_t i = 0; i < bytes.len; i++)
        charset_decoder_add(decoder, (struct str){bytes.ptr + i, 1});
    charset_decoder_end(decoder);
    assert(charset_is_valid_utf8(buf_str(&whole)) && str_equal(buf_str(&whole), buf_str(&pieces)));
    charset_encode_query(&pieces, charset, bytes);
    buf_free(&whole);
    buf_free(&pieces);
    return 0;
}
