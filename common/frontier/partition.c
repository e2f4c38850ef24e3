#include "frontier/partition.h"

#include "base/hash.h"
#include "frontier/forward.h"
#include "web/url/domain.h"

/* Few enough that the workers of a running crawl soon get the write lock again. */
enum { URLS_AT_ONCE = 20000 };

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

void partition_post_scope(struct txn *txn, const struct url *url, bool only_itself)
{
    if (txn->totals.partition.nodes > 1)
        message_post(
            txn, MESSAGE_TO_ALL,
            &(struct message){MESSAGE_SCOPE, url->text, .route = {.flags = only_itself ? ROUTE_ITSELF : 0}});
}

/* `url` is a copy, since a view of the store does not outlast a write. */
static void post_again(struct txn *txn, const struct url_row *row, const struct url *url)
{
    bool has_opened_folder = row->page && row->status / 100 != 3 && !(row->route.flags & ROUTE_ITSELF);
    if (row->flags & URL_SEED)
        partition_post_seed(txn, url);
    if ((row->route.flags & ROUTE_FROM_SEED) && row->route.hops <= ROUTE_MAX_HOPS)
        partition_post_scope(txn, url, !has_opened_folder && forward_opens_only_itself(url, &row->route));
    /* A row without a `via` is for a page that its own node has named as a referrer. */
    if (row->state == URL_ELSEWHERE && row->route.via)
        partition_post_link(txn, url, &row->route);
}

void partition_post_all(struct txn *txn)
{
    struct buf text = {0};
    for (struct url_entry entry = {0}; urls_next(txn, &entry);) {
        text.len = 0;
        buf_add(&text, entry.url.text);
        entry.url.text = buf_str(&text);
        post_again(txn, &entry.row, &entry.url);
        if (entry.id % URLS_AT_ONCE == 0)
            store_renew(txn);
    }
    buf_free(&text);
}

bool partition_has_good_seed(struct txn *txn)
{
    for (struct url_entry seed = {0}; urls_next_seed(txn, &seed);)
        if (seed.row.state == URL_FETCHED || seed.row.state == URL_QUEUED)
            return true;
    return false;
}
