#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

static bool read_all(int fd, struct buf *out)
{
    for (;;) {
        ssize_t got = read(fd, buf_reserve(out, 64 * KIB), 64 * KIB);
        if (got > 0)
            out->len += got;
        else if (got == 0 || errno != EINTR)
            return got == 0;
    }
}

bool file_read(const char *path, struct buf *out)
{
    if (strcmp(path, "-") == 0)
        return read_all(STDIN_FILENO, out);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool whole = read_all(fd, out);
    int cause = errno;
    close(fd);
    errno = cause;
    return whole;
}

bool file_write_all(int fd, struct str bytes)
{
    while (bytes.len) {
        ssize_t put = write(fd, bytes.ptr, bytes.len);
        if (put < 0 && errno != EINTR)
            return false;
        bytes = str_skip(bytes, MAX(put, 0));
    }
    return true;
}

bool file_map(int fd, size_t len, struct str *view)
{
    void *bytes = len ? mmap(NULL, len, PROT_READ, MAP_SHARED, fd, 0) : NULL;
    if (bytes == MAP_FAILED)
        return false;
    *view = (struct str){bytes, len};
    return true;
}

void file_unmap(struct str view)
{
    if (view.len)
        munmap((void *)view.ptr, view.len);
}
