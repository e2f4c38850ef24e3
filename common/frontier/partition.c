#include "frontier/partition.h"

#include "frontier/rescan.h"
#include "store/table.h"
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

/* The owner tells everyone, and everyone tells the owner. So the stream has each seed for each node, whoever
 * was given it and whichever disk is lost. */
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

/* The referrer gets a row, so that `via` and `why` can name it. Returns its id, or 0. */
static uint64_t note_referrer(struct txn *txn, const struct message *message, const struct url *url)
{
    struct route route = {
        .depth = message->referrer.depth, .step = ROUTE_LINK, .embeds = message->referrer.embeds};
    route.flags = route.embeds ? ROUTE_ASSET : 0; /* it may be one, so its owner must hear of a link to it */
    struct url_entry entry = {.url = *url};
    struct url_row *row = &entry.row;
    bool is_known = urls_find(txn, url, &entry);
    bool is_noted = row->state == URL_ELSEWHERE && !route_is_shorter(&route, &row->route);
    if (is_noted || row->origin || (row->flags & URL_SEED) || !partition_is_foreign(txn, url))
        return entry.id;
    *row = (struct url_row){route, .pass = txn->totals.pass, .state = URL_ELSEWHERE,
                            .follow = message->referrer.follow};
    (is_known ? urls_save : urls_add)(txn, &entry);
    return entry.id;
}

static void receive_seed(struct txn *txn, const struct frontier_rules *rules, const struct url *url)
{
    frontier_widen(txn, rules, url);
    if (!frontier_add_seed(txn, rules, url))
        return;
    txn->totals.generation++;
    if (txn->totals.reasons[REASON_ADDRESS])
        rescan_ask(txn, REASON_BIT(REASON_ADDRESS));
}

static void receive_link(struct txn *txn, const struct frontier_rules *rules, const struct message *message,
                         const struct url *url, const struct url *referrer)
{
    struct route route = message->route;
    route.handed_over = true;
    if (!frontier_would_change(txn, url, &route))
        return;
    route.via = message->referrer.url.len ? note_referrer(txn, message, referrer) : 0;
    if (!route.via && route.step != ROUTE_SEED)
        route.step = ROUTE_LINK; /* a chain of redirects is followed back without a check */
    frontier_add(txn, rules, url, &route);
}

static bool read_url(struct buf *text, struct str sent, struct url *url)
{
    return url_resolve(text, NULL, sent, NULL, url) == URL_OK && !url_userinfo(url).len;
}

bool partition_receive(struct txn *txn, const struct frontier_rules *rules, const struct message *message)
{
    struct buf url_text = {0}, referrer_text = {0};
    struct url url, referrer;
    bool is_sound =
        read_url(&url_text, message->url, &url) &&
        (!message->referrer.url.len || read_url(&referrer_text, message->referrer.url, &referrer));
    if (is_sound && message->kind == MESSAGE_SCOPE)
        frontier_widen(txn, rules, &url);
    else if (is_sound && message->route.step == ROUTE_SEED)
        receive_seed(txn, rules, &url);
    if (is_sound && message->kind == MESSAGE_LINK)
        receive_link(txn, rules, message, &url, &referrer);
    buf_free(&url_text);
    buf_free(&referrer_text);
    return is_sound;
}

bool partition_has_good_seed(struct txn *txn)
{
    for (struct url_entry seed = {0}; urls_next_seed(txn, &seed);)
        if (seed.row.state == URL_FETCHED || seed.row.state == URL_QUEUED)
            return true;
    return false;
}

struct str partition_roster(struct txn *txn)
{
    struct str roster = {0};
    table_get(txn, TABLE_META, key_of_name("roster"), &roster);
    return roster;
}

void partition_put_roster(struct txn *txn, struct str roster)
{
    TABLE_PUT(txn, TABLE_META, key_of_name("roster"), roster);
}
