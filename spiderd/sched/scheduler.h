/* scheduler - decide which origin goes next, and whether its request may begin.
 *
 * This folder does no I/O and reads no clock: time is a parameter, so its tests never sleep. It knows nothing
 * of the store, the ring, the event loop or what a job is for. The caller's loop is:
 *
 *     while ((origin = scheduler_next(scheduler, now)))
 *         if (!pending_next(origin, now))
 *             pending_wait(origin);
 *         else if (scheduler_may_begin(scheduler, origin, address, now))
 *             scheduler_begin(...), and scheduler_end() when the transfer is over;
 *     sleep until scheduler_deadline(), or until a transfer ends;
 */
#pragma once

#include "spiderd/sched/backlog.h"
#include "spiderd/sched/connection_share.h"
#include "spiderd/sched/ip_limit.h"
#include "spiderd/sched/pending.h"
#include "spiderd/sched/working_set.h"

struct scheduler {
    struct origin_table origins;
    struct backlog backlog;
    struct ip_limits ip_limits;
    struct working_set working_set;
    struct connection_share share;
    struct network_health network;
};

/* The part of a transfer that the scheduler sees. */
struct flight {
    struct share_use use;
    struct ip_limit *ip_limit;
};

/* The struct must not move afterwards. `*conf` is read each time that a setting is needed. */
void scheduler_init(struct scheduler *scheduler, struct conf *const *conf);
void scheduler_free(struct scheduler *scheduler);

/* Says how many transfers may be in flight, and how many connections stay open between requests. */
void scheduler_set_capacity(struct scheduler *scheduler, size_t connections, size_t kept);

/* Wakes the origins whose waits are over. scheduler_next() does so too. */
void scheduler_advance(struct scheduler *scheduler, int64_t now);

/* The origin to work on, or NULL if all are waiting. It is given again until it is told to wait. */
struct origin *scheduler_next(struct scheduler *scheduler, int64_t now);

/* Calls `drop` for transfers of silent origins that keep others from being asked: see connection_share.h. */
void scheduler_relieve(struct scheduler *scheduler, int64_t now, void (*drop)(struct share_use *use));

/* When the next wait ends, or UNLIMITED. */
int64_t scheduler_deadline(const struct scheduler *scheduler);

/* Whether politeness, the working set, its share of the connections and per-ip all allow the origin a
 * request. If not, the origin has been told to wait. `address` is NULL for a request through a proxy. */
bool scheduler_may_begin(struct scheduler *scheduler, struct origin *origin, const struct address *address,
                         int64_t now);

void scheduler_begin(struct scheduler *scheduler, struct flight *flight, struct origin *origin,
                     const struct address *address, int64_t now);

/* Wakes those who waited for the transfer to end, and returns the length of the rest that follows it. */
int64_t scheduler_end(struct scheduler *scheduler, struct flight *flight, int64_t now);

/* The same for a transfer that we have dropped, so that its duration says nothing about the server. */
void scheduler_cancel(struct scheduler *scheduler, struct flight *flight, int64_t now);
