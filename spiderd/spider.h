/* spider - the state that the parts of spiderd share. loop.h says how they work together. */
#pragma once

#include <event2/event.h>

#include "proc/daemon.h"
#include "spiderd/sched/quota.h"
#include "spiderd/sched/scheduler.h"

struct spider {
    struct daemon *daemon;
    struct crawl *crawl;
    struct ring *ring;
    struct event_base *events;
    struct txn txn;          /* see spider_txn() */
    uint32_t generation;     /* of the settings that it has applied */
    bool again;              /* the loop must go round again without sleeping */
    bool only_for_renderers; /* max-pages is reached, and only what pages need to be rendered is fetched */
    uint32_t pass;           /* of the crawl */
    uint32_t opened;         /* the address ranges that seeds have opened */

    struct scheduler scheduler;
    struct quota quota;
    struct map origins;  /* origin_cache.c's, by id */
    struct map cookies;  /* cookies.c's, by domain */
    struct map accounts; /* login_job.c's */
    struct queue_watch *queue_watch;
    struct dns *dns;
    struct robots_cache *robots_cache;
    struct fetch *fetch;
    struct publish *publish;
    struct node *node; /* these two only in a cluster */
    struct seed_resolver *seed_resolver;
};

/* A read transaction, begun when it is first asked for and ended before the loop sleeps. */
struct txn *spider_txn(struct spider *spider);
void spider_end_txn(struct spider *spider);

static inline const struct options *spider_options(const struct spider *spider)
{
    return spider->crawl->conf->global;
}

/* Which of the whole crawl's limits has been reached, if any. */
enum crawl_limit spider_limit_reached(const struct spider *spider, int64_t now);
