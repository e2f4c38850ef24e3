/* budget - how much of max-pages, max-bytes and max-duration this pass has used.
 * A page is counted when its transfer begins, and given back if none comes of it, so no limit is overshot. */
#pragma once

#include "spiderd/spider.h"

struct budget *budget_new(struct spider *spider);

/* Takes up the counts of the earlier runs. */
void budget_begin_run(struct budget *budget);
void budget_follow_settings(struct budget *budget);

/* With nothing in flight or in the ring, the store's count is the exact one. */
void budget_settle(struct budget *budget, const struct tally *tally);

enum crawl_limit budget_limit_reached(const struct budget *budget);

/* The pages of a [host] section that has a max-pages of its own. It lasts as long as the budget. */
struct share {
    int64_t pages, in_flight;
    struct list waiters; /* hosts that wait to see whether a page is given back */
};

/* NULL if these options have no such limit. */
struct share *budget_share(struct budget *budget, const struct options *options);

/* `share` may be NULL. */
void budget_take_page(struct budget *budget, struct share *share);
void budget_end_page(struct budget *budget, struct share *share, bool fetched);
void budget_add_bytes(struct budget *budget, uint64_t bytes);

/* The clock stands still during a pause. */
void budget_count_time(struct budget *budget, bool running);
int64_t budget_elapsed(const struct budget *budget);

/* When max-duration will be reached, or UNLIMITED. */
int64_t budget_deadline(const struct budget *budget);
