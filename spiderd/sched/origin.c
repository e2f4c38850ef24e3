#include "spiderd/sched/origin.h"

#include <stdlib.h>

#include "spiderd/jobs/robots_cache.h"
#include "spiderd/jobs/secrets.h"

#define TURN (1 * SECOND)

/* Jobs that may wait for a retry, on one host and on all. */
enum { MOST_LATER = 1024, MOST_LATER_IN_ALL = 64 * 1024, EVICTIONS_AT_ONCE = 64 };

struct origin_table {
    struct map by_id;
    struct list ready, idle;
    size_t waiting[ORIGIN_WAIT_COUNT];
    size_t later_count;
};

struct origin_table *origin_table_new(void)
{
    struct origin_table *table = mem_zalloc(sizeof *table);
    list_init(&table->ready);
    list_init(&table->idle);
    return table;
}

struct str origin_name_of(struct str name)
{
    struct str origin = str_skip(name, str_find_last_char(name, '/') + 1);
    return str_ends(origin, STR("]")) ? origin : str_head(origin, str_find_last_char(origin, ':'));
}

struct origin *origin_find(struct spider *spider, uint32_t id)
{
    return map_get(&spider->origins->by_id, MAP_KEY(id));
}

size_t origin_count(const struct spider *spider)
{
    return spider->origins->by_id.count;
}

struct origin *origin_add_stand_in(struct spider *spider, struct str name)
{
    struct origin *origin = mem_zalloc(sizeof *origin + name.len + 1);
    str_copy_to(origin->name, name.len + 1, name);
    origin->spider = spider;
    origin->hostname = hostname_hold(spider, origin_name_of(name));
    origin->generation = spider->crawl->generation - 1;
    list_init(&origin->node);
    list_init(&origin->later);
    list_append(&spider->origins->ready, &origin->node);
    spider->origins->waiting[ORIGIN_READY]++;
    return origin;
}

struct origin *origin_add(struct spider *spider, const struct origin_entry *entry)
{
    struct origin *origin = origin_add_stand_in(spider, entry->name);
    origin->id = entry->id;
    map_put(&spider->origins->by_id, MAP_KEY(origin->id), origin);
    if (entry->row.rest_until)
        politeness_hold(&origin->hostname->politeness, clock_now() + entry->row.rest_until - clock_wall());
    return origin;
}

static void remove_origin(struct origin *origin)
{
    struct origin_table *table = origin->spider->origins;
    map_remove(&table->by_id, MAP_KEY(origin->id));
    table->waiting[origin->wait]--;
    list_remove(&origin->node);
    robots_cache_forget(origin);
    hostname_release(origin->spider, origin->hostname);
    if (origin->timer)
        event_free(origin->timer);
    conf_free(origin->secrets);
    free(origin->down_until);
    free(origin);
}

void origin_evict(struct spider *spider, size_t keep)
{
    struct origin_table *table = spider->origins;
    for (int i = 0; i < EVICTIONS_AT_ONCE && table->waiting[ORIGIN_IDLE] > keep; i++) {
        struct origin *origin = CONTAINER_OF(table->idle.next, struct origin, node);
        struct origin_entry entry;
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): what is freed has left the list */
        origins_need(spider_txn(spider), origin->id, &entry);
        /* While any of its URLs is in the ring, its seq is all that keeps us from fetching that again. */
        if (entry.row.due)
            list_append(&table->idle, &origin->node);
        else
            remove_origin(origin);
    }
}

const struct options *origin_options(const struct origin *origin)
{
    return conf_for_host(origin->spider->crawl->conf, hostname_name(origin->hostname));
}

void origin_refresh(struct origin *origin)
{
    if (origin->generation == origin->spider->crawl->generation)
        return;
    origin->generation = origin->spider->crawl->generation;
    struct txn *txn = spider_txn(origin->spider);
    struct origin_entry entry;
    if (origins_find(txn, str_of(origin->name), &entry))
        origin->flags |= entry.row.flags;
    conf_free(origin->secrets);
    origin->secrets = secrets_load(txn, str_of(origin->name));
}

