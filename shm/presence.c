#include "shm/presence.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

#include "base/str.h"

/* A member also locks the byte at (pid << 32 | descriptor), so the lock's offset says where its segment is.
 */
enum { BYTE_CLAIMED, BYTE_PAUSED, BYTE_STOPPING };
#define FIRST_MEMBER_BYTE ((off_t)1 << 32)

static void set_lock(int folder, off_t byte, bool held)
{
    fcntl(folder, F_OFD_SETLK,
          &(struct flock){.l_type = held ? F_RDLCK : F_UNLCK, .l_start = byte, .l_len = 1});
}

/* The offset of a lock that another process holds in that range, or -1. A `len` of 0 has no end. */
static off_t find_lock(int folder, off_t start, off_t len)
{
    struct flock lock = {.l_type = F_WRLCK, .l_start = start, .l_len = len};
    return fcntl(folder, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK ? lock.l_start : -1;
}

/* A directory takes no write locks. So each process locks first and looks second, and of two that race at
 * least one sees the other. */
bool presence_claim(int folder)
{
    set_lock(folder, BYTE_CLAIMED, true);
    return find_lock(folder, BYTE_CLAIMED, 1) < 0;
}

void presence_announce(int folder, int segment_fd)
{
    set_lock(folder, BYTE_CLAIMED, true);
    set_lock(folder, getpid() * FIRST_MEMBER_BYTE + segment_fd, true);
}

void presence_withdraw(int folder)
{
    fcntl(folder, F_OFD_SETLK, &(struct flock){.l_type = F_UNLCK});
}

bool presence_has_members(int folder)
{
    return find_lock(folder, FIRST_MEMBER_BYTE, 0) >= 0;
}

void presence_show(int folder, enum presence presence)
{
    set_lock(folder, BYTE_STOPPING, presence == PRESENCE_STOPPING);
    set_lock(folder, BYTE_PAUSED, presence == PRESENCE_PAUSED);
}

/* A pid from another namespace may be an unrelated process here, so the link is read before it is opened. */
static int open_removed(int parent, const char *link, const char *name, int flags)
{
    char target[PATH_MAX], ending[NAME_MAX];
    snprintf(ending, sizeof ending, "%s (deleted)", name);
    ssize_t len = readlinkat(parent, link, target, sizeof target);
    return len > 0 && str_ends((struct str){target, len}, str_of(ending))
               ? openat(parent, link, flags | O_CLOEXEC)
               : -1;
}

int presence_reopen(int folder, const char *name, int flags)
{
    off_t byte = find_lock(folder, FIRST_MEMBER_BYTE, 0);
    if (byte < 0)
        return -1;
    char link[64];
    snprintf(link, sizeof link, "/proc/%jd/fd/%jd", (intmax_t)(byte / FIRST_MEMBER_BYTE),
             (intmax_t)(byte % FIRST_MEMBER_BYTE));
    return open_removed(AT_FDCWD, link, name, flags);
}

int presence_open_fifo(int folder)
{
    int fifo = openat(folder, PRESENCE_FIFO, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    if (fifo >= 0 || errno != ENOENT)
        return fifo;
    off_t byte = find_lock(folder, FIRST_MEMBER_BYTE, 0);
    char path[64];
    snprintf(path, sizeof path, "/proc/%jd/fd", (intmax_t)(byte / FIRST_MEMBER_BYTE));
    DIR *links = byte < 0 ? NULL : opendir(path);
    if (links) {
        for (const struct dirent *link; fifo < 0 && (link = readdir(links));)
            fifo = open_removed(dirfd(links), link->d_name, "/" PRESENCE_FIFO, O_RDWR | O_NONBLOCK);
        closedir(links);
    }
    errno = ENOENT;
    return fifo;
}

enum presence presence_of(const char *directory)
{
    int folder = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return PRESENCE_ABSENT;
    enum presence presence = !presence_has_members(folder)              ? PRESENCE_ABSENT
                             : find_lock(folder, BYTE_STOPPING, 1) >= 0 ? PRESENCE_STOPPING
                             : find_lock(folder, BYTE_PAUSED, 1) >= 0   ? PRESENCE_PAUSED
                                                                        : PRESENCE_RUNNING;
    close(folder);
    return presence;
}

bool presence_send(const char *directory, enum presence_order order)
{
    int folder = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return false;
    int fifo = presence_open_fifo(folder);
    close(folder);
    if (fifo < 0)
        return false;
    bool sent = write(fifo, &(char){(char)order}, 1) == 1;
    close(fifo);
    return sent;
}
