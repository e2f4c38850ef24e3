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
    struct host_entry host;
    hosts_need(txn, robots->row.host, &host);
    host.row.robots = robots->id;
    host.row.robots_depth = (uint16_t)MIN(robots->row.way.depth, UINT16_MAX);
    hosts_save(txn, &host);
}

/* A robots.txt is as deep as the nearest URL of its host. The reread carries a gain on to its sitemaps. */
static void shorten_robots(struct txn *txn, const struct host_row *host, const struct url_entry *near)
{
    if (near->row.way.depth >= host->robots_depth)
        return;
    struct url_entry robots;
    urls_need(txn, host->robots, &robots);
    robots.row.way = way_follow(&near->row.way, near->id, WAY_ROBOTS);
    robots.row.way_version++;
    urls_save(txn, &robots);
    note_robots(txn, &robots);
}

void frontier_add_robots(struct txn *txn, const struct url_entry *first)
{
    struct host_entry host;
    hosts_need(txn, first->row.host, &host);
    shorten_robots(txn, &host.row, first);
    if (host.row.robots || first->row.due != DUE_FETCH)
        return;
    struct buf text = {0};
    struct url url = url_of_robots(&text, host.origin);

    struct url_entry robots = {.url = url};
    bool known = urls_find(txn, &url, &robots);
    if (robots.id != first->id)
        robots.row.way = way_follow(&first->row.way, first->id, WAY_ROBOTS);
    robots.row.way.role = ROLE_ROBOTS;
    robots.row.reach = REACH_ALL;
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
    row->pass = share_has_joined(&txn->tally) ? txn->tally.pass : 0;
    share_post_link(txn, &entry->url, &row->way);
}

static void save(struct txn *txn, struct url_entry *entry, const struct verdict *verdict)
{
    (entry->id ? urls_save : urls_add)(txn, entry);
    if (entry->row.host && !verdict->reason && verdict->obey_robots)
        frontier_add_robots(txn, entry);
}

/* Takes the way as the URL's own, for one that no way has got past the rules yet. */
static void admit(struct txn *txn, struct url_entry *entry, const struct way *way,
                  const struct verdict *verdict)
{
    entry->row.way = *way;
    entry->row.way_version++;
    entry->row.reach = (uint8_t)verdict->reach;
    if (verdict->reason)
        skip(&entry->row, verdict->reason);
    else if (!way->handed_over && share_is_foreign(txn, &entry->url))
        hand_over(txn, entry);
    else
        urls_want_fetch(txn, &entry->row);
    save(txn, entry, verdict);
}

/* Whether a way that the rules accept would tell anything new. */
static bool could_improve(const struct url_row *row, const struct way *way)
{
    return row->way.role != ROLE_ROBOTS &&
           (way_is_shorter(way, &row->way) || row->reach != REACH_ALL || way->role > row->way.role ||
            (way->flags & ~row->way.flags & WAY_FROM_SEED));
}

/* Raising the version makes urls_save() ask for a reread, which carries the gain on to the page's links. */
static void improve(struct txn *txn, struct url_entry *entry, const struct way *way,
                    const struct verdict *verdict)
{
    struct url_row *row = &entry->row;
    struct url_row old = *row;
    if (verdict->reach > row->reach || (verdict->reach == row->reach && way_is_shorter(way, &row->way)))
        row->way = *way;
    row->reach = (uint8_t)MAX(row->reach, verdict->reach);
    row->way.role = MAX(old.way.role, way->role);
    row->way.flags |= (old.way.flags | way->flags) & WAY_FROM_SEED;
    if (memcmp(&old, row, sizeof old) == 0)
        return;
    row->way_version++;
    if (row->state == URL_ELSEWHERE)
        share_post_link(txn, &entry->url, way);
    save(txn, entry, verdict);
}

