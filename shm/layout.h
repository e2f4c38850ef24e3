/* layout - the bytes of the shared segment, and one process's handle on it. For the files of this folder. */
#pragma once

#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>

#include "shm/build_id.h"
#include "shm/counters.h"
#include "shm/presence.h"
#include "shm/ring.h"
#include "shm/run_state.h"
#include "shm/workers.h"

/* The bytes of the segment that carry fcntl locks: see README. */
enum { LOCK_JOIN, LOCK_MEMBERS, LOCK_FIRST_WORKER };

/* A slot's word (rule 1 of README). From the lowest bit: the state, the holder's serial or 0, and the
 * sequence number. */
enum { WORD_HOLDER_SHIFT = 2, WORD_SEQUENCE_SHIFT = 24, WORD_MOST_SERIAL = (1 << 22) - 1 };

static inline enum slot_state word_state(uint64_t word)
{
    return (enum slot_state)(word & 3);
}

static inline uint32_t word_holder(uint64_t word)
{
    return word >> WORD_HOLDER_SHIFT & WORD_MOST_SERIAL;
}

static inline uint64_t word_sequence(uint64_t word)
{
    return word >> WORD_SEQUENCE_SHIFT;
}

struct slot_label {
    uint64_t bytes;    /* of the body, wherever it is */
    int64_t filled_at; /* clock_coarse() */
    size_t start;      /* of what the slot holds, among the ring's bytes */
    uint32_t used;
    atomic_uint crashes[RING_TYPE_COUNT];
    char url[RING_URL_SIZE];
};

struct worker_entry {
    alignas(64) atomic_uint serial; /* 0 if the entry is free */
    enum ring_type type;
    int pid;
    uint64_t pid_namespace;
    atomic_uint step;
    _Atomic int64_t since;
    _Atomic uint64_t pages;
    char url[RING_URL_SIZE];
};

struct segment {
    /* First in every build, and written last. The first release expects its own sizeof here, and so keeps
     * out. */
    char build[BUILD_ID_SIZE];
    uint32_t slots, slot_size;
    int supervisor;  /* its pid, or 0 if there has been none */
    int64_t started; /* clock_now() */

    alignas(64) pthread_mutex_t mutex;
    uint64_t sequence;
    uint32_t last_serial, last_filled;
    uint32_t members[RING_TYPE_COUNT];
    atomic_uint bound;
    atomic_uint turns[RING_TYPE_COUNT]; /* the futexes */
    bool asleep[RING_TYPE_COUNT];

    alignas(64) atomic_uint phase;
    atomic_bool pause_asked, end_claimed;
    atomic_uint stops[STOP_SOURCE_COUNT];
    struct error failure;
    char waiting_for[RING_URL_SIZE], cluster_wait[RING_URL_SIZE];

    alignas(64) _Atomic uint64_t counters[COUNTER_COUNT];
    struct worker_entry workers[WORKERS_MAX];
    _Atomic uint64_t words[RING_MAX_SLOTS];
    struct slot_label labels[]; /* and after them, on a page boundary, their bytes */
};

struct ring {
    struct segment *segment;
    char *slots;
    size_t size;
    int fd, fifo, folder; /* the segment, the spider's FIFO and the crawl directory */
    char *name;
    bool is_member;
    enum presence shown;         /* what this process last gave presence_show() */
    struct worker_entry *worker; /* this process's, or NULL */
    int64_t locked_at;
    struct extent *extents; /* the spider's: see space.c */
    size_t extent_count;
};

void segment_lock_mutex(struct ring *ring);
void segment_unlock_mutex(struct ring *ring);

/* Whether another process holds a lock on that byte. */
bool segment_is_locked(const struct ring *ring, int byte);
bool segment_try_lock(const struct ring *ring, int byte);

/* For the spider: carries out an order that it has read from the FIFO. */
void run_state_obey(struct ring *ring, enum presence_order order);

/* Tells apart the pid namespaces of containers. A worker's pid means nothing in another one. */
uint64_t workers_pid_namespace(void);

/* Frees the bytes of the idle slots. A slot that the spider has claimed but not filled counts as idle. */
void space_collect(struct ring *ring);

/* Releases the slots that a worker holds (rule 6), and returns how many. The caller has the mutex. */
unsigned ring_release_all(struct ring *ring, uint32_t serial);
