/* daemon - start-up, signals and shutdown, which all the daemons share. A process is at most one daemon. */
#pragma once

#include <signal.h>

#include "base/log.h"
#include "conf/cmdline/program.h"
#include "proc/crawl.h"
#include "shm/counters.h"
#include "shm/run_state.h"
#include "shm/workers.h"

/* The variable that a supervisor sets for its daemons, and the signal that the kernel sends them if it dies.
 */
#define DAEMON_SUPERVISED "RINGCRAWL_SUPERVISED"
#define DAEMON_ORPHANED SIGUSR2

struct daemon {
    enum ring_type type;
    struct crawl crawl;
    struct ring *ring;
    bool supervised;
};

/* Reads the command line, opens the crawl and joins its ring. If the crawl has finished, it exits 0.
 * From here on log_fatal() ends the whole run, which can be resumed later. */
struct daemon *daemon_start(const struct program *program, enum ring_type type, int argc, char **argv);

/* False once the run has ended, the supervisor has died, or a consumer has been told to retire. */
bool daemon_goes_on(struct daemon *daemon);

/* Adds this process's commits to the counters. */
void daemon_count_commits(struct daemon *daemon);

/* Leaves the ring, and returns the exit code. */
enum exit_code daemon_end(struct daemon *daemon);
