/* ticker - the progress line that `crawl` shows on a terminal. Without a terminal it does nothing. */
#pragma once

#include "proc/crawl.h"

struct ticker {
    struct crawl *crawl; /* NULL if there is no terminal */
    struct ring *ring;
    int64_t shown_at;
    uint64_t responses, bytes; /* the totals at `shown_at` */
    double page_rate, byte_rate;
};

void ticker_start(struct ticker *ticker, struct crawl *crawl, struct ring *ring);

/* Redraws the line if that is due. Returns the time of the next redraw, or UNLIMITED. */
int64_t ticker_show(struct ticker *ticker, int64_t now);

/* Erases the line, so that a message can be printed. */
void ticker_clear(const struct ticker *ticker);
