#include "spiderd/sched/origin.h"

#include <stdlib.h>

#include "spiderd/jobs/robots_cache.h"
#include "spiderd/jobs/secrets.h"

#define TURN (1 * SECOND)

/* Jobs that may wait for a retry, on one host and on all. */
enum { MOST_LATER = 1024, MOST_LATER_IN_ALL = 64 * 1024, EVICTIONS_AT_ONCE = 64 };

struct host_table {
    struct map by_id;
    struct list ready, idle;
    size_t waiting[HOST_WAIT_COUNT];
    size_t later_count;
};

struct host_table *host_table_new(void)
{
    struct host_table *table = mem_zalloc(sizeof *table);
    list_init(&table->ready);
    list_init(&table->idle);
    return table;
}

struct str host_name_of(struct str origin)
{
    struct str host = str_skip(origin, str_find_last_char(origin, '/') + 1);
    return str_ends(host, STR("]")) ? host : str_head(host, str_find_last_char(host, ':'));
}

struct host *host_find(struct spider *spider, uint32_t id)
{
    return map_get(&spider->hosts->by_id, MAP_KEY(id));
}

size_t host_count(const struct spider *spider)
{
    return spider->hosts->by_id.count;
}

struct host *host_add_stand_in(struct spider *spider, struct str origin)
{
    struct host *host = mem_zalloc(sizeof *host + origin.len + 1);
    str_copy_to(host->origin, origin.len + 1, origin);
    host->spider = spider;
    host->server = server_hold(spider, host_name_of(origin));
    host->generation = spider->crawl->generation - 1;
    list_init(&host->node);
    list_init(&host->later);
    list_append(&spider->hosts->ready, &host->node);
    spider->hosts->waiting[HOST_READY]++;
    return host;
}

struct host *host_add(struct spider *spider, const struct host_entry *entry)
{
    struct host *host = host_add_stand_in(spider, entry->origin);
    host->id = entry->id;
    map_put(&spider->hosts->by_id, MAP_KEY(host->id), host);
    if (entry->row.rest_until)
        pace_hold(&host->server->pace, clock_now() + entry->row.rest_until - clock_wall());
    return host;
}

static void remove_host(struct host *host)
{
    struct host_table *table = host->spider->hosts;
    map_remove(&table->by_id, MAP_KEY(host->id));
    table->waiting[host->wait]--;
    list_remove(&host->node);
    rulebook_forget(host);
    server_release(host->spider, host->server);
    if (host->timer)
        event_free(host->timer);
    conf_free(host->secrets);
    free(host->obituary);
    free(host);
}

void host_evict(struct spider *spider, size_t keep)
{
    struct host_table *table = spider->hosts;
    for (int i = 0; i < EVICTIONS_AT_ONCE && table->waiting[HOST_IDLE] > keep; i++) {
        struct host *host = CONTAINER_OF(table->idle.next, struct host, node);
        struct host_entry entry;
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): what is freed has left the list */
        hosts_need(spider_txn(spider), host->id, &entry);
        /* While any of its URLs is in the ring, its ticket is all that keeps us from fetching that again. */
        if (entry.row.due)
            list_append(&table->idle, &host->node);
        else
            remove_host(host);
    }
}

const struct options *host_options(const struct host *host)
{
    return conf_for_host(host->spider->crawl->conf, server_name(host->server));
}

void host_refresh(struct host *host)
{
    if (host->generation == host->spider->crawl->generation)
        return;
    host->generation = host->spider->crawl->generation;
    struct txn *txn = spider_txn(host->spider);
    struct host_entry entry;
    if (hosts_find(txn, str_of(host->origin), &entry))
        host->flags |= entry.row.flags;
    conf_free(host->secrets);
    host->secrets = secrets_load(txn, str_of(host->origin));
}

