/* record - what the spider puts in a slot. If that is too much for one, the slot names a spool file that has
 * it. */
#pragma once

#include "frontier/settle.h"
#include "proc/spool.h"
#include "shm/ring.h"

struct record {
    struct report report;
    struct page_row page; /* for a page or a hop */
    struct note_row note; /* for a retry, a failure or a skip */
    uint64_t spool;       /* the number of its file, or 0 */

    struct str url, request, head;
    struct str detail;          /* of the note */
    struct str domain, cookies; /* a registered domain, and its whole jar if this response changed it */
    struct str body;            /* `page.size` bytes */

    struct str mapping; /* private */
};

/* The texts are all the strs but the body. record_move_texts() copies them to `room`, in a row. */
size_t record_texts_size(const struct record *record);
void record_move_texts(struct record *record, char *room);

/* What it takes in a slot. */
size_t record_size(const struct record *record);

/* Copies it into a slot that the spider holds. False if the ring has no room for it just now. */
bool record_put(struct ring *ring, uint32_t slot, const struct record *record);

/* Makes `record` a view of the slot and of its spool file, until record_release(). */
void record_get(const struct ring *ring, uint32_t slot, const char *directory, struct record *record);
void record_release(struct record *record);

/* Lets the memory of a spooled body go once it has been read. It can still be read again. */
void record_page_out(const struct record *record);
