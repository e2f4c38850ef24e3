#include "tests/support/scratch.h"

#include <check.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/file.h"
#include "base/log.h"

enum { OPEN_DIRECTORIES = 16 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct arena arena;
static const char *home;

void *scratch_alloc(size_t size)
{
    pthread_mutex_lock(&mutex);
    void *memory = arena_zalloc(&arena, size);
    pthread_mutex_unlock(&mutex);
    return memory;
}

struct str scratch_copy(struct str s)
{
    pthread_mutex_lock(&mutex);
    struct str copy = arena_copy(&arena, s);
    pthread_mutex_unlock(&mutex);
    return copy;
}

struct str scratch_take(struct buf *buf)
{
    struct str copy = scratch_copy(buf_str(buf));
    buf_free(buf);
    return copy;
}

const char *scratch_printf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        text = NULL;
    va_end(arguments);
    struct str copy = scratch_copy(str_of(mem_check(text)));
    free(text);
    return copy.ptr;
}

const char *scratch_path(const char *name)
{
    return scratch_printf("%s/%s", home, name);
}

const char *scratch_write(const char *name, struct str contents)
{
    const char *path = scratch_path(name);
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
    if (fd < 0 || !file_write_all(fd, contents))
        ck_abort_msg("cannot write %s: %s", path, strerror(errno));
    close(fd);
    return path;
}

struct str scratch_read(const char *path)
{
    struct buf contents = {0};
    if (!file_read(path, &contents))
        ck_abort_msg("cannot read %s: %s", path, strerror(errno));
    return scratch_take(&contents);
}

const char *scratch_segment_of(const char *directory)
{
    struct stat status;
    if (stat(directory, &status) != 0)
        return NULL;
    return scratch_printf("/dev/shm/ringcrawl-%jx-%jx", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
}

void scratch_begin(void)
{
    const char *parent = getenv("TMPDIR");
    char *pattern = str_dup(str_of(scratch_printf("%s/ringcrawl-test-XXXXXX", parent ? parent : "/tmp")));
    if (!mkdtemp(pattern))
        log_fatal("cannot make %s: %s; set TMPDIR to a writable directory", pattern, strerror(errno));
    home = scratch_copy(str_of(pattern)).ptr;
    free(pattern);
}

static bool keeping;

static int clear_away(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)kind, (void)place;
    const char *segment = S_ISDIR(status->st_mode) ? scratch_segment_of(path) : NULL;
    if (segment)
        unlink(segment);
    if (!keeping)
        remove(path);
    return 0;
}

void scratch_end(bool keep)
{
    keeping = keep;
    nftw(home, clear_away, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
    if (keep)
        printf("kept %s\n", home);
    arena_reset(&arena);
}