void host_follow_settings(struct spider *spider)
{
    struct host *host;
    for (size_t position = 0; (host = map_next(&spider->hosts->by_id, &position));) {
        free(host->obituary); /* the change may be the cure */
        host->obituary = NULL;
        pace_follow_settings(&host->server->pace, host_options(host), rulebook_crawl_delay(host));
        if (host->wait != HOST_IDLE)
            host_wake(host);
    }
}

static void set_wait(struct host *host, enum host_wait wait)
{
    host->spider->hosts->waiting[host->wait]--;
    host->spider->hosts->waiting[wait]++;
    host->wait = wait;
}

void host_wake(struct host *host)
{
    if (host->wait == HOST_READY)
        return;
    set_wait(host, HOST_READY);
    if (host->timer)
        event_del(host->timer);
    if (clock_now() >= host->turn_ends)
        host->turn_ends = 0;
    (host->turn_ends ? list_prepend : list_append)(&host->spider->hosts->ready, &host->node);
}

void host_wake_all(struct list *waiters)
{
    LIST_EACH(node, waiters)
        host_wake(CONTAINER_OF(node, struct host, node));
}

bool host_any_ready(const struct spider *spider)
{
    return !list_is_empty(&spider->hosts->ready);
}

struct host *host_first_ready(struct spider *spider)
{
    struct list *ready = &spider->hosts->ready;
    if (list_is_empty(ready))
        return NULL;
    struct host *host = CONTAINER_OF(ready->next, struct host, node);
    int64_t now = clock_now();
    /* One that is never kept waiting, as with many places or with many skips, still has to give way. */
    if (host->turn_ends && now >= host->turn_ends) {
        host->turn_ends = 0;
        list_append(ready, &host->node);
        host = CONTAINER_OF(ready->next, struct host, node);
    }
    if (now >= host->turn_ends)
        host->turn_ends = now + TURN;
    return host;
}

static void on_timer(evutil_socket_t fd, short what, void *host)
{
    (void)fd, (void)what;
    host_wake(host);
}

void host_wait(struct host *host, enum host_wait wait, struct list *waiters, int64_t until)
{
    struct spider *spider = host->spider;
    if (wait == HOST_IDLE && !host->id) {
        remove_host(host);
        return;
    }
    set_wait(host, wait);
    list_remove(&host->node);
    if (wait == HOST_IDLE || waiters)
        list_append(waiters ? waiters : &spider->hosts->idle, &host->node);
    if (wait == HOST_RESTING || wait == HOST_RETRYING)
        control_set_waiting_for(spider->ring, server_name(host->server));
    if (until && !host->timer)
        host->timer = mem_check(evtimer_new(spider->events, on_timer, host));
    if (until)
        spider_set_timer(host->timer, until);
}

void host_keep(struct job *job)
{
    struct host *host = job->host;
    if (job->purpose != JOB_URL) {
        host->urgent = job;
        return;
    }
    struct list *place = &host->later;
    while (place->previous != &host->later && CONTAINER_OF(place->previous, struct job, node)->due > job->due)
        place = place->previous;
    list_append(place, &job->node);
    host->later_count++;
    host->spider->hosts->later_count++;
}

void host_release(struct job *job)
{
    struct host *host = job->host;
    if (host->urgent == job) {
        host->urgent = NULL;
        return;
    }
    list_remove(&job->node);
    host->later_count--;
    host->spider->hosts->later_count--;
}

bool host_is_behind(const struct host *host)
{
    return host->later_count >= (host->spider->hosts->later_count < MOST_LATER_IN_ALL ? MOST_LATER : 1);
}

void host_show_gauges(struct spider *spider)
{
    const size_t *waiting = spider->hosts->waiting;
    counters_set(spider->ring, COUNTER_hosts, host_count(spider));
    counters_set(spider->ring, COUNTER_hosts_resolving, waiting[HOST_RESOLVING]);
    counters_set(spider->ring, COUNTER_hosts_resting, waiting[HOST_RESTING]);
    counters_set(spider->ring, COUNTER_hosts_retrying, waiting[HOST_RETRYING]);
}
