/* trial - keep the spider from running far ahead of the parsers on a shape of URL that may be junk.
 *
 * A fast server can answer hundreds of requests before the first of its pages has been judged. So after a few
 * URLs of such shapes, an origin waits until the first of them has settled. */
#pragma once

#include "store/urls.h"

/* Of one origin. All zeros to begin with. */
struct trial {
    uint64_t marks[2]; /* the ids of the URLs that began the last two rounds */
    uint64_t latest;   /* the id of the last URL that was let through */
    uint32_t count;    /* in this round */
    int64_t waiting_since;
};

/* 0 if the URL may be fetched now, or else when to ask again. The wait is bounded, so a slow page does not
 * hold up its origin for long. */
int64_t trial_wait_until(struct trial *trial, struct txn *txn, uint64_t url, int64_t now);
