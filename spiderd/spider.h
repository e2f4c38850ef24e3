/* spider - one event loop that turns queue entries into records in the ring.
 *
 * Callbacks only note what has happened. After each round of events one pass of the loop (spider.c) acts on
 * it: it reads the store's news (queue_watch.c), takes the ready hosts' URLs through the steps of fetching
 * (steps.c), and puts results in the ring (publish.c). A transfer (attempt.c) ends in outcome.c. The loop
 * never waits for a write transaction while there is anything to fetch: what must be stored travels the ring.
 */
#pragma once

#include <event2/event.h>

#include "base/clock.h"
#include "base/list.h"
#include "proc/daemon.h"

struct spider {
    struct daemon *daemon;
    struct crawl *crawl;
    struct ring *ring;
    struct event_base *events;
    struct txn txn;      /* see spider_txn() */
    uint32_t generation; /* of the settings that it has followed */
    bool again;          /* another pass is due at once */

    struct quota *quota;
    struct queue_watch *queue_watch;
    struct origin_table *origins;
    struct hostname_table *hostnames;
    struct dns *dns;
    struct ip_limits *ip_limits;
    struct robots_cache *robots_cache;
    struct fetch *fetch;
    struct publish *publish;
    struct node *node; /* these two only in a cluster */
    struct seed_resolver *seed_resolver;

    uint32_t pass;
    uint32_t opened;           /* the address ranges that seeds have opened */
    bool has_answer;           /* some host has answered in this run */
    unsigned origins_silenced; /* have stopped answering since any last answered */
};

/* Returns when the run has ended. */
void spider_run(struct daemon *daemon);

/* A read transaction, begun when it is first asked for and ended before the loop sleeps. */
struct txn *spider_txn(struct spider *spider);
void spider_end_txn(struct spider *spider);

static inline const struct options *spider_options(const struct spider *spider)
{
    return spider->crawl->conf->global;
}

/* Sets a timer to fire at a time of clock_now(), and not before. */
void spider_set_timer(struct event *timer, int64_t when);
