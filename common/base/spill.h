/* spill - a sink that can be read back as one str, and whose memory does not grow with its contents.
 * Past a few megabytes the bytes move to a nameless file, which is then mapped. All zeros is an empty spill.
 */
#pragma once

#include "base/sink.h"

enum { SPILL_MEMORY = 8 * MIB };

struct spill {
    struct buf memory; /* all the bytes, or those not yet written to the file */
    struct str mapped;
    size_t len;
    int fd;
    bool on_disk;
};

/* Where this process makes those files: $TMPDIR or /tmp, unless told. `path` must last. */
void spill_set_directory(const char *path);

/* A file that cannot be written is fatal: the disk is full. */
void spill_add(struct spill *spill, struct str bytes);
struct sink spill_sink(struct spill *spill);

/* All that was added, valid until the next change. */
struct str spill_view(struct spill *spill);

/* Empties it, and keeps its memory for the next use. */
void spill_reset(struct spill *spill);
void spill_free(struct spill *spill);

/* `size` zeros that may be changed in place. A large array is mapped from a nameless file. */
void *spill_zalloc(size_t size) __attribute__((returns_nonnull));
void spill_release(void *zeros, size_t size);
