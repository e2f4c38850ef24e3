#include "cli/commands/selection.h"

#include "base/log.h"
#include "base/progress.h"
#include "cli/commands/lookup.h"
#include "frontier/rescan.h"

enum { URLS_AT_ONCE = 20000 };

static bool is_chosen(const struct selection *selection, struct txn *txn, const struct url_entry *entry)
{
    bool is_wanted = selection->named.count ? set_has(&selection->named, hash_64(STR(""), entry->id))
                                            : entry->row.reason != REASON_JUNK;
    return is_wanted && rescan_may_fetch(&entry->row) && filter_passes_entry(&selection->filter, txn, entry);
}

static void take_operand(struct selection *selection, struct txn *txn, const char *typed)
{
    struct buf text = {0};
    struct url_entry entry;
    lookup_need(txn, typed, &text, &entry);
    if (!rescan_may_fetch(&entry.row))
        log_fatal("%.*s is not one that this crawl fetches; `ringcrawl why` says more",
                  STR_ARG(entry.url.text));
    set_add(&selection->named, hash_64(STR(""), entry.id));
    buf_free(&text);
}

void selection_read(struct selection *selection, struct crawl *crawl, const struct args *args)
{
    *selection = (struct selection){.is_partial = args->operand_count || args_has(args, "match") ||
                                                  args_has(args, "status") || args_has(args, "type")};
    struct totals totals = store_totals(crawl->store);
    selection->is_under_way =
        totals.is_choosing || (totals.pass > 1 && !totals.finished && (totals.due || totals.rescan_from));
    if (!selection->is_partial)
        return;
    filter_from_args(&selection->filter, args);
    struct txn txn;
    struct url_entry entry = {0};
    bool has_any = false;
    store_read(crawl->store, &txn);
    for (size_t i = 0; i < args->operand_count; i++)
        take_operand(selection, &txn, args->operands[i]);
    while (!has_any && urls_next(&txn, &entry))
        has_any = is_chosen(selection, &txn, &entry);
    store_end(&txn);
    if (!has_any)
        log_fatal("no URL of this crawl matches, so no pass was begun; `ringcrawl ls --all` takes the same "
                  "filters");
}

void selection_begin_pass(struct txn *txn, void *context)
{
    const struct selection *selection = context;
    if (selection->is_under_way)
        log_warn("pass %u has not finished, so it goes on", txn->totals.pass);
    else if (txn->totals.responses)
        rescan_new_pass(txn);
    txn->totals.is_choosing = selection->is_partial;
    if (!selection->is_partial)
        rescan_whole_pass(txn);
}

void selection_queue(const struct selection *selection, struct txn *txn)
{
    progress_begin("choosing", "URLs", txn->totals.last_url);
    for (struct url_entry entry = {0}; urls_next(txn, &entry);) {
        /* With no response so far no pass has begun, and what failed in the first one is tried again. */
        bool is_done = entry.row.pass == txn->totals.pass && txn->totals.responses;
        if (!is_done && entry.row.due != DUE_FETCH && is_chosen(selection, txn, &entry)) {
            urls_want_fetch(txn, &entry.row);
            urls_save(txn, &entry);
        }
        progress_update(entry.id);
        if (entry.id % URLS_AT_ONCE == 0)
            store_renew(txn);
    }
    txn->totals.is_choosing = false;
    progress_clear();
}

void selection_free(struct selection *selection)
{
    filter_free(&selection->filter);
    set_free(&selection->named);
}
