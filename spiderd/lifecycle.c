#include "spiderd/lifecycle.h"

#include "frontier/rescan.h"
#include "proc/modules.h"
#include "proc/spool.h"
#include "spiderd/fetch/events.h"
#include "spiderd/fetch/fetch.h"
#include "spiderd/node.h"
#include "spiderd/publish.h"
#include "spiderd/queue_watch.h"
#include "store/queue.h"
#include "store/tasks.h"

#define TRANSFER_GRACE (10 * SECOND)
#define RING_GRACE (1 * SECOND)         /* after a second stop */
#define REAP_PERIOD (200 * MILLISECOND) /* while slots are out */

struct lifecycle {
    struct spider *spider;
    struct event *reaper, *alarm;
    bool recovered;
    int64_t halted_at;  /* when transfers were last told to end, or 0 */
    int64_t dropped_at; /* when a second stop came, or 0 */
};

/* Without a supervisor nobody is told when a worker dies. So the spider checks, whenever the ring has slots
 * that a dead worker could be holding. */
static void on_reaper(evutil_socket_t fd, short what, void *context)
{
    struct spider *spider = context;
    (void)fd, (void)what;
    workers_reap(spider->ring);
    store_forget_dead_readers(spider->crawl->store); /* the file grows while one is listed */
    queue_watch_expect_changes(spider->queue_watch);
}

struct lifecycle *lifecycle_new(struct spider *spider)
{
    struct lifecycle *lifecycle = mem_zalloc(sizeof *lifecycle);
    lifecycle->spider = spider;
    lifecycle->reaper = mem_check(evtimer_new(spider->events, on_reaper, spider));
    lifecycle->alarm = events_new_alarm(spider->events);
    return lifecycle;
}

static bool is_halted(const struct spider *spider)
{
    enum crawl_limit limit = spider_limit_reached(spider, clock_now());
    return run_state_stops_asked(spider->ring) || run_state_pause_asked(spider->ring) ||
           (limit != LIMIT_NONE && limit != LIMIT_PAGES);
}

bool lifecycle_may_fetch(const struct lifecycle *lifecycle)
{
    return lifecycle->recovered && !is_halted(lifecycle->spider);
}

static void begin_writing(struct spider *spider, struct txn *txn)
{
    spider_end_txn(spider);
    workers_step(spider->ring, STEP_COMMIT);
    store_write(spider->crawl->store, txn);
}

/* Settles or drops the pages that a kill left half done. The ring is idle, so no other part will come. */
static void recover(struct lifecycle *lifecycle)
{
    struct spider *spider = lifecycle->spider;
    struct txn txn;
    begin_writing(spider, &txn);
    workers_step(spider->ring, STEP_RECOVER);
    txn.totals.run++;
    settle_recover(&txn);
    rescan_run(&txn, &spider->crawl->rules);
    store_end(&txn);
    spool_remove_all(spider->crawl->directory);
    store_forget_dead_readers(spider->crawl->store);

    spider->pass = txn.totals.pass;
    spider->opened = txn.totals.opened;
    publish_begin_run(spider->publish, txn.totals.run);
    quota_begin_run(&spider->quota, (int64_t)txn.totals.pages, (int64_t)txn.totals.bytes, txn.totals.elapsed,
                    clock_now());
    queue_watch_begin_run(spider->queue_watch);
    lifecycle->recovered = spider->again = true;
}

/* Only a write transaction can say that the crawl is finished, because `add` may be queueing a URL. */
static bool try_to_finish(struct spider *spider, enum crawl_limit limit)
{
    if (modules_have.stored && spider_txn(spider)->totals.tasks[TASK_STORED_HOOK])
        return false; /* stored_hook_catch_up() wakes us */
    struct txn txn;
    begin_writing(spider, &txn);
    txn.totals.elapsed = MAX(txn.totals.elapsed, quota_elapsed(&spider->quota, clock_now()));
    rescan_run(&txn, &spider->crawl->rules);
    bool settings_hold = txn.totals.generation == spider->generation;
    bool finished = settings_hold && (limit || !spider_options(spider)->keep_running) &&
                    node_may_finish(spider->node, &txn.totals) && frontier_finish(&txn, limit);
    store_end(&txn);
    queue_watch_expect_changes(spider->queue_watch);
    spider->again = true;
    if (finished)
        spool_remove_all(spider->crawl->directory);
    return finished && run_state_end(spider->ring, PHASE_FINISHED);
}

