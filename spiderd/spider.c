#include "spiderd/spider.h"

#include "spiderd/dns.h"
#include "spiderd/fetch/events.h"
#include "spiderd/fetch/fetch.h"
#include "spiderd/jobs/attempt.h"
#include "spiderd/jobs/robots_cache.h"
#include "spiderd/lifecycle.h"
#include "spiderd/node.h"
#include "spiderd/publish.h"
#include "spiderd/queue_watch.h"
#include "spiderd/sched/ip_limit.h"
#include "spiderd/sched/quota.h"
#include "spiderd/seed_resolver.h"
#include "spiderd/steps.h"

struct txn *spider_txn(struct spider *spider)
{
    if (!spider->txn.mdb)
        store_read(spider->crawl->store, &spider->txn);
    return &spider->txn;
}

void spider_end_txn(struct spider *spider)
{
    if (spider->txn.mdb)
        store_end(&spider->txn);
}

void spider_set_timer(struct event *timer, int64_t when)
{
    events_set_timer(timer, when);
}

static void on_wake(evutil_socket_t fd, short what, void *context)
{
    struct spider *spider = context;
    (void)fd, (void)what;
    ring_clear_wakes(spider->ring);
    queue_watch_expect_changes(spider->queue_watch);
}

static void follow_settings(struct spider *spider)
{
    const struct options *options = spider_options(spider);
    spider->generation = spider->crawl->generation;
    ring_set_bound(spider->ring, (uint32_t)options_bound(options, ring_slot_count(spider->ring)));
    fetch_set_limits(spider->fetch, (size_t)options->connections, options->limit_rate);
    quota_follow_settings(spider->quota);
    origin_follow_settings(spider);
}

static void show_gauges(struct spider *spider)
{
    counters_set(spider->ring, COUNTER_connections, fetch_connections(spider->fetch));
    counters_set(spider->ring, COUNTER_transfers, fetch_count(spider->fetch));
    counters_set(spider->ring, COUNTER_throttled, fetch_throttled(spider->fetch));
    counters_set(spider->ring, COUNTER_awaiting_slot, publish_count(spider->publish));
    origin_show_gauges(spider);
}

static void pass(struct spider *spider, struct lifecycle *lifecycle)
{
    spider_end_txn(spider); /* a callback's may be older than the wake */
    if (queue_watch_has_changes(spider->queue_watch))
        crawl_refresh(spider->crawl, spider_txn(spider));
    if (spider->generation != spider->crawl->generation)
        follow_settings(spider);
    attempt_count_bytes(spider);
    publish_flush(spider->publish);
    if (lifecycle_may_fetch(lifecycle)) {
        queue_watch_run(spider->queue_watch);
        seed_resolver_run(spider->seed_resolver);
        steps_run(spider);
        fetch_flush(spider->fetch);
        spider->again |= publish_flush(spider->publish);
    }
    lifecycle_steer(lifecycle);
    spider_end_txn(spider);
    show_gauges(spider);
    workers_step(spider->ring, STEP_WAIT);
}

void spider_run(struct daemon *daemon)
{
    /* Static: like the connections that it holds, it lasts as long as the process. */
    static struct spider spider;
    static struct lifecycle *lifecycle;
    static struct event *wake;
    spider = (struct spider){daemon, &daemon->crawl, daemon->ring, .events = events_new()};
    spider.quota = quota_new(&spider);
    spider.queue_watch = queue_watch_new(&spider);
    spider.origins = origin_table_new();
    spider.hostnames = hostname_table_new();
    spider.dns = dns_new(&spider);
    spider.ip_limits = ip_limits_new();
    spider.robots_cache = robots_cache_new();
    spider.fetch = fetch_new(spider.events);
    spider.publish = publish_new(&spider);
    spider.seed_resolver = seed_resolver_new(&spider);
    spider.node = node_start(&spider);
    lifecycle = lifecycle_new(&spider);
    follow_settings(&spider);
    wake = mem_check(
        event_new(spider.events, ring_wake_descriptor(spider.ring), EV_READ | EV_PERSIST, on_wake, &spider));
    event_add(wake, NULL);

    for (spider.again = true; daemon_goes_on(daemon);) {
        event_base_loop(spider.events, EVLOOP_ONCE | (spider.again ? EVLOOP_NONBLOCK : 0));
        spider.again = false;
        pass(&spider, lifecycle);
    }
    fetch_cancel_all(spider.fetch);
    publish_drop_all(spider.publish);
    spider_end_txn(&spider);
    node_stop(spider.node);
}
