/* output - a command's result, buffered on its way to standard output or a path.
 *
 *     output_open(&output, path);
 *     store_read(store, &txn);
 *     while (urls_next(&txn, &entry)) {
 *         buf_printf(&output.pending, ...);
 *         output_breathe(&output, &txn);
 *     }
 *     store_end(&txn);
 *     output_close(&output);
 *
 * A file grows under a temporary name, which a fatal error or a signal removes, and gets its own name once it
 * is whole and on the disk. Devices and FIFOs are written directly. Trouble ends the process through
 * log_fatal(), but a closed pipe ends it quietly with EXIT_DONE. One file can be open at a time. */
#pragma once

#include "base/sink.h"
#include "store/store.h"

struct output {
    struct buf pending; /* not yet written; appending to it never blocks */
    uint64_t written;   /* without `pending` */
    int fd;

    /* Private. */
    char *path;         /* NULL for standard output */
    char *name;         /* of a file, in `folder` */
    char temporary[48]; /* its name there until it is whole, then empty */
    int folder;
    bool synced;
    struct gzip *gzip;
    int64_t breathed_at;
};

/* NULL and "-" are standard output. */
void output_open(struct output *output, const char *path);

/* The same, but gzipped if the path ends in .gz. */
void output_open_text(struct output *output, const char *path);

/* For one of many files: the last part of `path`, in the open `folder`. It replaces a symbolic link rather
 * than follow it, and leaves the sync to the caller. */
void output_open_in(struct output *output, int folder, const char *path);

/* In a forked child, so that its end does not remove the unfinished file of its parent. */
void output_disown(void);

/* Where an unfinished file is, for a library that must open it itself. NULL for a stream. Release with
 * free(). */
char *output_temporary_path(const struct output *output);

/* Gives the file its name now, for a reader that wants to see it grow. */
void output_publish(struct output *output);

/* Makes a file seem last written at this wall time. Call it after the last write. */
void output_set_time(struct output *output, int64_t wall);

bool output_is_terminal(const struct output *output);

/* Call it on each turn of a loop in a read transaction. If much is pending or the transaction is old, it ends
 * the transaction, writes, and begins another, so that a slow pipe never keeps one open. No view of the store
 * outlasts the call. */
void output_breathe(struct output *output, struct txn *txn);

/* These three may wait for a pipe's reader, so no transaction may be open. */
void output_write(struct output *output, struct str bytes);
struct sink output_sink(struct output *output);
void output_flush(struct output *output);

/* The usual message for a `path` that cannot be written, with the cause from errno. */
_Noreturn void output_fail(const char *path);

void output_close(struct output *output);
