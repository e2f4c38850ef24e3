/* connection_share - keep origins that are silent or slow from taking all of `connections`.
 *
 * While prompt origins have work, all the others together may hold three quarters of the connections. While
 * any but slow origins have work, the slow ones may hold half.
 *
 * A silent origin cannot be told from a good one before it has been asked, so hundreds of them may fill their
 * share, and keep a good one from being asked at all. If none of those transfers ends for two seconds while
 * another origin waits, the younger ones are dropped. Their origins then count as slow, and are asked again
 * with the whole timeout. */
#pragma once

#include "spiderd/sched/origin.h"

/* A transfer that takes longer makes its origin slow. */
#define SHARE_SLOW (2 * SECOND)

/* The part of a transfer that this module sees. */
struct share_use {
    struct list node;
    struct origin *origin;
    int64_t began;
    enum origin_speed speed; /* under which it is counted */
};

struct connection_share {
    size_t connections;
    struct {
        struct list uses; /* the oldest first */
        size_t count;
        struct line waiters;
        int64_t busy_until; /* until then, origins of this speed are taken to have work */
    } by_speed[ORIGIN_SPEED_COUNT];
    int64_t moved_at; /* when a transfer of an origin that is not prompt last began or ended */
    int64_t patience; /* how long after that some may be dropped */
};

void connection_share_init(struct connection_share *share);

/* Whether the origin may have another connection. If not, it has been put in line. */
bool connection_share_admits(struct connection_share *share, struct origin *origin, int64_t now);

/* A waiting origin that may now have a connection, or NULL. */
struct origin *connection_share_next_waiter(struct connection_share *share, int64_t now);

void connection_share_begin(struct connection_share *share, struct share_use *use, struct origin *origin,
                            int64_t now);

/* Also sets the origin's speed, unless we have cancelled the transfer. */
void connection_share_end(struct connection_share *share, struct share_use *use, bool was_cancelled,
                          int64_t now);

/* Whether origins that are not prompt hold their three quarters. */
bool connection_share_is_used_up(const struct connection_share *share);

/* Whether their transfers leave no room for a new origin, and none has ended for a while. */
bool connection_share_is_stuck(struct connection_share *share, int64_t now);

/* Calls `drop` for each transfer that should make way. Each must still be ended, but not from `drop`. */
void connection_share_relieve(struct connection_share *share, int64_t now,
                              void (*drop)(struct share_use *use));

/* When the answers of the calls above may change with nothing else happening, or UNLIMITED. */
int64_t connection_share_deadline(const struct connection_share *share, int64_t now);
