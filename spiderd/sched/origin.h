/* origin - an origin that the spider is working on: its place in its queue, its jobs, and what it waits for.
 * A host is on one list at most: the ready ones, the idle ones, or the waiters of whatever will wake it. */
#pragma once

#include "spiderd/jobs/job.h"
#include "spiderd/sched/hostname.h"
#include "store/origins.h"

enum origin_wait {
    ORIGIN_READY,
    ORIGIN_IDLE,      /* it has nothing to do */
    ORIGIN_BUSY,      /* for a transfer to end */
    ORIGIN_RESOLVING, /* for DNS */
    ORIGIN_RESTING,   /* out of politeness */
    ORIGIN_RETRYING,
    ORIGIN_WAIT_COUNT
};

struct origin {
    struct list node;
    struct spider *spider;
    struct hostname *hostname;
    struct event *timer; /* made when it is first needed */
    uint32_t id;         /* in the store; 0 for one that only a redirect of robots.txt leads to */
    enum origin_wait wait;
    uint32_t in_flight;
    uint32_t generation; /* of `flags` and `secrets` */
    uint8_t flags;       /* enum origin_flag */
    struct conf *secrets;
    int64_t turn_ends; /* until then it keeps its connections when others wait for one */

    uint64_t seq;       /* the last one taken from its queue */
    struct job *urgent; /* its robots.txt or a probe: nothing else goes until that is done */
    struct list later;  /* jobs that have been taken, by when they are due */
    uint32_t later_count;

    /* robots_cache.c */
    struct rules *rules;
    uint64_t robots_seq; /* that a fetch has been begun for */
    bool awaits_rules;

    /* host_health.c */
    bool has_answered, is_probing;
    uint64_t last_answered; /* the id of a URL, or 0 */
    uint8_t strikes, gateway_strikes;
    struct down_until *down_until;

    char name[];
};

struct origin_table *origin_table_new(void);

/* NULL if it is not in memory. */
struct origin *origin_find(struct spider *spider, uint32_t id);

/* Both make a host that is ready. A stand-in goes by itself once it has no job. */
struct origin *origin_add(struct spider *spider, const struct origin_entry *entry);
struct origin *origin_add_stand_in(struct spider *spider, struct str name);

size_t origin_count(const struct spider *spider);

/* Frees some of the idle hosts whose work is all settled, while there are more than `keep` idle ones. */
void origin_evict(struct spider *spider, size_t keep);

const struct options *origin_options(const struct origin *origin);

/* Reads again what `add` and `set` may have changed, if anything. */
void origin_refresh(struct origin *origin);
void origin_follow_settings(struct spider *spider);

/* Makes it ready. One whose turn has not ended goes first, while its connections are warm. */
void origin_wake(struct origin *origin);
void origin_wake_all(struct list *waiters);
bool origin_any_ready(const struct spider *spider);
struct origin *origin_first_ready(struct spider *spider);

/* Takes it off the ready list until it is woken: by the owner of `waiters`, if any, or at a time, if not 0.
 */
void origin_wait(struct origin *origin, enum origin_wait wait, struct list *waiters, int64_t until);

/* Keeps a job until it is due. */
void origin_keep(struct job *job);
void origin_release(struct job *job);

/* Whether so many jobs wait that it should take no more from its queue. */
bool origin_is_behind(const struct origin *origin);

void origin_show_gauges(struct spider *spider);

/* The hostname in an origin. */
struct str origin_name_of(struct str name);
