/* follow - writers commit in any order, so a response can appear behind the highest id that was met. The
 * crawl's totals count the responses exactly, which tells when to look further back for one. */
#include "export/corpus/follow.h"

#include "base/map.h"
#include "store/tasks.h"

enum { FIRST_LOOK_BACK = 4096 }; /* the most that a ring holds */

struct arrival {
    uint64_t page, url;
};

/* Moves `page` to the next response that is settled and has not been met. */
static bool next_new(struct follow *follow, struct export_job *job, struct page *page)
{
    struct txn txn;
    bool found = false;
    store_read(job->store, &txn);
    while (!found && pages_next(&txn, page)) {
        struct url_entry entry;
        uint64_t hash = hash_64(MAP_KEY(page->id), 0);
        if (page->is_damaged) {
            export_pass_over_response(job, page->id);
        } else if (!page->row.hop && !set_has(&follow->met, hash) && urls_get(&txn, page->row.url, &entry)) {
            found = entry.row.settled >= page->id && set_add(&follow->met, hash);
        }
    }
    store_end(&txn);
    return found;
}

void follow_look(struct follow *follow, struct export_job *job)
{
    uint64_t responses = store_totals(job->store).responses, highest = follow->highest;
    for (uint64_t back = FIRST_LOOK_BACK; follow->met_count < responses; back *= 8) {
        for (struct page page = {.id = highest - MIN(back, highest)}; next_new(follow, job, &page);) {
            struct arrival arrival = {page.id, page.row.url};
            spill_add(&follow->arrivals, MAP_KEY(arrival));
            follow->met_count++;
            follow->highest = MAX(follow->highest, page.id);
        }
        if (back >= highest) /* every row was read, so the rest have been pruned or are damaged */
            follow->met_count = MAX(follow->met_count, responses);
    }
}

bool follow_next(struct follow *follow, struct export_job *job, bool is_running, struct txn *txn,
                 struct url_entry *entry)
{
    struct arrival arrival;
    for (store_read(job->store, txn); follow->taken < follow->arrivals.len; store_renew(txn)) {
        memcpy(&arrival, spill_view(&follow->arrivals).ptr + follow->taken, sizeof arrival);
        if (is_running && tasks_get(txn, TASK_RENDER, arrival.page, &(struct task){0}))
            break;
        follow->taken += sizeof arrival;
        urls_need(txn, arrival.url, entry);
        if (entry->row.page == arrival.page) /* and not an earlier version, or a 304 */
            return true;
    }
    store_end(txn);
    if (follow->taken == follow->arrivals.len) {
        spill_reset(&follow->arrivals);
        follow->taken = 0;
    }
    return false;
}

void follow_free(struct follow *follow)
{
    set_free(&follow->met);
    spill_free(&follow->arrivals);
}
