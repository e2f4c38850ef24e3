/* partition - which node of a cluster owns a URL, and what this node must tell the others.
 *
 * Another node's URL has a row in the state URL_ELSEWHERE, with the best route that was sent to its owner. So
 * it is sent once, and again only with a better route. Until a directory has joined its cluster, all its
 * seeds count as elsewhere and nothing is posted, so a node that is refused can try again with other options.
 */
#pragma once

#include "store/message.h"

static inline bool partition_is_on(const struct totals *totals)
{
    return totals->partition.directory != 0;
}

static inline bool partition_has_joined(const struct totals *totals)
{
    return totals->partition.nodes != 0;
}

/* The node, from 1, that has this hostname's registered domain. It may never change. */
uint32_t partition_owner(struct str hostname, uint32_t nodes);

/* Always false for a crawl on one machine. */
bool partition_is_foreign(const struct txn *txn, const struct url *url);

/* Whether a seed that this node owns has been fetched, or is still to be tried. */
bool partition_has_good_seed(struct txn *txn);

/* These put a message into the outbox, and inbox.h takes it in at the other node. Each does nothing outside a
 * cluster. */
void partition_post_link(struct txn *txn, const struct url *url, const struct route *route);
void partition_post_seed(struct txn *txn, const struct url *url);
void partition_post_scope(struct txn *txn, const struct url *url, bool only_itself);

/* Posts again every seed, link and widening of the scope that this node knows. It renews the transaction as
 * it goes. */
void partition_post_all(struct txn *txn);
