#include "spiderd/sched/origin.h"

#define TURN (1 * SECOND)

void origin_table_init(struct origin_table *table, struct conf *const *conf)
{
    *table = (struct origin_table){.conf = conf};
    list_init(&table->ready);
    list_init(&table->ready_seeds);
    list_init(&table->idle);
}

void origin_table_free(struct origin_table *table)
{
    timers_free(&table->timers);
    map_free(&table->hostnames);
}

void origin_table_advance(struct origin_table *table, int64_t now)
{
    table->now = now;
    for (struct timer *timer; (timer = timers_first(&table->timers)) && timer->when <= now;)
        origin_wake(CONTAINER_OF(timer, struct origin, timer));
}

struct origin *origin_table_first_ready(struct origin_table *table)
{
    if (!list_is_empty(&table->ready)) {
        struct origin *first = CONTAINER_OF(table->ready.next, struct origin, node);
        if (table->now < first->turn_ends)
            return first;
        /* An origin that never has to wait, as when all its URLs are skipped, still gives way after a turn.
         */
        if (first->turn_ends)
            list_append(&table->ready, &first->node);
        first->turn_ends = 0;
    }
    if (!list_is_empty(&table->ready_seeds))
        list_prepend(&table->ready, table->ready_seeds.next);
    if (list_is_empty(&table->ready))
        return NULL;
    struct origin *origin = CONTAINER_OF(table->ready.next, struct origin, node);
    if (table->now >= origin->turn_ends)
        origin->turn_ends = table->now + TURN;
    return origin;
}

void origin_add(struct origin_table *table, struct origin *origin, const char *name)
{
    origin->table = table;
    origin->name = name;
    origin->hostname = hostname_hold(&table->hostnames, hostname_in_origin(str_of(name)));
    list_init(&origin->node);
    list_init(&origin->pending);
    list_init(&origin->preconditions);
    list_append(&table->ready, &origin->node);
    table->waiting[ORIGIN_READY]++;
}

void origin_remove(struct origin *origin)
{
    origin_set_connections(origin, 0);
    origin->table->waiting[origin->wait]--;
    list_remove(&origin->node);
    timers_cancel(&origin->table->timers, &origin->timer);
    hostname_release(origin->hostname);
    host_health_end_downtime(&origin->health);
}

const struct options *origin_options(const struct origin *origin)
{
    return conf_for_host(*origin->table->conf, hostname_name(origin->hostname));
}

int64_t origin_crawl_delay(const struct origin *origin)
{
    return origin->crawl_delay && origin_options(origin)->robots == ROBOTS_OBEY ? origin->crawl_delay : 0;
}

void origin_make_seed(struct origin *origin)
{
    origin->is_seed = true;
    if (origin->wait == ORIGIN_READY && origin_is_new_seed(origin))
        list_append(&origin->table->ready_seeds, &origin->node);
}

struct origin *origin_at_front(const struct line *line)
{
    struct list *node = line_front(line);
    return node ? CONTAINER_OF(node, struct origin, node) : NULL;
}

void origin_set_connections(struct origin *origin, uint32_t connections)
{
    struct origin_table *table = origin->table;
    table->working_count = table->working_count - (origin->connections > 0) + (connections > 0);
    table->working_connections = table->working_connections - origin->connections + connections;
    origin->connections = connections;
}

void origin_follow_settings(struct origin *origin)
{
    host_health_end_downtime(&origin->health);
    politeness_follow_settings(&origin->hostname->politeness, origin_options(origin),
                               origin_crawl_delay(origin));
    if (origin->wait != ORIGIN_IDLE)
        origin_wake(origin);
}

static void set_wait(struct origin *origin, enum origin_wait wait)
{
    origin->table->waiting[origin->wait]--;
    origin->table->waiting[wait]++;
    origin->wait = wait;
    timers_cancel(&origin->table->timers, &origin->timer);
}

void origin_wait(struct origin *origin, enum origin_wait wait, struct list *waiters, int64_t until)
{
    bool is_brief = wait == ORIGIN_AT_ADDRESS || (until && until - origin->table->now <= ORIGIN_KEEP_ALIVE);
    if (!is_brief && !origin->in_flight)
        origin_set_connections(origin, 0);
    set_wait(origin, wait);
    list_remove(&origin->node);
    if (wait == ORIGIN_IDLE || waiters)
        list_append(waiters ? waiters : &origin->table->idle, &origin->node);
    if (until)
        timers_set(&origin->table->timers, &origin->timer, until);
}

void origin_wake(struct origin *origin)
{
    if (origin->wait == ORIGIN_READY)
        return;
    set_wait(origin, ORIGIN_READY);
    if (origin->table->now >= origin->turn_ends)
        origin->turn_ends = 0;
    if (origin->turn_ends)
        list_prepend(&origin->table->ready, &origin->node);
    else
        list_append(origin_is_new_seed(origin) ? &origin->table->ready_seeds : &origin->table->ready,
                    &origin->node);
}

void origin_wake_all(struct list *waiters)
{
    LIST_EACH(node, waiters)
        origin_wake(CONTAINER_OF(node, struct origin, node));
}

void origin_wake_for_work(struct origin *origin)
{
    if (origin->wait == ORIGIN_IDLE || list_is_empty(&origin->node))
        origin_wake(origin);
}