static bool is_admitted(const struct url_row *row, const struct way *way)
{
    return !(row->flags & URL_OUT_OF_RULES) && !(row->state == URL_ELSEWHERE && way->handed_over);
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
    struct way way = entry->row.way;
    struct verdict verdict = rules->judge(rules->context, txn, url, &way);
    entry->row.flags &= (uint16_t)~URL_FOUND_BARE;
    urls_respell(txn, entry, url);
    entry->url = *url;
    admit(txn, entry, &way, &verdict);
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
 * So that keeps its turn, and marks_noted() comes back if it gives no page. */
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

static bool is_more_than_asset(const struct url_row *row, const struct way *way)
{
    return row->way.flags & ~way->flags & WAY_ASSET;
}

/* Even for a way that the rules refuse: they may change, and the way does not come again. */
static void take_as_page(struct txn *txn, struct url_entry *entry)
{
    struct url_row *row = &entry->row;
    row->way.flags &= (uint8_t)~WAY_ASSET;
    row->way_version++;
    if (row->state == URL_ELSEWHERE)
        share_post_link(txn, &entry->url, &row->way);
    urls_save(txn, entry);
    urls_need(txn, entry->id, entry);
}

bool frontier_is_news(struct txn *txn, const struct url *url, const struct way *way)
{
    struct url_entry entry;
    return way->step == WAY_REDIRECT || !urls_find(txn, url, &entry) || !is_admitted(&entry.row, way) ||
           could_improve(&entry.row, way) || is_more_than_asset(&entry.row, way) ||
           is_barer(txn, url, &entry);
}

/* It is judged by the spelling that would be requested. */
static void take_way(struct txn *txn, const struct frontier_rules *rules, struct url_entry *entry,
                     const struct way *way)
{
    bool known = entry->id != 0;
    bool admitted = known && is_admitted(&entry->row, way);
    if (admitted && !could_improve(&entry->row, way))
        return;
    struct verdict verdict = rules->judge(rules->context, txn, &entry->url, way);
    if (admitted && !verdict.reason)
        improve(txn, entry, way, &verdict);
    else if (!admitted && (!known || !verdict.reason || way_is_shorter(way, &entry->row.way)))
        admit(txn, entry, way, &verdict);
}

static void add(struct txn *txn, const struct frontier_rules *rules, const struct url *url, struct way way,
                struct url_entry *entry)
{
    *entry = (struct url_entry){.url = *url};
    if (urls_find(txn, url, entry)) {
        if (is_more_than_asset(&entry->row, &way))
            take_as_page(txn, entry);
        if (is_barer(txn, url, entry))
            take_bare(txn, rules, entry, url);
        way.flags &= (uint8_t)(entry->row.way.flags | ~WAY_ASSET);
    }
    take_way(txn, rules, entry, &way);
}

void frontier_judge_again(struct txn *txn, const struct frontier_rules *rules, uint64_t id)
{
    struct url_entry entry;
    urls_need(txn, id, &entry);
    struct url_row *row = &entry.row;
    bool refused = row->flags & URL_OUT_OF_RULES;
    bool is_unplaced = row->state == URL_ELSEWHERE && !row->pass && share_has_joined(&txn->tally);
    if (!refused && !is_unplaced && row->reach == REACH_ALL)
        return;
    struct verdict verdict = rules->judge(rules->context, txn, &entry.url, &row->way);
    struct way way = row->way;
    if (is_unplaced) {
        share_post_seed(txn, &entry.url);
        urls_need(txn, id, &entry);
    }
    if (is_unplaced || (refused && verdict.reason != row->reason))
        admit(txn, &entry, &way, &verdict);
    else if (!refused && !verdict.reason)
        improve(txn, &entry, &way, &verdict);
}

static void judge_neighbour(void *rules, struct txn *txn, uint64_t id)
{
    frontier_judge_again(txn, rules, id);
}

/* A sweep for each of a host's many new folders would take quadratic time. One review does for them all, and
 * the spider runs it when the queue is empty. */
static void sweep(struct txn *txn, const struct frontier_rules *rules, struct str hostname, bool whole_domain)
{
    struct key key = key_of_id(hash_64(hostname, 0)); /* shorter than those of the scope's names */
    struct str value;
    uint64_t swept = 0;
    if (table_get(txn, TABLE_SCOPE, key, &value))
        table_row(txn, value, &swept, sizeof swept);
    if (swept >= MOST_SWEPT) {
        review_ask(txn, 0);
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
                          const struct way *way)
{
    if ((way->flags & WAY_FROM_SEED) && way->hops <= WAY_MAX_HOPS && frontier_widen(txn, rules, url))
        share_post_scope(txn, url);
    struct url_entry entry;
    add(txn, rules, url, *way, &entry);
    return entry.id;
}

void frontier_add_redirect(struct txn *txn, const struct frontier_rules *rules, const struct url *url,
                           const struct way *way, struct redirect_times times)
{
    uint64_t last_parcel = txn->tally.share.last_parcel;
    struct url_entry target;
    urls_need(txn, add_found(txn, rules, url, way), &target);
    /* Its owner may know the URL, but needs this step too if it is to see a loop. */
    if (target.row.state == URL_ELSEWHERE && txn->tally.share.last_parcel == last_parcel)
        share_post_link(txn, url, way);
    loops_take_redirect(txn, target.id, url, way, times);
}

void frontier_add(struct txn *txn, const struct frontier_rules *rules, const struct url *url,
                  const struct way *way)
{
    if (way->step == WAY_REDIRECT)
        frontier_add_redirect(txn, rules, url, way, (struct redirect_times){clock_wall(), clock_wall()});
    else
        add_found(txn, rules, url, way);
}

bool frontier_add_seed(struct txn *txn, const struct frontier_rules *rules, const struct url *url)
{
    enum frontier_growth growth = rules->widen(rules->context, txn, url);
    struct url_entry entry;
    add(txn, rules, url, (struct way){.step = WAY_SEED, .flags = WAY_FROM_SEED}, &entry);

    urls_need(txn, entry.id, &entry);
    if (entry.row.flags & URL_SEED)
        return growth != GREW_NOT;
    entry.row.flags |= URL_SEED;
    urls_save(txn, &entry);
    hosts_add_seed(txn, url);
    share_post_seed(txn, url);
    return true;
}

bool frontier_finish(struct txn *txn, enum crawl_limit limit)
{
    bool owed = queue_length(txn) > 0 || txn->tally.review_from;
    txn->tally.finished = !owed || limit != LIMIT_NONE;
    txn->tally.limit = owed ? limit : LIMIT_NONE;
    return txn->tally.finished;
}
