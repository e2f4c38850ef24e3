/* arena - many allocations that are freed together. All zeros is an empty arena. */
#pragma once

#include "base/str.h"

struct arena {
    struct arena_block *blocks;
    char *next, *end;
    size_t size; /* of all its blocks */
};

/* Aligned for any type, and not cleared. */
void *arena_alloc(struct arena *arena, size_t size) __attribute__((returns_nonnull));
void *arena_zalloc(struct arena *arena, size_t size) __attribute__((returns_nonnull));

/* A copy, with a NUL after it. */
struct str arena_copy(struct arena *arena, struct str s);

/* Frees every allocation. The latest block is kept for reuse, unless it is huge. */
void arena_reset(struct arena *arena);
void arena_free(struct arena *arena);
