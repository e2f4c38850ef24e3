#include "cli/control.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "cli/apply_options.h"
#include "cli/supervisor/supervisor.h"
#include "frontier/rescan.h"
#include "proc/lockfile.h"
#include "shm/snapshot.h"

#define GLANCE (5 * MILLISECOND)

static int64_t pool_size(const struct crawl *crawl, enum ring_type type)
{
    return type == RING_WRITER ? crawl->conf->global->writers : crawl->conf->global->parsers;
}

void control_notify(struct crawl *crawl)
{
    struct ring *ring = segment_visit(crawl->directory, SEGMENT_STEER);
    if (ring) {
        ring_wake(ring, RING_SPIDER);
        segment_leave(ring);
    }
    int supervisor = lockfile_holder(crawl, POST_SUPERVISOR);
    if (supervisor > 0)
        kill(supervisor, SUPERVISOR_RELOAD);
}

/* With no supervisor of ours, a pool can be made smaller from here, but only its owner can start more. */
static void resize_unsupervised(struct crawl *crawl, enum ring_type type)
{
    struct ring *ring = segment_visit(crawl->directory, SEGMENT_LOOK);
    if (!ring)
        return;
    struct snapshot *snapshot = snapshot_take(ring);
    int64_t count = 0, wanted = pool_size(crawl, type);
    for (uint32_t i = 0; i < snapshot->worker_count && !snapshot->supervised; i++)
        if (snapshot->workers[i].type == type && ++count > wanted)
            kill(snapshot->workers[i].pid, SIGTERM);
    if (!snapshot->supervised && count < wanted)
        log_warn("`ringcrawl crawl` does not supervise this crawl, so start %" PRId64 " more %sd yourself",
                 wanted - count, ring_type_name(type));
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
    return true;
}

static bool has_leader(const struct crawl *crawl)
{
    return lockfile_holder(crawl, POST_SUPERVISOR) || lockfile_holder(crawl, POST_SPIDER);
}

/* A crawl that has just been started is waited for until it has its ring. */
static struct ring *visit(const struct crawl *crawl, struct error *error)
{
    struct ring *ring;
    while (!(ring = segment_visit(crawl->directory, SEGMENT_STEER)) && has_leader(crawl))
        clock_sleep(GLANCE);
    if (!ring)
        error_set(error, "no crawl is running in %s; `ringcrawl crawl` starts or resumes it",
                  crawl->directory);
    return ring;
}

bool control_pause(struct crawl *crawl, bool pause, bool wait, struct error *error)
{
    struct ring *ring = visit(crawl, error);
    if (!ring)
        return false;
    run_state_ask_pause(ring, pause);
    while (wait && (run_state_phase(ring) == PHASE_PAUSED) != pause && run_state_pause_asked(ring) == pause &&
           !run_state_has_ended(ring) && has_leader(crawl))
        clock_sleep(GLANCE);
    segment_leave(ring);
    return true;
}

bool control_stop(struct crawl *crawl, bool wait, struct error *error)
{
    struct ring *ring = visit(crawl, error);
    if (!ring)
        return false;
    run_state_ask_stop(ring, STOP_BY_COMMAND);
    do {
        if (!has_leader(crawl)) /* nobody is there to do it */
            run_state_end(ring, PHASE_STOPPED);
        if (wait)
            clock_sleep(GLANCE);
    } while (wait && segment_is_live(ring));
    segment_leave(ring);
    return true;
}

void control_await_end(struct crawl *crawl)
{
    while (has_leader(crawl))
        clock_sleep(GLANCE);
}

static bool shrink_pool(struct crawl *crawl, enum ring_type type, struct error *error)
{
    struct settings settings = {0};
    char size[24];
    snprintf(size, sizeof size, "%" PRId64, pool_size(crawl, type) - 1);
    bool shrunk =
        settings_set(&settings, type == RING_WRITER ? OPTION_writers : OPTION_parsers, size, error) &&
        store_settings(crawl, &settings, error);
    settings_free(&settings);
    return shrunk;
}

static bool strike(const struct worker_view *worker, struct error *error)
{
    if (kill(worker->pid, SIGKILL) < 0 && errno != ESRCH)
        return error_set(error, "cannot kill pid %d: %s", worker->pid, strerror(errno));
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
    /* One that was started by hand is no part of the pool's size. */
    bool shrinks = !replace && snapshot->supervised && alive <= pool_size(crawl, worker->type);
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
    while (killed && workers_is_alive(ring, serial)) /* or the next kill could count it in its pool */
        clock_sleep(GLANCE);
    free(snapshot);
    segment_leave(ring);
    return killed;
}
