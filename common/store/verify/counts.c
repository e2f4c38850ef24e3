/* counts - count the rows again. This takes one transaction, or the counts would move meanwhile; so it
 * reads no bodies, and reports on the origins afterwards. */
#include <inttypes.h>

#include "base/spill.h"
#include "store/tasks.h"
#include "store/verify/audit.h"

/* The counts of an origin's URLs, less those that its row has. They should come to zero. */
struct surplus {
    uint64_t due, fetched, failed;
};

struct recount {
    struct totals totals;
    uint64_t owed;
    bool has_damaged_head;
    struct surplus *origins;
    size_t origin_count; /* with the unused id 0 */
};

static void count_urls(struct audit *audit, struct recount *recount)
{
    struct value value;
    struct url_entry entry;
    const struct url_row *row = &entry.row;
    for (struct key key = {0}; table_try_next(&audit->txn, TABLE_URLS, &key, &value);) {
        if (!verify_get_url(audit, key_number(&key, 0, 8), &entry))
            continue;
        urls_count(&recount->totals, row, 1);
        recount->totals.last_url++;
        recount->owed += row->due != DUE_NOTHING;
        struct surplus *origin = &recount->origins[row->origin < recount->origin_count ? row->origin : 0];
        origin->due += row->due == DUE_FETCH;
        origin->fetched += row->state == URL_FETCHED;
        origin->failed += row->state == URL_FAILED;
    }
}

static void count_responses(struct audit *audit, struct recount *recount)
{
    struct value value, unsettled;
    struct page_row row;
    for (struct key key = {0}; table_try_next(&audit->txn, TABLE_PAGES, &key, &value);) {
        recount->has_damaged_head |= value.is_damaged;
        if (value.is_damaged || verify_get(audit, TABLE_UNSETTLED, key, &unsettled))
            continue;
        TABLE_ROW(value, &row);
        recount->totals.responses += !row.hop;
        recount->totals.all_bytes += row.hop ? 0 : row.size;
    }
}

static void count_tasks(struct audit *audit, struct recount *recount)
{
    struct value value;
    for (struct key key = {0}; table_try_next(&audit->txn, TABLE_TASKS, &key, &value);)
        if (key.bytes[0] < TASK_KINDS)
            recount->totals.tasks[key.bytes[0]]++;
}

static void subtract_origins(struct audit *audit, struct recount *recount)
{
    struct origin_entry origin;
    for (uint32_t id = 1; id < recount->origin_count; id++) {
        if (!verify_get_origin(audit, id, &origin))
            continue;
        recount->origins[id].due -= origin.row.due;
        recount->origins[id].fetched -= origin.row.fetched;
        recount->origins[id].failed -= origin.row.failed;
    }
}

static void compare(struct audit *audit, const char *things, const char *kind, uint64_t said, uint64_t found)
{
    if (said != found)
        verify_fault(audit, STR("totals"), "%s%s: %" PRIu64 " are counted, but there are %" PRIu64, things,
                     kind, said, found);
}

/* A damaged head cannot be counted. The prune that removes it sets these totals right. */
static void compare_responses(struct audit *audit, const struct recount *recount)
{
    const struct totals *said = &audit->txn.totals, *found = &recount->totals;
    uint64_t before = audit->verify->faults;
    compare(audit, "responses", "", said->responses - said->removed_responses, found->responses);
    compare(audit, "bytes", "", said->all_bytes - said->removed_bytes, found->all_bytes);
    if (recount->has_damaged_head)
        audit->verify->page_faults += audit->verify->faults - before;
}

static void compare_totals(struct audit *audit, const struct recount *recount)
{
    struct txn *txn = &audit->txn;
    const struct totals *said = &txn->totals, *found = &recount->totals;
    compare(audit, "URLs", "", said->last_url, found->last_url);
    for (int state = 0; state < URL_STATE_COUNT; state++)
        compare(audit, "URLs ", urls_state_name(state), said->states[state], found->states[state]);
    for (int reason = REASON_NONE + 1; reason < REASON_COUNT; reason++)
        compare(audit, "URLs with reason ", reason_name(reason), said->reasons[reason],
                found->reasons[reason]);
    for (int limit = URL_LIMIT_NONE + 1; limit < URL_LIMIT_COUNT; limit++)
        compare(audit, "URLs at a limit", "", said->limits[limit], found->limits[limit]);
    for (int kind = 0; kind < TASK_KINDS; kind++)
        compare(audit, "tasks", "", said->tasks[kind], found->tasks[kind]);
    for (int state = 0; state < URL_RENDERINGS; state++)
        compare(audit, "renderings", "", said->renderings[state], found->renderings[state]);
    compare(audit, "pages whose nofollow held links back", "", said->held_back, found->held_back);
    compare(audit, "URLs due", "", said->due, found->due);
    compare(audit, "truncated pages", "", said->truncated, found->truncated);
    compare(audit, "pages with links left out", "", said->abridged, found->abridged);
    compare(audit, "broken robots.txt files", "", said->broken_robots, found->broken_robots);
    compare(audit, "pages not found", "", said->not_found, found->not_found);
    compare(audit, "pages with other errors", "", said->other_errors, found->other_errors);
    compare_responses(audit, recount);
    compare(audit, "hosts", "", said->last_origin, table_count(txn, TABLE_ORIGINS));
    compare(audit, "hosts in their index", "", said->last_origin, table_count(txn, TABLE_ORIGIN_INDEX));
    if (said->finished && said->limit == LIMIT_NONE && recount->owed)
        verify_fault(audit, STR("totals"), "the crawl is finished, but URLs are due");
}

static void report_origins(struct audit *audit, const struct recount *recount)
{
    struct origin_entry origin;
    for (uint32_t id = 1; id < recount->origin_count; id++) {
        const struct surplus *surplus = &recount->origins[id];
        if ((surplus->due || surplus->fetched || surplus->failed) && verify_get_origin(audit, id, &origin))
            verify_fault(audit, origin.name, "its counts are not those of its URLs");
        audit->verify->breathe(audit->verify->context, &audit->txn);
    }
}

void verify_counts(struct audit *audit)
{
    struct txn *txn = &audit->txn;
    struct recount recount = {.origin_count =
                                  MIN(txn->totals.last_origin, table_count(txn, TABLE_ORIGINS)) + 1};
    size_t size = recount.origin_count * sizeof *recount.origins;
    recount.origins = spill_zalloc(size);
    count_urls(audit, &recount);
    count_responses(audit, &recount);
    count_tasks(audit, &recount);
    subtract_origins(audit, &recount);
    compare_totals(audit, &recount);
    report_origins(audit, &recount);
    spill_release(recount.origins, size);
}
