#include "store/upkeep/prune.h"

#include "base/hook.h"
#include "base/progress.h"
#include "base/set.h"
#include "store/damage.h"
#include "store/pages.h"
#include "store/redirects.h"
#include "store/render/rendering.h"
#include "store/table.h"
#include "store/tasks.h"

enum { ROWS_AT_ONCE = 5000 };

struct work {
    struct prune *prune;
    struct txn txn;
    uint64_t rows; /* that this transaction has looked at */
    bool has_met_damage;
};

/* Which of a URL's responses stay. */
struct plan {
    struct set kept;
    uint64_t oldest; /* of those that stay for their own sake. What is older and not in `kept` goes */
    uint32_t oldest_pass;
};

static uint64_t hash_of(uint64_t id)
{
    return hash_64(STR(""), id);
}

/* False if a response that should stay is damaged, since it might depend on any of the others. */
static bool make_plan(struct work *work, const struct url_row *row, struct plan *plan)
{
    *plan = (struct plan){.oldest = UINT64_MAX, .oldest_pass = UINT32_MAX};
    uint64_t passes = 0;
    bool needs_earlier = false;
    struct page page;
    for (uint64_t id = work->prune->keep ? row->latest : 0; id; id = page.row.previous) {
        bool is_sound = pages_get(&work->txn, id, &page) && page.row.previous < id;
        if (!is_sound)
            return passes == work->prune->keep && !needs_earlier;
        passes += page.row.pass < plan->oldest_pass;
        bool is_recent = passes <= work->prune->keep;
        if (!is_recent && !needs_earlier)
            break;
        if (is_recent) {
            plan->oldest = id;
            plan->oldest_pass = page.row.pass;
            set_add(&plan->kept, hash_of(rendering_in_force(&work->txn, id, &(struct rendering){0})));
        }
        needs_earlier = page.row.status == 304 && page.row.previous; /* a first 304 is itself the page */
        if (is_recent || !needs_earlier) {
            set_add(&plan->kept, hash_of(id));
            set_add(&plan->kept, hash_of(page.row.body_of));
        }
    }
    return true;
}

static uint64_t remove_rows(struct work *work, enum table table, struct key prefix)
{
    uint64_t bytes = 0;
    struct value value;
    struct key key = prefix;
    for (bool found = table_try_get(&work->txn, table, key, &value);
         found || (table_try_next(&work->txn, table, &key, &value) && key_starts(&key, &prefix));
         found = false)
        bytes += value.row.len + value.text.len;
    if (!work->prune->is_dry_run)
        table_delete_all(&work->txn, table, prefix);
    return bytes;
}

static void remove_response(struct work *work, const struct page *page)
{
    static const enum table by_fetch[] = {TABLE_PAGES, TABLE_BODIES, TABLE_DERIVED};
    struct totals *totals = &work->txn.totals;
    for (size_t i = 0; i < COUNT_OF(by_fetch); i++)
        work->prune->bytes += remove_rows(work, by_fetch[i], key_of_id(page->id));
    for (int kind = 0; kind < TASK_KINDS && !work->prune->is_dry_run; kind++)
        tasks_remove(&work->txn, kind, page->id);
    work->prune->versions += !page->row.hop;
    totals->removed_responses += !page->row.hop;
    totals->removed_bytes += page->row.hop ? 0 : page->row.size;
    work->rows++;
}

static void remove_notes(struct work *work, uint64_t url, uint64_t before)
{
    struct key prefix = key_of_id(url);
    struct value value;
    for (struct key key = prefix; table_try_next(&work->txn, TABLE_NOTES, &key, &value) &&
                                  key_starts(&key, &prefix) && key_number(&key, 8, 8) < before;)
        table_delete(&work->txn, TABLE_NOTES, key);
}

static void relink(struct work *work, struct page *later, uint64_t previous)
{
    if (!later->id || later->row.previous == previous || work->prune->is_dry_run)
        return;
    later->row.previous = previous;
    table_patch(&work->txn, TABLE_PAGES, key_of_id(later->id), VALUE_OF(later->row));
}

/* A damaged row ends the walk. It goes too, and sweep() finds those before it. */
static void follow_plan(struct work *work, const struct url_row *row, const struct plan *plan)
{
    struct page later = {0}, page;
    for (uint64_t id = row->latest; id; id = page.row.previous < id ? page.row.previous : 0) {
        bool is_kept = set_has(&plan->kept, hash_of(id));
        if (!pages_get(&work->txn, id, &page)) {
            page = (struct page){.id = id};
            work->has_met_damage = true;
        }
        if (is_kept) {
            relink(work, &later, id);
            later = page;
        } else {
            remove_response(work, &page);
        }
    }
    relink(work, &later, 0);
}

