#include "base/arena.h"

#include <stdalign.h>
#include <stdlib.h>

/* Blocks start small and double in size, because there may be an arena for each of 100,000 hosts. */
enum { FIRST_BLOCK = 256, LARGEST_BLOCK = 1 * MIB };

struct arena_block {
    struct arena_block *older;
    size_t size;
    alignas(max_align_t) char bytes[];
};

static void use_block(struct arena *arena, struct arena_block *block)
{
    block->older = arena->blocks;
    arena->blocks = block;
    arena->next = block->bytes;
    arena->end = block->bytes + block->size;
    arena->size += block->size;
}

void *arena_alloc(struct arena *arena, size_t size)
{
    size = (size + alignof(max_align_t) - 1) & -alignof(max_align_t);
    if (!arena->blocks || size > (size_t)(arena->end - arena->next)) {
        size_t usual = MIN(MAX(arena->size, FIRST_BLOCK), LARGEST_BLOCK);
        struct arena_block *block = mem_alloc(sizeof *block + MAX(size, usual));
        block->size = MAX(size, usual);
        use_block(arena, block);
    }
    arena->next += size;
    return arena->next - size;
}

void *arena_zalloc(struct arena *arena, size_t size)
{
    return memset(arena_alloc(arena, size), 0, size);
}

struct str arena_copy(struct arena *arena, struct str s)
{
    return (struct str){str_copy_to(arena_alloc(arena, s.len + 1), s.len + 1, s), s.len};
}

void arena_reset(struct arena *arena)
{
    struct arena_block *kept = arena->blocks && arena->blocks->size <= LARGEST_BLOCK ? arena->blocks : NULL;
    if (kept)
        arena->blocks = kept->older;
    arena_free(arena);
    if (kept)
        use_block(arena, kept);
}

void arena_free(struct arena *arena)
{
    for (struct arena_block *block = arena->blocks, *older; block; block = older) {
        older = block->older;
        free(block);
    }
    *arena = (struct arena){0};
}
