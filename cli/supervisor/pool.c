#include "cli/supervisor/pool.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/human.h"
#include "proc/daemon.h"

#define FIRST_BACKOFF (10 * MILLISECOND)
#define LONGEST_BACKOFF (5 * SECOND)

/* A page that crashes a worker is tried twice before it is given up, so two deaths cause no back-off. */
enum { FREE_DEATHS = 2, HOPELESS_CRASHES = 12 };

static void fail(struct pool *pool, const char *what, const char *cause, const char *remedy)
{
    struct error error;
    error_set(&error, "%s: %s; %s", what, cause, remedy);
    log_event("%s", error.text);
    run_state_fail(pool->ring, error.text);
}

/* The daemons are installed in this program's directory. */
static bool find_program(const struct pool *pool, char path[PATH_MAX])
{
    ssize_t len = readlink("/proc/self/exe", path, PATH_MAX - sizeof "spiderd");
    size_t slash = str_find_last_char((struct str){path, (size_t)MAX(len, 0)}, '/');
    size_t folder = slash == STR_NONE ? 0 : slash + 1;
    snprintf(path + folder, PATH_MAX - folder, "%s", ring_type_program(pool->type));
    return access(path, X_OK) == 0;
}

static _Noreturn void become_daemon(const struct pool *pool, const char *path, pid_t supervisor)
{
    prctl(PR_SET_PDEATHSIG, DAEMON_ORPHANED);
    if (getppid() != supervisor)
        _exit(EXIT_DONE);
    setenv(DAEMON_SUPERVISED, "1", true);
    execl(path, path, "--dir", pool->directory, NULL);
    log_fatal("cannot start %s: %s; install ringcrawl again", path, strerror(errno));
}

static bool start(struct pool *pool)
{
    char path[PATH_MAX];
    if (!find_program(pool, path)) {
        fail(pool, path, strerror(errno), "the daemons belong beside ringcrawl, so install it again");
        return false;
    }
    pid_t supervisor = getpid(), pid = fork();
    if (pid == 0)
        become_daemon(pool, path, supervisor);
    if (pid < 0)
        fail(pool, "cannot start a daemon", strerror(errno),
             "free some memory or processes, and run the same command to resume");
    else
        pool->members[pool->count++] = (struct member){.pid = pid};
    return pid > 0;
}

int64_t pool_wanted(const struct conf *conf, enum ring_type type)
{
    const struct options *options = conf->global;
    const int64_t sizes[RING_TYPE_COUNT] = {1, options->writers, options->parsers,
                                            conf->renders ? options->renderers : 0};
    return sizes[type];
}

enum option_id pool_option(enum ring_type type)
{
    return type == RING_WRITER ? OPTION_writers : type == RING_PARSER ? OPTION_parsers : OPTION_renderers;
}

int64_t pool_resize(struct pool *pool, size_t size, int64_t now)
{
    size_t staying = 0;
    for (struct member *member = pool->members; member < pool->members + pool->count; member++) {
        if (!member->retiring && ++staying > size) {
            member->retiring = true;
            kill(member->pid, SIGTERM);
        }
    }
    if (staying < size && now < pool->next_start)
        return pool->next_start;
    while (staying < size && pool->count < COUNT_OF(pool->members) && start(pool))
        staying++;
    return UNLIMITED;
}

static void back_off(struct pool *pool, pid_t pid, int status)
{
    bool is_barren = workers_pages_of(pool->ring, pid) == 0;
    bool is_killed = !WIFSIGNALED(status) || WTERMSIG(status) == SIGKILL;
    static const enum counter finished[RING_TYPE_COUNT] = {COUNTER_responses, COUNTER_written, COUNTER_parsed,
                                                           COUNTER_rendered};
    uint64_t progress = counters_get(pool->ring, finished[pool->type]);
    pool->barren_deaths = is_barren ? (progress == pool->progress ? pool->barren_deaths : 0) + 1 : 0;
    pool->progress = progress;
    if (pool->barren_deaths > FREE_DEATHS) {
        int64_t wait = MIN(FIRST_BACKOFF << MIN(pool->barren_deaths - FREE_DEATHS, 10), LONGEST_BACKOFF);
        pool->next_start = clock_now() + wait;
        log_event("%u %ss in a row have finished no page, so the next starts in %s", pool->barren_deaths,
                  ring_type_name(pool->type), human_duration(wait).text);
    }
    if (!is_killed && pool->barren_deaths >= HOPELESS_CRASHES + 2 * pool->count) {
        struct error what;
        error_set(&what, "%s keeps crashing before it finishes a page", ring_type_program(pool->type));
        fail(pool, what.text, strsignal(WTERMSIG(status)), "see crawl.log, and run `ringcrawl check`");
    }
}

void pool_note_exit(struct pool *pool, pid_t pid, int status)
{
    struct member *member = pool->members, *end = member + pool->count;
    while (member < end && member->pid != pid)
        member++;
    if (member == end)
        return;
    bool was_retiring = member->retiring;
    memmove(member, member + 1, (size_t)(end - member - 1) * sizeof *member);
    pool->count--;
    if (WIFSIGNALED(status))
        log_event("%s[%d] ended: %s", ring_type_program(pool->type), pid, strsignal(WTERMSIG(status)));
    if (WIFEXITED(status) && WEXITSTATUS(status) != EXIT_DONE)
        run_state_end(pool->ring, PHASE_FAILED); /* the daemon has reported the cause itself */
    else if (!was_retiring)
        back_off(pool, pid, status);
}

void pool_signal(const struct pool *pool, int signal)
{
    for (size_t i = 0; i < pool->count; i++)
        kill(pool->members[i].pid, signal);
}
