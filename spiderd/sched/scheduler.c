#include "spiderd/sched/scheduler.h"

void scheduler_init(struct scheduler *scheduler, struct conf *const *conf)
{
    origin_table_init(&scheduler->origins, conf);
    backlog_init(&scheduler->backlog);
    ip_limits_init(&scheduler->ip_limits);
    working_set_init(&scheduler->working_set);
    connection_share_init(&scheduler->share);
    scheduler->network = (struct network_health){0};
}

void scheduler_free(struct scheduler *scheduler)
{
    origin_table_free(&scheduler->origins);
    backlog_free(&scheduler->backlog);
    ip_limits_free(&scheduler->ip_limits);
}

static int64_t per_ip(const struct scheduler *scheduler)
{
    return (*scheduler->origins.conf)->global->per_ip;
}

void scheduler_set_capacity(struct scheduler *scheduler, size_t connections, size_t kept)
{
    /* A quarter is left for the connections of origins that have just finished, and for new seeds. */
    scheduler->working_set.most_connections = kept * 3 / 4;
    scheduler->working_set.least_origins = connections;
    scheduler->share.connections = connections;
}

void scheduler_advance(struct scheduler *scheduler, int64_t now)
{
    origin_table_advance(&scheduler->origins, now);
}

struct origin *scheduler_next(struct scheduler *scheduler, int64_t now)
{
    scheduler_advance(scheduler, now);
    /* Those in a line go first, or the origin that has just made room would take it again. */
    struct origin *origin = ip_limit_next_waiter(&scheduler->ip_limits, per_ip(scheduler));
    struct origin *ready = origin_table_first_ready(&scheduler->origins);
    bool needs_the_room =
        ready && ready->speed == ORIGIN_PROMPT && connection_share_is_used_up(&scheduler->share);
    if (!origin && !needs_the_room)
        origin = connection_share_next_waiter(&scheduler->share, now);
    if (!origin && !ready)
        origin = working_set_next_waiter(&scheduler->working_set, &scheduler->origins);
    if (!origin)
        return ready;
    origin_wake(origin);
    return origin;
}

static bool has_newcomer(const struct list *origins)
{
    LIST_EACH(node, origins) {
        const struct origin *origin = CONTAINER_OF(node, struct origin, node);
        if (origin->speed != ORIGIN_SLOW && !origin->in_flight)
            return true;
    }
    return false;
}

/* Whether an origin that may be a good one is waiting for its first connection. */
static bool is_anyone_kept_out(const struct scheduler *scheduler)
{
    const struct line *for_place = &scheduler->working_set.waiters;
    return line_front(&scheduler->share.by_speed[ORIGIN_UNTRIED].waiters) ||
           has_newcomer(&scheduler->origins.ready_seeds) || has_newcomer(&scheduler->origins.ready) ||
           has_newcomer(&for_place->first) || has_newcomer(&for_place->rest);
}

void scheduler_relieve(struct scheduler *scheduler, int64_t now, void (*drop)(struct share_use *use))
{
    if (!connection_share_is_stuck(&scheduler->share, now))
        return;
    if (is_anyone_kept_out(scheduler))
        connection_share_relieve(&scheduler->share, now, drop);
    scheduler->share.moved_at = now;
}

int64_t scheduler_deadline(const struct scheduler *scheduler)
{
    const struct timer *first = timers_first(&scheduler->origins.timers);
    return MIN(first ? first->when : UNLIMITED,
               connection_share_deadline(&scheduler->share, scheduler->origins.now));
}

static bool has_rested(struct origin *origin, int64_t now)
{
    struct hostname *hostname = origin->hostname;
    int64_t when =
        politeness_next(&hostname->politeness, origin_options(origin), origin_crawl_delay(origin), now);
    if (when == POLITENESS_WHEN_ONE_ENDS)
        origin_wait(origin, ORIGIN_BUSY, &hostname->waiters, 0);
    else if (when != POLITENESS_NOW)
        origin_wait(origin, ORIGIN_RESTING, &hostname->waiters, when);
    return when == POLITENESS_NOW;
}

/* Origins with an open connection go first. So of thousands at one address, only as many are taken up at once
 * as keep that address busy. */
static bool address_has_room(struct scheduler *scheduler, struct origin *origin, struct address address,
                             int64_t now)
{
    struct ip_limit *full = ip_limit_if_full(&scheduler->ip_limits, address, per_ip(scheduler));
    if (!full)
        return true;
    bool goes_first = working_set_is_staying(origin, now) || origin_is_new_seed(origin);
    origin_wait(origin, ORIGIN_AT_ADDRESS, line_list(&full->waiters, goes_first), 0);
    return false;
}

bool scheduler_may_begin(struct scheduler *scheduler, struct origin *origin, const struct address *address,
                         int64_t now)
{
    return has_rested(origin, now) && working_set_admits(&scheduler->working_set, origin, now) &&
           connection_share_admits(&scheduler->share, origin, now) &&
           (!address || address_has_room(scheduler, origin, *address, now));
}

void scheduler_begin(struct scheduler *scheduler, struct flight *flight, struct origin *origin,
                     const struct address *address, int64_t now)
{
    flight->ip_limit = address ? ip_limit_enter(&scheduler->ip_limits, *address) : NULL;
    connection_share_begin(&scheduler->share, &flight->use, origin, now);
    working_set_note_request(origin, now);
    politeness_begin(&origin->hostname->politeness);
    origin->in_flight++;
}

static int64_t end_flight(struct scheduler *scheduler, struct flight *flight, bool was_cancelled, int64_t now)
{
    struct origin *origin = flight->use.origin;
    scheduler_advance(scheduler, now);
    connection_share_end(&scheduler->share, &flight->use, was_cancelled, now);
    if (flight->ip_limit)
        ip_limit_leave(&scheduler->ip_limits, flight->ip_limit);
    origin->in_flight--;
    origin_wake_all(&origin->hostname->waiters);
    origin_wake(origin);
    int64_t rest =
        politeness_end(&origin->hostname->politeness, origin_options(origin), origin_crawl_delay(origin),
                       was_cancelled ? 0 : now - flight->use.began, now);
    working_set_note_end(origin, rest, now);
    return rest;
}

int64_t scheduler_end(struct scheduler *scheduler, struct flight *flight, int64_t now)
{
    return end_flight(scheduler, flight, false, now);
}

void scheduler_cancel(struct scheduler *scheduler, struct flight *flight, int64_t now)
{
    struct origin *origin = flight->use.origin;
    end_flight(scheduler, flight, true, now);
    if (!origin->in_flight) /* its connection is closed */
        working_set_leave(origin);
}
