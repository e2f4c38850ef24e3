/* hash - XXH3. Its values are stored, as keys and digests, so they may never change. */
#pragma once

#include "base/str.h"

struct hash128 {
    uint64_t low, high;
};

uint64_t hash_64(struct str bytes, uint64_t seed);
struct hash128 hash_128(struct str bytes, uint64_t seed);

static inline bool hash_equal(struct hash128 a, struct hash128 b)
{
    return a.low == b.low && a.high == b.high;
}

/* hash_128() with seed 0, of bytes that come in pieces. hash_end() frees the stream. */
struct hash_stream *hash_begin(void);
void hash_add(struct hash_stream *stream, struct str bytes);
struct hash128 hash_end(struct hash_stream *stream);
