/* scan - look for any of a few bytes at once, in text so short that a memchr() for each would be wasteful. */
#pragma once

#include "base/str.h"

typedef char scan_bytes __attribute__((vector_size(16)));
typedef uint64_t scan_words __attribute__((vector_size(16)));

/* The eight bytes from `at`, or the last eight if fewer are left. */
static inline uint64_t scan_word(struct str text, size_t at)
{
    uint64_t word;
    memcpy(&word, text.ptr + MIN(at, text.len - sizeof word), sizeof word);
    return word;
}

/* `set` should be a literal, for the compiler to unroll. The search ends within a few bytes of the first
 * match. */
__attribute__((always_inline)) static inline bool scan_has_any(struct str text, struct str set)
{
    if (text.len < sizeof(uint64_t)) {
        bool found = false;
        for (size_t at = 0; at < text.len; at++)
            for (size_t i = 0; i < set.len; i++)
                found |= text.ptr[at] == set.ptr[i];
        return found;
    }
    for (size_t at = 0; at < text.len; at += sizeof(scan_bytes)) {
        scan_words words = {scan_word(text, at), scan_word(text, at + sizeof(uint64_t))}, found = {0};
#pragma GCC unroll 8
        for (size_t i = 0; i < set.len; i++)
            found |= (scan_words)((scan_bytes)words == set.ptr[i]);
        if (found[0] | found[1])
            return true;
    }
    return false;
}