static void forget_page(struct txn *txn, struct url_entry *entry)
{
    struct url_row *row = &entry->row;
    row->page = row->latest = row->bytes = row->status = row->rendering = 0;
    row->flags &= URL_SEED | URL_OUT_OF_RULES;
    if (row->due == DUE_REPARSE)
        row->due = DUE_NOTHING;
    urls_save(txn, entry);
    redirects_remove(txn, entry->id);
    table_delete(txn, TABLE_SCRIPT_REQUESTS, key_of_id(entry->id));
}

static void prune_url(struct work *work, struct url_entry *entry)
{
    struct prune *prune = work->prune;
    struct totals *totals = &work->txn.totals;
    uint64_t before = prune->versions;
    struct plan plan;
    if (make_plan(work, &entry->row, &plan))
        follow_plan(work, &entry->row, &plan);
    else
        damage_pass_over("%.*s has a damaged response, so it keeps all its versions",
                         STR_ARG(entry->url.text));
    set_free(&plan.kept);

    uint64_t versions = prune->versions - before;
    prune->urls += versions || !prune->keep;
    if (versions && prune->keep)
        totals->pruned_pass = MAX(totals->pruned_pass, plan.oldest_pass - 1);
    if (!prune->is_dry_run && (versions || !prune->keep))
        remove_notes(work, entry->id, plan.oldest);
    if (!prune->is_dry_run && !prune->keep)
        forget_page(&work->txn, entry);
    if (prune->after)
        prune->after(prune->context, &work->txn, entry->id, versions);
}

static bool is_chosen(const struct prune *prune, const struct url_entry *entry)
{
    return !prune->chooses || prune->chooses(prune->context, entry);
}

static void breathe(struct work *work, uint64_t done)
{
    progress_update(done);
    if (++work->rows < ROWS_AT_ONCE)
        return;
    store_renew(&work->txn);
    work->rows = 0;
}

/* Whether a response goes that the versions of its URL do not lead to: the redirect of a robots.txt, or one
 * that lay before a damaged row. */
static bool is_stray(struct work *work, const struct page *page)
{
    struct url_entry entry;
    struct plan plan;
    bool may_be_cut_off = !work->prune->is_dry_run && (work->has_met_damage || !work->prune->keep);
    if (!(page->row.hop || may_be_cut_off) || !urls_get(&work->txn, page->row.url, &entry) ||
        !is_chosen(work->prune, &entry))
        return false;
    bool goes = make_plan(work, &entry.row, &plan) && page->row.pass < plan.oldest_pass &&
                !set_has(&plan.kept, hash_of(page->id));
    set_free(&plan.kept);
    return goes;
}

static void sweep(struct work *work)
{
    uint64_t seen = 0, responses = 0, bytes = 0;
    progress_begin("sweeping", "responses", table_count(&work->txn, TABLE_PAGES));
    for (struct page page = {0}; pages_next(&work->txn, &page); breathe(work, ++seen)) {
        if (!page.is_damaged && is_stray(work, &page)) {
            remove_response(work, &page);
        } else if (!page.is_damaged && !page.row.hop) {
            responses++;
            bytes += page.row.size;
        }
    }
    /* A damaged row did not say how large it was. */
    struct totals *totals = &work->txn.totals;
    if (work->has_met_damage) {
        totals->removed_responses = totals->responses - responses;
        totals->removed_bytes = totals->all_bytes - bytes;
    }
}

void prune_run(struct prune *prune, struct store *store)
{
    struct work work = {.prune = prune};
    prune->urls = prune->versions = prune->bytes = 0;
    (prune->is_dry_run ? store_read : store_write)(store, &work.txn);
    progress_begin(prune->is_dry_run ? "counting" : "removing", "URLs", work.txn.totals.last_url);
    for (struct url_entry entry = {0}; urls_next(&work.txn, &entry); breathe(&work, entry.id)) {
        if (is_chosen(prune, &entry)) {
            prune_url(&work, &entry);
            HOOK_CRASH("prune");
        }
    }
    sweep(&work);
    store_end(&work.txn);
    progress_clear();
}
