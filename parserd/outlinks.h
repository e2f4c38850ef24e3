/* harvest - the links of a batch that are news, resolved and each with its way, until they are committed. */
#pragma once

#include "base/spill.h"
#include "frontier/frontier.h"
#include "parserd/seen.h"

/* All zeros is empty. It spills, so a page with a million links takes no more memory than any other. */
struct harvest {
    struct seen seen;
    struct spill links;
    struct buf resolved, bare;
    uint64_t found, kept; /* since the last reset */
};

/* One page's part of it. The caller sets the first fields. */
struct sheaf {
    uint64_t id; /* of the page's URL */
    struct url url;
    struct way way;
    enum reach reach;
    struct redirect_times times;
    bool has_cookies;
    bool nofollow; /* it may be set until the sheaf ends; what a browser loads unasked is still followed */

    struct harvest *harvest;
    size_t start, end;
    size_t link_count; /* as written, without the embeds */
    bool too_long;     /* a link was passed over for its length */
};

void harvest_begin(struct harvest *harvest, struct sheaf *sheaf);

/* A reference_callback, for the latest sheaf. */
bool harvest_take(void *sheaf, const struct reference *reference);

/* Ends a sheaf, before the next begins. */
void harvest_end(struct sheaf *sheaf);

/* Gives the sheaf's links to the frontier. It may renew the transaction. */
void harvest_commit(const struct sheaf *sheaf, struct txn *txn, const struct frontier_rules *rules);

void harvest_reset(struct harvest *harvest);
void harvest_free(struct harvest *harvest);
