#include "shm/segment.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buf.h"
#include "base/clock.h"
#include "base/human.h"
#include "base/log.h"
#include "shm/layout.h"
#include "shm/presence.h"

#define NAME_PREFIX "ringcrawl-"
#define LONGEST_EXIT (15 * SECOND) /* of the daemons of a run that has ended */
#define LONGEST_RACE (2 * SECOND)  /* with a process that is making a ring, or dying */

enum attempt { JOINED, TRY_AGAIN, RUN_IS_ENDING, RUN_IS_ELSEWHERE, OTHER_BUILD, FAILED };

static bool lock_byte(int fd, int command, short type, int byte)
{
    struct flock lock = {.l_type = type, .l_start = byte, .l_len = 1};
    int result;
    while ((result = fcntl(fd, command, &lock)) < 0 && errno == EINTR)
        continue;
    return result == 0;
}

static bool is_locked(int fd, int byte)
{
    struct flock lock = {.l_type = F_WRLCK, .l_start = byte, .l_len = 1};
    return fcntl(fd, F_OFD_GETLK, &lock) < 0 || lock.l_type != F_UNLCK;
}

bool segment_is_locked(const struct ring *ring, int byte)
{
    return is_locked(ring->fd, byte);
}

bool segment_try_lock(const struct ring *ring, int byte)
{
    return lock_byte(ring->fd, F_OFD_SETLK, F_WRLCK, byte);
}

bool segment_is_live(const struct ring *ring)
{
    return ring->is_member || is_locked(ring->fd, LOCK_MEMBERS);
}

void segment_lock_mutex(struct ring *ring)
{
    /* With a time-out, because a waiter that is killed just as it is woken can take the wake-up with it. */
    int code = pthread_mutex_trylock(&ring->segment->mutex);
    while (code == EBUSY || code == ETIMEDOUT)
        code =
            pthread_mutex_timedlock(&ring->segment->mutex, &(struct timespec){clock_wall() / SECOND + 1, 0});
    if (code == EOWNERDEAD)
        code = pthread_mutex_consistent(&ring->segment->mutex); /* rule 1: there is nothing to mend */
    if (code)
        log_panic("the ring's mutex failed: %s", strerror(code));
    ring->locked_at = clock_now();
}

void segment_unlock_mutex(struct ring *ring)
{
    counters_add(ring, COUNTER_mutex_microseconds, (uint64_t)(clock_now() - ring->locked_at));
    pthread_mutex_unlock(&ring->segment->mutex);
}

static struct ring *new_handle(const char *directory, struct stat *folder)
{
    int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    fstat(fd, folder);
    struct buf name = {0};
    buf_printf(&name, "/" NAME_PREFIX "%jx-%jx", (uintmax_t)folder->st_dev, (uintmax_t)folder->st_ino);
    struct ring *ring = mem_alloc(sizeof *ring);
    *ring = (struct ring){.fd = -1, .fifo = -1, .folder = fd, .name = name.ptr};
    return ring;
}

/* logind removes a user's names from /dev/shm at logout. The segment lives on while members have it open. */
static int open_segment(const struct ring *ring, int flags)
{
    int fd = presence_reopen(ring->folder, ring->name, flags & O_ACCMODE);
    return fd >= 0 ? fd : shm_open(ring->name, flags, 0600);
}

static void detach(struct ring *ring)
{
    presence_withdraw(ring->folder);
    if (ring->segment)
        munmap(ring->segment, ring->size);
    if (ring->fd >= 0)
        close(ring->fd);
    ring->segment = NULL;
    ring->fd = -1;
}

static size_t slots_offset(uint32_t slots)
{
    return (sizeof(struct segment) + slots * sizeof(struct slot_label) + 4095) & ~(size_t)4095;
}

static bool map(struct ring *ring, size_t size, int protection)
{
    void *bytes =
        size >= sizeof(struct segment) ? mmap(NULL, size, protection, MAP_SHARED, ring->fd, 0) : MAP_FAILED;
    if (bytes == MAP_FAILED)
        return false;
    ring->segment = bytes;
    ring->size = size;
    return true;
}

static bool map_existing(struct ring *ring, const struct stat *file, int protection)
{
    if (!map(ring, (size_t)file->st_size, protection) ||
        memcmp(ring->segment->build, build_id, BUILD_ID_SIZE) != 0)
        return false;
    ring->slots = (char *)ring->segment + slots_offset(ring->segment->slots);
    return true;
}

