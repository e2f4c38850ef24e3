#include "frontier/frontier.h"

#include "base/clock.h"
#include "frontier/cookie_wall.h"
#include "frontier/partition.h"
#include "frontier/rescan.h"
#include "store/origins.h"
#include "store/queue.h"

static bool widens_scope(const struct route *route)
{
    return (route->flags & ROUTE_FROM_SEED) && route->hops <= ROUTE_MAX_HOPS;
}

bool frontier_widen(struct txn *txn, const struct frontier_rules *rules, const struct url *url)
{
    enum scope_growth growth = scope_widen(rules->scope, txn, url);
    if (growth != SCOPE_GREW_NOT)
        rescan_near(txn, rules->scope, url_hostname(url), growth == SCOPE_GREW_ON_DOMAIN);
    return growth != SCOPE_GREW_NOT;
}

/* Every redirect is recorded, even to a known URL, because cookie_wall.h looks for loops. */
bool frontier_judge(struct txn *txn, const struct frontier_rules *rules, struct found_url *link)
{
    return admission_judge(txn, rules->scope, link) || link->route.step == ROUTE_REDIRECT ||
           widens_scope(&link->route);
}

void frontier_offer(struct txn *txn, const struct frontier_rules *rules, const struct found_url *link,
                    struct redirect_times times)
{
    uint64_t last_message = txn->totals.partition.last_message;
    if (widens_scope(&link->route) && frontier_widen(txn, rules, &link->url))
        partition_post_scope(txn, &link->url);
    uint64_t id = admission_add(txn, rules->scope, *link);
    if (link->route.step != ROUTE_REDIRECT)
        return;

    /* If the target is another node's, that node needs this redirect to see a loop, even if it knows the URL.
     */
    struct url_entry target;
    urls_need(txn, id, &target);
    if (target.row.state == URL_ELSEWHERE && txn->totals.partition.last_message == last_message)
        partition_post_link(txn, &link->url, &link->route);
    cookie_wall_take_redirect(txn, id, &link->url, &link->route, times);
}

void frontier_add(struct txn *txn, const struct frontier_rules *rules, const struct url *url,
                  const struct route *route)
{
    frontier_offer(txn, rules, &(struct found_url){*url, .route = *route},
                   (struct redirect_times){clock_wall(), clock_wall()});
}

bool frontier_add_seed(struct txn *txn, const struct frontier_rules *rules, const struct url *url)
{
    /* There is nothing to revive before the first run, or if a rescan of all URLs is still to begin. */
    const struct totals *totals = &txn->totals;
    bool may_revive = (totals->run || totals->reasons[REASON_SCOPE]) && totals->rescan_from != 1;
    bool grew =
        may_revive ? frontier_widen(txn, rules, url) : scope_widen(rules->scope, txn, url) != SCOPE_GREW_NOT;
    struct found_url seed = {*url, .route = {.step = ROUTE_SEED, .flags = ROUTE_FROM_SEED}};
    struct url_entry entry;
    urls_need(txn, admission_add(txn, rules->scope, seed), &entry);
    if (entry.row.flags & URL_SEED)
        return grew;
    entry.row.flags |= URL_SEED;
    urls_save(txn, &entry);
    origins_add_seed(txn, url);
    partition_post_seed(txn, url);
    return true;
}

bool frontier_finish(struct txn *txn, enum crawl_limit limit)
{
    bool owed = queue_length(txn) > 0 || txn->totals.rescan_from;
    txn->totals.finished = !owed || limit != LIMIT_NONE;
    txn->totals.limit = owed ? limit : LIMIT_NONE;
    return txn->totals.finished;
}
