/* member - let a directory into its cluster as one node, or say why not. */
#pragma once

#include "cluster/board.h"
#include "store/store.h"

/* In the transaction that stores new options: makes the directory a node if they say so. False if they would
 * change what is fixed once it has joined, or it has begun as a crawl of its own. */
bool member_follow_options(struct txn *txn, const struct options *old, const struct options *options,
                           struct error *error);

/* Finds or founds the crawl, and checks the options and the directory against its charter. `*crawl` becomes
 * the crawl's id. A conflict sets the connection's `is_hopeless`, so that nobody tries again. */
bool member_check_charter(struct nats *nats, const struct options *options, const struct totals *totals,
                          uint64_t *crawl);

/* Records that the directory is that node for good, and asks for a rescan, which queues the seeds that this
 * node owns. */
void member_admit(struct txn *txn, const struct options *options, uint64_t crawl);

/* A random id for a directory, a run or a crawl. It is never 0, and fits a JSON integer. */
uint64_t member_random_id(void);
