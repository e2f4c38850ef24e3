/* map - a hash table from bytes to pointers. It owns neither: a key must last as long as its entry.
 * All zeros is an empty map. */
#pragma once

#include "base/str.h"

struct map {
    struct map_entry *entries;
    size_t count, capacity;
};

/* The bytes of a number or a struct without padding, as a key. */
#define MAP_KEY(object) ((struct str){(const char *)&(object), sizeof(object)})

void *map_get(const struct map *map, struct str key);

/* Adds or replaces. `value` is not NULL. */
void map_put(struct map *map, struct str key, void *value);
void map_remove(struct map *map, struct str key);

/* The values in no order, then NULL. Start `*position` at 0, and do not change the map meanwhile. */
void *map_next(const struct map *map, size_t *position);
void map_free(struct map *map);
