/* keyword - find a word, in any case, in a fixed list. Quick enough for every tag and attribute of a page. */
#pragma once

#include "base/str.h"

enum { KEYWORD_SLOTS = 1024 };

struct keyword_index {
    const struct str *words;
    uint8_t slots[KEYWORD_SLOTS];
};

static inline size_t keyword_slot(struct str word)
{
    size_t first = word.ptr[0] & 0x1f, middle = word.ptr[word.len / 2] & 0x1f;
    size_t last = word.ptr[word.len - 1] & 0x1f;
    return (first * 233 + middle * 41 + last * 3 + word.len * 97) % KEYWORD_SLOTS;
}

/* Fills an index that is all zeros. There are at most 256 words, in lower case, and the first is not used. */
static inline void keyword_index(struct keyword_index *index, const struct str *words, size_t count)
{
    index->words = words;
    for (size_t i = 1; i < count; i++) {
        size_t slot = keyword_slot(words[i]);
        while (index->slots[slot])
            slot = (slot + 1) % KEYWORD_SLOTS;
        index->slots[slot] = (uint8_t)i;
    }
}

/* The index of `word` in the list, or 0 if it is not there. */
static inline unsigned keyword_find(const struct keyword_index *index, struct str word)
{
    if (word.len == 0)
        return 0;
    for (size_t slot = keyword_slot(word); index->slots[slot]; slot = (slot + 1) % KEYWORD_SLOTS) {
        struct str known = index->words[index->slots[slot]];
        if (known.len != word.len)
            continue;
        size_t same = 0;
        while (same < word.len && ascii_lower(word.ptr[same]) == known.ptr[same])
            same++;
        if (same == word.len)
            return index->slots[slot];
    }
    return 0;
}