static bool make(struct ring *ring, struct ring_shape shape, struct error *error)
{
    shape.slot_size = (shape.slot_size + 63) & ~63U;
    size_t size = slots_offset(shape.slots) + (size_t)shape.slots * shape.slot_size;
    /* Allocate every page now. Otherwise a /dev/shm that is too small would show later, as SIGBUS. */
    int code = posix_fallocate(ring->fd, 0, (off_t)size);
    if (code || !map(ring, size, PROT_READ | PROT_WRITE)) {
        shm_unlink(ring->name);
        return error_set(
            error,
            "cannot make a ring of %s in /dev/shm: %s; enlarge it (Docker: --shm-size), or lower "
            "--slots or --slot-size, and run the command again",
            human_size(size).text, strerror(code ? code : errno));
    }
    unlinkat(ring->folder, PRESENCE_FIFO, 0);
    if (mkfifoat(ring->folder, PRESENCE_FIFO, 0600) < 0) {
        error_set(error, "cannot make " PRESENCE_FIFO
                         " in the crawl's directory: %m; mend that and run the same command to resume");
        shm_unlink(ring->name);
        return false;
    }

    struct segment *segment = ring->segment;
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&segment->mutex, &attributes);
    segment->slots = shape.slots;
    segment->slot_size = shape.slot_size;
    segment->bound = shape.bound;
    segment->started = clock_now();
    memcpy(segment->build, build_id, BUILD_ID_SIZE);
    ring->slots = (char *)segment + slots_offset(shape.slots);
    return true;
}

/* Another user could have made a file of this name in /dev/shm, to read or to forge pages. */
static bool is_ours(const struct stat *file, const struct stat *folder)
{
    return (file->st_uid == geteuid() || file->st_uid == folder->st_uid) && !(file->st_mode & 077);
}

static enum attempt join_others(struct ring *ring, const struct stat *file, bool as_supervisor)
{
    if (!map_existing(ring, file, PROT_READ | PROT_WRITE))
        return OTHER_BUILD;
    /* Only one supervisor can hold the lock file, so the ring's own has died. Its daemons are told to exit.
     */
    if (as_supervisor && ring->segment->supervisor)
        run_state_end(ring, PHASE_STOPPED);
    return run_state_has_ended(ring) ? RUN_IS_ENDING : JOINED;
}

static enum attempt try_to_join(struct ring *ring, const struct stat *folder, struct ring_shape shape,
                                bool as_supervisor, struct error *error)
{
    struct stat file;
    ring->fd = open_segment(ring, O_RDWR | O_CREAT);
    if (ring->fd < 0 || fstat(ring->fd, &file) < 0 || !is_ours(&file, folder)) {
        error_set(error, "cannot use /dev/shm%s: %s; remove it, or run as its owner", ring->name,
                  ring->fd < 0 ? strerror(errno) : "another user has it");
        return FAILED;
    }
    lock_byte(ring->fd, F_OFD_SETLKW, F_WRLCK, LOCK_JOIN);
    bool is_live = is_locked(ring->fd, LOCK_MEMBERS);
    if (fstat(ring->fd, &file) < 0 || (!is_live && file.st_nlink == 0))
        return TRY_AGAIN;
    if (is_live)
        return join_others(ring, &file, as_supervisor);
    if (file.st_size == 0 && presence_claim(ring->folder))
        return make(ring, shape, error) ? JOINED : FAILED;
    /* A stale segment is replaced rather than cleared, because a visitor may still have it mapped. */
    shm_unlink(ring->name);
    return file.st_size ? TRY_AGAIN : RUN_IS_ELSEWHERE;
}

/* Whether to try again. If not, `error` says why. */
static bool may_retry(enum attempt attempt, const char *directory, int64_t spent, struct error *error)
{
    if (attempt == OTHER_BUILD)
        return segment_refuse(directory, SEGMENT_OTHER_BUILD, error);
    if (attempt == RUN_IS_ELSEWHERE && spent > LONGEST_RACE)
        return segment_refuse(directory, SEGMENT_ELSEWHERE, error);
    if (attempt != FAILED && spent > LONGEST_EXIT)
        return error_set(error, "daemons of the last run on %s have not exited; end them, and try again",
                         directory);
    return attempt != FAILED;
}

