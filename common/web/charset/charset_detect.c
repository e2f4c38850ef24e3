/* charset_detect - tell from the bytes alone whether text is ASCII, UTF-8, or most likely something else. */
#include <uchardet/uchardet.h>

#include "base/utf8.h"
#include "web/charset/charset_private.h"

enum {
    SAMPLE_SIZE = 16 * KIB,
    SAMPLE_CONTEXT = 256, /* the most ASCII to take on each side of a byte that is not */
    MIN_EVIDENCE = 6,     /* with fewer bytes outside ASCII, a guess is worse than the default */
};

size_t charset_ascii_len(struct str bytes)
{
    size_t len = 0;
    for (uint64_t words[4]; bytes.len - len >= sizeof words; len += sizeof words) {
        memcpy(words, bytes.ptr + len, sizeof words);
        if ((words[0] | words[1] | words[2] | words[3]) & 0x8080808080808080)
            break;
    }
    while (len < bytes.len && !(bytes.ptr[len] & 0x80))
        len++;
    return len;
}

bool charset_is_ascii(struct str bytes)
{
    return charset_ascii_len(bytes) == bytes.len;
}

size_t charset_valid_utf8_len(struct str bytes)
{
    for (struct str rest = bytes; rest.len;) {
        if (!(rest.ptr[0] & 0x80)) {
            rest = str_skip(rest, charset_ascii_len(rest));
            continue;
        }
        struct str before = rest;
        if (utf8_next(&rest) == UTF8_REPLACEMENT && !str_starts(before, STR("\xef\xbf\xbd")))
            return bytes.len - before.len;
    }
    return bytes.len;
}

bool charset_is_valid_utf8(struct str bytes)
{
    return charset_valid_utf8_len(bytes) == bytes.len;
}

bool charset_is_cut_utf8(struct str bytes)
{
    uint8_t lead = (uint8_t)bytes.ptr[0];
    utf8_next(&bytes);
    return lead >= 0xc2 && lead <= 0xf4 && !bytes.len;
}

/* No character set that we guess has these inside a character. */
static bool ends_text(char c)
{
    return c == '<' || c == '>' || c == '"';
}

/* Feeds the detector the text around the bytes outside ASCII, since markup and scripts would pass for
 * English. Returns how many such bytes it has seen. */
static size_t feed_sample(uchardet_t detector, struct str rest)
{
    struct buf sample = {0};
    size_t evidence = 0;
    for (size_t at; sample.len < SAMPLE_SIZE && (at = charset_ascii_len(rest)) < rest.len;) {
        size_t start = at, end = at, limit = MIN(rest.len, at + SAMPLE_SIZE - sample.len);
        while (start && at - start < SAMPLE_CONTEXT && !ends_text(rest.ptr[start - 1]))
            start--;
        for (; end < limit && end - at < SAMPLE_CONTEXT && !ends_text(rest.ptr[end]); end++) {
            if (rest.ptr[end] & 0x80) {
                at = end;
                evidence++;
            }
        }
        buf_add(&sample, str_skip(str_head(rest, end), start));
        if (end < limit)
            buf_add_char(&sample, ' ');
        rest = str_skip(rest, end);
    }
    uchardet_handle_data(detector, sample.ptr, sample.len);
    uchardet_data_end(detector);
    buf_free(&sample);
    return evidence;
}

static const struct charset *by_detector_name(const char *name)
{
    static const char *const renamed[][2] = {{"UHC", "EUC-KR"}, {"MAC-CYRILLIC", "x-mac-cyrillic"}};
    for (size_t i = 0; i < COUNT_OF(renamed); i++)
        if (strcmp(name, renamed[i][0]) == 0)
            name = renamed[i][1];
    return charset_by_label(str_of(name));
}

const struct charset *charset_detect(struct str bytes)
{
    /* If the last byte is the only one outside ASCII, it is more likely a Latin letter than truncated
     * UTF-8. */
    size_t valid = charset_valid_utf8_len(bytes);
    if (valid == bytes.len || (charset_is_cut_utf8(str_skip(bytes, valid)) &&
                               (bytes.len - valid > 1 || charset_ascii_len(bytes) < valid)))
        return charset_utf8;

    uchardet_t detector = mem_check(uchardet_new());
    const struct charset *guess = NULL;
    if (feed_sample(detector, bytes) >= MIN_EVIDENCE)
        guess = by_detector_name(uchardet_get_charset(detector));
    uchardet_delete(detector);
    return guess && guess->kind != CHARSET_UTF16 ? guess : charset_windows_1252;
}
