/* download - a body as it arrives. It is kept in private memory, so that a slow server holds no slot of the
 * ring. All downloads share one budget; past that, or past 2 MiB, a body goes on in a spool file. */
#pragma once

#include <stdatomic.h>

#include "base/buf.h"

enum { DOWNLOAD_BUDGET = 64 * MIB };

/* What all downloads share, in whichever thread. Set the first two before any body can be spooled. */
struct download_pool {
    const char *directory;       /* of the spool files */
    _Atomic uint64_t last_spool; /* new files get the numbers above this */
    _Atomic size_t in_memory;
    _Atomic uint64_t received; /* see fetch_take_received() */
};

/* All zeros is empty. It needs its `pool` before anything is added. */
struct download {
    struct download_pool *pool;
    struct buf memory; /* the bytes after those in the spool file */
    uint64_t size;
    uint64_t spool; /* the file's number, or 0 */
    bool stays_in_memory;
};

/* Says how large the body claims to be, or -1 if it does not say. */
void download_expect(struct download *download, int64_t size);
void download_add(struct download *download, struct str bytes);

/* Moves all that is in memory to the spool file. */
void download_spool(struct download *download);

/* Leaves all zeros. The spool file is removed too, unless someone else has taken it over. */
void download_free(struct download *download, bool keep_spool);
