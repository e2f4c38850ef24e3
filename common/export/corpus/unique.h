/* unique - keep one row of each set whose texts are equal or nearly so. All zeros is empty.
 *
 * The row that stays is one whose URL some page names as canonical, or else the one with the shortest URL.
 * Rows and tables wait in temporary files, so memory stays flat. */
#pragma once

#include "base/set.h"
#include "base/spill.h"
#include "export/corpus/sketch.h"

/* What is compared. Hashes of URLs are of their url_key(). */
struct unique_key {
    struct sketch sketch;
    uint64_t text_hash, url_hash;
    uint64_t canonical_hash; /* 0 if the page names none */
    uint64_t url_len;
};

struct unique {
    /* Private. */
    struct spill rows, entries;
    struct set canonical;
    uint32_t count;
};

void unique_add(struct unique *unique, const struct unique_key *key, struct str row);

/* Calls `keep` with each row that stays, in the order in which they were added, and frees everything. Returns
 * how many did not stay. */
uint64_t unique_end(struct unique *unique, void (*keep)(void *context, struct str row), void *context);
