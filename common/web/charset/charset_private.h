/* charset_private - what the files of the charset module share. */
#pragma once

#include <iconv.h>

#include "web/charset/charset.h"

enum charset_kind {
    CHARSET_UTF8,
    CHARSET_UTF16,
    CHARSET_SINGLE_BYTE,
    CHARSET_MULTI_BYTE,
    CHARSET_REPLACEMENT, /* sets that browsers refuse to read: any text is one U+FFFD */
};

enum { CHARSET_ASCII_COUNT = 0x80 };

struct charset {
    const char *name;
    enum charset_kind kind;
    const char *decode_as; /* iconv's name for the superset that browsers read */
    const char *labels;    /* separated by spaces */
    const char *encode_as; /* iconv's name for the subset that browsers write, if it differs */
};

/* The code points of the bytes from 0x80 up, in a set of single bytes. */
const uint16_t *charset_upper_half(const struct charset *charset);

/* What corrects iconv's reading of a multi-byte set, or NULL if it needs nothing. */
const struct charset_patch *charset_patch(const struct charset *charset);

/* The code point of the two bytes that `bytes` begins with, or 0 if they are iconv's to read. */
uint16_t charset_patch_decode(const struct charset_patch *patch, struct str bytes);

/* The offset of the first two-byte character that the patch decodes. The search may stop at `enough`. */
size_t charset_patch_find(const struct charset_patch *patch, struct str bytes, size_t enough);

/* Corrects what iconv wrote for `code_point`, from `start` on. False, and it is gone, if the set lacks it. */
bool charset_patch_encode(const struct charset_patch *patch, struct buf *out, size_t start,
                          uint32_t code_point);

/* NULL, after a warning, if the system lacks the converter. */
iconv_t charset_open_iconv(const char *to, const char *from);

size_t charset_ascii_len(struct str bytes);

/* How many of the first bytes are whole and valid characters. */
size_t charset_valid_utf8_len(struct str bytes);

/* Whether `bytes`, which are not valid, could be the beginning of one character. */
bool charset_is_cut_utf8(struct str bytes);
