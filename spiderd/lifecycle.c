#include "spiderd/lifecycle.h"

#include "frontier/rescan.h"
#include "proc/modules.h"
#include "spiderd/fetch/transfer.h"
#include "spiderd/node.h"
#include "spiderd/publish.h"
#include "spiderd/queue_watch.h"
#include "spiderd/sched/quota.h"
#include "store/queue.h"
#include "store/tasks.h"

#define TRANSFER_GRACE (10 * SECOND)
#define RING_GRACE (1 * SECOND)         /* after a second stop */
#define REAP_PERIOD (200 * MILLISECOND) /* while slots are out */

struct course {
    struct spider *spider;
    struct event *reaper, *alarm;
    bool recovered;
    int64_t halted_at;  /* when transfers were last told to end, or 0 */
    int64_t dropped_at; /* when a second stop came, or 0 */
};

/* With no supervisor nobody hears of a death, so the spider looks; but only while it could hold up a page. */
static void on_reaper(evutil_socket_t fd, short what, void *context)
{
    struct spider *spider = context;
    (void)fd, (void)what;
    workers_reap(spider->ring);
    store_forget_dead_readers(spider->crawl->store); /* commands too: the file grows while one is listed */
    intake_expect_news(spider->intake);
}

static void on_alarm(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what, (void)context; /* the pass that follows is all that is wanted */
}

struct course *course_new(struct spider *spider)
{
    struct course *course = mem_zalloc(sizeof *course);
    course->spider = spider;
    course->reaper = mem_check(evtimer_new(spider->events, on_reaper, spider));
    course->alarm = mem_check(evtimer_new(spider->events, on_alarm, NULL));
    return course;
}

static bool is_halted(const struct spider *spider)
{
    enum crawl_limit limit = budget_limit_reached(spider->budget);
    return control_stops_asked(spider->ring) || control_pause_asked(spider->ring) ||
           (limit != LIMIT_NONE && limit != LIMIT_PAGES);
}

bool course_may_fetch(const struct course *course)
{
    return course->recovered && !is_halted(course->spider);
}

static void begin_writing(struct spider *spider, struct txn *txn)
{
    spider_end_txn(spider);
    workers_step(spider->ring, STEP_COMMIT);
    store_write(spider->crawl->store, txn);
}

/* The ring is idle, so whatever is half done in the store will get no other half. */
static void recover(struct course *course)
{
    struct spider *spider = course->spider;
    struct txn txn;
    begin_writing(spider, &txn);
    workers_step(spider->ring, STEP_RECOVER);
    txn.tally.run++;
    marks_recover(&txn);
    review_run(&txn, &spider->crawl->rules);
    store_end(&txn);
    record_remove_all_spools(spider->crawl->directory);
    store_forget_dead_readers(spider->crawl->store);

    spider->pass = txn.tally.pass;
    spider->opened = txn.tally.opened;
    outbox_begin_run(spider->outbox, txn.tally.run);
    budget_begin_run(spider->budget);
    intake_begin_run(spider->intake);
    course->recovered = spider->again = true;
}

/* Only a write transaction can say that the crawl is finished, because `add` may be unsaying it. */
static bool try_to_finish(struct spider *spider, enum crawl_limit limit)
{
    if (modules_have.stored && untold_any(spider_txn(spider)))
        return false; /* herald_catch_up() wakes us */
    struct txn txn;
    begin_writing(spider, &txn);
    txn.tally.elapsed = MAX(txn.tally.elapsed, budget_elapsed(spider->budget));
    review_run(&txn, &spider->crawl->rules);
    bool settings_hold = txn.tally.generation == spider->generation;
    bool finished = settings_hold && (limit || !spider_options(spider)->keep_running) &&
                    node_may_finish(spider->node, &txn.tally) && frontier_finish(&txn, limit);
    store_end(&txn);
    intake_expect_news(spider->intake);
    spider->again = true;
    if (finished)
        record_remove_all_spools(spider->crawl->directory);
    return finished && control_end(spider->ring, PHASE_FINISHED);
}

