/* words - a rough set of words, to tell how far one short text repeats another, as a heading does the title.
 * It is a Bloom filter, so now and then it claims a word that it was not given. All zeros is an empty set. */
#pragma once

#include "base/str.h"

enum { WORDS_BITS = 4096 };

struct words {
    uint64_t bits[WORDS_BITS / 64];
};

void words_add(struct words *words, struct str text);

/* The share of the letters of `text`, from 0 to 1, that are in words of the set. ASCII's case is ignored. */
float words_share(const struct words *words, struct str text);
