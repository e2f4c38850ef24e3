#include "proc/lockfile.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "shm/run_state.h"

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

static void close_lock_file(int fd)
{
    if (fd >= 0 && fd != held_fd)
        close(fd);
}

int lockfile_holder(const struct crawl *crawl, enum post post)
{
    int fd = open_lock_file(crawl, O_RDONLY);
    struct flock lock = {.l_type = F_WRLCK, .l_start = post, .l_len = 1};
    bool held = fd >= 0 && fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    close_lock_file(fd);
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

/* Always of the same size, so that it needs no new block of a full disk. */
static void write_note(const struct crawl *crawl, const char *text)
{
    struct error note = {0};
    str_copy_to(note.text, sizeof note.text, str_of(text));
    int fd = open_lock_file(crawl, O_RDWR);
    if (fd >= 0 && pwrite(fd, note.text, sizeof note.text, 0) < 0)
        log_event("cannot write to run.lock: %s", strerror(errno));
    close_lock_file(fd);
}

void lockfile_note_start(const struct crawl *crawl)
{
    write_note(crawl, "it was killed, or its machine went down; nothing is lost");
}

void lockfile_note_end(const struct crawl *crawl, const struct ring *ring)
{
    const char *cause = run_state_failure(ring);
    if (run_state_phase(ring) != PHASE_FAILED)
        write_note(crawl, "");
    else
        write_note(crawl, *cause ? cause : "a daemon could not go on; crawl.log says why");
}

struct error lockfile_last_failure(const struct crawl *crawl)
{
    struct error note = {0};
    int fd = open_lock_file(crawl, O_RDONLY);
    /* The holders are looked for first, since each writes its note before it lets go. */
    bool has_ended = !lockfile_holder(crawl, POST_SUPERVISOR) && !lockfile_holder(crawl, POST_SPIDER);
    if (fd >= 0 && has_ended && pread(fd, note.text, sizeof note.text - 1, 0) < 0)
        note.text[0] = '\0';
    close_lock_file(fd);
    return note;
}