struct ring *segment_join(const char *directory, struct ring_shape shape, bool as_supervisor,
                          struct error *error)
{
    struct stat folder;
    struct ring *ring = new_handle(directory, &folder);
    if (!ring) {
        error_set(error, "cannot find %s: %s", directory, strerror(errno));
        return NULL;
    }
    int64_t began = clock_now();
    for (enum attempt attempt;
         (attempt = try_to_join(ring, &folder, shape, as_supervisor, error)) != JOINED;) {
        detach(ring);
        if (!may_retry(attempt, directory, clock_now() - began, error)) {
            segment_leave(ring);
            return NULL;
        }
        if (attempt != TRY_AGAIN)
            clock_sleep(10 * MILLISECOND);
    }
    ring->is_member = true;
    if (as_supervisor)
        ring->segment->supervisor = getpid();
    ring->fifo = presence_open_fifo(ring->folder);
    if (ring->fifo < 0)
        error_set(error, "cannot open %s/" PRESENCE_FIFO ": %m; stop the crawl and start it again",
                  directory);
    lock_byte(ring->fd, F_OFD_SETLK, F_RDLCK, LOCK_MEMBERS);
    presence_announce(ring->folder, ring->fd);
    lock_byte(ring->fd, F_OFD_SETLK, F_UNLCK, LOCK_JOIN);
    if (ring->fifo >= 0)
        return ring;
    segment_leave(ring);
    return NULL;
}

/* Opens the segment and maps it, if it is live and of this build. */
static enum segment_obstacle reach(struct ring *ring, const struct stat *folder, bool steers)
{
    struct stat file;
    bool had_members = presence_has_members(ring->folder);
    ring->fd = open_segment(ring, steers ? O_RDWR : O_RDONLY);
    /* Members before and after, so a run that began or ended just now is not taken for one elsewhere. */
    if (ring->fd < 0 || !segment_is_live(ring) || fstat(ring->fd, &file) < 0 || !is_ours(&file, folder))
        return had_members && presence_has_members(ring->folder) ? SEGMENT_ELSEWHERE : SEGMENT_NO_OBSTACLE;
    if (map_existing(ring, &file, PROT_READ | (steers ? PROT_WRITE : 0)))
        return SEGMENT_NO_OBSTACLE;
    detach(ring);
    return SEGMENT_OTHER_BUILD;
}

struct ring *segment_visit(const char *directory, enum segment_access access)
{
    struct stat folder;
    struct ring *ring = new_handle(directory, &folder);
    if (!ring)
        return NULL;
    reach(ring, &folder, access == SEGMENT_STEER);
    if (!ring->segment) {
        segment_leave(ring);
        return NULL;
    }
    if (access == SEGMENT_STEER)
        ring->fifo = presence_open_fifo(ring->folder);
    return ring;
}

enum segment_obstacle segment_obstacle(const char *directory)
{
    struct stat folder;
    struct ring *ring = new_handle(directory, &folder);
    if (!ring)
        return SEGMENT_NO_OBSTACLE;
    enum segment_obstacle obstacle = reach(ring, &folder, false);
    segment_leave(ring);
    return obstacle;
}

const char *segment_obstacle_text(enum segment_obstacle obstacle)
{
    return obstacle == SEGMENT_OTHER_BUILD ? "with another build of ringcrawl"
                                           : "in another container or as another user";
}

bool segment_refuse(const char *directory, enum segment_obstacle obstacle, struct error *error)
{
    return error_set(error, "the crawl in %s runs %s; %s", directory, segment_obstacle_text(obstacle),
                     obstacle == SEGMENT_OTHER_BUILD
                         ? "stop it with `ringcrawl stop`, and start it again with this build"
                         : "do this there, or give both the same user and /dev/shm");
}

void segment_leave(struct ring *ring)
{
    if (ring->is_member) {
        struct stat file;
        lock_byte(ring->fd, F_OFD_SETLKW, F_WRLCK, LOCK_JOIN);
        if (!is_locked(ring->fd, LOCK_MEMBERS)) {
            unlinkat(ring->folder, PRESENCE_FIFO, 0);
            if (fstat(ring->fd, &file) == 0 && file.st_nlink)
                shm_unlink(ring->name);
        }
        presence_withdraw(ring->folder);
        /* While we still hold LOCK_JOIN. Otherwise two that leave at once could each think that the other
         * stays. */
        lock_byte(ring->fd, F_OFD_SETLK, F_UNLCK, LOCK_MEMBERS);
    }
    detach(ring);
    if (ring->fifo >= 0)
        close(ring->fifo);
    close(ring->folder);
    free(ring->extents);
    free(ring->name);
    free(ring);
}

void segment_sweep(void)
{
    DIR *folder = opendir("/dev/shm");
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (!str_starts(str_of(entry->d_name), STR(NAME_PREFIX)))
            continue;
        struct stat file;
        int fd = shm_open(entry->d_name, O_RDWR | O_NONBLOCK, 0);
        if (fd < 0)
            continue;
        if (lock_byte(fd, F_OFD_SETLK, F_WRLCK, LOCK_JOIN) && fstat(fd, &file) == 0 && file.st_nlink &&
            file.st_uid == geteuid() && !is_locked(fd, LOCK_MEMBERS))
            shm_unlink(entry->d_name);
        close(fd);
    }
    closedir(folder);
}
