/* outlinks - the links of a batch that are news, resolved and each with its way, until they are committed. */
#pragma once

#include "base/spill.h"
#include "frontier/frontier.h"
#include "parserd/seen.h"

/* All zeros is empty. It spills, so a page with a million links takes no more memory than any other. */
struct outlinks {
    struct seen seen;
    struct spill links;
    struct buf resolved, bare;
    uint64_t found, kept; /* since the last reset */
};

/* One page's part of it. The caller sets the first fields. */
struct page_links {
    uint64_t id; /* of the page's URL */
    struct url url;
    struct route route;
    enum follow_level follow;
    struct redirect_times times;
    bool has_cookies;
    bool nofollow; /* it may be set until the sheaf ends; what a browser loads unasked is still followed */

    struct outlinks *outlinks;
    size_t start, end;
    size_t link_count; /* as written, without the embeds */
    bool too_long;     /* a link was passed over for its length */
};

void outlinks_begin(struct outlinks *outlinks, struct page_links *page_links);

/* A reference_callback, for the latest sheaf. */
bool outlinks_take(void *page_links, const struct reference *reference);

/* Ends a sheaf, before the next begins. */
void outlinks_end(struct page_links *page_links);

/* Gives the sheaf's links to the frontier. It may renew the transaction. */
void outlinks_commit(const struct page_links *page_links, struct txn *txn,
                     const struct frontier_rules *rules);

void outlinks_reset(struct outlinks *outlinks);
void outlinks_free(struct outlinks *outlinks);
