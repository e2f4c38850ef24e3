#include "cli/supervisor/supervisor.h"

#include <errno.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/supervisor/pool.h"
#include "cli/supervisor/ticker.h"
#include "proc/daemon.h"
#include "proc/lockfile.h"
#include "proc/modules.h"
#include "proc/record.h"
#include "proc/spool.h"

/* How long the daemons have to exit once the run has ended. A frozen one is then killed, which loses nothing.
 */
#define EXIT_GRACE (5 * SECOND)

struct supervisor {
    struct crawl *crawl;
    struct ring *ring;
    struct pool pools[RING_TYPE_COUNT];
    struct ticker ticker;
    int signals;
    int64_t ended_at, second_stop_at;
};

void supervisor_claim(struct crawl *crawl)
{
    signal(SUPERVISOR_RELOAD, SIG_IGN); /* `set` may send it as soon as we hold the lock */
    lockfile_take(crawl, POST_SUPERVISOR);
    lockfile_expect_free(crawl, POST_SPIDER);
}

static int open_signals(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    sigaddset(&set, SIGINT);
    sigaddset(&set, SIGTERM);
    sigaddset(&set, SUPERVISOR_RELOAD);
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* nohup ignores it */
        sigaddset(&set, SIGHUP);
    signal(SIGCHLD, SIG_DFL);
    signal(SIGPIPE, SIG_IGN);
    sigprocmask(SIG_BLOCK, &set, NULL);
    int fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
    if (fd < 0)
        log_fatal("cannot wait for signals: %s; raise the limit on open files", strerror(errno));
    return fd;
}

static void reap(struct supervisor *supervisor)
{
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;)
        for (int type = 0; type < RING_TYPE_COUNT; type++)
            pool_note_exit(&supervisor->pools[type], pid, status);
    workers_reap(supervisor->ring);
    store_forget_dead_readers(supervisor->crawl->store);
}

static void take_signals(struct supervisor *supervisor)
{
    struct signalfd_siginfo signal;
    while (read(supervisor->signals, &signal, sizeof signal) == sizeof signal) {
        if (signal.ssi_signo == SIGCHLD) {
            reap(supervisor);
        } else if (signal.ssi_signo != SUPERVISOR_RELOAD) {
            run_state_ask_stop(supervisor->ring, STOP_BY_SUPERVISOR);
            ticker_clear(&supervisor->ticker);
            if (run_state_stops_asked(supervisor->ring) == 1 && isatty(STDERR_FILENO))
                log_warn("stopping; transfers have 10 s to finish, and a second Ctrl-C drops them");
        }
        struct txn txn;
        store_read(supervisor->crawl->store, &txn);
        crawl_refresh(supervisor->crawl, &txn);
        store_end(&txn);
    }
}

/* This and wind_up() return the time at which to call them again, or UNLIMITED. */
static int64_t keep_going(struct supervisor *supervisor, int64_t now)
{
    int64_t next = UNLIMITED;
    for (int type = 0; type < RING_TYPE_COUNT; type++) {
        int64_t when =
            pool_resize(&supervisor->pools[type], (size_t)pool_wanted(supervisor->crawl->conf, type), now);
        next = MIN(next, when);
    }
    /* Normally the spider ends the run. A second stop must work even if the spider is frozen. */
    if (run_state_stops_asked(supervisor->ring) > 1 && !supervisor->second_stop_at)
        supervisor->second_stop_at = now;
    if (supervisor->second_stop_at && now >= supervisor->second_stop_at + EXIT_GRACE)
        run_state_end(supervisor->ring, PHASE_STOPPED);
    return supervisor->second_stop_at ? MIN(next, supervisor->second_stop_at + EXIT_GRACE) : next;
}

static int64_t wind_up(struct supervisor *supervisor, int64_t now)
{
    if (!supervisor->ended_at)
        supervisor->ended_at = now;
    bool is_late = now >= supervisor->ended_at + EXIT_GRACE;
    for (int type = 0; type < RING_TYPE_COUNT; type++)
        pool_signal(&supervisor->pools[type], is_late ? SIGKILL : SIGTERM);
    return is_late ? UNLIMITED : supervisor->ended_at + EXIT_GRACE;
}

static bool has_daemons(const struct supervisor *supervisor)
{
    for (int type = 0; type < RING_TYPE_COUNT; type++)
        if (supervisor->pools[type].count)
            return true;
    return false;
}

static void supervise(struct supervisor *supervisor)
{
    for (;;) {
        int64_t now = clock_now();
        int64_t next = run_state_has_ended(supervisor->ring) ? UNLIMITED : keep_going(supervisor, now);
        if (run_state_has_ended(supervisor->ring)) {
            if (!has_daemons(supervisor))
                return;
            next = wind_up(supervisor, now);
        }
        int64_t tick = ticker_show(&supervisor->ticker, now);
        next = MIN(next, tick);
        poll(&(struct pollfd){supervisor->signals, POLLIN, 0}, 1,
             next == UNLIMITED ? -1 : (int)(MAX(next - now, 0) / MILLISECOND) + 1);
        take_signals(supervisor);
    }
}

enum phase supervisor_run(struct crawl *crawl, struct error *error)
{
    struct supervisor supervisor = {crawl, .signals = open_signals()};
    segment_sweep();
    supervisor.ring = segment_join(crawl->directory, crawl_ring_shape(crawl), true, error);
    if (!supervisor.ring)
        return PHASE_FAILED;
    log_event("%s", run_state_phase_name(PHASE_STARTING));
    lockfile_note_start(crawl);
    for (int type = 0; type < RING_TYPE_COUNT; type++)
        supervisor.pools[type] = (struct pool){supervisor.ring, crawl->directory, .type = type};
    ticker_start(&supervisor.ticker, crawl, supervisor.ring);
    supervise(&supervisor);
    ticker_clear(&supervisor.ticker);

    enum phase phase = run_state_phase(supervisor.ring);
    error_set(error, "%s", run_state_failure(supervisor.ring));
    lockfile_note_end(crawl, supervisor.ring);
    modules_tell_end(supervisor.ring);
    spool_remove_all(crawl->directory);
    segment_leave(supervisor.ring);
    close(supervisor.signals);
    return phase;
}