static void finish_if_done(struct spider *spider)
{
    spider_end_txn(spider); /* it may be older than the ring's last return */
    struct txn *txn = spider_txn(spider);
    budget_settle(spider->budget, &txn->tally);
    enum crawl_limit limit = budget_limit_reached(spider->budget);
    bool is_empty = queue_length(txn) == 0;
    node_set_spent(spider->node, limit != LIMIT_NONE);
    if (!node_may_finish(spider->node, &txn->tally) && !txn->tally.review_from)
        return;
    if (limit || (is_empty && (txn->tally.review_from || !spider_options(spider)->keep_running)))
        try_to_finish(spider, limit);
}

static bool ring_will_not_drain(const struct course *course, int64_t now)
{
    struct ring *ring = course->spider->ring;
    bool deserted = !workers_count(ring, RING_WRITER) || !workers_count(ring, RING_PARSER);
    return (deserted && !control_is_supervised(ring)) ||
           (course->dropped_at && now >= course->dropped_at + RING_GRACE);
}

static void stop(struct course *course, bool is_quiet, int64_t now)
{
    struct spider *spider = course->spider;
    modules_enter_phase(spider->ring, PHASE_STOPPING);
    if (control_stops_asked(spider->ring) > 1 && !course->dropped_at) {
        course->dropped_at = now;
        log_event("a second stop drops %zu in flight", (size_t)transfer_count(spider->transfers));
        transfer_drop_all(spider->transfers);
        spider->again = true;
    }
    if (is_quiet && course->recovered)
        try_to_finish(spider, LIMIT_NONE);
    if (is_quiet || (!transfer_count(spider->transfers) && ring_will_not_drain(course, now)))
        control_end(spider->ring, PHASE_STOPPED);
}

/* Gives the transfers in flight their time, and returns whether that is over. */
static bool halt(struct course *course, int64_t now)
{
    struct spider *spider = course->spider;
    course->halted_at = !is_halted(spider) ? 0 : course->halted_at ? course->halted_at : now;
    bool is_over = course->halted_at && now >= course->halted_at + TRANSFER_GRACE;
    if (is_over)
        transfer_drop_all(spider->transfers);
    return is_over;
}

static bool all_workers_are_up(const struct spider *spider)
{
    bool supervised = control_is_supervised(spider->ring);
    return workers_count(spider->ring, RING_WRITER) >= (supervised ? spider_options(spider)->writers : 1) &&
           workers_count(spider->ring, RING_PARSER) >= (supervised ? spider_options(spider)->parsers : 1);
}

static void set_timers(struct course *course, bool ring_was_idle, int64_t now)
{
    if (!ring_was_idle && !evtimer_pending(course->reaper, NULL))
        spider_set_timer(course->reaper, now + REAP_PERIOD);
    int64_t when =
        course->halted_at ? course->halted_at + TRANSFER_GRACE : budget_deadline(course->spider->budget);
    if (when > now && when != UNLIMITED)
        spider_set_timer(course->alarm, when);
}

void course_steer(struct course *course)
{
    struct spider *spider = course->spider;
    struct ring *ring = spider->ring;
    int64_t now = clock_now();
    bool grace_is_over = halt(course, now);
    bool ring_is_empty = ring_is_idle(ring);
    bool is_quiet = ring_is_empty && !transfer_count(spider->transfers) && !outbox_count(spider->outbox);
    if (!is_quiet)
        node_set_spent(spider->node, false);
    budget_count_time(spider->budget, !control_pause_asked(ring));

    if (control_stops_asked(ring)) {
        stop(course, is_quiet, now);
    } else if (!course->recovered && ring_is_empty) {
        recover(course);
    } else if (control_pause_asked(ring)) {
        if (is_quiet || grace_is_over)
            modules_enter_phase(ring, PHASE_PAUSED);
    } else if (course->recovered) {
        if (control_phase(ring) != PHASE_STARTING || all_workers_are_up(spider))
            modules_enter_phase(ring, PHASE_RUNNING);
        if (is_quiet)
            finish_if_done(spider);
    }
    set_timers(course, ring_is_empty, now);
}
