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

#define NAME_PREFIX "ringcrawl-"
#define LONGEST_FAREWELL (15 * SECOND)

enum attempt { JOINED, TRY_AGAIN, WAIT_AND_TRY_AGAIN, FAILED };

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
    if (stat(directory, folder) < 0)
        return NULL;
    struct buf name = {0}, fifo_path = {0};
    buf_printf(&name, "/" NAME_PREFIX "%jx-%jx", (uintmax_t)folder->st_dev, (uintmax_t)folder->st_ino);
    buf_printf(&fifo_path, "%s/wake.fifo", directory);
    struct ring *ring = mem_alloc(sizeof *ring);
    *ring = (struct ring){.fd = -1, .fifo = -1, .name = name.ptr, .fifo_path = fifo_path.ptr};
    return ring;
}

static void detach(struct ring *ring)
{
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
    if (!map(ring, (size_t)file->st_size, protection) || ring->segment->layout != sizeof(struct segment))
        return false;
    ring->slots = (char *)ring->segment + slots_offset(ring->segment->slots);
    return true;
}

static bool make(struct ring *ring, struct ring_shape shape, struct error *error)
{
    shape.slot_size = (shape.slot_size + 63) & ~63U;
    size_t size = slots_offset(shape.slots) + (size_t)shape.slots * shape.slot_size;
    /* Now, or a small /dev/shm would end in SIGBUS later. */
    int code = posix_fallocate(ring->fd, 0, (off_t)size);
    if (code || !map(ring, size, PROT_READ | PROT_WRITE)) {
        shm_unlink(ring->name);
        return error_set(
            error,
            "cannot make a ring of %s in /dev/shm: %s; enlarge it (Docker: --shm-size), or lower "
            "--slots or --slot-size, and run the command again",
            human_size(size).text, strerror(code ? code : errno));
    }
    unlink(ring->fifo_path);
    if (mkfifo(ring->fifo_path, 0600) < 0) {
        shm_unlink(ring->name);
        return error_set(error, "cannot make %s: %s; mend that and run the same command to resume",
                         ring->fifo_path, strerror(errno));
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
    segment->layout = sizeof *segment;
    ring->slots = (char *)segment + slots_offset(shape.slots);
    return true;
}

/* Anyone may make a file in /dev/shm, and its name is no secret. */
static bool is_ours(const struct stat *file, const struct stat *folder)
{
    return (file->st_uid == geteuid() || file->st_uid == folder->st_uid) && !(file->st_mode & 077);
}

static enum attempt join_others(struct ring *ring, const struct stat *file, bool as_supervisor,
                                struct error *error)
{
    if (!map_existing(ring, file, PROT_READ | PROT_WRITE)) {
        error_set(error,
                  "daemons of another version of ringcrawl are running on this crawl; stop them first");
        return FAILED;
    }
    if (as_supervisor && ring->segment->supervised) /* by one that has died, or we could not be here */
        run_state_end(ring, PHASE_STOPPED);
    return run_state_has_ended(ring) ? WAIT_AND_TRY_AGAIN : JOINED;
}

static enum attempt try_to_join(struct ring *ring, const struct stat *folder, struct ring_shape shape,
                                bool as_supervisor, struct error *error)
{
    struct stat file;
    ring->fd = shm_open(ring->name, O_RDWR | O_CREAT, 0600);
    if (ring->fd < 0 || fstat(ring->fd, &file) < 0 || !is_ours(&file, folder)) {
        error_set(error, "cannot use /dev/shm%s: %s; remove it, or run as its owner", ring->name,
                  ring->fd < 0 ? strerror(errno) : "another user has it");
        return FAILED;
    }
    lock_byte(ring->fd, F_OFD_SETLKW, F_WRLCK, LOCK_JOIN);
    if (fstat(ring->fd, &file) < 0 || file.st_nlink == 0)
        return TRY_AGAIN;
    if (is_locked(ring->fd, LOCK_MEMBERS))
        return join_others(ring, &file, as_supervisor, error);
    if (file.st_size == 0)
        return make(ring, shape, error) ? JOINED : FAILED;
    shm_unlink(ring->name); /* stale; a new file rather than a cleared one, which a visitor may have mapped */
    return TRY_AGAIN;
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
    int64_t deadline = clock_now() + LONGEST_FAREWELL;
    for (enum attempt attempt;
         (attempt = try_to_join(ring, &folder, shape, as_supervisor, error)) != JOINED;) {
        detach(ring);
        bool too_long = attempt != FAILED && clock_now() > deadline;
        if (too_long)
            error_set(error, "daemons of the last run on %s have not exited; end them, and try again",
                      directory);
        if (attempt == FAILED || too_long) {
            segment_leave(ring);
            return NULL;
        }
        if (attempt == WAIT_AND_TRY_AGAIN)
            clock_sleep(10 * MILLISECOND);
    }
    ring->is_member = true;
    ring->segment->supervised |= as_supervisor;
    ring->fifo = open(ring->fifo_path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    lock_byte(ring->fd, F_OFD_SETLK, F_RDLCK, LOCK_MEMBERS);
    lock_byte(ring->fd, F_OFD_SETLK, F_UNLCK, LOCK_JOIN);
    if (ring->fifo >= 0)
        return ring;
    error_set(error, "cannot open %s: %s; stop the crawl and start it again", ring->fifo_path,
              strerror(errno));
    segment_leave(ring);
    return NULL;
}

struct ring *segment_visit(const char *directory, enum segment_access access)
{
    struct stat folder, file;
    struct ring *ring = new_handle(directory, &folder);
    if (!ring)
        return NULL;
    bool steers = access == SEGMENT_STEER;
    ring->fd = shm_open(ring->name, steers ? O_RDWR : O_RDONLY, 0);
    if (ring->fd < 0 || !segment_is_live(ring) || fstat(ring->fd, &file) < 0 || !is_ours(&file, &folder) ||
        !map_existing(ring, &file, PROT_READ | (steers ? PROT_WRITE : 0))) {
        segment_leave(ring);
        return NULL;
    }
    if (steers)
        ring->fifo = open(ring->fifo_path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    return ring;
}

void segment_leave(struct ring *ring)
{
    if (ring->is_member) {
        struct stat file;
        lock_byte(ring->fd, F_OFD_SETLKW, F_WRLCK, LOCK_JOIN);
        if (!is_locked(ring->fd, LOCK_MEMBERS) && fstat(ring->fd, &file) == 0 && file.st_nlink) {
            unlink(ring->fifo_path);
            shm_unlink(ring->name);
        }
        /* Before the gate opens, or two that leave at once could each see the other. */
        lock_byte(ring->fd, F_OFD_SETLK, F_UNLCK, LOCK_MEMBERS);
    }
    detach(ring);
    if (ring->fifo >= 0)
        close(ring->fifo);
    free(ring->extents);
    free(ring->name);
    free(ring->fifo_path);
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
