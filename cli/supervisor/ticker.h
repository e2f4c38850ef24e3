/* ticker - the live line that `crawl` keeps on a terminal. Elsewhere it does nothing, and wakes nobody. */
#pragma once

#include "proc/crawl.h"

struct ticker {
    struct crawl *crawl; /* NULL if there is no terminal */
    struct ring *ring;
    int64_t shown_at;
    uint64_t responses, bytes; /* then */
    double page_rate, byte_rate;
};

void ticker_start(struct ticker *ticker, struct crawl *crawl, struct ring *ring);

/* Returns when it wants to be called again, or UNLIMITED. */
int64_t ticker_show(struct ticker *ticker, int64_t now);

/* Makes room for a message. */
void ticker_clear(const struct ticker *ticker);
