#include "proc/daemon.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/spill.h"
#include "proc/lockfile.h"
#include "proc/modules.h"

/* How long a daemon has to exit after its supervisor dies. SIGALRM then kills it, if it is stuck on a page.
 */
enum { ORPHAN_SECONDS = 3 };

static struct daemon self;
static volatile sig_atomic_t joined, retiring, orphaned;

static void on_signal(int number)
{
    if (!joined)
        _exit(EXIT_DONE);
    int saved = errno;
    if (number == DAEMON_ORPHANED) {
        orphaned = true;
        alarm(ORPHAN_SECONDS);
    } else if (self.type == RING_SPIDER) {
        run_state_ask_stop(self.ring, STOP_BY_SPIDER);
    } else {
        retiring = true;
    }
    ring_wake(self.ring, self.type);
    errno = saved;
}

static void handle_signals(void)
{
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART}, old;
    sigaction(SIGTERM, &action, NULL);
    sigaction(DAEMON_ORPHANED, &action, NULL);
    /* A terminal sends these to the whole process group, so a supervised daemon leaves them to its
     * supervisor. They also stay ignored if nohup or `&` has set that. */
    for (const int *number = (const int[]){SIGINT, SIGHUP, 0}; *number; number++) {
        sigaction(*number, NULL, &old);
        action.sa_handler = self.supervised || old.sa_handler == SIG_IGN ? SIG_IGN : on_signal;
        sigaction(*number, &action, NULL);
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static void leave(void)
{
    if (!self.supervised || orphaned)
        modules_tell_end(self.ring);
    if (!self.supervised && run_state_has_ended(self.ring))
        lockfile_note_end(&self.crawl, self.ring);
    modules_stop();
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL); /* the handlers use the ring */
    workers_leave(self.ring);
    segment_leave(self.ring);
}

/* Another thread does not leave, since the main one is still using the ring and the modules. */
static bool fail_the_run(const char *message)
{
    run_state_fail(self.ring, message);
    if (gettid() == getpid())
        leave();
    return !self.supervised;
}

/* Page-sized buffers are allocated and freed all the time. By default malloc would return each to the kernel.
 */
static void keep_freed_memory(void)
{
    mallopt(M_MMAP_THRESHOLD, 8 * MIB);
    mallopt(M_TRIM_THRESHOLD, 16 * MIB);
    mallopt(M_MXFAST, 0); /* no fast bins, which malloc would merge at every large allocation */
}

struct daemon *daemon_start(const struct program *program, enum ring_type type, int argc, char **argv)
{
    static struct args args;
    struct error error;
    program_start(program, argc, argv, &args);
    self = (struct daemon){.type = type, .supervised = getenv(DAEMON_SUPERVISED) != NULL};
    handle_signals();
    keep_freed_memory();
    crawl_open(&self.crawl, args.dir, STORE_WRITE);
    spill_set_directory(args.dir);
    if (type == RING_SPIDER)
        lockfile_take(&self.crawl, POST_SPIDER);

    self.ring = segment_join(args.dir, crawl_ring_shape(&self.crawl), false, &error);
    if (!self.ring)
        log_fatal("%s", error.text);
    joined = true;
    if (!workers_join(self.ring, type, &error)) {
        leave();
        log_fatal("%s", error.text);
    }
    log_on_fatal(fail_the_run);
    if (type == RING_SPIDER && !self.supervised)
        lockfile_note_start(&self.crawl);
    modules_start(args.dir, self.crawl.conf->global);
    /* Checked after joining. Otherwise the crawl could finish in between, and we would wait for ever. */
    if (store_totals(self.crawl.store).finished) {
        if (type == RING_SPIDER)
            run_state_end(self.ring, PHASE_FINISHED);
        exit(daemon_end(&self));
    }
    return &self;
}

bool daemon_goes_on(struct daemon *daemon)
{
    if (orphaned)
        run_state_end(daemon->ring, PHASE_STOPPED);
    return !retiring && !run_state_has_ended(daemon->ring);
}

void daemon_count_commits(struct daemon *daemon)
{
    struct store_costs costs = store_take_costs(daemon->crawl.store);
    counters_add(daemon->ring, COUNTER_commits, costs.commits);
    counters_add(daemon->ring, COUNTER_write_lock_microseconds, (uint64_t)costs.locked);
}

enum exit_code daemon_end(struct daemon *daemon)
{
    bool failed = run_state_phase(daemon->ring) == PHASE_FAILED;
    if (failed && !daemon->supervised)
        log_warn("%s", run_state_failure(daemon->ring));
    log_on_fatal(NULL);
    leave();
    crawl_close(&daemon->crawl);
    return failed ? EXIT_TROUBLE : EXIT_DONE;
}
