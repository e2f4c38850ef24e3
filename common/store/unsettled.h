/* unsettled - the fetches that have been committed in part: written but not parsed, or the other way round.
 * frontier/settle.h has the rules. */
#pragma once

#include "store/store.h"

enum part { PART_WRITTEN = 1, PART_PARSED = 2 };

/* What the parser found. */
struct reading {
    uint64_t bytes;         /* decoded */
    uint16_t route_version; /* of the page's route when its links were taken */
    uint16_t flags;         /* URL_HAS_LINKS, URL_NOFOLLOW, URL_NOINDEX, URL_TRUNCATED, URL_TOO_MANY_LINKS */
    bool is_over_size;      /* decoding passed max-page-size */
    uint8_t spare[3];
};

struct unsettled {
    uint64_t url;
    struct reading reading;
    uint8_t parts;   /* enum part; none while a large body is going in */
    uint8_t crashed; /* enum part */
    uint8_t spare[6];
};

bool unsettled_get(struct txn *txn, uint64_t fetch, struct unsettled *row);

/* Moves to the fetch after `*fetch`. Start at 0; rows may change between calls. */
bool unsettled_next(struct txn *txn, uint64_t *fetch, struct unsettled *row);

void unsettled_put(struct txn *txn, uint64_t fetch, const struct unsettled *row);
void unsettled_remove(struct txn *txn, uint64_t fetch);
