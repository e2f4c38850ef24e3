/* workers - who is working on the ring, and on what. A worker holds a lock for as long as it lives. */
#pragma once

#include "shm/ring.h"

enum { WORKERS_MAX = 256 };

enum step {
#define STEP(id, name) STEP_##id,
#include "shm/steps.def"
#undef STEP
    STEP_COUNT
};

/* Gives a member of the segment its serial. It fails only if the table is full. */
bool workers_join(struct ring *ring, enum ring_type type, struct error *error);

/* Any slots that it holds go to the others. */
void workers_leave(struct ring *ring);

/* Rule 6: takes the dead out of the table, and frees their slots. A system call for each worker. */
void workers_reap(struct ring *ring);

/* It includes the dead until they are reaped. */
unsigned workers_count(const struct ring *ring, enum ring_type type);

/* For a visitor. */
bool workers_is_alive(const struct ring *ring, uint32_t serial);

/* Publish what this worker is doing. STEP_WAIT clears the URL. */
void workers_step(struct ring *ring, enum step step);
void workers_url(struct ring *ring, struct str url);
void workers_add_pages(struct ring *ring, uint64_t pages);

/* The pages that the worker with this pid has finished, or had when it last held its entry. */
uint64_t workers_pages_of(const struct ring *ring, int pid);

const char *workers_step_name(enum step step);
