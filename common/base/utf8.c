#include "base/utf8.h"

uint32_t utf8_next(struct str *rest)
{
    const unsigned char *bytes = (const unsigned char *)rest->ptr;
    uint32_t lead = bytes[0];
    if (lead < 0xc2 || lead > 0xf4) {
        *rest = str_skip(*rest, 1);
        return lead < 0x80 ? lead : UTF8_REPLACEMENT;
    }
    /* The second byte's range rules out overlong forms, surrogates and what lies past U+10FFFF. */
    unsigned low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    unsigned high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    size_t len = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4, used = 1;
    uint32_t code_point = lead & (0x7fU >> len);
    for (; used < len && used < rest->len && bytes[used] >= low && bytes[used] <= high; used++) {
        code_point = code_point << 6 | (bytes[used] & 0x3f);
        low = 0x80;
        high = 0xbf;
    }
    *rest = str_skip(*rest, used);
    return used == len ? code_point : UTF8_REPLACEMENT;
}

void utf8_add(struct buf *out, uint32_t code_point)
{
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    int more = (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
    buf_add_char(out, (char)(leads[more] | code_point >> 6 * more));
    while (more--)
        buf_add_char(out, (char)(0x80 | (code_point >> 6 * more & 0x3f)));
}

void utf8_add_printable(struct buf *out, struct str text)
{
    while (text.len) {
        uint32_t c = utf8_next(&text);
        if (c >= 0xa0 || (c >= ' ' && c < 0x7f))
            utf8_add(out, c);
    }
}
