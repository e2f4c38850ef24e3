#include "frontier/seen.h"

#include <stdlib.h>
#include <sys/mman.h>

/* An entry is 48 bits of a hash, then a depth. With the 18 bits that chose its place, a false hit is too
 * unlikely to matter. */
enum { ENTRIES = 1 << 18, SIZE = ENTRIES * sizeof(uint64_t), DEPTH_MASK = 0xffff };

/* One huge page: each lookup is at a random place, and would otherwise miss the TLB as well as the cache. */
static uint64_t *new_entries(void)
{
    void *entries = mem_check(aligned_alloc(SIZE, SIZE));
    madvise(entries, SIZE, MADV_HUGEPAGE);
    return memset(entries, 0, SIZE);
}

static void follow_base(struct seen *seen, const struct url *base)
{
    if (str_equal(buf_str(&seen->base), base->text))
        return;
    seen->base.len = 0;
    buf_add(&seen->base, base->text);
    seen->origin_seed = hash_64(url_origin(base), 0);
    seen->page_seed = hash_64(base->text, 1);
    seen->folder_seed =
        hash_64(str_head(base->text, base->path + str_find_last_char(url_path(base), '/') + 1), 0);
}

/* A hash of as much of the base as the link depends on: the origin for "/a", the folder for "a", and all of
 * it for "?a". */
static uint64_t seed_for(struct seen *seen, struct str text, const struct url *base)
{
    if (str_starts(text, STR("https://")) || str_starts(text, STR("http://")))
        return 0;
    follow_base(seen, base);
    if (text.len && text.ptr[0] == '/')
        return seen->origin_seed;
    bool is_plain =
        text.len && text.ptr[0] > ' ' && text.ptr[0] != '?' && str_find_char(text, ':') == STR_NONE;
    return is_plain ? seen->folder_seed : seen->page_seed;
}

bool seen_is_new(struct seen *seen, const struct reference *reference, const struct route *route,
                 uint32_t *place)
{
    *place = SEEN_NOWHERE;
    if (reference->is_action || (route->step != ROUTE_LINK && route->step != ROUTE_EMBED) ||
        route->depth > DEPTH_MASK)
        return true;
    if (!seen->entries)
        seen->entries = new_entries();

    /* The '#' stays, since it decides whether a space before it is part of the URL. */
    size_t fragment = str_find_char(reference->text, '#');
    struct str text = fragment == STR_NONE ? reference->text : str_head(reference->text, fragment + 1);
    uint64_t seed = seed_for(seen, str_head(text, fragment), reference->base);
    if (fragment != STR_NONE && (fragment == 0 || text.ptr[fragment - 1] > ' '))
        text.len--;
    uint64_t manner = (uint64_t)route->embeds * 2 + ((route->flags & ROUTE_ASSET) != 0);
    struct hash128 hash = hash_128(text, seed + (uintptr_t)reference->charset * 8 + manner);

    *place = (uint32_t)(hash.low % ENTRIES) + 1;
    uint64_t *entry = &seen->entries[*place - 1], print = hash.high & ~(uint64_t)DEPTH_MASK;
    if ((*entry & ~(uint64_t)DEPTH_MASK) == print && (*entry & DEPTH_MASK) <= route->depth)
        return false;
    *entry = print | route->depth;
    return true;
}

void seen_forget(struct seen *seen, uint32_t place)
{
    if (place != SEEN_NOWHERE)
        seen->entries[place - 1] = 0;
}

void seen_free(struct seen *seen)
{
    free(seen->entries);
    buf_free(&seen->base);
    *seen = (struct seen){0};
}
