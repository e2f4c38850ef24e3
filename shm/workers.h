/* workers - the table of the daemons that use the ring, and what each is doing. A worker holds an fcntl lock
 * for as long as it lives, which is how the others notice its death. */
#pragma once

#include "shm/ring.h"

enum { WORKERS_MAX = 256 };

enum step {
#define STEP(id, name) STEP_##id,
#include "shm/steps.def"
#undef STEP
    STEP_COUNT
};

/* Adds this member of the segment to the table, with a new serial number. It fails only if the table is full.
 */
bool workers_join(struct ring *ring, enum ring_type type, struct error *error);

/* Removes this process from the table, and releases any slots that it holds. */
void workers_leave(struct ring *ring);

/* Rule 6: takes the dead out of the table, and frees their slots. A system call for each worker. */
void workers_reap(struct ring *ring);

/* Dead workers count until workers_reap() has removed them. */
unsigned workers_count(const struct ring *ring, enum ring_type type);

/* For another process's worker: a process cannot see its own lock. */
bool workers_is_alive(const struct ring *ring, uint32_t serial);

/* Publish what this worker is doing. STEP_WAIT clears the URL. */
void workers_step(struct ring *ring, enum step step);
void workers_url(struct ring *ring, struct str url);
void workers_add_pages(struct ring *ring, uint64_t pages);

/* How many pages the worker with this pid has finished. It works for a dead one until its entry is reused. */
uint64_t workers_pages_of(const struct ring *ring, int pid);

const char *workers_step_name(enum step step);
