#include "frontier/admission.h"

#include "frontier/junk/junk.h"
#include "frontier/partition.h"
#include "frontier/priority.h"
#include "store/origins.h"
#include "store/pages.h"
#include "web/http/headers.h"
#include "web/url/url_variant.h"

static void note_robots(struct txn *txn, const struct url_entry *robots)
{
    struct origin_entry origin;
    origins_need(txn, robots->row.origin, &origin);
    origin.row.robots = robots->id;
    origin.row.robots_depth = (uint16_t)MIN(robots->row.route.depth, UINT16_MAX);
    origins_save(txn, &origin);
}

/* A robots.txt has the depth of the shallowest URL of its origin. When that falls, the file is parsed again,
 * which lowers the depth of its sitemaps too. */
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

void admission_add_robots(struct txn *txn, const struct url_entry *first)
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

/* Leaves the URL to the node that owns it. Before this node has joined its cluster the owner is unknown, and
 * a pass of 0 marks the row for admission_judge_again(). */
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
        admission_add_robots(txn, entry);
}

static void queue(struct txn *txn, struct url_entry *entry, const struct found_url *found)
{
    if (!entry->row.shape && found->route.role == ROLE_PAGE) {
        struct shape_guess guess =
            found->shape.fine ? found->shape : junk_guess(txn, &entry->url, &found->route);
        junk_give_shape(txn, entry, &guess);
    }
    priority_want_fetch(txn, &entry->row, &found->verdict);
}

/* Queues or skips a URL that is new, or that the rules have refused so far. */
static void admit(struct txn *txn, struct url_entry *entry, const struct found_url *found)
{
    const struct route *route = &found->route;
    const struct verdict *verdict = &found->verdict;
    entry->row.route = *route;
    entry->row.route_version++;
    entry->row.follow = (uint8_t)verdict->follow;
    if (verdict->reason)
        skip(&entry->row, verdict->reason);
    else if (!route->handed_over && partition_is_foreign(txn, &entry->url))
        hand_over(txn, entry);
    else
        queue(txn, entry, found);
    save(txn, entry, verdict);
}

/* Whether this route, if the rules accept it, could be better than the row's in any respect. */
static bool could_improve(const struct url_row *row, const struct route *route)
{
    return row->route.role != ROLE_ROBOTS &&
           (route_is_shorter(route, &row->route) || row->route.step == ROUTE_SCRIPT ||
            row->follow != FOLLOW_ALL || route->role > row->route.role ||
            (route->flags & ~row->route.flags & ROUTE_FROM_SEED) || priority_could_rise(row, route));
}

/* For a URL that only scripts have asked for so far. It is fetched for a link too if it has not been in this
 * pass, or if the script may have got another answer than a link does, such as JSON in place of HTML. */
static bool needs_own_fetch(struct txn *txn, const struct url_row *row)
{
    struct page page;
    return row->due != DUE_FETCH &&
           (row->pass != txn->totals.pass ||
            (pages_get(txn, row->page, &page) && headers_varies(page.head, STR("Accept")) &&
             !str_equal(headers_get(page.request, STR("Accept")), STR("*/*"))));
}

/* Merges an accepted route into the row. The higher version makes urls_save() ask for a reparse of a stored
 * page, so that its links get the better route too. */
