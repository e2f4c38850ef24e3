#include "base/hash.h"

#include <xxhash.h>

#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h> /* the same values, by the widest vectors that the processor has */
#endif

uint64_t hash_64(struct str bytes, uint64_t seed)
{
    return XXH3_64bits_withSeed(bytes.ptr, bytes.len, seed);
}

struct hash128 hash_128(struct str bytes, uint64_t seed)
{
    XXH128_hash_t hash = XXH3_128bits_withSeed(bytes.ptr, bytes.len, seed);
    return (struct hash128){hash.low64, hash.high64};
}

struct hash_stream *hash_begin(void)
{
    XXH3_state_t *state = mem_check(XXH3_createState());
    XXH3_128bits_reset(state);
    return (struct hash_stream *)state;
}

void hash_add(struct hash_stream *stream, struct str bytes)
{
    XXH3_128bits_update((XXH3_state_t *)stream, bytes.ptr, bytes.len);
}

struct hash128 hash_end(struct hash_stream *stream)
{
    XXH128_hash_t hash = XXH3_128bits_digest((XXH3_state_t *)stream);
    XXH3_freeState((XXH3_state_t *)stream);
    return (struct hash128){hash.low64, hash.high64};
}
