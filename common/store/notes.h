/* notes - a URL's attempts that gave no page: retries, failures, and the spider's reasons for a skip. */
#pragma once

#include "store/store.h"

struct note_row {
    int64_t time; /* wall */
    int64_t duration;
    uint32_t pass;
    uint16_t status; /* if there was a response */
    uint8_t reason;  /* enum reason */
    uint8_t final;   /* or else it was tried again */
};

struct note {
    uint64_t id; /* a fetch id, so notes and pages sort together */
    struct note_row row;
    struct str detail; /* a view; it may hold text from the web */
};

/* Moves to the URL's note after `note->id`, the oldest first. Start at 0. */
bool notes_next(struct txn *txn, uint64_t url, struct note *note);

/* False if the URL has none. */
bool notes_last(struct txn *txn, uint64_t url, struct note *note);

void notes_put(struct txn *txn, uint64_t url, const struct note *note);
