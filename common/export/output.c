#include "export/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "export/progress.h"

enum { BATCH = 256 * KIB };
#define LONGEST_READ (100 * MILLISECOND)

static const char *volatile unfinished;

static bool clean_up(const char *message)
{
    (void)message;
    if (unfinished)
        unlink(unfinished);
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
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction old, action = {.sa_handler = end_by_signal, .sa_flags = SA_RESETHAND};
        if (sigaction(signals[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            sigaction(signals[i], &action, NULL);
    }
    signal(SIGPIPE, SIG_IGN);
    log_on_fatal(clean_up);
}

static _Noreturn void fail(const struct output *output)
{
    if (errno == EPIPE) {
        clean_up(NULL);
        _exit(EXIT_DONE);
    }
    log_fatal("cannot write %s: %s; %s", output->path ? output->path : "to standard output", strerror(errno),
              errno == ENOSPC || errno == EDQUOT ? "free some space and run the same command again"
                                                 : "send the result somewhere else");
}

/* A path beside `path`, for free(). */
static char *sibling(const char *path, const char *name)
{
    char *copy = str_dup(str_of(path));
    struct buf out = {0};
    buf_printf(&out, "%s/%s", dirname(copy), name);
    free(copy);
    buf_cstr(&out);
    return out.ptr;
}

/* `old` is the file that it will replace, or NULL. */
static void open_temporary(struct output *output, const struct stat *old)
{
    char *resolved = old ? realpath(output->path, NULL) : NULL; /* a symbolic link stays one */
    if (resolved) {
        free(output->path);
        output->path = resolved;
    }
    mode_t mask = umask(0);
    umask(mask);
    unfinished = output->temporary = sibling(output->path, ".ringcrawl-XXXXXX");
    output->fd = mkostemp(output->temporary, O_CLOEXEC);
    if (output->fd >= 0)
        fchmod(output->fd, old ? old->st_mode & 0777 : 0666 & ~mask);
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
    if (exists && !S_ISREG(old.st_mode))
        output->fd = open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
    else if (exists || errno == ENOENT)
        open_temporary(output, exists ? &old : NULL);
    else
        fail(output);
    if (output->fd < 0)
        fail(output);
}

bool output_is_terminal(const struct output *output)
{
    return isatty(output->fd);
}

static void put(struct output *output, struct str bytes)
{
    if (!output->temporary && output_is_terminal(output))
        progress_clear();
    if (!file_write_all(output->fd, bytes))
        fail(output);
    output->written += bytes.len;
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

static void take_name(struct output *output)
{
    if (fsync(output->fd) != 0 || rename(output->temporary, output->path) != 0)
        fail(output);
    unfinished = NULL;
    char *path = sibling(output->path, ".");
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
    free(path);
}

void output_close(struct output *output)
{
    output_flush(output);
    if (output->temporary)
        take_name(output);
    output_discard(output);
}

void output_discard(struct output *output)
{
    if (output->temporary && unfinished) {
        unlink(output->temporary);
        unfinished = NULL;
    }
    if (output->path)
        close(output->fd);
    free(output->path);
    free(output->temporary);
    buf_free(&output->pending);
    *output = (struct output){.fd = -1, .written = output->written};
}
