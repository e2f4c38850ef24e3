#include "base/spill.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"

static const char *chosen_directory;

void spill_set_directory(const char *path)
{
    chosen_directory = path;
}

static const char *directory(void)
{
    const char *path = chosen_directory ? chosen_directory : getenv("TMPDIR");
    return path && *path ? path : "/tmp";
}

static _Noreturn void fail(void)
{
    log_fatal("cannot write a temporary file in %s: %s; free some space and run the same command again",
              directory(), strerror(errno));
}

static int open_nameless(void)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/spill-XXXXXX", directory());
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd < 0)
        fail();
    unlink(path);
    return fd;
}

static void flush(struct spill *spill, struct str more)
{
    if (!spill->on_disk)
        spill->fd = open_nameless();
    spill->on_disk = true;
    if (!file_write_all(spill->fd, buf_str(&spill->memory)) || !file_write_all(spill->fd, more))
        fail();
    spill->memory.len = 0;
}

void spill_add(struct spill *spill, struct str bytes)
{
    spill->len += bytes.len;
    if (spill->memory.len + bytes.len < SPILL_MEMORY)
        buf_add(&spill->memory, bytes);
    else
        flush(spill, bytes);
}

static bool write_to_spill(void *spill, struct str bytes)
{
    spill_add(spill, bytes);
    return true;
}

struct sink spill_sink(struct spill *spill)
{
    return (struct sink){write_to_spill, spill};
}

struct str spill_view(struct spill *spill)
{
    if (!spill->on_disk)
        return buf_str(&spill->memory);
    if (spill->mapped.len != spill->len) {
        flush(spill, STR(""));
        file_unmap(spill->mapped);
        if (!file_map(spill->fd, spill->len, &spill->mapped))
            mem_check(NULL);
    }
    return spill->mapped;
}

void spill_reset(struct spill *spill)
{
    file_unmap(spill->mapped);
    if (spill->on_disk)
        close(spill->fd);
    *spill = (struct spill){.memory = {spill->memory.ptr, 0, spill->memory.capacity}};
}

void spill_free(struct spill *spill)
{
    spill_reset(spill);
    buf_free(&spill->memory);
}

void *spill_zalloc(size_t size)
{
    if (size < SPILL_MEMORY)
        return mem_zalloc(size);
    int fd = open_nameless();
    errno = posix_fallocate(fd, 0, (off_t)size); /* or else a full disk would end in SIGBUS */
    if (errno)
        fail();
    void *zeros = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    return mem_check(zeros == MAP_FAILED ? NULL : zeros);
}

void spill_release(void *zeros, size_t size)
{
    if (size < SPILL_MEMORY)
        free(zeros);
    else
        munmap(zeros, size);
}
