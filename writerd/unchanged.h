/* unchanged - tell whether a response has the body that its URL had before, so that it is not stored again.
 */
#pragma once

#include "archive/reader.h"
#include "proc/crawl.h"
#include "proc/record.h"

/* All zeros is ready for use. */
struct unchanged {
    struct reader old, fresh;
};

/* The fetch that holds the same body, or 0. Bodies are the same if they are once decoded: a gzip header has a
 * date. */
uint64_t unchanged_body(struct unchanged *unchanged, struct crawl *crawl, const struct record *record,
                        struct hash128 digest);

void unchanged_free(struct unchanged *unchanged);
