#include "frontier/frontier.h"

#include "base/clock.h"
#include "frontier/cookie_wall.h"
#include "frontier/drop_param.h"
#include "frontier/forward.h"
#include "frontier/junk/learn.h"
#include "frontier/partition.h"
#include "frontier/rescan.h"
#include "store/origins.h"
#include "store/queue.h"
#include "store/tasks.h"

static bool widens_scope(const struct route *route)
{
    return (route->flags & ROUTE_FROM_SEED) && route->hops <= ROUTE_MAX_HOPS;
}

bool frontier_widen(struct txn *txn, const struct frontier_rules *rules, const struct url *url,
                    bool only_itself)
{
    enum scope_growth growth = scope_widen(rules->scope, txn, url, only_itself);
    if (growth != SCOPE_GREW_NOT)
        rescan_near(txn, rules->scope, url_hostname(url), growth == SCOPE_GREW_ON_DOMAIN);
    if (growth == SCOPE_GREW_ON_HOST) {
        struct buf twin = {0};
        scope_add_twin(&twin, url_hostname(url));
        rescan_near(txn, rules->scope, buf_str(&twin), false);
        buf_free(&twin);
    }
    return growth != SCOPE_GREW_NOT;
}

void frontier_open(struct txn *txn, const struct frontier_rules *rules, const struct url *url,
                   bool only_itself)
{
    if (frontier_widen(txn, rules, url, only_itself))
        partition_post_scope(txn, url, only_itself);
}

/* Makes `bare` the link without the parameters of `drop-param`, if it has any. They stay in a URL that has a
 * row with them already, and where the site insists on them by a redirect from the bare URL. */
static bool drop_params(struct txn *txn, const struct frontier_rules *rules, const struct found_url *link,
                        struct buf *text, struct found_url *bare)
{
    struct url url;
    struct url_entry known;
    if (!drop_param_apply(text, rules->scope->conf, &link->url, &url) ||
        urls_find_exact(txn, &link->url, &known))
        return false;
    *bare = (struct found_url){url, .route = link->route};
    return link->route.step != ROUTE_REDIRECT || !urls_find_exact(txn, &url, &known) ||
           (known.id != link->route.via && known.row.status / 100 != 3);
}

bool frontier_would_queue(struct txn *txn, const struct frontier_rules *rules, const struct found_url *link)
{
    struct buf text = {0};
    struct found_url bare;
    struct url_entry known;
    link = drop_params(txn, rules, link, &text, &bare) ? &bare : link;
    bool would = (!urls_find_exact(txn, &link->url, &known) || (known.row.flags & URL_OUT_OF_RULES)) &&
                 !scope_judge(rules->scope, txn, &link->url, &link->route).reason;
    buf_free(&text);
    return would;
}

/* Every redirect is recorded, even to a known URL, because cookie_wall.h looks for loops. */
bool frontier_judge(struct txn *txn, const struct frontier_rules *rules, struct found_url *link)
{
    return admission_judge(txn, rules->scope, link) || link->route.step == ROUTE_REDIRECT ||
           widens_scope(&link->route);
}

static uint64_t add_link(struct txn *txn, const struct frontier_rules *rules, const struct found_url *link,
                         struct redirect_times times)
{
    uint64_t last_message = txn->totals.partition.last_message;
    if (widens_scope(&link->route))
        frontier_open(txn, rules, &link->url, forward_opens_only_itself(&link->url, &link->route));
    uint64_t id = admission_add(txn, rules->scope, *link);
    /* Only its owner will know whether it pays, so the page gets the benefit of the doubt. */
    if (txn->totals.partition.last_message != last_message && !url_query(&link->url).len)
        learn_credit(txn, link->route.via);
    if (link->route.step != ROUTE_REDIRECT)
        return id;

    /* If the target is another node's, that node needs this redirect to see a loop, even if it knows the URL.
     */
    struct url_entry target;
    urls_need(txn, id, &target);
    if (target.row.state == URL_ELSEWHERE && txn->totals.partition.last_message == last_message)
        partition_post_link(txn, &link->url, &link->route);
    rescan_redirect_target(txn, &target);
    cookie_wall_take_redirect(txn, id, &link->url, &link->route, times);
    return id;
}

void frontier_offer(struct txn *txn, const struct frontier_rules *rules, const struct found_url *link,
                    struct redirect_times times)
{
    struct buf text = {0};
    struct found_url bare;
    if (drop_params(txn, rules, link, &text, &bare))
        urls_add_alias(txn, &link->url, add_link(txn, rules, &bare, times));
    else
        add_link(txn, rules, link, times);
    buf_free(&text);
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
    struct url_entry entry;
    bool is_known_page = urls_find_exact(txn, url, &entry) && entry.row.page && entry.row.status / 100 != 3;
    bool only_itself = !is_known_page && forward_opens_only_itself(url, &(struct route){0});
    bool grew = may_revive ? frontier_widen(txn, rules, url, only_itself)
                           : scope_widen(rules->scope, txn, url, only_itself) != SCOPE_GREW_NOT;
    if (is_known_page && grew)
        partition_post_scope(txn, url, false);
    struct found_url seed = {*url, .route = {.step = ROUTE_SEED, .flags = ROUTE_FROM_SEED}};
    urls_need(txn, admission_add(txn, rules->scope, seed), &entry);
    if (entry.row.flags & URL_SEED)
        return grew;
    entry.row.flags |= URL_SEED;
    if (entry.row.reason == REASON_ADDRESS) /* as a seed it may open its range */
        urls_want_fetch(txn, &entry.row);
    urls_save(txn, &entry);
    origins_add_seed(txn, url);
    partition_post_seed(txn, url);
    return true;
}

bool frontier_finish(struct txn *txn, enum crawl_limit limit)
{
    bool owed = queue_length(txn) > 0 || tasks_renderings_owed(&txn->totals) || txn->totals.rescan_from;
    txn->totals.finished = !owed || limit != LIMIT_NONE;
    txn->totals.limit = owed ? limit : LIMIT_NONE;
    return txn->totals.finished;
}
