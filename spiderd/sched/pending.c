#include "spiderd/sched/pending.h"

/* Jobs that may wait for a retry, on one origin and on all. The rest of the queue stays in the store. */
enum { MOST_PENDING = 1024, MOST_PENDING_IN_ALL = 64 * 1024 };

void pending_init(struct pending *job)
{
    *job = (struct pending){0};
    list_init(&job->node);
    list_init(&job->precondition);
}

void pending_keep(struct origin *origin, struct pending *job, int64_t due)
{
    struct list *place = &origin->pending;
    while (place->previous != &origin->pending &&
           CONTAINER_OF(place->previous, struct pending, node)->due > due)
        place = place->previous;
    list_append(place, &job->node);
    job->keeper = origin;
    job->due = due;
    origin->pending_count++;
    origin->table->pending_count++;
}

void pending_release(struct pending *job)
{
    if (!job->keeper)
        return;
    list_remove(&job->node);
    job->keeper->pending_count--;
    job->keeper->table->pending_count--;
    job->keeper = NULL;
}

void pending_add_precondition(struct origin *origin, struct pending *job)
{
    list_prepend(&origin->preconditions, &job->precondition);
    job->blocked = origin;
}

void pending_finish(struct pending *job)
{
    pending_release(job);
    list_remove(&job->precondition);
    if (job->blocked)
        origin_wake(job->blocked);
}

static struct pending *first_job(const struct origin *origin)
{
    if (!pending_has_preconditions(origin))
        return origin->pending_count ? CONTAINER_OF(origin->pending.next, struct pending, node) : NULL;
    struct pending *job = CONTAINER_OF(origin->preconditions.next, struct pending, precondition);
    return job->keeper == origin ? job : NULL;
}

struct pending *pending_next(struct origin *origin, int64_t now)
{
    struct pending *job = first_job(origin);
    return job && (job->due <= now || host_health_downtime(&origin->health, now)) ? job : NULL;
}

bool pending_has_room(const struct origin *origin)
{
    return !pending_has_preconditions(origin) &&
           origin->pending_count < (origin->table->pending_count < MOST_PENDING_IN_ALL ? MOST_PENDING : 1);
}

/* An idle origin stays in the working set for one more rest, since its last page may bring more work. And if
 * it were replaced at once, the pool would close a resting origin's connection, which is older than its own.
 */
static int64_t end_of_lingering(const struct origin *origin)
{
    int64_t end = origin->stay.last_answer + origin->stay.rest;
    return origin->connections && origin->stay.rest <= ORIGIN_KEEP_ALIVE && end > origin->table->now ? end
                                                                                                     : 0;
}

void pending_wait(struct origin *origin)
{
    const struct pending *job = first_job(origin);
    if (job)
        origin_wait(origin, ORIGIN_RETRYING, NULL, job->due);
    else if (pending_has_preconditions(origin) || origin->in_flight)
        origin_wait(origin, ORIGIN_BUSY, NULL, 0);
    else
        origin_wait(origin, ORIGIN_IDLE, NULL, end_of_lingering(origin));
}
