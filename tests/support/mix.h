/* mix - seeded inputs for property tests, the same on every machine. */
#pragma once

#include "base/buf.h"
#include "base/hash.h"

/* A number below `bound`. Advances `*seed`. */
static inline size_t mix_below(uint64_t *seed, size_t bound)
{
    return hash_64(STR("mix"), (*seed)++) % bound;
}

/* Appends up to `most` of the pieces, in any order. */
static inline void mix_pieces(struct buf *out, uint64_t *seed, const char *const *pieces, size_t count,
                              size_t most)
{
    for (size_t left = mix_below(seed, most + 1); left; left--)
        buf_add(out, str_of(pieces[mix_below(seed, count)]));
}

static inline void mix_repeat(struct buf *out, const char *piece, size_t times)
{
    while (times--)
        buf_add(out, str_of(piece));
}
