#include "frontier/frontier.h"

#include "base/clock.h"
#include "frontier/cookie_wall.h"
#include "frontier/partition.h"
#include "frontier/rescan.h"
#include "store/origins.h"
#include "store/queue.h"
#include "store/table.h"

/* Rows of one host that are judged again as its scope grows: a sweep that is always cheap, and the sum of the
 * others. */
enum { SMALL_SWEEP = 64, MOST_SWEPT = 1 << 16 };

static void note_robots(struct txn *txn, const struct url_entry *robots)
{
    struct origin_entry origin;
    origins_need(txn, robots->row.origin, &origin);
    origin.row.robots = robots->id;
    origin.row.robots_depth = (uint16_t)MIN(robots->row.route.depth, UINT16_MAX);
    origins_save(txn, &origin);
}

/* A robots.txt is as deep as the nearest URL of its host. The reparse carries a gain on to its sitemaps. */
static void shorten_robots(struct txn *txn, const struct origin_row *origin, const struct url_entry *near)
{
    if (near->row.route.depth >= origin->robots_depth)
        return;
    struct url_entry robots;
    urls_need(txn, origin->robots, &robots);
    robots.row.route = route_extend(&near->row.route, near->id, ROUTE_ROBOTS);
    robots.row.route_version++;
    urls_save(txn, &robots);
    note_robots(txn, &robots);
}

void frontier_add_robots(struct txn *txn, const struct url_entry *first)
{
    struct origin_entry origin;
    origins_need(txn, first->row.origin, &origin);
    shorten_robots(txn, &origin.row, first);
    if (origin.row.robots || first->row.due != DUE_FETCH)
        return;
    struct buf text = {0};
    struct url url = url_of_robots(&text, origin.name);

    struct url_entry robots = {.url = url};
    bool known = urls_find(txn, &url, &robots);
    if (robots.id != first->id)
        robots.row.route = route_extend(&first->row.route, first->id, ROUTE_ROBOTS);
    robots.row.route.role = ROLE_ROBOTS;
    robots.row.follow = FOLLOW_ALL;
    if (robots.row.due != DUE_FETCH)
        urls_want_fetch(txn, &robots.row);
    (known ? urls_save : urls_add)(txn, &robots);
    buf_free(&text);
    note_robots(txn, &robots);
}

static void skip(struct url_row *row, enum reason reason)
{
    row->state = URL_SKIPPED;
    row->reason = (uint8_t)reason;
    row->flags |= URL_OUT_OF_RULES;
}

/* A pass of 0 marks a seed whose owner is not known yet. */
static void hand_over(struct txn *txn, struct url_entry *entry)
{
    struct url_row *row = &entry->row;
    row->state = URL_ELSEWHERE;
    row->reason = REASON_NONE;
    row->flags &= (uint16_t)~URL_OUT_OF_RULES;
    row->pass = partition_has_joined(&txn->totals) ? txn->totals.pass : 0;
    partition_post_link(txn, &entry->url, &row->route);
}

static void save(struct txn *txn, struct url_entry *entry, const struct verdict *verdict)
{
    (entry->id ? urls_save : urls_add)(txn, entry);
    if (entry->row.origin && !verdict->reason && verdict->obey_robots)
        frontier_add_robots(txn, entry);
}

/* Takes the way as the URL's own, for one that no way has got past the rules yet. */
static void admit(struct txn *txn, struct url_entry *entry, const struct route *route,
                  const struct verdict *verdict)
{
    entry->row.route = *route;
    entry->row.route_version++;
    entry->row.follow = (uint8_t)verdict->follow;
    if (verdict->reason)
        skip(&entry->row, verdict->reason);
    else if (!route->handed_over && partition_is_foreign(txn, &entry->url))
        hand_over(txn, entry);
    else
        urls_want_fetch(txn, &entry->row);
    save(txn, entry, verdict);
}

/* Whether a way that the rules accept would tell anything new. */
static bool could_improve(const struct url_row *row, const struct route *route)
{
    return row->route.role != ROLE_ROBOTS &&
           (route_is_shorter(route, &row->route) || row->follow != FOLLOW_ALL ||
            route->role > row->route.role || (route->flags & ~row->route.flags & ROUTE_FROM_SEED));
}

