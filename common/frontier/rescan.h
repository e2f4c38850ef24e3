/* rescan - go over all URLs after the rules have changed or a new pass has begun, and queue what is now owed.
 *
 * A rescan takes many transactions. Its place is in the totals, so after a kill anyone can finish it, and the
 * crawl cannot finish before it has. */
#pragma once

#include "frontier/rules.h"

/* Asks for a rescan of the URLs that failed or were skipped for these reasons, given as REASON_BITs.
 * Whatever the rules refused is judged again by any rescan. */
void rescan_ask(struct txn *txn, unsigned reasons);

/* Begins a pass, in which all that was fetched or tried is due again. */
void rescan_new_pass(struct txn *txn);

/* Finishes any rescan, renewing the write transaction as it goes. */
void rescan_run(struct txn *txn, const struct frontier_rules *rules);

/* Queues the URLs that failed for a transient cause, renewing the write transaction as it goes. */
void rescan_transients(struct txn *txn);

/* For when the scope has grown on a hostname or its whole domain: sweeps their URLs, judging each again. The
 * work is bounded. What it leaves undone goes to a rescan, which the spider runs when the queue is empty. */
void rescan_near(struct txn *txn, struct scope *scope, struct str hostname, bool whole_domain);
