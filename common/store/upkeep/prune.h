/* prune - delete versions of URLs, with their bodies, notes, tasks and derived rows. copy.h gives the space
 * back.
 *
 * Each URL changes in one transaction, so the store is sound after a kill, and the same call finishes the
 * work. No crawl may be running, and no fetch may be unsettled. It shows its progress. */
#pragma once

#include "store/urls.h"

struct prune {
    /* Each URL keeps the responses of its latest `keep` passes, and the earlier ones that those depend on:
     * the response that a 304 confirms, and those that hold a shared body or rendering. With 0 it keeps
     * nothing. */
    uint64_t keep;
    bool is_dry_run; /* only count */

    /* Either may be NULL. The second is called for each chosen URL once it has been dealt with. It may change
     * and save the row, and renew the transaction. */
    bool (*chooses)(void *context, const struct url_entry *entry);
    void (*after)(void *context, struct txn *txn, uint64_t url, uint64_t versions);
    void *context;

    /* What was removed. */
    uint64_t urls, versions;
    uint64_t bytes; /* as stored */
};

void prune_run(struct prune *prune, struct store *store);