static void improve(struct txn *txn, struct url_entry *entry, const struct found_url *found)
{
    const struct route *route = &found->route;
    const struct verdict *verdict = &found->verdict;
    struct url_row *row = &entry->row;
    struct url_row old = *row;
    if (verdict->follow > row->follow || row->route.step == ROUTE_SCRIPT ||
        (verdict->follow == row->follow && route_is_shorter(route, &row->route)))
        row->route = *route;
    row->follow = (uint8_t)MAX(row->follow, verdict->follow);
    row->route.role = MAX(old.route.role, route->role);
    row->route.flags |= (old.route.flags | route->flags) & ROUTE_FROM_SEED;
    if (memcmp(&old, row, sizeof old) != 0) {
        row->route_version++;
        if (row->state == URL_ELSEWHERE)
            partition_post_link(txn, &entry->url, route);
    }
    if ((old.route.step == ROUTE_SCRIPT && row->route.step != ROUTE_SCRIPT && needs_own_fetch(txn, row)) ||
        (urls_lacks_body(row) && row->due != DUE_FETCH))
        urls_want_fetch(txn, row);
    priority_raise(txn, row, route, verdict);
    if (memcmp(&old, row, sizeof old) != 0)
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

/* Whether `url` is the entry's URL without its session id. robots.txt often forbids /a?PHPSESSID=1, and that
 * must not keep /a from being fetched, though the two share a row. */
static bool is_barer(struct txn *txn, const struct url *url, const struct url_entry *than)
{
    return !than->row.page && !str_equal(url->text, than->url.text) && has_session(txn, &than->url) &&
           !has_session(txn, url);
}

/* Admits the URL anew under another spelling. No fetch of it may be due. */
static void respell(struct txn *txn, struct scope *scope, struct url_entry *entry, const struct url *url)
{
    const struct found_url found = {*url, entry->row.route,
                                    .verdict = scope_judge(scope, txn, url, &entry->row.route)};
    entry->row.flags &= (uint16_t)~URL_FOUND_BARE;
    urls_respell(txn, entry, url);
    entry->url = *url;
    admit(txn, entry, &found);
}

void admission_drop_session(struct txn *txn, struct scope *scope, uint64_t id)
{
    struct url_entry entry;
    struct buf text = {0};
    struct url bare;
    urls_need(txn, id, &entry);
    url_key(&text, &entry.url);
    url_split(buf_str(&text), &bare);
    respell(txn, scope, &entry, &bare);
    buf_free(&text);
}

/* Switches to the spelling without a session id. If a fetch is due it may be in flight already, so the row is
 * only marked, and settle_noted() makes the switch if that fetch gives no page. */
static void take_bare(struct txn *txn, struct scope *scope, struct url_entry *entry, const struct url *url)
{
    if (entry->row.due == DUE_FETCH) {
        entry->row.flags |= URL_FOUND_BARE;
        urls_save(txn, entry);
    } else {
        respell(txn, scope, entry, url);
    }
    urls_need(txn, entry->id, entry);
}

/* A row has each of these only while all references to its URL have had it. So the "Show" link of /posts/7
 * outweighs the "Delete" link that has the same URL and another method. */
enum { FLAGS_OF_ALL_ROUTES = ROUTE_ASSET | ROUTE_ACTION };

static bool is_plainer(const struct url_row *row, const struct route *route)
{
    return row->route.flags & ~route->flags & FLAGS_OF_ALL_ROUTES;
}

/* A plain link names a URL that was only known as an image or as an action. This is noted even if the rules
 * refuse the link, because they may change later, and the link will not be seen again. */
static void take_as_page(struct txn *txn, struct url_entry *entry, const struct route *route)
{
    struct url_row *row = &entry->row;
    row->route.flags &= (uint8_t)(route->flags | ~FLAGS_OF_ALL_ROUTES);
    row->route_version++;
    if (row->state == URL_ELSEWHERE)
        partition_post_link(txn, &entry->url, &row->route);
    urls_save(txn, entry);
    urls_need(txn, entry->id, entry);
}

/* Whether the route has to be judged at all. If not, the URL is admitted by a route that is as good. */
static bool is_open(const struct url_entry *entry, const struct route *route)
{
    return !entry->id || !is_admitted(&entry->row, route) || could_improve(&entry->row, route);
}

/* Whether the route changes the row, given its verdict. A skipped URL keeps the shortest refused route. */
static bool is_gain(const struct url_entry *entry, const struct route *route, const struct verdict *verdict)
{
    return !entry->id || !verdict->reason ||
           (!is_admitted(&entry->row, route) && route_is_shorter(route, &entry->row.route));
}

/* A known URL is judged as it is spelled in its row, because that is what would be requested. */
static void judge(struct txn *txn, struct scope *scope, const struct url_entry *entry,
                  struct found_url *found)
{
    uint64_t version = scope_version(scope, txn);
    bool is_own_spelling = str_equal(entry->url.text, found->url.text);
    if (is_own_spelling && found->judged_at == version)
        return;
    found->verdict = scope_judge(scope, txn, &entry->url, &found->route);
    found->judged_at = is_own_spelling ? version : 0;
}

bool admission_judge(struct txn *txn, struct scope *scope, struct found_url *found)
{
    const struct route *route = &found->route;
    struct url_entry entry = {.url = found->url};
    if (urls_find_exact(txn, &found->url, &entry) &&
        (is_plainer(&entry.row, route) || is_barer(txn, &found->url, &entry)))
        return true;
    if (!is_open(&entry, route))
        return false;
    judge(txn, scope, &entry, found);
    if (!entry.id && !found->verdict.reason)
        found->shape = junk_guess(txn, &found->url, route);
    return is_gain(&entry, route, &found->verdict);
}

uint64_t admission_add(struct txn *txn, struct scope *scope, struct found_url found)
{
    struct route *route = &found.route;
    struct url_entry entry = {.url = found.url};
    if (urls_find_exact(txn, &found.url, &entry)) {
        if (is_plainer(&entry.row, route))
            take_as_page(txn, &entry, route);
        if (is_barer(txn, &found.url, &entry))
            take_bare(txn, scope, &entry, &found.url);
        if (route->flags & ~entry.row.route.flags & ROUTE_ACTION)
            found.judged_at = 0;
        route->flags &= (uint8_t)(entry.row.route.flags | ~FLAGS_OF_ALL_ROUTES);
    }
    if (!is_open(&entry, route))
        return entry.id;
    judge(txn, scope, &entry, &found);
    if (is_gain(&entry, route, &found.verdict))
        (entry.id && is_admitted(&entry.row, route) ? improve : admit)(txn, &entry, &found);
    return entry.id;
}

void admission_judge_again(struct txn *txn, struct scope *scope, uint64_t id)
{
    struct url_entry entry;
    urls_need(txn, id, &entry);
    struct url_row *row = &entry.row;
    bool refused = row->flags & URL_OUT_OF_RULES;
    bool is_unplaced = row->state == URL_ELSEWHERE && !row->pass && partition_has_joined(&txn->totals);
    if (!refused && !is_unplaced && row->follow == FOLLOW_ALL)
        return;
    if (row->route.step == ROUTE_SCRIPT && url_variant(&entry.url).len)
        return; /* only the page that asks for it has its method, its headers and its body */
    const struct found_url found = {.route = row->route,
                                    .verdict = scope_judge(scope, txn, &entry.url, &row->route)};
    if (is_unplaced) {
        partition_post_seed(txn, &entry.url);
        urls_need(txn, id, &entry);
    }
    if (is_unplaced || (refused && found.verdict.reason != row->reason))
        admit(txn, &entry, &found);
    else if (!refused && !found.verdict.reason)
        improve(txn, &entry, &found);
}

void admission_fetch_again(struct txn *txn, struct scope *scope, uint64_t id)
{
    struct url_entry entry;
    urls_need(txn, id, &entry);
    struct verdict verdict = scope_judge(scope, txn, &entry.url, &entry.row.route);
    priority_want_fetch(txn, &entry.row, &verdict);
    urls_save(txn, &entry);
}
