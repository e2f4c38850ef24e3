/* download - a body as it arrives, in private memory, so that a slow server holds no slot.
 * All downloads share one budget. Past it, or past a size of its own, a body goes on in a spool file. */
#pragma once

#include "base/buf.h"

enum { DOWNLOAD_BUDGET = 64 * MIB };

/* All zeros is empty. */
struct download {
    struct buf memory; /* what the spool file does not have */
    uint64_t size;
    uint64_t spool;       /* or 0 */
    bool stays_in_memory; /* for one that is known to be small, and that the spider reads itself */
};

/* Spool files go in `directory`, with numbers above `first_spool`. */
void download_begin_run(const char *directory, uint64_t first_spool);

/* Says how large the body claims to be, or -1 if it does not say. */
void download_expect(struct download *download, int64_t size);
void download_add(struct download *download, struct str bytes);

/* Moves all that is in memory to the spool file. */
void download_spool(struct download *download);

/* Frees the memory. The spool file goes too, unless a slot has taken it over. */
void download_free(struct download *download, bool keep_spool);
