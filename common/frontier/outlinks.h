/* outlinks - carry the links of a batch of pages to the frontier, doing all that can be done before the write
 * lock is taken.
 *
 *     for each page:  outlinks_begin(), outlinks_take() for each reference, outlinks_judge()
 *     under the lock: outlinks_commit() for each page
 *     afterwards:     outlinks_reset()
 */
#pragma once

#include "base/spill.h"
#include "frontier/forward.h"
#include "frontier/frontier.h"
#include "frontier/seen.h"

/* All zeros is empty. Long lists go to a file, so a page with a million links takes no more memory than any
 * other. */
struct outlinks {
    struct seen seen;
    uint64_t found, kept; /* references taken, and links that wait for the commit, since the last reset */

    /* Private. */
    struct route routes[REFERENCE_SITEMAP + 1]; /* from the latest page, by each kind of reference */
    struct spill taken;                         /* of the latest page */
    struct spill judged;                        /* of the batch */
    struct buf resolved, bare, routed, canonical;
};

/* One page of the batch. */
struct page_links {
    /* Set by the caller. */
    uint64_t id; /* of the page's URL */
    struct url url;
    struct route route;
    enum follow_level follow;
    struct redirect_times times;
    struct document
        *document; /* that the references come from; needed until outlinks_judge(), and may be NULL */
    bool has_cookies;
    const struct conf *conf; /* tells on which hosts a hash route is a page */
    bool nofollow; /* may be set until outlinks_judge(); what a browser loads unasked is still followed */

    /* Set here. */
    bool too_long;        /* a link was passed over for its length */
    bool held_back;       /* nofollow has kept a link from the crawl that it would have followed */
    struct url canonical; /* that the page names; empty if none. It lasts until the next page is begun */

    /* Private. */
    struct outlinks *outlinks;
    bool is_guessing;
    size_t start, end; /* in `judged` */
    struct forward_page forward;
    bool opens_folder;
};

void outlinks_begin(struct outlinks *outlinks, struct page_links *page);

/* A reference_callback for the page that was begun last. It resolves what has not been seen lately. */
bool outlinks_take(void *page, const struct reference *reference);

/* For a robots.txt that names no sitemap, in place of outlinks_take(): see sitemap_guess.h. */
void outlinks_guess_sitemap(struct page_links *page);

/* Ends the page: judges its links in a read transaction of its own, and keeps those that tell something new.
 */
void outlinks_judge(struct page_links *page, struct store *store, const struct frontier_rules *rules);

/* Offers the page's links to the frontier. It may renew the transaction, which rules_write() began. */
void outlinks_commit(const struct page_links *page, struct txn *txn, const struct frontier_rules *rules);

void outlinks_reset(struct outlinks *outlinks);
void outlinks_free(struct outlinks *outlinks);
