/* follow - meet each page of a running crawl once, soon after it is stored. All zeros is at the beginning. */
#pragma once

#include "base/set.h"
#include "export/export.h"

struct follow {
    /* Private. */
    struct set met; /* fetch ids */
    uint64_t met_count, highest;
    struct spill arrivals;
    size_t taken; /* bytes of those */
};

/* Finds the responses that have been stored since the last call. */
void follow_look(struct follow *follow, struct export_job *job);

/* Moves to the next URL whose page is one of those. With true it has begun `txn`, which the caller ends.
 * While the crawl runs, it stops at a page that is still to be rendered. */
bool follow_next(struct follow *follow, struct export_job *job, bool is_running, struct txn *txn,
                 struct url_entry *entry);

void follow_free(struct follow *follow);
