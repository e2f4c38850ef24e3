/* quota - how much of max-pages, max-bytes and max-duration this pass has used.
 * A page is counted when its transfer begins, and given back if none comes of it, so no limit is overshot. */
#pragma once

#include "spiderd/spider.h"

struct quota *quota_new(struct spider *spider);

/* Takes up the counts of the earlier runs. */
void quota_begin_run(struct quota *quota);
void quota_follow_settings(struct quota *quota);

/* With nothing in flight or in the ring, the store's count is the exact one. */
void quota_settle(struct quota *quota, const struct totals *totals);

enum crawl_limit quota_limit_reached(const struct quota *quota);

/* The pages of a [host] section that has a max-pages of its own. It lasts as long as the budget. */
struct section_quota {
    int64_t pages, in_flight;
    struct list waiters; /* hosts that wait to see whether a page is given back */
};

/* NULL if these options have no such limit. */
struct section_quota *quota_of_section(struct quota *quota, const struct options *options);

/* `share` may be NULL. */
void quota_take_page(struct quota *quota, struct section_quota *section_quota);
void quota_end_page(struct quota *quota, struct section_quota *section_quota, bool fetched);
void quota_add_bytes(struct quota *quota, uint64_t bytes);

/* The clock stands still during a pause. */
void quota_count_time(struct quota *quota, bool running);
int64_t quota_elapsed(const struct quota *quota);

/* When max-duration will be reached, or UNLIMITED. */
int64_t quota_deadline(const struct quota *quota);
