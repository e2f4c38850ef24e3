/* rescan - go over all URLs after the rules have changed or a new pass has begun, and queue what is now owed.
 *
 * A rescan takes many transactions. Its place is in the totals, so after a kill anyone can finish it, and the
 * crawl cannot finish before it has. */
#pragma once

#include "frontier/rules.h"
#include "store/urls.h"

/* Among REASON_BITs, this asks for the pages that were cut by a lower max-page-size than today's. */
#define RESCAN_CUT_PAGES (1U << 31)

/* Likewise: every stored page is to be offered to the renderers. */
#define RESCAN_RENDERING (1U << 30)

/* Asks for a rescan of the URLs that failed or were skipped for these reasons, given as REASON_BITs.
 * Whatever the rules refused is judged again by any rescan. */
void rescan_ask(struct txn *txn, unsigned reasons);

/* Begins a pass. Nothing is due in it until the caller queues some URLs, or calls rescan_whole_pass(). */
void rescan_new_pass(struct txn *txn);

/* Asks for a rescan that queues all that was fetched or tried in earlier passes, and not yet in this one. */
void rescan_whole_pass(struct txn *txn);

/* Whether a pass takes in this URL: the rules let it in, and it is not another node's. */
bool rescan_may_fetch(const struct url_row *row);

/* Queues the URL that a redirect leads to, if the pass is partial and has not had it. So a recrawl of /docs
 * fetches /docs/ too. */
void rescan_redirect_target(struct txn *txn, struct url_entry *target);

/* Finishes any rescan, renewing the write transaction as it goes. */
void rescan_run(struct txn *txn, const struct frontier_rules *rules);

/* For a URL whose fetch began under the limit `max_size`, after each part of it is settled. If max-page-size
 * has been raised since, the rescan came too early to see that the page is cut. */
void rescan_cut_in_flight(struct txn *txn, const struct scope *scope, uint64_t url, uint64_t max_size);

/* Queues the URLs that failed for a transient cause, renewing the write transaction as it goes. */
void rescan_transients(struct txn *txn);

/* For when the scope has grown on a hostname or its whole domain: sweeps their URLs, judging each again. The
 * work is bounded. What it leaves undone goes to a rescan, which the spider runs when the queue is empty. */
void rescan_near(struct txn *txn, struct scope *scope, struct str hostname, bool whole_domain);
