/* charset_decode - any character set to UTF-8, in constant memory. */
#include <errno.h>
#include <stdlib.h>

#include "base/utf8.h"
#include "web/charset/charset_private.h"

enum { PIECE_SIZE = 4 * KIB, LONGEST_SEQUENCE = 8, LONGEST_BOM = 3 };
enum { PATCHED_PIECE_SIZE = 256 }; /* small, since each error makes us search it again */

static const struct str replacement = STR_INIT("\xef\xbf\xbd");

struct charset_decoder {
    const struct charset *charset; /* NULL until the first bytes have shown it */
    bool is_undeclared, has_guessed;
    iconv_t converter;
    const struct charset_patch *patch;
    struct sink out;
    bool stopped; /* by the sink */
    bool started;
    bool ended; /* no more bytes will come */
    size_t cut_len;
    char cut[LONGEST_SEQUENCE]; /* the beginning of a character that the last piece ended in */
};

static void emit(struct charset_decoder *decoder, struct str text)
{
    if (text.len && !decoder->stopped)
        decoder->stopped = !sink_write(decoder->out, text);
}

static void emit_code_point(struct charset_decoder *decoder, uint32_t code_point)
{
    struct buf text = {0};
    utf8_add(&text, code_point);
    emit(decoder, buf_str(&text));
    buf_free(&text);
}

/* Each step_*() decodes some of `bytes` and returns how many it used. 0 means that it needs more input. */

static size_t step_utf8(struct charset_decoder *decoder, struct str bytes)
{
    size_t valid = charset_valid_utf8_len(bytes);
    emit(decoder, str_head(bytes, valid));
    if (valid || (!decoder->ended && charset_is_cut_utf8(bytes)))
        return valid;
    if (decoder->is_undeclared) {
        decoder->has_guessed = true;
        emit_code_point(decoder, charset_upper_half(charset_windows_1252)[bytes.ptr[0] & 0x7f]);
        return 1;
    }
    struct str rest = bytes;
    utf8_next(&rest);
    emit(decoder, replacement);
    return bytes.len - rest.len;
}

static size_t step_single_byte(struct charset_decoder *decoder, struct str bytes)
{
    size_t ascii = charset_ascii_len(bytes);
    if (ascii == bytes.len || ascii >= PIECE_SIZE) {
        emit(decoder, str_head(bytes, ascii));
        return ascii;
    }
    const uint16_t *half = charset_upper_half(decoder->charset);
    bytes = str_head(bytes, PIECE_SIZE);
    struct buf text = {0};
    buf_reserve(&text, replacement.len * bytes.len);
    for (size_t i = 0; i < bytes.len; i++) {
        if (bytes.ptr[i] & 0x80)
            utf8_add(&text, half[bytes.ptr[i] & 0x7f]);
        else
            buf_add_char(&text, bytes.ptr[i]);
    }
    emit(decoder, buf_str(&text));
    buf_free(&text);
    return bytes.len;
}

/* A bad lead byte takes the next one with it, unless that is ASCII, which may be markup. */
static size_t step_over_error(struct charset_decoder *decoder, struct str bytes)
{
    uint8_t lead = (uint8_t)bytes.ptr[0];
    bool wide = decoder->charset->kind == CHARSET_UTF16, may_pair = wide || (lead > 0x80 && lead < 0xff);
    if (may_pair && bytes.len == 1 && !decoder->ended)
        return 0;
    bool euro = lead == 0x80 && strcmp(decoder->charset->decode_as, "GB18030") == 0;
    emit(decoder, euro ? STR("\xe2\x82\xac") : replacement);
    return may_pair && bytes.len > 1 && (wide || bytes.ptr[1] & 0x80) ? 2 : 1;
}

static size_t convert(struct charset_decoder *decoder, struct str bytes, size_t most)
{
    if (!decoder->converter) {
        size_t ascii = charset_ascii_len(bytes);
        emit(decoder, str_head(bytes, ascii));
        return ascii ? ascii : step_over_error(decoder, bytes);
    }
    /* Room for all that it can make: glibc does its work again when the output is full. */
    char text[4 * PIECE_SIZE], *to = text, *from = (char *)bytes.ptr;
    size_t left = MIN(bytes.len, most), room = sizeof text;
    int error = iconv(decoder->converter, &from, &left, &to, &room) == (size_t)-1 ? errno : 0;
    emit(decoder, str_between(text, to));
    if (from > bytes.ptr)
        return (size_t)(from - bytes.ptr);
    if (error == EINVAL && !decoder->ended && bytes.len < LONGEST_SEQUENCE)
        return 0;
    return step_over_error(decoder, bytes);
}

