#include "frontier/partition.h"

#include "base/hash.h"
#include "web/url/domain.h"

uint32_t partition_owner(struct str hostname, uint32_t nodes)
{
    return (uint32_t)(hash_64(domain_of(hostname), 0) % nodes) + 1;
}

static uint32_t owner_of(const struct txn *txn, const struct url *url)
{
    return partition_owner(url_hostname(url), txn->totals.partition.nodes);
}

bool partition_is_foreign(const struct txn *txn, const struct url *url)
{
    return partition_is_on(&txn->totals) &&
           (!partition_has_joined(&txn->totals) || owner_of(txn, url) != txn->totals.partition.node);
}

void partition_post_link(struct txn *txn, const struct url *url, const struct route *route)
{
    if (!partition_has_joined(&txn->totals) || route->step == ROUTE_SEED)
        return;
    struct message message = {MESSAGE_LINK, url->text, .route = *route};
    struct url_entry referrer;
    if (urls_get(txn, route->via, &referrer)) {
        message.referrer.url = referrer.url.text;
        message.referrer.depth = referrer.row.route.depth;
        message.referrer.embeds = referrer.row.route.embeds;
        message.referrer.follow = referrer.row.follow;
    }
    message_post(txn, owner_of(txn, url), &message);
}

/* A node that is given a seed tells its owner, and the owner tells all nodes. So every node can read every
 * seed from the stream again, even if the node that was given it loses its disk. */
void partition_post_seed(struct txn *txn, const struct url *url)
{
    if (txn->totals.partition.nodes < 2)
        return;
    bool is_foreign = partition_is_foreign(txn, url);
    message_post(txn, is_foreign ? owner_of(txn, url) : MESSAGE_TO_ALL,
                 &(struct message){is_foreign ? MESSAGE_LINK : MESSAGE_SEED, url->text,
                                   .route = {.step = ROUTE_SEED, .flags = ROUTE_FROM_SEED}});
}

void partition_post_scope(struct txn *txn, const struct url *url)
{
    if (txn->totals.partition.nodes > 1)
        message_post(txn, MESSAGE_TO_ALL, &(struct message){MESSAGE_SCOPE, .url = url->text});
}

bool partition_has_good_seed(struct txn *txn)
{
    for (struct url_entry seed = {0}; urls_next_seed(txn, &seed);)
        if (seed.row.state == URL_FETCHED || seed.row.state == URL_QUEUED)
            return true;
    return false;
}
