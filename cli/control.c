#include "cli/control.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "cli/apply_options.h"
#include "cli/supervisor/pool.h"
#include "cli/supervisor/supervisor.h"
#include "frontier/rescan.h"
#include "proc/lockfile.h"
#include "shm/presence.h"
#include "shm/snapshot.h"

#define POLL_INTERVAL (5 * MILLISECOND)
#define LONGEST_START (3 * SECOND)  /* from taking the lock file to making the ring */
#define LONGEST_ANSWER (2 * MINUTE) /* to an order; transfers have 10 s, and the ring must then drain */

void control_notify(struct crawl *crawl)
{
    int supervisor = lockfile_holder(crawl, POST_SUPERVISOR);
    presence_send(crawl->directory, supervisor < 0 ? PRESENCE_RELOAD : PRESENCE_WAKE);
    if (supervisor > 0)
        kill(supervisor, SUPERVISOR_RELOAD);
}

static bool signal_worker(const struct worker_view *worker, int number, struct error *error)
{
    if (worker->is_elsewhere)
        return error_set(error,
                         "%s %" PRIu32 " runs in another container, so it can only be ended from there",
                         ring_type_name(worker->type), worker->serial);
    return kill(worker->pid, number) == 0 || errno == ESRCH ||
           error_set(error, "cannot signal pid %d: %m", worker->pid);
}

/* When systemd or the user starts the daemons, we can end some of them, but cannot start more. */
static void resize_unsupervised(struct crawl *crawl, enum ring_type type)
{
    struct ring *ring = segment_visit(crawl->directory, SEGMENT_LOOK);
    if (!ring)
        return;
    struct snapshot *snapshot = snapshot_take(ring);
    struct error error;
    int64_t count = 0, wanted = pool_wanted(crawl->conf, type);
    for (uint32_t i = 0; i < snapshot->worker_count && !snapshot->supervised; i++)
        if (snapshot->workers[i].type == type && ++count > wanted &&
            !signal_worker(&snapshot->workers[i], SIGTERM, &error))
            log_warn("%s", error.text);
    if (!snapshot->supervised && count < wanted)
        log_warn("`ringcrawl crawl` does not supervise this crawl, so start %" PRId64 " more %s yourself",
                 wanted - count, ring_type_program(type));
    free(snapshot);
    segment_leave(ring);
}

static bool store_settings(struct crawl *crawl, const struct settings *settings, struct error *error)
{
    struct txn txn;
    bool stored = apply_options_merge(crawl, &txn, settings, error);
    rescan_run(&txn, &crawl->rules);
    if (stored && txn.totals.limit != LIMIT_NONE)
        txn.totals.finished = false; /* the limit may be higher now */
    store_end(&txn);
    struct buf words = {0};
    settings_describe(settings, &words);
    if (stored)
        log_event("set %s", buf_cstr(&words));
    buf_free(&words);
    return stored;
}

bool control_set(struct crawl *crawl, const struct settings *settings, struct error *error)
{
    if (!store_settings(crawl, settings, error))
        return false;
    control_notify(crawl);
    if (settings_next(settings, OPTION_writers, &(size_t){0}))
        resize_unsupervised(crawl, RING_WRITER);
    if (settings_next(settings, OPTION_parsers, &(size_t){0}))
        resize_unsupervised(crawl, RING_PARSER);
    if (settings_next(settings, OPTION_renderers, &(size_t){0}) ||
        settings_next(settings, OPTION_render, &(size_t){0}))
        resize_unsupervised(crawl, RING_RENDERER);
    return true;
}

static bool has_leader(const struct crawl *crawl)
{
    return lockfile_holder(crawl, POST_SUPERVISOR) || lockfile_holder(crawl, POST_SPIDER);
}

bool control_is_running(const struct crawl *crawl)
{
    return has_leader(crawl) || presence_of(crawl->directory) != PRESENCE_ABSENT ||
           segment_obstacle(crawl->directory);
}

/* Waits a moment for a crawl that has just been started to make its ring. */
static struct ring *visit(const struct crawl *crawl, struct error *error)
{
    const char *directory = crawl->directory;
    for (int64_t deadline = clock_now() + LONGEST_START;; clock_sleep(POLL_INTERVAL)) {
        struct ring *ring = segment_visit(directory, SEGMENT_STEER);
        if (ring)
            return ring;
        enum segment_obstacle obstacle = segment_obstacle(directory);
        if (obstacle)
            segment_refuse(directory, obstacle, error);
        else if (!has_leader(crawl))
            error_set(error, "no crawl is running in %s; `ringcrawl crawl` starts or resumes it", directory);
        else if (clock_now() > deadline)
            error_set(
                error,
                "the crawl in %s has not begun to fetch, and may still be reading its seeds; try again later",
                directory);
        else
            continue;
        return NULL;
    }
}

/* Sleeps a little. False once an order that was given at `began` has had its time. */
static bool wait_for_answer(int64_t began, struct error *error)
{
    clock_sleep(POLL_INTERVAL);
    return clock_now() < began + LONGEST_ANSWER ||
           error_set(error, "the order stands, but the crawl has not yet obeyed it; `ringcrawl status` shows "
                            "what it waits on");
}

/* For a crawl whose ring is out of reach. If it cannot take orders this way, `error` is left as it was. */
static bool send_order(const struct crawl *crawl, enum presence_order order, struct error *error)
{
    if (presence_of(crawl->directory) == PRESENCE_ABSENT || !has_leader(crawl))
        return false;
    return presence_send(crawl->directory, order) ||
           error_set(error, "cannot write to %s/" PRESENCE_FIFO ": %m", crawl->directory);
}

