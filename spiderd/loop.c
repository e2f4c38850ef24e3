#include "spiderd/loop.h"

#include "spiderd/dns.h"
#include "spiderd/fetch/events.h"
#include "spiderd/fetch/fetch.h"
#include "spiderd/jobs/attempt.h"
#include "spiderd/jobs/robots_cache.h"
#include "spiderd/lifecycle.h"
#include "spiderd/node.h"
#include "spiderd/origin_cache.h"
#include "spiderd/publish.h"
#include "spiderd/queue_watch.h"
#include "spiderd/seed_resolver.h"
#include "spiderd/steps.h"

struct loop {
    struct spider spider;
    struct lifecycle *lifecycle;
    struct event *wake;  /* another process has changed the ring or the store */
    struct event *alarm; /* the scheduler's next deadline */
};

static void on_wake(evutil_socket_t fd, short what, void *context)
{
    struct spider *spider = context;
    (void)fd, (void)what;
    ring_clear_wakes(spider->ring);
    queue_watch_expect_changes(spider->queue_watch);
}

static void follow_settings(struct spider *spider)
{
    if (spider->generation == spider->crawl->generation)
        return;
    const struct options *options = spider_options(spider);
    spider->generation = spider->crawl->generation;
    ring_set_bound(spider->ring, (uint32_t)options_bound(options, ring_slot_count(spider->ring)));
    fetch_set_limits(spider->fetch, (size_t)options->connections, options->limit_rate);
    origin_cache_follow_settings(spider);
    spider->again = true;
}

static void show_gauges(struct spider *spider)
{
    const size_t *waiting = spider->scheduler.origins.waiting;
    counters_set(spider->ring, COUNTER_connections, fetch_connections(spider->fetch));
    counters_set(spider->ring, COUNTER_transfers, fetch_count(spider->fetch));
    counters_set(spider->ring, COUNTER_throttled, fetch_throttled(spider->fetch));
    counters_set(spider->ring, COUNTER_awaiting_slot, publish_count(spider->publish));
    counters_set(spider->ring, COUNTER_hosts, spider->origins.count);
    counters_set(spider->ring, COUNTER_hosts_resolving, waiting[ORIGIN_RESOLVING]);
    counters_set(spider->ring, COUNTER_hosts_resting, waiting[ORIGIN_RESTING]);
    counters_set(spider->ring, COUNTER_hosts_retrying, waiting[ORIGIN_RETRYING]);
    counters_set(spider->ring, COUNTER_hosts_at_address, waiting[ORIGIN_AT_ADDRESS]);
    counters_set(spider->ring, COUNTER_slow_transfers, spider->scheduler.share.by_speed[ORIGIN_SLOW].count);
}

static void go_round(struct loop *loop)
{
    struct spider *spider = &loop->spider;
    spider_end_txn(spider); /* one that a callback began may be older than the wake */
    if (queue_watch_has_changes(spider->queue_watch))
        crawl_refresh(spider->crawl, spider_txn(spider));
    follow_settings(spider);
    scheduler_set_capacity(&spider->scheduler, fetch_connections(spider->fetch),
                           fetch_connections_kept(spider->fetch));
    scheduler_advance(&spider->scheduler, clock_now());
    attempt_count_bytes(spider);
    publish_flush(spider->publish);
    if (lifecycle_may_fetch(loop->lifecycle)) {
        queue_watch_run(spider->queue_watch);
        seed_resolver_run(spider->seed_resolver);
        steps_run(spider);
        follow_settings(spider);             /* judging a URL may have reloaded them */
        if (!fetch_throttled(spider->fetch)) /* or else it is we who make them slow */
            scheduler_relieve(&spider->scheduler, clock_now(), attempt_drop);
        fetch_flush(spider->fetch);
        spider->again |= publish_flush(spider->publish);
    }
    lifecycle_steer(loop->lifecycle);
    spider_end_txn(spider);
    show_gauges(spider);
    workers_step(spider->ring, STEP_WAIT);
}

static void await_events(struct loop *loop)
{
    struct spider *spider = &loop->spider;
    int64_t deadline = scheduler_deadline(&spider->scheduler);
    if (!spider->again && deadline != UNLIMITED)
        events_set_timer(loop->alarm, deadline);
    event_base_loop(spider->events, EVLOOP_ONCE | (spider->again ? EVLOOP_NONBLOCK : 0));
    spider->again = false;
}

static void set_up(struct loop *loop, struct daemon *daemon)
{
    struct spider *spider = &loop->spider;
    *spider = (struct spider){daemon, &daemon->crawl, daemon->ring, .events = events_new(),
                              .generation = daemon->crawl.generation - 1};
    scheduler_init(&spider->scheduler, &spider->crawl->conf);
    spider->queue_watch = queue_watch_new(spider);
    spider->dns = dns_new(spider);
    spider->robots_cache = robots_cache_new();
    spider->fetch = fetch_new(spider->events, (size_t)spider_options(spider)->fetch_threads);
    spider->publish = publish_new(spider);
    spider->seed_resolver = seed_resolver_new(spider);
    spider->node = node_start(spider);
    loop->lifecycle = lifecycle_new(spider);
    follow_settings(spider);
    loop->alarm = events_new_alarm(spider->events);
    loop->wake = mem_check(
        event_new(spider->events, ring_wake_descriptor(spider->ring), EV_READ | EV_PERSIST, on_wake, spider));
    event_add(loop->wake, NULL);
}

void loop_run(struct daemon *daemon)
{
    /* Static, since it lasts as long as the process: closing each connection would only delay the exit. */
    static struct loop loop;
    set_up(&loop, daemon);
    while (daemon_goes_on(daemon)) {
        await_events(&loop);
        go_round(&loop);
    }
    fetch_cancel_all(loop.spider.fetch);
    publish_drop_all(loop.spider.publish);
    spider_end_txn(&loop.spider);
    node_stop(loop.spider.node);
}
