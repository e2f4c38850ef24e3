/* robots_cache - the parsed robots.txt of each origin, good for a day. Together they take a bounded amount of
 * memory: those that have gone unused for longest are dropped, and read from the store when next needed. */
#pragma once

#include "spiderd/sched/origin.h"
#include "store/urls.h"
#include "web/robots/robots.h"

struct rules {
    struct robots *robots;
    int status; /* of robots.txt: from 500 on, everything is forbidden */

    /* Private. */
    struct list node;
    struct origin *origin;
    int64_t expires;
    uint64_t agent; /* a hash of the User-Agent that they were read for */
};

struct robots_cache *robots_cache_new(void);

/* NULL if the origin has no rules in memory that are still good. */
const struct rules *robots_cache_get(struct origin *origin);

/* Reads them from the store, given the row of the origin's robots.txt. NULL if it must be fetched again. */
const struct rules *robots_cache_load(struct origin *origin, struct txn *txn, const struct url_row *row);

/* Takes them from a response. */
void robots_cache_learn(struct origin *origin, int status, struct str head, struct str body);

/* After a fetch has failed: lets expired rules serve for another hour. False if there are none. */
bool robots_cache_extend(struct origin *origin);

void robots_cache_forget(struct origin *origin);
