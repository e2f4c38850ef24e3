#include "spiderd/sched/working_set.h"

/* A stay ends once it has paid for its handshake, with so many requests over at least SHORTEST_STAY. */
enum { REQUESTS_IN_A_STAY = 32 };
#define SHORTEST_STAY (2 * SECOND)
#define LONGEST_STAY MINUTE

void working_set_init(struct working_set *set)
{
    set->most_connections = set->least_origins = SIZE_MAX / 2;
    line_init(&set->waiters);
}

bool working_set_is_staying(const struct origin *origin, int64_t now)
{
    const struct stay *stay = &origin->stay;
    int64_t length = stay->requests < REQUESTS_IN_A_STAY ? LONGEST_STAY : SHORTEST_STAY;
    bool is_connected = origin->connections || now - stay->last_answer <= ORIGIN_KEEP_ALIVE;
    return stay->requests && is_connected && now - stay->began < length;
}

/* A new seed need not wait for a stay to end, unless there are very many of them. */
static bool has_room(const struct working_set *set, const struct origin_table *table, bool is_new_seed)
{
    size_t extra = is_new_seed ? set->most_connections / 8 : 0;
    return table->working_connections < set->most_connections + extra ||
           table->working_count < set->least_origins + extra / 2;
}

void working_set_leave(struct origin *origin)
{
    origin_set_connections(origin, 0);
    origin->stay.requests = 0;
}

bool working_set_admits(struct working_set *set, struct origin *origin, int64_t now)
{
    /* Even if the set is full: an origin that was idle while its page was parsed has lost its place. */
    if (working_set_is_staying(origin, now))
        return true;
    working_set_leave(origin);
    bool is_new_seed = origin_is_new_seed(origin);
    bool is_next = is_new_seed ? list_is_empty(&set->waiters.first) : !line_front(&set->waiters);
    if ((is_next || origin->stay.was_called) && has_room(set, origin->table, is_new_seed))
        return true;
    struct list *line = line_list(&set->waiters, is_new_seed);
    origin_wait(origin, ORIGIN_QUEUED, line, 0);
    if (origin->stay.was_called) /* and then had to wait for something else */
        list_prepend(line, &origin->node);
    return false;
}

void working_set_note_request(struct origin *origin, int64_t now)
{
    if (!origin->stay.requests)
        origin->stay = (struct stay){.began = now};
    origin->stay.requests++;
    origin_set_connections(origin, origin->is_multiplexed ? 1 : (uint32_t)origin_options(origin)->per_host);
}

void working_set_note_end(struct origin *origin, int64_t rest, int64_t now)
{
    origin->stay.rest = rest;
    origin->stay.last_answer = now;
    if (origin->is_multiplexed && origin->connections)
        origin_set_connections(origin, 1);
}

struct origin *working_set_next_waiter(struct working_set *set, const struct origin_table *table)
{
    struct origin *origin = origin_at_front(&set->waiters);
    if (!origin || !has_room(set, table, origin_is_new_seed(origin)))
        return NULL;
    origin->stay.was_called = true;
    return origin;
}
