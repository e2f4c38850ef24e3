#include "base/map.h"

#include <stdlib.h>
#include <sys/auxv.h>

#include "base/hash.h"

struct map_entry {
    const char *key;
    uint32_t key_len, hash;
    void *value;
};

/* Keys come from the web, and a site could choose ones that collide. So the hash is seeded with the random
 * bytes that the kernel gives each process. */
static uint32_t hash_of(struct str key)
{
    uint64_t seed;
    memcpy(&seed, (const void *)getauxval(AT_RANDOM), sizeof seed); /* NOLINT(performance-no-int-to-ptr) */
    return (uint32_t)hash_64(key, seed);
}

/* The entry with this key, or the empty one where it belongs. */
static struct map_entry *find(const struct map *map, struct str key, uint32_t hash)
{
    for (size_t i = hash;; i++) {
        struct map_entry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->value ||
            (entry->hash == hash && str_equal(key, (struct str){entry->key, entry->key_len})))
            return entry;
    }
}

static void grow(struct map *map)
{
    struct map old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : 16;
    map->entries = mem_zalloc(map->capacity * sizeof *map->entries);
    for (size_t i = 0; i < old.capacity; i++) {
        const struct map_entry *entry = &old.entries[i];
        if (entry->value)
            *find(map, (struct str){entry->key, entry->key_len}, entry->hash) = *entry;
    }
    free(old.entries);
}

void *map_get(const struct map *map, struct str key)
{
    return map->count ? find(map, key, hash_of(key))->value : NULL;
}

void map_put(struct map *map, struct str key, void *value)
{
    if (map->count * 4 >= map->capacity * 3)
        grow(map);
    uint32_t hash = hash_of(key);
    struct map_entry *entry = find(map, key, hash);
    map->count += !entry->value;
    *entry = (struct map_entry){key.ptr, (uint32_t)key.len, hash, value};
}

void map_remove(struct map *map, struct str key)
{
    struct map_entry *found = map->count ? find(map, key, hash_of(key)) : NULL;
    if (!found || !found->value)
        return;
    /* Backward-shift deletion: later entries move into the hole, unless that puts them before their bucket.
     */
    size_t mask = map->capacity - 1, hole = (size_t)(found - map->entries);
    for (size_t i = (hole + 1) & mask; map->entries[i].value; i = (i + 1) & mask) {
        if (((i - map->entries[i].hash) & mask) >= ((i - hole) & mask)) {
            map->entries[hole] = map->entries[i];
            hole = i;
        }
    }
    map->entries[hole].value = NULL;
    map->count--;
}

void *map_next(const struct map *map, size_t *position)
{
    while (*position < map->capacity) {
        void *value = map->entries[(*position)++].value;
        if (value)
            return value;
    }
    return NULL;
}

void map_free(struct map *map)
{
    free(map->entries);
    *map = (struct map){0};
}
