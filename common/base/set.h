/* set - a set of 64-bit hashes, which moves to a nameless file as it grows. All zeros is an empty set. */
#pragma once

#include "base/mem.h"

struct set {
    uint64_t *slots;
    size_t count, capacity;
};

bool set_has(const struct set *set, uint64_t hash);

/* Returns whether it was new. */
bool set_add(struct set *set, uint64_t hash);

/* Leaves an empty set. */
void set_free(struct set *set);
