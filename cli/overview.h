/* overview - how a crawl is doing at one moment, running or not. For `status` and the dashboard.
 * It reads a few rows and the ring, so its cost does not grow with the crawl. */
#pragma once

#include "cli/nodes.h"
#include "proc/crawl.h"
#include "shm/waiting.h"

enum crawl_state { CRAWL_RUNNING, CRAWL_PAUSED, CRAWL_STOPPING, CRAWL_STOPPED, CRAWL_FINISHED, CRAWL_STATES };

struct overview {
    enum crawl_state state;
    struct totals totals;
    uint64_t disk_bytes;
    int stalled_reader;                        /* see store_stalled_reader() */
    double pages_per_second, bytes_per_second; /* lately; or over the whole pass, if nothing is running */
    struct snapshot *snapshot;                 /* if nothing is running, one with no slots and no workers */
    struct waiting waiting;
    struct nodes nodes;
    struct error failure; /* why a stopped crawl stopped, or empty if it was asked to */
};

/* Refreshes the crawl's options too. Release with overview_free(). */
void overview_take(struct overview *overview, struct crawl *crawl);
void overview_free(struct overview *overview);

static inline bool overview_is_live(const struct overview *overview)
{
    return overview->state < CRAWL_STOPPED;
}

/* The URLs in a state. In a later pass, those that are due again count as queued too. */
uint64_t overview_count(const struct overview *overview, enum url_state state);

const char *overview_state_name(enum crawl_state state);

/* The option that finished the crawl, such as "max-pages", or NULL. */
const char *overview_limit(const struct overview *overview);

/* Adds the members of `status --json` to an open object. */
void overview_json(struct buf *out, const struct overview *overview);
