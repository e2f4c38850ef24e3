#include "export/changed.h"

#include "base/map.h"
#include "base/progress.h"
#include "export/parallel.h"
#include "store/damage.h"

struct search {
    struct export_job *job;
    struct comparison comparison; /* each worker's own */
};

/* What the rows and heads say. After the first pass every page is new. */
static struct change change_of(const struct export_job *job, struct txn *txn, const struct url_entry *entry)
{
    if (job->pass == 1)
        return (struct change){
            .kind = entry->row.status < 400 && entry->row.route.role == ROLE_PAGE ? CHANGE_NEW : CHANGE_NONE};
    return changes_of(txn, entry, job->pass ? job->pass - 1 : 0);
}

static bool has_new_bytes(struct change change)
{
    return change.kind == CHANGE_NEW || change.kind == CHANGE_CHANGED;
}

bool changed_is(struct comparison *comparison, const struct export_job *job, struct store *store,
                const struct url_entry *entry)
{
    struct txn txn;
    comparison->conf = job->conf;
    comparison->options = job->text;
    store_read(store, &txn);
    struct change change = change_of(job, &txn, entry);
    if (has_new_bytes(change) && !comparison_run(comparison, &txn, entry, &change))
        damage_pass_over("%s", comparison->damage.text);
    store_end(&txn);
    return change.what == CHANGE_IN_CONTENT;
}

static bool compare(void *context, struct store *store, const struct url_entry *entry, struct reader *reader,
                    struct spill *result, struct error *error)
{
    (void)reader, (void)error;
    struct search *search = context;
    if (changed_is(&search->comparison, search->job, store, entry))
        spill_add(result, MAP_KEY(entry->row.page));
    return true;
}

static void take(void *context, struct str page)
{
    struct search *search = context;
    set_add(&search->job->chosen, hash_64(page, 0));
}

void changed_restrict(struct export_job *job)
{
    struct search search = {.job = job};
    struct parallel *parallel = parallel_new(job, compare, take, &search);
    struct txn txn;
    progress_begin("comparing", "URLs", job->totals.last_url);
    for (struct url_entry entry = {0}; export_next_url(job, &txn, &entry);) {
        struct page page;
        bool is_candidate = export_has_page(&entry) && export_head(job, &txn, &entry, &page) &&
                            export_passes(job, &page) && has_new_bytes(change_of(job, &txn, &entry));
        store_end(&txn);
        if (is_candidate)
            parallel_add(parallel, &entry, READER_HEAD);
    }
    parallel_end(parallel);
    job->has_chosen = true;
}
