/* space - share the ring's bytes among its slots, so that many small pages and a few large ones all fit.
 * Only the spider allocates, and keeps the list in its own memory. A slot's bytes are free once it is idle.
 */
#include "shm/layout.h"

enum { ALIGNMENT = 64 };

/* The bytes of one slot. The list is in order of `start`. */
struct extent {
    size_t start, end;
    uint32_t slot;
};

static size_t all_bytes(const struct segment *segment)
{
    return (size_t)segment->slots * segment->slot_size;
}

size_t ring_largest_record(const struct ring *ring)
{
    return MAX(ring->segment->slot_size, all_bytes(ring->segment) / 16);
}

static void insert(struct ring *ring, size_t place, uint32_t slot, size_t start, size_t size)
{
    struct extent *extent = &ring->extents[place];
    memmove(extent + 1, extent, (ring->extent_count++ - place) * sizeof *extent);
    *extent = (struct extent){start, (start + size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1), slot};
}

/* Builds the list from the slots that an earlier spider of this run left filled. */
static void take_stock(struct ring *ring)
{
    ring->extents = mem_resize(NULL, ring->segment->slots, sizeof *ring->extents);
    for (uint32_t slot = 0; slot < ring->segment->slots; slot++) {
        const struct slot_label *label = &ring->segment->labels[slot];
        if (ring_slot_state(ring, slot) == SLOT_IDLE)
            continue;
        size_t place = ring->extent_count;
        while (place && ring->extents[place - 1].start > label->start)
            place--;
        insert(ring, place, slot, label->start, label->used);
    }
}

void space_collect(struct ring *ring)
{
    if (!ring->extents)
        take_stock(ring);
    size_t kept = 0;
    for (size_t i = 0; i < ring->extent_count; i++)
        if (word_state(ring->segment->words[ring->extents[i].slot]) != SLOT_IDLE)
            ring->extents[kept++] = ring->extents[i];
    ring->extent_count = kept;
}

/* First fit, so that a ring with little in it touches only a few pages of memory. */
char *ring_make_room(struct ring *ring, uint32_t id, size_t size)
{
    size_t place = 0, start = 0;
    while (place < ring->extent_count && ring->extents[place].start - start < size)
        start = ring->extents[place++].end;
    if (all_bytes(ring->segment) - start < size)
        return NULL;
    insert(ring, place, id, start, size);
    ring->segment->labels[id].start = start;
    ring->segment->labels[id].used = (uint32_t)size;
    return ring->slots + start;
}

struct str ring_slot(const struct ring *ring, uint32_t id)
{
    const struct slot_label *label = &ring->segment->labels[id];
    return str_head(str_skip((struct str){ring->slots, all_bytes(ring->segment)}, label->start), label->used);
}
