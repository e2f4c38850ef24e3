#include "frontier/rescan.h"

#include "store/table.h"

/* Few enough that the workers of a running crawl soon get the write lock again. */
enum { URLS_AT_ONCE = 20000 };

void review_ask(struct txn *txn, unsigned reasons)
{
    txn->tally.review_from = 1;
    txn->tally.review_reasons |= reasons;
}

void review_new_pass(struct txn *txn)
{
    struct tally *tally = &txn->tally;
    tally->pass++;
    tally->pages = tally->bytes = 0;
    tally->elapsed = 0;
    review_ask(txn, 0);
}

static void review_url(struct txn *txn, const struct frontier_rules *rules, struct url_entry *entry)
{
    struct url_row *row = &entry->row;
    unsigned reasons = txn->tally.review_reasons;
    bool robots_changed = reasons & REASON_BIT(REASON_ROBOTS);
    bool obey_robots =
        robots_changed && rules->judge(rules->context, txn, &entry->url, &row->way).obey_robots;
    struct url_row old = *row;
    if (!(row->flags & URL_OUT_OF_RULES) && row->state != URL_ELSEWHERE && row->due != DUE_FETCH &&
        (row->pass != txn->tally.pass || (reasons & REASON_BIT(row->reason))))
        urls_want_fetch(txn, row);
    if (robots_changed && (row->flags & URL_NOFOLLOW))
        row->way_version++;
    if (memcmp(&old, row, sizeof old) != 0)
        urls_save(txn, entry);
    if (obey_robots && row->due == DUE_FETCH)
        frontier_add_robots(txn, entry);
    if ((row->flags & URL_OUT_OF_RULES) || row->reach != REACH_ALL || !row->pass)
        frontier_judge_again(txn, rules, entry->id);
}

void review_run(struct txn *txn, const struct frontier_rules *rules)
{
    for (unsigned count = 1; txn->tally.review_from; count++) {
        struct url_entry entry = {.id = txn->tally.review_from - 1};
        if (!urls_next(txn, &entry)) {
            txn->tally.review_from = txn->tally.review_reasons = 0;
            break;
        }
        review_url(txn, rules, &entry);
        txn->tally.review_from = entry.id + 1;
        if (count % URLS_AT_ONCE == 0)
            store_renew(txn);
    }
}

void review_setbacks(struct txn *txn)
{
    struct str nothing;
    struct url_entry entry = {0};
    for (unsigned count = 1; table_next_id(txn, TABLE_SETBACKS, &entry.id, &nothing); count++) {
        urls_need(txn, entry.id, &entry);
        urls_want_fetch(txn, &entry.row);
        urls_save(txn, &entry);
        if (count % URLS_AT_ONCE == 0)
            store_renew(txn);
    }
}
