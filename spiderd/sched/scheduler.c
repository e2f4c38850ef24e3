#include "spiderd/sched/scheduler.h"

void scheduler_init(struct scheduler *scheduler, struct conf *const *conf)
{
    origin_table_init(&scheduler->origins, conf);
    ip_limits_init(&scheduler->ip_limits);
    scheduler->network = (struct network_health){0};
}

void scheduler_free(struct scheduler *scheduler)
{
    origin_table_free(&scheduler->origins);
    ip_limits_free(&scheduler->ip_limits);
}

static int64_t per_ip(const struct scheduler *scheduler)
{
    return (*scheduler->origins.conf)->global->per_ip;
}

void scheduler_advance(struct scheduler *scheduler, int64_t now)
{
    origin_table_advance(&scheduler->origins, now);
}

struct origin *scheduler_next(struct scheduler *scheduler, int64_t now)
{
    scheduler_advance(scheduler, now);
    /* Those who wait at an address go first, or the origin that has just left it would take it again. */
    struct origin *origin = ip_limit_next_waiter(&scheduler->ip_limits, per_ip(scheduler));
    if (!origin)
        return origin_table_first_ready(&scheduler->origins);
    origin_wake(origin);
    return origin;
}

int64_t scheduler_deadline(const struct scheduler *scheduler)
{
    const struct timer *first = timers_first(&scheduler->origins.timers);
    return first ? first->when : UNLIMITED;
}

bool scheduler_may_begin(struct scheduler *scheduler, struct origin *origin, const struct address *address,
                         int64_t now)
{
    struct hostname *hostname = origin->hostname;
    int64_t when =
        politeness_next(&hostname->politeness, origin_options(origin), origin_crawl_delay(origin), now);
    struct ip_limit *full =
        address ? ip_limit_if_full(&scheduler->ip_limits, *address, per_ip(scheduler)) : NULL;
    if (when == POLITENESS_WHEN_ONE_ENDS)
        origin_wait(origin, ORIGIN_BUSY, &hostname->waiters, 0);
    else if (when != POLITENESS_NOW)
        origin_wait(origin, ORIGIN_RESTING, &hostname->waiters, when);
    else if (full)
        origin_wait(origin, ORIGIN_BUSY, &full->waiters, 0);
    return origin->wait == ORIGIN_READY;
}

void scheduler_begin(struct scheduler *scheduler, struct flight *flight, struct origin *origin,
                     const struct address *address, int64_t now)
{
    *flight = (struct flight){origin, address ? ip_limit_enter(&scheduler->ip_limits, *address) : NULL, now};
    politeness_begin(&origin->hostname->politeness);
    origin->in_flight++;
}

int64_t scheduler_end(struct scheduler *scheduler, struct flight *flight, int64_t now)
{
    struct origin *origin = flight->origin;
    scheduler_advance(scheduler, now);
    if (flight->ip_limit)
        ip_limit_leave(&scheduler->ip_limits, flight->ip_limit);
    origin->in_flight--;
    origin_wake_all(&origin->hostname->waiters);
    origin_wake(origin);
    return politeness_end(&origin->hostname->politeness, origin_options(origin), origin_crawl_delay(origin),
                          now - flight->began, now);
}

void scheduler_cancel(struct scheduler *scheduler, struct flight *flight, int64_t now)
{
    flight->began = now;
    scheduler_end(scheduler, flight, now);
}