/* Raising the version makes urls_save() ask for a reparse, which carries the gain on to the page's links. */
static void improve(struct txn *txn, struct url_entry *entry, const struct route *route,
                    const struct verdict *verdict)
{
    struct url_row *row = &entry->row;
    struct url_row old = *row;
    if (verdict->follow > row->follow ||
        (verdict->follow == row->follow && route_is_shorter(route, &row->route)))
        row->route = *route;
    row->follow = (uint8_t)MAX(row->follow, verdict->follow);
    row->route.role = MAX(old.route.role, route->role);
    row->route.flags |= (old.route.flags | route->flags) & ROUTE_FROM_SEED;
    if (memcmp(&old, row, sizeof old) == 0)
        return;
    row->route_version++;
    if (row->state == URL_ELSEWHERE)
        partition_post_link(txn, &entry->url, route);
    save(txn, entry, verdict);
}

static bool is_admitted(const struct url_row *row, const struct route *route)
{
    return !(row->flags & URL_OUT_OF_RULES) && !(row->state == URL_ELSEWHERE && route->handed_over);
}

static bool has_session(struct txn *txn, const struct url *url)
{
    struct buf *text = &txn->key;
    text->len = 0;
    url_percent_normalise(text, url->text);
    size_t whole = text->len;
    text->len = 0;
    url_key(text, url);
    return text->len < whole;
}

/* Rules often refuse session ids, and that must not hide the URL itself. */
static bool is_barer(struct txn *txn, const struct url *url, const struct url_entry *than)
{
    return !than->row.page && !str_equal(url->text, than->url.text) && has_session(txn, &than->url) &&
           !has_session(txn, url);
}

/* No fetch may be due. */
static void respell(struct txn *txn, const struct frontier_rules *rules, struct url_entry *entry,
                    const struct url *url)
{
    struct route route = entry->row.route;
    struct verdict verdict = rules->judge(rules->context, txn, url, &route);
    entry->row.flags &= (uint16_t)~URL_FOUND_BARE;
    urls_respell(txn, entry, url);
    entry->url = *url;
    admit(txn, entry, &route, &verdict);
}

void frontier_drop_session(struct txn *txn, const struct frontier_rules *rules, uint64_t id)
{
    struct url_entry entry;
    struct buf text = {0};
    struct url bare;
    urls_need(txn, id, &entry);
    url_key(&text, &entry.url);
    url_split(buf_str(&text), &bare);
    respell(txn, rules, &entry, &bare);
    buf_free(&text);
}

/* A fetch that is due may be in flight or in the ring, and its report must find the spelling that it is of.
 * So that keeps its turn, and settle_noted() comes back if it gives no page. */
static void take_bare(struct txn *txn, const struct frontier_rules *rules, struct url_entry *entry,
                      const struct url *url)
{
    if (entry->row.due == DUE_FETCH) {
        entry->row.flags |= URL_FOUND_BARE;
        urls_save(txn, entry);
    } else {
        respell(txn, rules, entry, url);
    }
    urls_need(txn, entry->id, entry);
}

static bool is_more_than_asset(const struct url_row *row, const struct route *route)
{
    return row->route.flags & ~route->flags & ROUTE_ASSET;
}

/* Even for a way that the rules refuse: they may change, and the way does not come again. */
static void take_as_page(struct txn *txn, struct url_entry *entry)
{
    struct url_row *row = &entry->row;
    row->route.flags &= (uint8_t)~ROUTE_ASSET;
    row->route_version++;
    if (row->state == URL_ELSEWHERE)
        partition_post_link(txn, &entry->url, &row->route);
    urls_save(txn, entry);
    urls_need(txn, entry->id, entry);
}

bool frontier_would_change(struct txn *txn, const struct url *url, const struct route *route)
{
    struct url_entry entry;
    return route->step == ROUTE_REDIRECT || !urls_find(txn, url, &entry) || !is_admitted(&entry.row, route) ||
           could_improve(&entry.row, route) || is_more_than_asset(&entry.row, route) ||
           is_barer(txn, url, &entry);
}

/* It is judged by the spelling that would be requested. */
static void take_route(struct txn *txn, const struct frontier_rules *rules, struct url_entry *entry,
                       const struct route *route)
{
    bool known = entry->id != 0;
    bool admitted = known && is_admitted(&entry->row, route);
    if (admitted && !could_improve(&entry->row, route))
        return;
    struct verdict verdict = rules->judge(rules->context, txn, &entry->url, route);
    if (admitted && !verdict.reason)
        improve(txn, entry, route, &verdict);
    else if (!admitted && (!known || !verdict.reason || route_is_shorter(route, &entry->row.route)))
        admit(txn, entry, route, &verdict);
}

