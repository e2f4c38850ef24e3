/* signals - what the stored robots.txt of a URL's origin says against the use of its pages for AI.
 * All zeros is ready for use. */
#pragma once

#include "archive/reader.h"

enum { SIGNALS_CACHED = 256 };

struct signals {
    /* Private. */
    struct signals_of_origin {
        uint64_t page; /* the fetch id of a robots.txt */
        struct robots *rules;
    } cache[SIGNALS_CACHED];
    struct reader reader;
};

/* Adds to `*opt_out`, a set of enum opt_out, by the file as it was after `pass`, or today for 0. An origin
 * whose robots.txt was not fetched adds nothing. False if the file is damaged, so that it cannot be told. */
bool signals_find(struct signals *signals, struct txn *txn, const struct url *url, struct str agent,
                  uint32_t pass, unsigned *opt_out);

void signals_free(struct signals *signals);
