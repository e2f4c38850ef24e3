/* charset_patch - rows of a multi-byte set that browsers take from Windows, and iconv's superset does not. */
#include <pthread.h>

#include "web/charset/charset_private.h"

enum { MAX_ROWS = 4, FIRST_TRAIL = 0x40, EUC_FIRST = 0xa1, EUC_KANA = 0x8e, EUC_THREE_BYTES = 0x8f };

struct charset_patch {
    const char *name, *source;
    uint8_t first_row, rows;
    bool is_euc; /* and its source is Shift_JIS */
    bool is_filled;
    uint16_t code_points[MAX_ROWS][UINT8_MAX + 1]; /* 0 where there is none */
};

static struct charset_patch patches[] = {
    {.name = "Big5", .source = "CP950", .first_row = 0xa1, .rows = 3},                   /* punctuation */
    {.name = "EUC-JP", .source = "CP932", .first_row = 0xf9, .rows = 4, .is_euc = true}, /* IBM's kanji */
};

/* Shift_JIS has two of JIS X 0208's rows under each lead byte. This holds for the later rows. */
static void euc_to_shift_jis(uint8_t pair[2])
{
    int index = (pair[0] - EUC_FIRST) * 94 + pair[1] - EUC_FIRST, trail = index % 188;
    pair[0] = (uint8_t)(index / 188 + 0xc1);
    pair[1] = (uint8_t)(trail + (trail < 0x3f ? 0x40 : 0x41));
}

static uint16_t decode_pair(const struct charset_patch *patch, iconv_t converter, int row, int trail)
{
    uint8_t pair[] = {(uint8_t)(patch->first_row + row), (uint8_t)trail}, unit[2];
    if (patch->is_euc)
        euc_to_shift_jis(pair);
    char *from = (char *)pair, *to = (char *)unit;
    size_t left = sizeof pair, room = sizeof unit;
    iconv(converter, &from, &left, &to, &room);
    return (uint16_t)(room ? 0 : unit[0] << 8 | unit[1]);
}

static void fill(struct charset_patch *patch)
{
    iconv_t converter = charset_open_iconv("UTF-16BE", patch->source);
    patch->is_filled = true;
    if (!converter)
        return;
    for (int row = 0; row < patch->rows; row++)
        for (int trail = patch->is_euc ? EUC_FIRST : FIRST_TRAIL; trail < UINT8_MAX; trail++)
            patch->code_points[row][trail] = decode_pair(patch, converter, row, trail);
    iconv_close(converter);
}

const struct charset_patch *charset_patch(const struct charset *charset)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    for (struct charset_patch *patch = patches; patch < patches + COUNT_OF(patches); patch++) {
        if (strcmp(patch->name, charset->name) != 0)
            continue;
        pthread_mutex_lock(&mutex);
        if (!patch->is_filled)
            fill(patch);
        pthread_mutex_unlock(&mutex);
        return patch;
    }
    return NULL;
}

uint16_t charset_patch_decode(const struct charset_patch *patch, struct str bytes)
{
    uint8_t row = (uint8_t)(bytes.ptr[0] - patch->first_row);
    return row < patch->rows && bytes.len > 1 ? patch->code_points[row][(uint8_t)bytes.ptr[1]] : 0;
}

static size_t character_len(const struct charset_patch *patch, uint8_t lead)
{
    if (!patch->is_euc)
        return lead > CHARSET_ASCII_COUNT ? 2 : 1;
    return lead == EUC_THREE_BYTES ? 3 : lead == EUC_KANA || lead >= EUC_FIRST ? 2 : 1;
}

size_t charset_patch_find(const struct charset_patch *patch, struct str bytes, size_t enough)
{
    size_t at = 0;
    while (at < MIN(bytes.len, enough) && !charset_patch_decode(patch, str_skip(bytes, at)))
        at += character_len(patch, (uint8_t)bytes.ptr[at]);
    return MIN(at, bytes.len);
}

bool charset_patch_encode(const struct charset_patch *patch, struct buf *out, size_t start,
                          uint32_t code_point)
{
    /* Browsers read EUC-JP's characters of three bytes, but never write them. */
    if (!patch->is_euc || (uint8_t)out->ptr[start] != EUC_THREE_BYTES)
        return true;
    out->len = start;
    for (int row = 0; row < patch->rows; row++)
        for (int trail = EUC_FIRST; trail < UINT8_MAX; trail++)
            if (patch->code_points[row][trail] == code_point) {
                buf_add_char(out, (char)(patch->first_row + row));
                buf_add_char(out, (char)trail);
                return true;
            }
    return false;
}