static bool pause_without_ring(const struct crawl *crawl, bool pause, bool wait, struct error *error)
{
    bool good = send_order(crawl, pause ? PRESENCE_PAUSE : PRESENCE_RESUME, error);
    enum presence before = pause ? PRESENCE_RUNNING : PRESENCE_PAUSED;
    for (int64_t began = clock_now(); good && wait && presence_of(crawl->directory) == before;)
        good = wait_for_answer(began, error);
    return good;
}

bool control_pause(struct crawl *crawl, bool pause, bool wait, struct error *error)
{
    struct ring *ring = visit(crawl, error);
    if (!ring)
        return pause_without_ring(crawl, pause, wait, error);
    run_state_ask_pause(ring, pause);
    bool good = true;
    int64_t began = clock_now();
    while (good && wait && (run_state_phase(ring) == PHASE_PAUSED) != pause &&
           run_state_pause_asked(ring) == pause && !run_state_has_ended(ring) && has_leader(crawl))
        good = wait_for_answer(began, error);
    segment_leave(ring);
    return good;
}

/* SIGTERM also stops a crawl that has no ring yet, and one of the first release, whose FIFO takes no orders.
 */
static bool terminate_leader(const struct crawl *crawl)
{
    int pid = lockfile_holder(crawl, POST_SUPERVISOR);
    if (!pid)
        pid = lockfile_holder(crawl, POST_SPIDER);
    return pid > 0 && kill(pid, SIGTERM) == 0;
}

static bool stop_without_ring(const struct crawl *crawl, bool wait, struct error *error)
{
    bool good = send_order(crawl, PRESENCE_STOP, error) || terminate_leader(crawl);
    for (int64_t began = clock_now(); good && wait && control_is_running(crawl);)
        good = wait_for_answer(began, error);
    return good;
}

bool control_stop(struct crawl *crawl, bool wait, struct error *error)
{
    struct ring *ring = visit(crawl, error);
    if (!ring)
        return stop_without_ring(crawl, wait, error);
    run_state_ask_stop(ring, STOP_BY_COMMAND);
    bool good = true;
    int64_t began = clock_now();
    do {
        if (!has_leader(crawl)) /* only writers and parsers are left, and they do not end a run */
            run_state_end(ring, PHASE_STOPPED);
        good = !wait || wait_for_answer(began, error);
    } while (good && wait && segment_is_live(ring));
    segment_leave(ring);
    return good;
}

bool control_await_end(struct crawl *crawl, struct error *error)
{
    bool good = true;
    for (int64_t began = clock_now(); good && has_leader(crawl);)
        good = wait_for_answer(began, error);
    return good;
}

static bool shrink_pool(struct crawl *crawl, enum ring_type type, struct error *error)
{
    struct settings settings = {0};
    char size[24];
    snprintf(size, sizeof size, "%" PRId64, pool_wanted(crawl->conf, type) - 1);
    bool shrunk =
        settings_set(&settings, pool_option(type), size, error) && store_settings(crawl, &settings, error);
    settings_free(&settings);
    return shrunk;
}

static bool strike(const struct worker_view *worker, struct error *error)
{
    if (!signal_worker(worker, SIGKILL, error))
        return false;
    log_event("killed %s %" PRIu32, ring_type_name(worker->type), worker->serial);
    return true;
}

/* The supervisor reads the settings when a daemon dies, so if the size is stored first it starts no other.
 * But that takes the write lock, and a worker that may be stuck with it has to go first. */
static bool strike_for_good(struct crawl *crawl, const struct worker_view *worker, struct error *error)
{
    enum step step = worker->step;
    if (step != STEP_LOCK && step != STEP_STORE && step != STEP_ENQUEUE && step != STEP_COMMIT)
        return shrink_pool(crawl, worker->type, error) && strike(worker, error);
    bool done = strike(worker, error) && shrink_pool(crawl, worker->type, error);
    control_notify(crawl);
    return done;
}

static bool kill_worker(struct crawl *crawl, const struct snapshot *snapshot, uint32_t serial, bool replace,
                        struct error *error)
{
    const struct worker_view *worker = snapshot->workers, *end = worker + snapshot->worker_count;
    while (worker < end && worker->serial != serial)
        worker++;
    if (worker == end)
        return error_set(error, "no worker has the serial %" PRIu32 "; `ringcrawl status` lists them",
                         serial);
    uint32_t alive = snapshot->pool_size[worker->type];
    if (!replace && alive == 1)
        return error_set(
            error, "that is the only %s, and the crawl needs one; add --replace, or use `ringcrawl stop`",
            ring_type_name(worker->type));
    if (replace && !snapshot->supervised)
        log_warn("`ringcrawl crawl` does not supervise this crawl, so whatever started that worker has to "
                 "replace it");
    /* If more are alive than the pool's size, the extra ones were started by hand, and the size stays. */
    bool shrinks = !replace && !worker->is_elsewhere && snapshot->supervised &&
                   alive <= pool_wanted(crawl->conf, worker->type);
    return shrinks ? strike_for_good(crawl, worker, error) : strike(worker, error);
}

bool control_kill(struct crawl *crawl, uint32_t serial, bool replace, struct error *error)
{
    struct ring *ring = visit(crawl, error);
    if (!ring)
        return false;
    struct txn txn;
    store_read(crawl->store, &txn);
    crawl_refresh(crawl, &txn);
    store_end(&txn);
    struct snapshot *snapshot = snapshot_take(ring);
    bool killed = kill_worker(crawl, snapshot, serial, replace, error);
    /* Wait for its death, or the next `kill` could still count it in its pool. */
    for (int64_t began = clock_now(); killed && workers_is_alive(ring, serial);)
        killed = wait_for_answer(began, error);
    free(snapshot);
    segment_leave(ring);
    return killed;
}
