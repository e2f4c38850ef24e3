/* snapshot - a copy of a run's state, taken without the mutex, so that it works on a hung crawl.
 * The crawl moves meanwhile, so the parts may not quite agree. */
#pragma once

#include "base/clock.h"
#include "shm/counters.h"
#include "shm/run_state.h"
#include "shm/workers.h"

/* A worker that has been in one step this long is flagged. */
#define SNAPSHOT_STUCK (10 * SECOND)

/* So is an idle one that has left a slot waiting for this long, as it does when it is frozen. */
#define SNAPSHOT_UNANSWERED (2 * SECOND)

struct slot_view {
    enum slot_state state;
    uint32_t held_by; /* a serial, or 0 */
    uint64_t sequence, bytes;
    char url[RING_URL_SIZE];
};

struct worker_view {
    uint32_t serial;
    enum ring_type type;
    int pid;
    enum step step;
    int64_t in_step; /* how long it has been there */
    uint64_t pages;
    bool active, stuck;
    bool is_elsewhere; /* in another container, so `pid` must not be signalled from here */
    char url[RING_URL_SIZE];
};

struct snapshot {
    enum phase phase;
    bool pause_asked, stop_asked, supervised;
    enum segment_obstacle obstacle; /* if there is one, only the phase is known */
    int64_t age;                    /* of the run */
    uint32_t bound, slot_size, last_filled;
    uint64_t counters[COUNTER_COUNT];
    char waiting_for[RING_URL_SIZE], cluster_wait[RING_URL_SIZE];
    uint32_t in_state[4], pool_size[RING_TYPE_COUNT], active;
    uint32_t worker_count, slot_count;
    struct worker_view workers[WORKERS_MAX]; /* the live ones, by serial */
    struct slot_view slots[];
};

/* Release with free(). */
struct snapshot *snapshot_take(const struct ring *ring);

/* The same for whatever runs in this directory. If nothing does, it is empty and in PHASE_STOPPED. */
struct snapshot *snapshot_of(const char *directory);
