#include "export/output.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "archive/gzip.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/progress.h"

enum { BATCH = 256 * KIB };
#define LONGEST_READ (100 * MILLISECOND)

static const struct output *volatile unfinished;

static bool clean_up(const char *message)
{
    (void)message;
    if (unfinished)
        unlinkat(unfinished->folder, unfinished->temporary, 0);
    progress_clear();
    return true;
}

static void end_by_signal(int number)
{
    clean_up(NULL);
    raise(number);
}

static void prepare_for_trouble(void)
{
    static const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    static bool prepared;
    if (prepared)
        return;
    prepared = true;
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction old, action = {.sa_handler = end_by_signal, .sa_flags = SA_RESETHAND};
        if (sigaction(signals[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            sigaction(signals[i], &action, NULL);
    }
    signal(SIGPIPE, SIG_IGN);
    log_on_fatal(clean_up);
}

void output_fail(const char *path)
{
    if (errno == EPIPE) {
        clean_up(NULL);
        _exit(EXIT_DONE);
    }
    log_fatal("cannot write %s: %s; %s", path ? path : "to standard output", strerror(errno),
              errno == ENOSPC || errno == EDQUOT ? "free some space and run the same command again"
                                                 : "send the result somewhere else");
}

/* Takes over `folder`. */
static void open_temporary(struct output *output, int folder, const char *path)
{
    const char *slash = strrchr(path, '/');
    output->folder = folder;
    output->name = str_dup(str_of(slash ? slash + 1 : path));
    snprintf(output->temporary, sizeof output->temporary, ".ringcrawl-%d-%" PRIx64, getpid(), clock_wall());
    unfinished = output;
    output->fd =
        folder < 0 ? -1 : openat(folder, output->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (output->fd < 0)
        output_fail(output->path);
}

/* `old` is the file to be replaced, or NULL. The new file gets its mode, and a symbolic link to it is kept.
 */
static void open_file(struct output *output, const struct stat *old)
{
    char *path = old ? realpath(output->path, NULL) : str_dup(str_of(output->path));
    if (!path || str_ends(str_of(path), STR("/")))
        output_fail(output->path);
    char *copy = str_dup(str_of(path));
    open_temporary(output, open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC), path);
    if (old)
        fchmod(output->fd, old->st_mode & 0777);
    output->synced = true;
    free(copy);
    free(path);
}

static bool is_standard_output(const struct stat *file)
{
    struct stat standard;
    return fstat(STDOUT_FILENO, &standard) == 0 && standard.st_dev == file->st_dev &&
           standard.st_ino == file->st_ino;
}

void output_open(struct output *output, const char *path)
{
    *output = (struct output){.fd = STDOUT_FILENO, .breathed_at = clock_now()};
    prepare_for_trouble();
    if (!path || strcmp(path, "-") == 0)
        return;
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && is_standard_output(&old))
        return;
    output->path = str_dup(str_of(path));
    if (exists ? S_ISREG(old.st_mode) : errno == ENOENT)
        open_file(output, exists ? &old : NULL);
    else
        output->fd = open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
    if (output->fd < 0)
        output_fail(path);
}

void output_open_text(struct output *output, const char *path)
{
    output_open(output, path);
    if (path && str_ends(str_of(path), STR(".gz")))
        output->gzip = gzip_new();
}

void output_open_in(struct output *output, int folder, const char *path)
{
    *output = (struct output){.path = str_dup(str_of(path))};
    prepare_for_trouble();
    open_temporary(output, fcntl(folder, F_DUPFD_CLOEXEC, 0), path);
}

char *output_temporary_path(const struct output *output)
{
    char path[sizeof "/proc/self/fd/" + 16];
    snprintf(path, sizeof path, "/proc/self/fd/%d", output->fd);
    return output->temporary[0] ? realpath(path, NULL) : NULL;
}

void output_disown(void)
{
    unfinished = NULL;
}

void output_set_time(struct output *output, int64_t wall)
{
    output_flush(output);
    futimens(output->fd, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, {.tv_sec = wall / SECOND}});
}

bool output_is_terminal(const struct output *output)
{
    return isatty(output->fd);
}

static bool put_as_is(void *context, struct str bytes)
{
    struct output *output = context;
    if (!output->name && output_is_terminal(output))
        progress_clear();
    if (!file_write_all(output->fd, bytes))
        output_fail(output->path);
    output->written += bytes.len;
    return true;
}

static void put(struct output *output, struct str bytes)
{
    if (output->gzip)
        gzip_member(output->gzip, &bytes, 1, (struct sink){put_as_is, output});
    else
        put_as_is(output, bytes);
}

void output_flush(struct output *output)
{
    if (output->pending.len)
        put(output, buf_str(&output->pending));
    output->pending.len = 0;
}

void output_write(struct output *output, struct str bytes)
{
    if (output->pending.len + bytes.len >= BATCH)
        output_flush(output);
    if (bytes.len >= BATCH)
        put(output, bytes);
    else
        buf_add(&output->pending, bytes);
}

static bool write_to_output(void *output, struct str bytes)
{
    output_write(output, bytes);
    return true;
}

struct sink output_sink(struct output *output)
{
    return (struct sink){write_to_output, output};
}

void output_breathe(struct output *output, struct txn *txn)
{
    if (output->pending.len < BATCH && clock_now() - output->breathed_at < LONGEST_READ)
        return;
    struct store *store = txn->store;
    store_end(txn);
    output_flush(output);
    store_read(store, txn);
    output->breathed_at = clock_now();
}

void output_publish(struct output *output)
{
    if (!output->temporary[0])
        return;
    if ((output->synced && fsync(output->fd) != 0) ||
        renameat(output->folder, output->temporary, output->folder, output->name) != 0)
        output_fail(output->path);
    output->temporary[0] = '\0';
    if (output->synced)
        fsync(output->folder);
}

void output_close(struct output *output)
{
    output_flush(output);
    if (output->gzip && !output->written)
        put(output, STR("")); /* an empty file is not gzip */
    output_publish(output);
    if (output->name) {
        unfinished = NULL;
        close(output->folder);
    }
    if (output->path)
        close(output->fd);
    gzip_free(output->gzip);
    free(output->path);
    free(output->name);
    buf_free(&output->pending);
    *output = (struct output){.fd = -1, .written = output->written};
}
