/* origin - a scheme, hostname and port that has work, and what it is waiting for.
 *
 * An origin is on at most one list: the ready origins, the idle ones, or the waiters of whatever will wake
 * it. Waking is always safe: an origin that is woken too early finds that out, and waits again. */
#pragma once

#include "conf/conf.h"
#include "spiderd/sched/host_health.h"
#include "spiderd/sched/hostname.h"
#include "spiderd/sched/line.h"
#include "spiderd/sched/timers.h"

/* How long we expect a server to keep an idle connection open. Apache's default is 5 s. */
#define ORIGIN_KEEP_ALIVE (4 * SECOND)

enum origin_wait {
    ORIGIN_READY,
    ORIGIN_IDLE,       /* it has nothing to do */
    ORIGIN_BUSY,       /* for a transfer to end */
    ORIGIN_AT_ADDRESS, /* for per-ip */
    ORIGIN_QUEUED,     /* for a place in the working set, or in its share of the connections */
    ORIGIN_RESOLVING,  /* for DNS */
    ORIGIN_RESTING,    /* out of politeness */
    ORIGIN_RETRYING,   /* until its next job is due */
    ORIGIN_WAIT_COUNT
};

enum origin_speed {
    ORIGIN_UNTRIED, /* it has not yet answered a request for a page */
    ORIGIN_PROMPT,
    ORIGIN_SLOW, /* see connection_share.h */
    ORIGIN_SPEED_COUNT
};

struct origin_table {
    struct conf *const *conf; /* where to find the settings, which may be replaced at any time */
    int64_t now;              /* the latest time that origin_table_advance() was given */
    struct list ready, ready_seeds;
    struct list idle; /* the one that has been idle for longest comes first */
    struct timers timers;
    struct map hostnames;
    size_t waiting[ORIGIN_WAIT_COUNT];
    size_t working_count, working_connections; /* of the origins in the working set */
    size_t pending_count;                      /* jobs that all the origins keep */
};

struct origin {
    struct list node;
    struct origin_table *table;
    const char *name; /* such as "https://example.com" */
    struct hostname *hostname;
    enum origin_wait wait;
    uint32_t in_flight;
    struct timer timer;
    int64_t turn_ends;   /* until then it goes before the other ready origins */
    int64_t crawl_delay; /* that its robots.txt asks for, or 0 */
    struct host_health health;
    enum origin_speed speed;
    bool is_seed; /* the user gave a URL on it */

    /* See working_set.h. */
    bool is_multiplexed;  /* it speaks HTTP/2, so one connection serves all its requests */
    uint32_t connections; /* that it is counted with, or 0 if it is not in the working set */
    struct stay {
        int64_t began, last_answer, rest;
        uint32_t requests;
        bool was_called; /* from the front of the line, since its last stay */
    } stay;

    /* See pending.h. */
    struct list pending, preconditions;
    uint32_t pending_count;
};

/* The table must not move afterwards. By the time that it is freed, its origins have been removed. */
void origin_table_init(struct origin_table *table, struct conf *const *conf);
void origin_table_free(struct origin_table *table);

/* Sets the time, and wakes the origins whose waits are over. */
void origin_table_advance(struct origin_table *table, int64_t now);

/* The ready origin whose turn it is, or NULL. It stays ready until it is told to wait. */
struct origin *origin_table_first_ready(struct origin_table *table);

/* The caller owns the memory of `origin`, which is all zeros, and of `name`. It begins as ready. */
void origin_add(struct origin_table *table, struct origin *origin, const char *name);
void origin_remove(struct origin *origin);

const struct options *origin_options(const struct origin *origin);

/* Its Crawl-delay if robots.txt is obeyed, or else 0. */
int64_t origin_crawl_delay(const struct origin *origin);

/* Marks it as a seed's, which goes before other origins until it has given its first page. */
void origin_make_seed(struct origin *origin);

static inline bool origin_is_new_seed(const struct origin *origin)
{
    return origin->is_seed && origin->speed == ORIGIN_UNTRIED;
}

/* The origin at the front of a line, or NULL. */
struct origin *origin_at_front(const struct line *line);

/* Counts it in the working set with so many connections. With 0, it is not in the set. */
void origin_set_connections(struct origin *origin, uint32_t connections);

/* Applies changed settings: its rests are measured again, and it gets another chance if it was down. */
void origin_follow_settings(struct origin *origin);

/* Takes it off the ready list until it is woken: by the owner of `waiters` if that is not NULL, or at the
 * time `until` if that is not 0. It leaves the working set, unless it will need its connection again soon. */
void origin_wait(struct origin *origin, enum origin_wait wait, struct list *waiters, int64_t until);

/* Makes it ready. One whose turn has not ended goes first, while its connections are still open. */
void origin_wake(struct origin *origin);
void origin_wake_all(struct list *waiters);

/* Wakes it for a new job, unless it waits for something that the new job would need too. */
void origin_wake_for_work(struct origin *origin);
