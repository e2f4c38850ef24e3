/* charset_encode - UTF-8 to a page's character set, for the queries of its links. */
#include "base/utf8.h"
#include "web/charset/charset_private.h"

enum { LONGEST_ENCODED = 16 }; /* one character, with the escape sequences around it */

static void add_reference(struct buf *out, uint32_t code_point)
{
    buf_printf(out, "%%26%%23%u%%3B", code_point);
}

static void add_single_byte(struct buf *out, const uint16_t *half, uint32_t code_point)
{
    for (int i = 0; i < CHARSET_ASCII_COUNT && code_point != UTF8_REPLACEMENT; i++) {
        if (half[i] == code_point) {
            buf_add_char(out, (char)(CHARSET_ASCII_COUNT + i));
            return;
        }
    }
    add_reference(out, code_point);
}

/* Appends one character in the page's set; false if the set lacks it. With no character, appends the escape
 * sequence that returns a stateful set such as ISO-2022-JP to ASCII. */
static bool add_converted(struct buf *out, iconv_t converter, struct str character)
{
    char *from = (char *)character.ptr, *to = buf_reserve(out, LONGEST_ENCODED);
    size_t room = LONGEST_ENCODED;
    if (!converter || iconv(converter, &from, &character.len, &to, &room) == (size_t)-1)
        return false;
    out->len += LONGEST_ENCODED - room;
    return room < LONGEST_ENCODED;
}

static void encode_multi_byte(struct buf *out, const struct charset *charset, struct str text)
{
    iconv_t converter =
        charset_open_iconv(charset->encode_as ? charset->encode_as : charset->decode_as, "UTF-8");
    const struct charset_patch *patch = charset_patch(charset);
    while (text.len) {
        const char *start = text.ptr;
        uint32_t code_point = utf8_next(&text);
        size_t before = out->len;
        if (add_converted(out, converter, str_between(start, text.ptr)) &&
            (!patch || charset_patch_encode(patch, out, before, code_point)))
            continue;
        add_converted(out, converter, (struct str){0});
        if (code_point < CHARSET_ASCII_COUNT)
            buf_add_char(out, (char)code_point);
        else
            add_reference(out, code_point);
    }
    add_converted(out, converter, (struct str){0});
    if (converter)
        iconv_close(converter);
}

static void encode_single_byte(struct buf *out, const struct charset *charset, struct str text)
{
    const uint16_t *half = charset_upper_half(charset);
    while (text.len) {
        uint32_t code_point = utf8_next(&text);
        if (code_point < CHARSET_ASCII_COUNT)
            buf_add_char(out, (char)code_point);
        else
            add_single_byte(out, half, code_point);
    }
}

void charset_encode_query(struct buf *out, const struct charset *charset, struct str text)
{
    if (charset->kind == CHARSET_SINGLE_BYTE)
        encode_single_byte(out, charset, text);
    else if (charset->kind == CHARSET_MULTI_BYTE)
        encode_multi_byte(out, charset, text);
    else
        buf_add(out, text);
}
