/* timeline - the totals, once for each second in which a response was stored. For charts and rates. */
#pragma once

#include "store/store.h"

struct timeline_sample {
    int64_t wall;
    uint64_t responses, bytes; /* of all passes, up to then */
};

/* The first sample at or after a wall time. */
bool timeline_seek(struct txn *txn, int64_t wall, struct timeline_sample *sample);

/* Called at each commit. */
void timeline_sample(struct txn *txn, int64_t wall);
