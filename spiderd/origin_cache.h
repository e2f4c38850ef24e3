/* origin_cache - the origins that the spider has in memory. Each is the scheduler's struct origin, with what
 * the store says about it and what the jobs keep for it. */
#pragma once

#include "spiderd/jobs/job.h"
#include "spiderd/jobs/trial.h"
#include "spiderd/spider.h"
#include "store/origins.h"
#include "store/queue_cursor.h"

struct cached_origin {
    struct origin origin;
    struct spider *spider;
    uint32_t id;         /* in the store, or 0 for a temporary origin */
    uint32_t generation; /* of the settings when `flags` and `secrets` were read */
    uint8_t flags;       /* enum origin_flag */
    struct conf *secrets;
    struct cookies *cookies;
    struct page_count used; /* in this pass */
    struct queue_cursor cursor;
    struct trial trial;
    uint64_t robots_seq;    /* of the queue entry for which robots.txt was last fetched */
    uint64_t last_answered; /* the id of a URL, or 0 */
    struct backlog_group *at_domain, *at_address; /* that it counts in while it has work, or NULL */
    bool has_had_address;
    void *of_kind[JOB_KIND_COUNT];
    char name[];
};

static inline struct cached_origin *origin_cached(const struct origin *origin)
{
    return CONTAINER_OF(origin, struct cached_origin, origin);
}

/* NULL if it is not in memory. */
struct origin *origin_cache_find(struct spider *spider, uint32_t id);

/* Both add an origin that is ready. A temporary one has no queue: it is for a redirect of a precondition, so
 * that the next hop passes the address guard too, and is polite to the server that it goes to. */
struct origin *origin_cache_add(struct spider *spider, const struct origin_entry *entry);
struct origin *origin_cache_add_temporary(struct spider *spider, struct str name);

/* Adds an origin of the store that has work, unless its domain has so many in memory that it must wait in the
 * backlog. `place` is NULL, or the group that backlog_next() has entered for it. */
void origin_cache_offer(struct spider *spider, const struct origin_entry *entry, struct backlog_group *place);

/* Call it when an origin's address has been chosen. False if there are too many origins at that address or in
 * its domain, and this one has gone back to the backlog. It has then been freed, with its job. */
bool origin_cache_place(struct origin *origin, struct job *job, const struct address *address);

/* For an origin that has become idle. A temporary one is freed, but not while its host's rests would be
 * forgotten with it. */
void origin_cache_note_idle(struct origin *origin);

/* Frees some of the idle origins whose URLs are all settled, while more than `keep` are idle. */
void origin_cache_evict(struct spider *spider, size_t keep);

/* Reads again what `add` and `set` may have changed for this origin, if anything. */
void origin_cache_refresh(struct origin *origin);

/* Applies changed settings to every origin, and to the counts of pages in [host] sections. */
void origin_cache_follow_settings(struct spider *spider);
