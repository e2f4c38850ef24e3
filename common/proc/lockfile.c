#include "proc/lockfile.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"

#define PATIENCE (2 * SECOND)

/* These are POSIX locks, since only those report their holder's pid. Closing any descriptor of the file would
 * drop them, so a process that holds one keeps a single descriptor open and uses it for all. */
static int held_fd = -1;

static int open_lock_file(const struct crawl *crawl, int flags)
{
    if (held_fd >= 0)
        return held_fd;
    char *path = crawl_path(crawl, "run.lock");
    int fd = open(path, flags | O_CLOEXEC, 0600);
    if (fd < 0 && (flags & O_CREAT))
        log_fatal("cannot open %s: %s; mend that and run the same command again", path, strerror(errno));
    free(path);
    return fd;
}

int lockfile_holder(const struct crawl *crawl, enum post post)
{
    int fd = open_lock_file(crawl, O_RDONLY);
    struct flock lock = {.l_type = F_WRLCK, .l_start = post, .l_len = 1};
    bool held = fd >= 0 && fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    if (fd >= 0 && fd != held_fd)
        close(fd);
    return !held ? 0 : lock.l_pid > 0 ? lock.l_pid : -1;
}

void lockfile_expect_free(const struct crawl *crawl, enum post post)
{
    int64_t deadline = clock_now() + PATIENCE;
    for (int pid; (pid = lockfile_holder(crawl, post)); clock_sleep(10 * MILLISECOND)) {
        if (clock_now() <= deadline)
            continue;
        char holder[32] = "in another container";
        if (pid > 0)
            snprintf(holder, sizeof holder, "pid %d", pid);
        log_fatal("%s is in use by a running crawl (%s); steer it with `ringcrawl add`, `set` or `stop`, or "
                  "choose another --dir",
                  crawl->directory, holder);
    }
}

void lockfile_take(const struct crawl *crawl, enum post post)
{
    held_fd = open_lock_file(crawl, O_RDWR | O_CREAT);
    store_give_to_owner(crawl->store, held_fd);
    while (fcntl(held_fd, F_SETLK, &(struct flock){.l_type = F_WRLCK, .l_start = post, .l_len = 1}) < 0) {
        if (errno != EAGAIN && errno != EACCES)
            log_fatal("cannot lock %s/run.lock: %s; choose a local disk with --dir", crawl->directory,
                      strerror(errno));
        lockfile_expect_free(crawl, post);
    }
}
