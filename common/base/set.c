/* set - open addressing, at most half full. 0 marks an empty slot, so the hash 0 is taken for 1. */
#include "base/set.h"

#include "base/spill.h"

enum { FIRST_CAPACITY = 256 };

static uint64_t *slot_for(const struct set *set, uint64_t hash)
{
    size_t at = hash & (set->capacity - 1);
    while (set->slots[at] && set->slots[at] != hash)
        at = (at + 1) & (set->capacity - 1);
    return &set->slots[at];
}

static void grow(struct set *set)
{
    struct set larger = {.count = set->count, .capacity = MAX(2 * set->capacity, FIRST_CAPACITY)};
    larger.slots = spill_zalloc(larger.capacity * sizeof *larger.slots);
    for (size_t i = 0; i < set->capacity; i++)
        if (set->slots[i])
            *slot_for(&larger, set->slots[i]) = set->slots[i];
    set_free(set);
    *set = larger;
}

bool set_has(const struct set *set, uint64_t hash)
{
    return set->count && *slot_for(set, MAX(hash, 1));
}

bool set_add(struct set *set, uint64_t hash)
{
    if (2 * set->count >= set->capacity)
        grow(set);
    uint64_t *slot = slot_for(set, MAX(hash, 1));
    if (*slot)
        return false;
    *slot = MAX(hash, 1);
    set->count++;
    return true;
}

void set_free(struct set *set)
{
    spill_release(set->slots, set->capacity * sizeof *set->slots);
    *set = (struct set){0};
}
