/* listing - the long lists of a report, which a scan writes once and requests read a page at a time.
 *
 * A scan's output is a JSON object, and then for each list a line "NAME TOTAL" and a line for each row. */
#pragma once

#include "base/buf.h"

/* Set the name, and leave the rest zeros. */
struct listing {
    const char *name;
    uint64_t total;
    struct buf rows;
};

/* Counts a row, and returns where to write it as a JSON object. NULL once the list is as long as it may be.
 */
struct buf *listing_add(struct listing *listing);

/* Appends the list to a scan's output, after its object, and frees it. */
void listing_finish(struct listing *listing, struct buf *out);

struct listing_page {
    struct str name;
    uint64_t from, count;
};

/* Adds the scan's object as the member "result". If it has that list, the object gains "rows", "total",
 * "kept" (how many of the total can be paged through) and "more". */
void listing_add_page(struct buf *out, struct str output, struct listing_page page);