void origin_follow_settings(struct spider *spider)
{
    struct origin *origin;
    for (size_t position = 0; (origin = map_next(&spider->origins->by_id, &position));) {
        free(origin->down_until); /* the change may be the cure */
        origin->down_until = NULL;
        politeness_follow_settings(&origin->hostname->politeness, origin_options(origin),
                                   robots_cache_crawl_delay(origin));
        if (origin->wait != ORIGIN_IDLE)
            origin_wake(origin);
    }
}

static void set_wait(struct origin *origin, enum origin_wait wait)
{
    origin->spider->origins->waiting[origin->wait]--;
    origin->spider->origins->waiting[wait]++;
    origin->wait = wait;
}

void origin_wake(struct origin *origin)
{
    if (origin->wait == ORIGIN_READY)
        return;
    set_wait(origin, ORIGIN_READY);
    if (origin->timer)
        event_del(origin->timer);
    if (clock_now() >= origin->turn_ends)
        origin->turn_ends = 0;
    (origin->turn_ends ? list_prepend : list_append)(&origin->spider->origins->ready, &origin->node);
}

void origin_wake_all(struct list *waiters)
{
    LIST_EACH(node, waiters)
        origin_wake(CONTAINER_OF(node, struct origin, node));
}

bool origin_any_ready(const struct spider *spider)
{
    return !list_is_empty(&spider->origins->ready);
}

struct origin *origin_first_ready(struct spider *spider)
{
    struct list *ready = &spider->origins->ready;
    if (list_is_empty(ready))
        return NULL;
    struct origin *origin = CONTAINER_OF(ready->next, struct origin, node);
    int64_t now = clock_now();
    /* One that is never kept waiting, as with many places or with many skips, still has to give way. */
    if (origin->turn_ends && now >= origin->turn_ends) {
        origin->turn_ends = 0;
        list_append(ready, &origin->node);
        origin = CONTAINER_OF(ready->next, struct origin, node);
    }
    if (now >= origin->turn_ends)
        origin->turn_ends = now + TURN;
    return origin;
}

static void on_timer(evutil_socket_t fd, short what, void *origin)
{
    (void)fd, (void)what;
    origin_wake(origin);
}

void origin_wait(struct origin *origin, enum origin_wait wait, struct list *waiters, int64_t until)
{
    struct spider *spider = origin->spider;
    if (wait == ORIGIN_IDLE && !origin->id) {
        remove_origin(origin);
        return;
    }
    set_wait(origin, wait);
    list_remove(&origin->node);
    if (wait == ORIGIN_IDLE || waiters)
        list_append(waiters ? waiters : &spider->origins->idle, &origin->node);
    if (wait == ORIGIN_RESTING || wait == ORIGIN_RETRYING)
        run_state_set_waiting_for(spider->ring, hostname_name(origin->hostname));
    if (until && !origin->timer)
        origin->timer = mem_check(evtimer_new(spider->events, on_timer, origin));
    if (until)
        spider_set_timer(origin->timer, until);
}

void origin_keep(struct job *job)
{
    struct origin *origin = job->origin;
    if (job->purpose != JOB_URL) {
        origin->urgent = job;
        return;
    }
    struct list *place = &origin->later;
    while (place->previous != &origin->later &&
           CONTAINER_OF(place->previous, struct job, node)->due > job->due)
        place = place->previous;
    list_append(place, &job->node);
    origin->later_count++;
    origin->spider->origins->later_count++;
}

void origin_release(struct job *job)
{
    struct origin *origin = job->origin;
    if (origin->urgent == job) {
        origin->urgent = NULL;
        return;
    }
    list_remove(&job->node);
    origin->later_count--;
    origin->spider->origins->later_count--;
}

bool origin_is_behind(const struct origin *origin)
{
    return origin->later_count >= (origin->spider->origins->later_count < MOST_LATER_IN_ALL ? MOST_LATER : 1);
}

void origin_show_gauges(struct spider *spider)
{
    const size_t *waiting = spider->origins->waiting;
    counters_set(spider->ring, COUNTER_hosts, origin_count(spider));
    counters_set(spider->ring, COUNTER_hosts_resolving, waiting[ORIGIN_RESOLVING]);
    counters_set(spider->ring, COUNTER_hosts_resting, waiting[ORIGIN_RESTING]);
    counters_set(spider->ring, COUNTER_hosts_retrying, waiting[ORIGIN_RETRYING]);
}
