/* partition - a node's part of a crawl that a cluster shares: whose a URL is, and what the others must be
 * told.
 *
 * Another node's URL has a row in the state URL_ELSEWHERE, with the best way that its owner is known to have.
 * So it is sent once, and again only by a better way. Until a directory has been let into its cluster, all
 * its seeds are elsewhere and nothing is posted: one that is refused can try again with other options. */
#pragma once

#include "frontier/frontier.h"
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

/* Takes in what another node has sent. Doing so twice changes nothing. It may ask for a rescan.
 * False, with nothing changed, if its URLs make no sense. */
bool partition_receive(struct txn *txn, const struct frontier_rules *rules, const struct message *message);

/* Whether a seed that this node owns has been fetched, or is still to be tried. */
bool partition_has_good_seed(struct txn *txn);

/* What the relay last heard of all nodes. The getter returns a view, which may be empty. */
struct str partition_roster(struct txn *txn);
void partition_put_roster(struct txn *txn, struct str roster);

/* For frontier.c. Each does nothing outside a cluster. */
void partition_post_link(struct txn *txn, const struct url *url, const struct route *route);
void partition_post_seed(struct txn *txn, const struct url *url);
void partition_post_scope(struct txn *txn, const struct url *url);
