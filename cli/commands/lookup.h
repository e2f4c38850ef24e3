/* lookup - find the URL that the user typed among those of a crawl. */
#pragma once

#include "proc/crawl.h"
#include "store/urls.h"

/* `entry->url` becomes a view of `text`: the stored spelling, or what was typed if the crawl does not know
 * it. What is no URL at all is fatal. */
bool lookup_find(struct txn *txn, const char *typed, struct buf *text, struct url_entry *entry);

/* An unknown URL is fatal too. */
void lookup_need(struct txn *txn, const char *typed, struct buf *text, struct url_entry *entry);

struct lookup_unknown {
    struct buf sentence;    /* for the user */
    struct buf nofollow_on; /* a page that links to it and says nofollow, or empty */
    enum reason reason;     /* for which a link to it would be skipped; `crawl->scope` has the rule */
};

/* Says why the crawl has not met a URL, and what would become of a link to it. It renews the transaction. The
 * caller frees both bufs. */
void lookup_explain_unknown(struct lookup_unknown *unknown, struct crawl *crawl, struct txn *txn,
                            const struct url *url);
