#include "web/text/words.h"

static bool is_in_word(char c)
{
    return ascii_is_alpha(c) || ascii_is_digit(c) || c & 0x80;
}

/* Takes the next word, and returns its length, or 0 at the end. `*bit` becomes its FNV-1a hash. */
static size_t take_word(struct str *rest, uint32_t *bit)
{
    while (rest->len && !is_in_word(rest->ptr[0]))
        *rest = str_skip(*rest, 1);
    size_t len = 0;
    uint32_t hash = 2166136261;
    for (; len < rest->len && is_in_word(rest->ptr[len]); len++)
        hash = (hash ^ (uint8_t)ascii_lower(rest->ptr[len])) * 16777619;
    *bit = (hash ^ hash >> 16) % WORDS_BITS;
    *rest = str_skip(*rest, len);
    return len;
}

void words_add(struct words *words, struct str text)
{
    for (uint32_t bit; take_word(&text, &bit);)
        words->bits[bit / 64] |= UINT64_C(1) << bit % 64;
}

float words_share(const struct words *words, struct str text)
{
    size_t all = 0, shared = 0, len;
    for (uint32_t bit; (len = take_word(&text, &bit)); all += len)
        shared += words->bits[bit / 64] >> bit % 64 & 1 ? len : 0;
    return all ? (float)shared / (float)all : 0;
}