static void finish_if_done(struct spider *spider)
{
    spider_end_txn(spider); /* it may be older than the ring's last return */
    struct txn *txn = spider_txn(spider);
    /* With nothing in flight or in the ring, the store's count of pages is exact. It may be below ours. */
    spider->again |= spider->quota.pages > (int64_t)txn->totals.pages;
    spider->quota.pages = (int64_t)txn->totals.pages;
    enum crawl_limit limit = spider_limit_reached(spider, clock_now());
    bool awaits_renderers = tasks_renderings_owed(&txn->totals);
    bool is_empty = queue_length(txn) == 0 && !awaits_renderers;
    if (limit == LIMIT_PAGES && awaits_renderers)
        limit = LIMIT_NONE;
    node_set_spent(spider->node, limit != LIMIT_NONE);
    if (!node_may_finish(spider->node, &txn->totals) && !txn->totals.rescan_from)
        return;
    if (limit || (is_empty && (txn->totals.rescan_from || !spider_options(spider)->keep_running)))
        try_to_finish(spider, limit);
}

static bool ring_will_not_drain(const struct lifecycle *lifecycle, int64_t now)
{
    struct ring *ring = lifecycle->spider->ring;
    bool deserted = !workers_count(ring, RING_WRITER) || !workers_count(ring, RING_PARSER);
    return (deserted && !run_state_is_supervised(ring)) ||
           (lifecycle->dropped_at && now >= lifecycle->dropped_at + RING_GRACE);
}

static void stop(struct lifecycle *lifecycle, bool is_quiet, int64_t now)
{
    struct spider *spider = lifecycle->spider;
    modules_enter_phase(spider->ring, PHASE_STOPPING);
    if (run_state_stops_asked(spider->ring) > 1 && !lifecycle->dropped_at) {
        lifecycle->dropped_at = now;
        log_event("a second stop drops %zu in flight", (size_t)fetch_count(spider->fetch));
        fetch_cancel_all(spider->fetch);
        spider->again = true;
    }
    if (is_quiet && lifecycle->recovered)
        try_to_finish(spider, LIMIT_NONE);
    if (is_quiet || (!fetch_count(spider->fetch) && ring_will_not_drain(lifecycle, now)))
        run_state_end(spider->ring, PHASE_STOPPED);
}

/* After a pause, a stop or a limit, gives the transfers in flight ten seconds. Returns whether those are
 * over. */
static bool halt(struct lifecycle *lifecycle, int64_t now)
{
    struct spider *spider = lifecycle->spider;
    lifecycle->halted_at = !is_halted(spider) ? 0 : lifecycle->halted_at ? lifecycle->halted_at : now;
    bool is_over = lifecycle->halted_at && now >= lifecycle->halted_at + TRANSFER_GRACE;
    if (is_over)
        fetch_cancel_all(spider->fetch);
    return is_over;
}

static bool all_workers_are_up(const struct spider *spider)
{
    bool supervised = run_state_is_supervised(spider->ring);
    return workers_count(spider->ring, RING_WRITER) >= (supervised ? spider_options(spider)->writers : 1) &&
           workers_count(spider->ring, RING_PARSER) >= (supervised ? spider_options(spider)->parsers : 1);
}

/* Every commit that adds a task wakes the spider, so it is the one to tell the renderers. */
static bool call_renderers(struct spider *spider)
{
    uint64_t owed = spider->crawl->conf->renders ? tasks_renderings_owed(&spider_txn(spider)->totals) : 0;
    counters_set(spider->ring, COUNTER_to_render, owed);
    if (owed)
        ring_wake(spider->ring, RING_RENDERER);
    return owed;
}

static void set_timers(struct lifecycle *lifecycle, bool workers_have_work, int64_t now)
{
    if (workers_have_work && !evtimer_pending(lifecycle->reaper, NULL))
        events_set_timer(lifecycle->reaper, now + REAP_PERIOD);
    int64_t when = lifecycle->halted_at
                       ? lifecycle->halted_at + TRANSFER_GRACE
                       : quota_deadline(&lifecycle->spider->quota, spider_options(lifecycle->spider));
    if (when > now && when != UNLIMITED)
        events_set_timer(lifecycle->alarm, when);
}

void lifecycle_steer(struct lifecycle *lifecycle)
{
    struct spider *spider = lifecycle->spider;
    struct ring *ring = spider->ring;
    int64_t now = clock_now();
    bool grace_is_over = halt(lifecycle, now);
    bool ring_is_empty = ring_is_idle(ring);
    bool is_quiet = ring_is_empty && !fetch_count(spider->fetch) && !publish_count(spider->publish);
    if (!is_quiet)
        node_set_spent(spider->node, false);
    quota_count_time(&spider->quota, !run_state_pause_asked(ring), now);

    if (run_state_stops_asked(ring)) {
        stop(lifecycle, is_quiet, now);
    } else if (!lifecycle->recovered && ring_is_empty) {
        recover(lifecycle);
    } else if (run_state_pause_asked(ring)) {
        if (is_quiet || grace_is_over)
            modules_enter_phase(ring, PHASE_PAUSED);
    } else if (lifecycle->recovered) {
        if (run_state_phase(ring) != PHASE_STARTING || all_workers_are_up(spider))
            modules_enter_phase(ring, PHASE_RUNNING);
        if (is_quiet)
            finish_if_done(spider);
    }
    set_timers(lifecycle, call_renderers(spider) || !ring_is_empty, now);
}
