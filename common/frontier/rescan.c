#include "frontier/rescan.h"

#include "store/table.h"

/* Few enough that the workers of a running crawl soon get the write lock again. */
enum { URLS_AT_ONCE = 20000 };

void rescan_ask(struct txn *txn, unsigned reasons)
{
    txn->totals.rescan_from = 1;
    txn->totals.rescan_reasons |= reasons;
}

void rescan_new_pass(struct txn *txn)
{
    struct totals *totals = &txn->totals;
    totals->pass++;
    totals->pages = totals->bytes = 0;
    totals->elapsed = 0;
    rescan_ask(txn, 0);
}

static void rescan_url(struct txn *txn, const struct frontier_rules *rules, struct url_entry *entry)
{
    struct url_row *row = &entry->row;
    unsigned reasons = txn->totals.rescan_reasons;
    bool robots_changed = reasons & REASON_BIT(REASON_ROBOTS);
    bool obey_robots =
        robots_changed && rules->judge(rules->context, txn, &entry->url, &row->route).obey_robots;
    struct url_row old = *row;
    if (!(row->flags & URL_OUT_OF_RULES) && row->state != URL_ELSEWHERE && row->due != DUE_FETCH &&
        (row->pass != txn->totals.pass || (reasons & REASON_BIT(row->reason))))
        urls_want_fetch(txn, row);
    if (robots_changed && (row->flags & URL_NOFOLLOW))
        row->route_version++;
    if (memcmp(&old, row, sizeof old) != 0)
        urls_save(txn, entry);
    if (obey_robots && row->due == DUE_FETCH)
        frontier_add_robots(txn, entry);
    if ((row->flags & URL_OUT_OF_RULES) || row->follow != FOLLOW_ALL || !row->pass)
        frontier_judge_again(txn, rules, entry->id);
}

void rescan_run(struct txn *txn, const struct frontier_rules *rules)
{
    for (unsigned count = 1; txn->totals.rescan_from; count++) {
        struct url_entry entry = {.id = txn->totals.rescan_from - 1};
        if (!urls_next(txn, &entry)) {
            txn->totals.rescan_from = txn->totals.rescan_reasons = 0;
            break;
        }
        rescan_url(txn, rules, &entry);
        txn->totals.rescan_from = entry.id + 1;
        if (count % URLS_AT_ONCE == 0)
            store_renew(txn);
    }
}

void rescan_transients(struct txn *txn)
{
    struct str nothing;
    struct url_entry entry = {0};
    for (unsigned count = 1; table_next_id(txn, TABLE_TRANSIENT, &entry.id, &nothing); count++) {
        urls_need(txn, entry.id, &entry);
        urls_want_fetch(txn, &entry.row);
        urls_save(txn, &entry);
        if (count % URLS_AT_ONCE == 0)
            store_renew(txn);
    }
}
