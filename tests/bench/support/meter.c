#include "tests/bench/support/meter.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "shm/snapshot.h"

#define BETWEEN_LOOKS (250 * MILLISECOND)

static const char *own_folder(void)
{
    static char path[PATH_MAX / 2];
    if (!*path && readlink("/proc/self/exe", path, sizeof path - 1) > 0)
        dirname(path);
    return path;
}

static int remove_entry(const char *path, const struct stat *file, int type, struct FTW *place)
{
    (void)file, (void)type, (void)place;
    return remove(path);
}

void meter_empty_directory(void)
{
    nftw(meter_directory(), remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    sync();
}

const char *meter_directory(void)
{
    static char path[PATH_MAX];
    if (!*path) {
        snprintf(path, sizeof path, "%s/scratch-%d", own_folder(), getpid());
        atexit(meter_empty_directory);
    }
    return path;
}

struct meter meter_start(const char *const *argv)
{
    char ours[PATH_MAX];
    snprintf(ours, sizeof ours, "%s/../bin/%s", own_folder(), argv[0]);
    fflush(stdout);
    struct meter meter = {.began = clock_now(), .pid = fork()};
    if (meter.pid)
        return meter;
    int nothing = open("/dev/null", O_RDWR);
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        dup2(nothing, fd);
    setenv("no_proxy", "*", true);
    execv(ours, (char *const *)argv);
    execvp(argv[0], (char *const *)argv);
    _exit(127);
}

/* The number after `label` in a file of /proc, or 0. */
static int64_t proc_number(pid_t pid, const char *name, const char *label)
{
    char path[64];
    struct buf text = {0};
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    const char *found = file_read(path, &text) ? strstr(buf_cstr(&text), label) : NULL;
    int64_t number = found ? strtoll(found + strlen(label), NULL, 10) : 0;
    buf_free(&text);
    return number;
}

static int64_t kilobytes_of(pid_t pid)
{
    return proc_number(pid, "smaps_rollup", "Pss_Anon:") + proc_number(pid, "smaps_rollup", "Pss_Shmem:");
}

static int64_t cpu_of(pid_t pid)
{
    clockid_t clock;
    struct timespec used = {0};
    if (clock_getcpuclockid(pid, &clock) == 0)
        clock_gettime(clock, &used);
    return used.tv_sec * SECOND + used.tv_nsec / 1000;
}

static int64_t cpu_of_main_thread(pid_t pid)
{
    return proc_number(pid, "schedstat", "") / 1000;
}

static int64_t sum_over_family(pid_t pid, int64_t (*of)(pid_t pid))
{
    char path[64];
    struct buf children = {0};
    int64_t sum = of(pid);
    snprintf(path, sizeof path, "/proc/%d/task/%d/children", pid, pid);
    file_read(path, &children);
    uint64_t child;
    for (struct str rest = buf_str(&children); str_to_u64(str_cut(&rest, ' '), &child);)
        sum += of((pid_t)child);
    buf_free(&children);
    return sum;
}

int64_t meter_cpu(const struct meter *meter)
{
    return sum_over_family(meter->pid, cpu_of);
}

static void look(struct meter *meter)
{
    double megabytes = (double)sum_over_family(meter->pid, kilobytes_of) / KIB;
    meter->megabytes = MAX(meter->megabytes, megabytes);
    struct ring *ring = segment_visit(meter_directory(), SEGMENT_LOOK);
    if (!ring)
        return;
    struct snapshot *snapshot = snapshot_take(ring);
    for (uint32_t i = 0; i < snapshot->worker_count; i++) {
        if (snapshot->workers[i].type == RING_SPIDER) {
            memcpy(meter->counters, snapshot->counters, sizeof meter->counters);
            meter->ring_age = snapshot->age;
            meter->spider_cpu = cpu_of(snapshot->workers[i].pid);
            meter->spider_main_cpu = cpu_of_main_thread(snapshot->workers[i].pid);
        }
    }
    free(snapshot);
    segment_leave(ring);
}

static void reap(struct meter *meter)
{
    struct rusage usage;
    int status;
    wait4(meter->pid, &status, 0, &usage);
    meter->wall = clock_now() - meter->began;
    meter->cpu = (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * SECOND + usage.ru_utime.tv_usec +
                 usage.ru_stime.tv_usec;
    meter->code = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    meter->pid = 0;
}

bool meter_watch(struct meter *meter, int64_t duration)
{
    struct pollfd exit = {(int)syscall(SYS_pidfd_open, meter->pid, 0), POLLIN, 0};
    for (int64_t now = clock_now(), end = now + duration; meter->pid && now < end; now = clock_now()) {
        if (now >= meter->next_look) {
            look(meter);
            meter->next_look = now + BETWEEN_LOOKS;
        }
        if (poll(&exit, 1, (int)((MIN(end, meter->next_look) - now) / MILLISECOND) + 1) > 0)
            reap(meter);
    }
    close(exit.fd);
    return meter->pid != 0;
}

struct meter meter_end(struct meter meter, int signal)
{
    if (meter.pid && signal)
        kill(meter.pid, signal);
    if (meter_watch(&meter, 10 * MINUTE)) {
        kill(meter.pid, SIGKILL);
        log_fatal("a program ran for more than ten minutes");
    }
    if (meter.code == 127 || meter.code == EXIT_TROUBLE || meter.code == EXIT_USAGE)
        log_fatal("a program exited %d; `make bench` installs and builds what is needed", meter.code);
    return meter;
}

bool meter_is_chosen(int argc, char **argv, const char *name)
{
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], name) == 0)
            return true;
    return argc == 1;
}
