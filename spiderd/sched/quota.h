/* quota - how much of max-pages, max-bytes and max-duration this pass has used.
 * A page is counted when its transfer begins, and given back if it fails, so no limit is overshot. */
#pragma once

#include "spiderd/sched/origin.h"

enum quota_limit { QUOTA_LEFT, QUOTA_PAGES, QUOTA_BYTES, QUOTA_DURATION };

struct page_count {
    int64_t pages;     /* with those in flight */
    int64_t in_flight; /* that may yet be given back */
};

/* For a [host] section that sets max-pages itself. It is shared with the sections that inherit the limit. */
struct section_quota {
    struct page_count used;
    struct list waiters; /* origins that wait to see whether a page is given back */
};

/* All zeros is a quota whose run has not begun. */
struct quota {
    int64_t pages, bytes;

    /* Private. */
    int64_t elapsed;
    int64_t counting_since; /* or 0 while the clock stands still */
    bool has_begun;
    struct section_quota *sections; /* by the index of a section */
    size_t section_count;
    uint64_t layout; /* a hash of which sections have a limit */
};

/* Takes up the counts of the pass's earlier runs, and starts the clock. */
void quota_begin_run(struct quota *quota, int64_t pages, int64_t bytes, int64_t elapsed, int64_t now);
void quota_free(struct quota *quota);

enum quota_limit quota_reached(const struct quota *quota, const struct options *global, int64_t now);

/* Call it for the first settings and after each change. If it returns true, other sections have a max-pages
 * than before, and their counts are zero: the caller must add to them what each origin has used. */
bool quota_follow_settings(struct quota *quota, const struct conf *conf);

/* The count that applies to an origin with these options, or NULL if only the whole crawl's does. */
struct section_quota *quota_of_section(struct quota *quota, const struct options *options);

/* `own` is the origin's count, from which a section's can be made again. */
void quota_take_page(struct quota *quota, const struct options *options, struct page_count *own);
void quota_end_page(struct quota *quota, const struct options *options, struct page_count *own, bool fetched);

/* Stops the clock for a pause, or starts it again. */
void quota_count_time(struct quota *quota, bool running, int64_t now);
int64_t quota_elapsed(const struct quota *quota, int64_t now);

/* When max-duration will be reached, or UNLIMITED. */
int64_t quota_deadline(const struct quota *quota, const struct options *global);