static size_t step_multi_byte(struct charset_decoder *decoder, struct str bytes)
{
    if (!decoder->patch)
        return convert(decoder, bytes, PIECE_SIZE);
    uint16_t code_point = charset_patch_decode(decoder->patch, bytes);
    if (!code_point)
        return convert(decoder, bytes, charset_patch_find(decoder->patch, bytes, PATCHED_PIECE_SIZE));
    emit_code_point(decoder, code_point);
    return 2;
}

static size_t step_replacement(struct charset_decoder *decoder, struct str bytes)
{
    if (!decoder->started)
        emit(decoder, replacement);
    decoder->started = true;
    return bytes.len;
}

static void use_charset(struct charset_decoder *decoder, const struct charset *charset)
{
    decoder->charset = charset;
    decoder->patch = charset_patch(charset);
    if (charset->kind == CHARSET_UTF16 || charset->kind == CHARSET_MULTI_BYTE)
        decoder->converter = charset_open_iconv("UTF-8", charset->decode_as);
}

/* An ASCII character in UTF-16 has a zero byte, which other text never has. */
static const struct charset *unicode_form(struct str sample)
{
    size_t zeros[2] = {0};
    for (size_t i = 0; i < sample.len; i++)
        zeros[i % 2] += sample.ptr[i] == 0;
    if (MAX(zeros[0], zeros[1]) <= sample.len / 8)
        return charset_utf8;
    return zeros[1] > zeros[0] ? charset_utf16le : charset_utf16be;
}

/* Decodes all that it can, and keeps the rest in `cut`. */
static void decode(struct charset_decoder *decoder, struct str bytes)
{
    static size_t (*const steps[])(struct charset_decoder *, struct str) = {
        [CHARSET_UTF8] = step_utf8,
        [CHARSET_UTF16] = step_multi_byte,
        [CHARSET_SINGLE_BYTE] = step_single_byte,
        [CHARSET_MULTI_BYTE] = step_multi_byte,
        [CHARSET_REPLACEMENT] = step_replacement,
    };
    decoder->cut_len = 0;
    if (!decoder->charset && (bytes.len >= LONGEST_BOM || decoder->ended)) {
        const struct charset *marked = charset_take_bom(&bytes);
        use_charset(decoder, marked ? marked : unicode_form(str_head(bytes, PIECE_SIZE)));
    }
    while (bytes.len && !decoder->stopped) {
        size_t used = decoder->charset ? steps[decoder->charset->kind](decoder, bytes) : 0;
        if (!used) {
            memmove(decoder->cut, bytes.ptr, bytes.len);
            decoder->cut_len = bytes.len;
            return;
        }
        bytes = str_skip(bytes, used);
    }
}

static struct charset_decoder start(const struct charset *charset, struct sink out)
{
    struct charset_decoder decoder = {.is_undeclared = !charset, .out = out};
    if (charset)
        use_charset(&decoder, charset);
    return decoder;
}

static bool finish(struct charset_decoder *decoder, struct str last)
{
    decoder->ended = true;
    decode(decoder, last);
    if (decoder->converter)
        iconv_close(decoder->converter);
    return !decoder->stopped;
}

bool charset_decode(const struct charset *charset, struct str bytes, struct sink out)
{
    struct charset_decoder decoder = start(charset, out);
    return finish(&decoder, bytes);
}

struct charset_decoder *charset_decoder_begin(const struct charset *charset, struct sink out)
{
    struct charset_decoder *decoder = mem_alloc(sizeof *decoder);
    *decoder = start(charset, out);
    return decoder;
}

bool charset_decoder_add(struct charset_decoder *decoder, struct str bytes)
{
    for (; decoder->cut_len && bytes.len; bytes = str_skip(bytes, 1)) {
        decoder->cut[decoder->cut_len] = bytes.ptr[0];
        decode(decoder, (struct str){decoder->cut, decoder->cut_len + 1});
    }
    if (bytes.len)
        decode(decoder, bytes);
    return !decoder->stopped;
}

bool charset_decoder_has_guessed(const struct charset_decoder *decoder)
{
    return decoder->has_guessed;
}

bool charset_decoder_end(struct charset_decoder *decoder)
{
    bool going = finish(decoder, (struct str){decoder->cut, decoder->cut_len});
    free(decoder);
    return going;
}
