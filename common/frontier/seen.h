/* seen - the links that this parser has lately given to the frontier, and at what depth.
 *
 * Most links on a page are on many others. They are known here as they are written, so that they cost neither
 * resolving nor the write lock. It is a cache of fixed size: a miss only costs time. A link is noted before
 * its commit, which is safe because a parser that fails to commit dies, and this with it. */
#pragma once

#include "base/hash.h"
#include "store/route.h"
#include "web/links/reference.h"

/* All zeros is an empty cache. */
struct seen {
    uint64_t *entries;
    struct buf base; /* the base URL that the three hash seeds were made from */
    uint64_t origin_seed, folder_seed, page_seed;
};

/* The place where a link was noted. */
enum { SEEN_NOWHERE = 0 };

/* False if the link is known, by a route that is no longer. Otherwise it is noted, and `*place` says where.
 */
bool seen_is_new(struct seen *seen, const struct reference *reference, const struct route *route,
                 uint32_t *place);

/* For a link that did not go to the frontier after all. */
void seen_forget(struct seen *seen, uint32_t place);

/* Leaves an empty cache. */
void seen_free(struct seen *seen);
