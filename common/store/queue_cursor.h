/* queue_cursor - hands out an origin's queued URLs, each once, the most urgent band first. It only reads.
 *
 * A URL that moves to another band gets a new entry there, even while it is being fetched. So the cursor
 * remembers which of its URLs may not be settled yet, and passes over their new entries. */
#pragma once

#include "store/urls.h"

/* All zeros is the start of the queue. */
struct queue_cursor {
    uint64_t passed[BAND_COUNT]; /* the sequence number of the last entry that was read in each band */
    struct queue_taken *taken;
    uint32_t count, room;
};

/* False if the origin has nothing more just now. */
bool queue_cursor_take(struct txn *txn, uint32_t origin, struct queue_cursor *cursor,
                       struct url_entry *entry);

/* How many of the URLs that it has handed out are not settled yet. */
uint32_t queue_cursor_unsettled(struct txn *txn, struct queue_cursor *cursor);

/* Frees the cursor's memory, and returns it to the start. */
void queue_cursor_reset(struct queue_cursor *cursor);
