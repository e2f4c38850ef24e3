/* pending - the jobs that an origin has taken up and not yet begun, and which of them goes next.
 *
 * Jobs go in the order in which they are due. But while an origin has preconditions, such as fetching its
 * robots.txt or logging in, only the latest of those may go: it is what the earlier ones have turned out to
 * need. */
#pragma once

#include "spiderd/sched/origin.h"

/* Times that are always due. A job at PENDING_FIRST goes before all but the preconditions. */
enum { PENDING_FIRST = -1, PENDING_NOW = 0 };

/* The part of a job that the scheduler sees. */
struct pending {
    struct list node, precondition;
    struct origin *keeper;  /* NULL while it is in flight */
    struct origin *blocked; /* the origin of which it is a precondition, or NULL */
    int64_t due;
};

void pending_init(struct pending *job);

/* The origin keeps the job until it is released, for a transfer or for good. */
void pending_keep(struct origin *origin, struct pending *job, int64_t due);
void pending_release(struct pending *job);

/* Makes the origin's other work wait until the job is finished. The job may be kept by another origin, as
 * when robots.txt redirects there. */
void pending_add_precondition(struct origin *origin, struct pending *job);

/* Call it before a job is freed. Wakes the origin that was waiting for it. */
void pending_finish(struct pending *job);

static inline bool pending_has_preconditions(const struct origin *origin)
{
    return !list_is_empty(&origin->preconditions);
}

/* The job that may go at `now`, or NULL. Nothing waits for its time while the origin is down: it fails. */
struct pending *pending_next(struct origin *origin, int64_t now);

/* Whether the origin should take another job from its queue, when pending_next() has none. */
bool pending_has_room(const struct origin *origin);

/* For when there is no next job: has the origin wait until there may be one. */
void pending_wait(struct origin *origin);
