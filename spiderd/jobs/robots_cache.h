/* robots cache - each host's robots.txt: from memory, from the store if that is less than a day old, or
 * fetched. All of them together take a bounded amount of memory; the least used are read from the store
 * again. */
#pragma once

#include "spiderd/sched/origin.h"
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

/* NULL if they have to be fetched: the host then has that as its urgent job, and is woken when it is done. */
const struct rules *robots_cache_get(struct origin *origin);

/* For the queue entry of robots.txt itself: fetches it, unless that has been done for this entry. */
void robots_cache_take_entry(struct origin *origin, const struct url_entry *entry);

/* Takes the last response to a job for robots.txt. */
void robots_cache_learn(struct origin *owner, int status, struct str head, struct str body);

/* The job has ended with no response. Returns whether older rules can serve a while longer. */
bool robots_cache_miss(struct origin *owner);

/* 0 if there is none, or it is not known, or robots.txt is ignored. */
int64_t robots_cache_crawl_delay(const struct origin *origin);

void robots_cache_forget(struct origin *origin);