static void add(struct txn *txn, const struct frontier_rules *rules, const struct url *url,
                struct route route, struct url_entry *entry)
{
    *entry = (struct url_entry){.url = *url};
    if (urls_find(txn, url, entry)) {
        if (is_more_than_asset(&entry->row, &route))
            take_as_page(txn, entry);
        if (is_barer(txn, url, entry))
            take_bare(txn, rules, entry, url);
        route.flags &= (uint8_t)(entry->row.route.flags | ~ROUTE_ASSET);
    }
    take_route(txn, rules, entry, &route);
}

void frontier_judge_again(struct txn *txn, const struct frontier_rules *rules, uint64_t id)
{
    struct url_entry entry;
    urls_need(txn, id, &entry);
    struct url_row *row = &entry.row;
    bool refused = row->flags & URL_OUT_OF_RULES;
    bool is_unplaced = row->state == URL_ELSEWHERE && !row->pass && partition_has_joined(&txn->totals);
    if (!refused && !is_unplaced && row->follow == FOLLOW_ALL)
        return;
    struct verdict verdict = rules->judge(rules->context, txn, &entry.url, &row->route);
    struct route route = row->route;
    if (is_unplaced) {
        partition_post_seed(txn, &entry.url);
        urls_need(txn, id, &entry);
    }
    if (is_unplaced || (refused && verdict.reason != row->reason))
        admit(txn, &entry, &route, &verdict);
    else if (!refused && !verdict.reason)
        improve(txn, &entry, &route, &verdict);
}

static void judge_neighbour(void *rules, struct txn *txn, uint64_t id)
{
    frontier_judge_again(txn, rules, id);
}

/* A sweep for each of a host's many new folders would take quadratic time. One rescan does for them all, and
 * the spider runs it when the queue is empty. */
static void sweep(struct txn *txn, const struct frontier_rules *rules, struct str hostname, bool whole_domain)
{
    struct key key = key_of_id(hash_64(hostname, 0)); /* shorter than those of the scope's names */
    struct str value;
    uint64_t swept = 0;
    if (table_get(txn, TABLE_SCOPE, key, &value))
        table_row(txn, value, &swept, sizeof swept);
    if (swept >= MOST_SWEPT) {
        rescan_ask(txn, 0);
        return;
    }
    uint64_t count = urls_each_near(txn, hostname, whole_domain, judge_neighbour, (void *)rules);
    swept += count;
    if (count > SMALL_SWEEP)
        TABLE_PUT(txn, TABLE_SCOPE, key, VALUE_OF(swept));
}

bool frontier_widen(struct txn *txn, const struct frontier_rules *rules, const struct url *url)
{
    enum frontier_growth growth = rules->widen(rules->context, txn, url);
    if (growth != GREW_NOT)
        sweep(txn, rules, url_hostname(url), growth == GREW_ON_DOMAIN);
    return growth != GREW_NOT;
}

static uint64_t add_found(struct txn *txn, const struct frontier_rules *rules, const struct url *url,
                          const struct route *route)
{
    if ((route->flags & ROUTE_FROM_SEED) && route->hops <= ROUTE_MAX_HOPS && frontier_widen(txn, rules, url))
        partition_post_scope(txn, url);
    struct url_entry entry;
    add(txn, rules, url, *route, &entry);
    return entry.id;
}

void frontier_add_redirect(struct txn *txn, const struct frontier_rules *rules, const struct url *url,
                           const struct route *route, struct redirect_times times)
{
    uint64_t last_message = txn->totals.partition.last_message;
    struct url_entry target;
    urls_need(txn, add_found(txn, rules, url, route), &target);
    /* Its owner may know the URL, but needs this step too if it is to see a loop. */
    if (target.row.state == URL_ELSEWHERE && txn->totals.partition.last_message == last_message)
        partition_post_link(txn, url, route);
    cookie_wall_take_redirect(txn, target.id, url, route, times);
}

void frontier_add(struct txn *txn, const struct frontier_rules *rules, const struct url *url,
                  const struct route *route)
{
    if (route->step == ROUTE_REDIRECT)
        frontier_add_redirect(txn, rules, url, route, (struct redirect_times){clock_wall(), clock_wall()});
    else
        add_found(txn, rules, url, route);
}

bool frontier_add_seed(struct txn *txn, const struct frontier_rules *rules, const struct url *url)
{
    enum frontier_growth growth = rules->widen(rules->context, txn, url);
    struct url_entry entry;
    add(txn, rules, url, (struct route){.step = ROUTE_SEED, .flags = ROUTE_FROM_SEED}, &entry);

    urls_need(txn, entry.id, &entry);
    if (entry.row.flags & URL_SEED)
        return growth != GREW_NOT;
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
