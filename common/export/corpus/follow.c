/* follow - writers commit in any order, so a response can appear behind the highest id that was met. The
 * crawl's totals count the responses exactly, which tells when to look further back for one. */
#include "export/corpus/follow.h"

#include "base/map.h"
#include "store/tasks.h"

enum { FIRST_LOOK_BACK = 4096 }; /* the most that a ring holds */

/* Moves `page` to the next response that is new, settled and not waiting to be rendered, and gives its URL.
 */
static bool next_new(struct follow *follow, struct export_job *job, struct page *page,
                     struct url_entry *entry)
{
    struct txn txn;
    bool found = false;
    store_read(job->store, &txn);
    while (!found && pages_next(&txn, page)) {
        uint64_t hash = hash_64(MAP_KEY(page->id), 0);
        if (set_has(&follow->met, hash))
            continue;
        if (page->is_damaged && set_add(&follow->met, hash))
            export_pass_over_response(job, page->id);
        if (page->is_damaged || page->row.hop)
            continue;
        urls_need(&txn, page->row.url, entry);
        found = entry->row.settled >= page->id &&
                !tasks_get(&txn, TASK_RENDER, page->id, &(struct task){0}) && set_add(&follow->met, hash);
    }
    store_end(&txn);
    return found;
}

void follow_catch_up(struct follow *follow, struct export_job *job,
                     void (*found)(void *context, const struct url_entry *entry), void *context)
{
    uint64_t responses = store_totals(job->store).responses, highest = follow->highest;
    for (uint64_t back = FIRST_LOOK_BACK; follow->met_count < responses; back *= 8) {
        struct url_entry entry;
        for (struct page page = {.id = highest - MIN(back, highest)}; next_new(follow, job, &page, &entry);) {
            follow->met_count++;
            follow->highest = MAX(follow->highest, page.id);
            if (entry.row.page == page.id)
                found(context, &entry);
        }
        if (back >= highest) /* all was read: what is still missing is not in the store, or not rendered */
            follow->met_count = MAX(follow->met_count, responses);
    }
}

void follow_free(struct follow *follow)
{
    set_free(&follow->met);
}
