/* supply - answer a page's requests from the store, and have the spider fetch what the store lacks.
 * frontier/rendered.h says how a request gets to the spider. */
#pragma once

#include "archive/reader.h"
#include "proc/daemon.h"
#include "renderd/request.h"

enum { SUPPLY_MOST_REQUESTS = 500 }; /* of one page */

/* How a request came to nothing, from the mildest way to the gravest. */
enum supply_miss {
    SUPPLY_NO_MISS,
    SUPPLY_REFUSED, /* by the crawl's own rules or limits */
    SUPPLY_ERROR,   /* 4xx */
    SUPPLY_OUTAGE,  /* 5xx, 429 or no answer, which may pass */
};

struct supply {
    struct daemon *daemon;
    struct devtools *devtools;

    /* Of the page, since supply_begin(). */
    unsigned requests, missed, outages;
    enum supply_miss gravest;
    struct buf miss; /* the first request of the gravest kind, and what came of it */

    /* Private. */
    const struct url_entry *page;
    struct reader reader;
    struct waiting_request {
        struct request *request;
        bool is_ordered;
    } waiting[SUPPLY_MOST_REQUESTS];
    size_t waiting_count;
};

/* `page` must last until supply_end(). */
void supply_begin(struct supply *supply, const struct url_entry *page);

/* Takes a request over. It is refused at once if the options forbid it, or if the page has made too many. */
void supply_add(struct supply *supply, struct request *request);

/* Answers those that can be answered now, and orders the rest. Returns whether any was answered. `arena` is
 * the requests' own. */
bool supply_run(struct supply *supply, struct arena *arena);

static inline bool supply_is_waiting(const struct supply *supply)
{
    return supply->waiting_count > 0;
}

/* Fails the requests that still wait. The spider fetches them all the same. */
void supply_end(struct supply *supply);

void supply_free(struct supply *supply);
