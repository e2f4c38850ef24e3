/* unchanged - tell whether a response has the body that its URL had before, so that it is not stored again.
 */
#pragma once

#include "archive/reader.h"
#include "proc/crawl.h"
#include "proc/record.h"

/* All zeros is ready for use. */
struct unchanged {
    struct reader old, fresh;
    struct packer *packer;
};

struct sameness {
    uint64_t owner;            /* the fetch that holds the same body, or 0 */
    bool is_damaged;           /* its copy of the body is, so store the pieces again under its id */
    enum page_packing packing; /* of those pieces */
};

/* Bodies are the same if they are once decoded: a gzip header has a date. The old body is verified, so that
 * each pass finds what has been damaged since the last. */
struct sameness unchanged_body(struct unchanged *unchanged, struct crawl *crawl, const struct record *record,
                               struct hash128 digest);

void unchanged_free(struct unchanged *unchanged);
