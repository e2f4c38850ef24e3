#include "frontier/rescan.h"

#include "frontier/admission.h"
#include "frontier/junk/junk.h"
#include "frontier/priority.h"
#include "frontier/rendered.h"
#include "store/pages.h"
#include "store/scope_names.h"

/* Few enough that the workers of a running crawl soon get the write lock again. */
enum { URLS_AT_ONCE = 20000 };

/* A sweep of at most SMALL_SWEEP rows is always cheap. The rows of a host's larger sweeps are added up. */
enum { SMALL_SWEEP = 64, MOST_SWEPT = 1 << 16 };

void rescan_ask(struct txn *txn, unsigned reasons)
{
    txn->totals.rescan_from = 1;
    txn->totals.rescan_reasons |= reasons;
}

void rescan_new_pass(struct txn *txn)
{
    struct totals *totals = &txn->totals;
    totals->pass++;
    totals->partial_passes++;
    totals->pages = totals->bytes = 0;
    totals->elapsed = 0;
}

void rescan_whole_pass(struct txn *txn)
{
    txn->totals.partial_passes = 0;
    txn->totals.is_choosing = false;
    rescan_ask(txn, 0);
}

bool rescan_may_fetch(const struct url_row *row)
{
    return !(row->flags & URL_OUT_OF_RULES) && row->state != URL_ELSEWHERE;
}

void rescan_redirect_target(struct txn *txn, struct url_entry *target)
{
    struct url_row *row = &target->row;
    if (!txn->totals.partial_passes || row->pass == txn->totals.pass || row->due == DUE_FETCH ||
        !rescan_may_fetch(row))
        return;
    urls_want_fetch(txn, row);
    urls_save(txn, target);
}

static uint64_t size_limit(const struct scope *scope, const struct url_entry *entry)
{
    return (uint64_t)conf_for_host(scope->conf, url_hostname(&entry->url))->max_page_size;
}

/* If the whole body came, and only its decoding passed the limit, it need not be fetched again. */
static void complete_cut_page(struct txn *txn, const struct scope *scope, struct url_entry *entry)
{
    struct url_row *row = &entry->row;
    struct page page;
    if (!(row->flags & URL_TRUNCATED) || row->cut_by != URL_LIMIT_PAGE_SIZE || row->due == DUE_FETCH ||
        !pages_get(txn, row->page, &page))
        return;
    uint64_t limit = size_limit(scope, entry);
    if (page.row.truncation && page.row.size < limit)
        urls_want_fetch(txn, row);
    else if (!page.row.truncation && row->bytes < limit)
        row->due = DUE_REPARSE;
}

void rescan_cut_in_flight(struct txn *txn, const struct scope *scope, uint64_t url, uint64_t max_size)
{
    struct url_entry entry;
    if (!txn->totals.limits[URL_LIMIT_PAGE_SIZE] || !urls_get(txn, url, &entry))
        return;
    bool has_own_limit = entry.row.route.role == ROLE_ROBOTS || entry.row.route.step == ROUTE_SCRIPT;
    if (has_own_limit || max_size >= size_limit(scope, &entry))
        return;
    complete_cut_page(txn, scope, &entry);
    urls_save(txn, &entry);
}

/* Junk that was skipped once stays so while its shape is junk. If each pass drew fresh samples from it, a
 * site that has not changed would seem to have new pages. The earlier samples are fetched and examined again.
 */
static bool sits_out_passes(struct txn *txn, const struct url_row *row, const struct verdict *verdict)
{
    return verdict->skips_junk && (row->reason == REASON_JUNK || junk_is_beacon(txn, row));
}

/* Queues the URL if it is owed a fetch, or else moves it to the band that the settings now give it. */
static struct verdict requeue(struct txn *txn, struct scope *scope, struct url_entry *entry)
{
    struct url_row *row = &entry->row;
    bool is_old = row->pass < txn->totals.pass - txn->totals.partial_passes;
    bool is_undone = txn->totals.rescan_reasons & REASON_BIT(row->reason);
    if (!rescan_may_fetch(row) || row->route.step == ROUTE_SCRIPT ||
        (row->due != DUE_FETCH && !is_old && !row->reason))
        return (struct verdict){0};
    struct verdict verdict = scope_judge(scope, txn, &entry->url, &row->route);
    if (row->due != DUE_FETCH && (is_undone || (is_old && !sits_out_passes(txn, row, &verdict))))
        priority_want_fetch(txn, row, &verdict);
    else
        priority_raise(txn, row, &row->route, &verdict);
    return verdict;
}

static void rescan_url(struct txn *txn, struct scope *scope, struct url_entry *entry)
{
    struct url_row *row = &entry->row;
    const struct url_row old = *row;
    unsigned reasons = txn->totals.rescan_reasons;
    bool robots_changed = reasons & REASON_BIT(REASON_ROBOTS);
    bool obey_robots = requeue(txn, scope, entry).obey_robots && robots_changed;
    if (reasons & RESCAN_CUT_PAGES)
        complete_cut_page(txn, scope, entry);
    if (robots_changed && (row->flags & URL_NOFOLLOW))
        row->route_version++;
    if (memcmp(&old, row, sizeof old) != 0)
        urls_save(txn, entry);
    if ((reasons & RESCAN_RENDERING) && row->due != DUE_FETCH)
        rendered_add_task(txn, row);
    if (obey_robots && row->due == DUE_FETCH)
        admission_add_robots(txn, entry);
    if ((row->flags & URL_OUT_OF_RULES) || row->follow != FOLLOW_ALL || !row->pass)
        admission_judge_again(txn, scope, entry->id);
}

void rescan_run(struct txn *txn, const struct frontier_rules *rules)
{
    if (txn->totals.rescan_from)
        rules->follow_settings(rules->context, txn);
    for (unsigned count = 1; txn->totals.rescan_from; count++) {
        struct url_entry entry = {.id = txn->totals.rescan_from - 1};
        if (!urls_next(txn, &entry)) {
            txn->totals.rescan_from = txn->totals.rescan_reasons = 0;
            break;
        }
        rescan_url(txn, rules->scope, &entry);
        txn->totals.rescan_from = entry.id + 1;
        if (count % URLS_AT_ONCE == 0)
            rules_renew(rules, txn);
    }
}

void rescan_transients(struct txn *txn)
{
    struct url_entry entry = {0};
    for (unsigned count = 1; urls_next_transient(txn, &entry); count++) {
        if (entry.row.route.step == ROUTE_SCRIPT)
            rendered_forget_failure(&entry.row);
        else
            urls_want_fetch(txn, &entry.row);
        urls_save(txn, &entry);
        if (count % URLS_AT_ONCE == 0)
            store_renew(txn);
    }
}

static void judge_again(void *scope, struct txn *txn, uint64_t id)
{
    admission_judge_again(txn, scope, id);
}

/* Two cases are left to a rescan: a host with too many rows for one transaction, and a host that gains folder
 * after folder, where a sweep for each would take quadratic time. */
void rescan_near(struct txn *txn, struct scope *scope, struct str hostname, bool whole_domain)
{
    uint64_t swept = scope_names_swept(txn, hostname);
    if (swept < MOST_SWEPT) {
        uint64_t count = urls_each_near(txn, hostname, whole_domain, URLS_AT_ONCE, judge_again, scope);
        if (count > SMALL_SWEEP)
            scope_names_put_swept(txn, hostname, swept + count);
        if (count < URLS_AT_ONCE)
            return;
    }
    rescan_ask(txn, 0);
}
