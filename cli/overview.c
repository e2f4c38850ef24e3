#include "cli/overview.h"

#include <stdlib.h>

#include "base/json.h"
#include "proc/lockfile.h"
#include "shm/view.h"
#include "store/tasks.h"
#include "store/timeline.h"

#define RATE_WINDOW (10 * SECOND)

static const enum node_state node_states[CRAWL_STATES] = {NODE_RUNNING, NODE_PAUSED, NODE_RUNNING,
                                                          NODE_STOPPED, NODE_FINISHED};

static enum crawl_state state_of(const struct snapshot *snapshot, const struct totals *totals)
{
    if (snapshot->phase >= PHASE_STOPPED)
        return totals->finished ? CRAWL_FINISHED : CRAWL_STOPPED;
    if (snapshot->stop_asked || snapshot->phase == PHASE_STOPPING)
        return CRAWL_STOPPING;
    return snapshot->phase == PHASE_PAUSED ? CRAWL_PAUSED : CRAWL_RUNNING;
}

static void set_rates(struct overview *overview, uint64_t pages, uint64_t bytes, int64_t duration)
{
    if (duration <= 0)
        return;
    overview->pages_per_second = (double)pages * SECOND / (double)duration;
    overview->bytes_per_second = (double)bytes * SECOND / (double)duration;
}

static void measure_rates(struct overview *overview, struct txn *txn)
{
    const struct totals *totals = &txn->totals;
    int64_t now = clock_wall();
    int64_t start = (now - RATE_WINDOW) / SECOND * SECOND;
    if (!overview->snapshot->obstacle)
        start = MAX(start, now - overview->snapshot->age);
    struct timeline_sample then;
    if (!overview_is_live(overview))
        set_rates(overview, totals->pages, totals->bytes, totals->elapsed);
    else if (overview->state != CRAWL_PAUSED && timeline_seek(txn, start, &then))
        set_rates(overview, totals->responses - then.responses, totals->all_bytes - then.bytes, now - start);
}

void overview_take(struct overview *overview, struct crawl *crawl)
{
    /* The ring first: if the run has ended by then, the store has all that it did. */
    *overview =
        (struct overview){.snapshot = snapshot_of(crawl->directory), .disk_bytes = store_size(crawl->store)};
    struct txn txn;
    store_read(crawl->store, &txn);
    crawl_refresh(crawl, &txn);
    overview->totals = txn.totals;
    overview->state = state_of(overview->snapshot, &txn.totals);
    measure_rates(overview, &txn);
    overview->nodes = nodes_read(crawl, &txn, node_states[overview->state]);
    store_end(&txn);
    if (overview->state == CRAWL_STOPPED)
        overview->failure = lockfile_last_failure(crawl);
    overview->stalled_reader = overview_is_live(overview) ? store_stalled_reader(crawl->store) : 0;
    overview->waiting =
        waiting_explain(overview->snapshot, crawl->conf->global->keep_running && !overview->totals.due);
}

void overview_free(struct overview *overview)
{
    free(overview->snapshot);
    free(overview->nodes.reports);
}

uint64_t overview_count(const struct overview *overview, enum url_state state)
{
    return state == URL_QUEUED ? overview->totals.due : overview->totals.states[state];
}

const char *overview_state_name(enum crawl_state state)
{
    static const char *const names[] = {"running", "paused", "stopping", "stopped", "finished"};
    return names[state];
}

const char *overview_limit(const struct overview *overview)
{
    static const char *const names[] = {NULL, "max-pages", "max-bytes", "max-duration"};
    uint32_t limit = overview->totals.limit;
    return overview->state == CRAWL_FINISHED && limit < COUNT_OF(names) ? names[limit] : NULL;
}

static void add_reasons(struct buf *out, const struct totals *totals)
{
    json_open(out, "reasons", '{');
    for (int reason = REASON_NONE + 1; reason < REASON_COUNT; reason++)
        if (totals->reasons[reason])
            json_add_int(out, reason_name(reason), (int64_t)totals->reasons[reason]);
    json_close(out, '}');
}

void overview_json(struct buf *out, const struct overview *overview)
{
    const struct totals *totals = &overview->totals;
    json_add_text(out, "state", str_of(overview_state_name(overview->state)));
    for (int state = 0; state < URL_STATE_COUNT; state++)
        json_add_int(out, urls_state_name(state), (int64_t)overview_count(overview, state));
    add_reasons(out, totals);
    json_add_int(out, "not_found", totals->not_found);
    json_add_int(out, "other_errors", totals->other_errors);
    json_add_text_or_null(out, "failure", str_of(overview->failure.text));
    json_add_int(out, "truncated", (int64_t)totals->truncated);
    json_add_int(out, "rendered",
                 (int64_t)(totals->renderings[URL_RENDERED] + totals->renderings[URL_RENDERED_IN_PART]));
    json_add_int(out, "rendered_in_part", (int64_t)totals->renderings[URL_RENDERED_IN_PART]);
    json_add_int(out, "render_failed", (int64_t)totals->renderings[URL_RENDERING_FAILED]);
    json_add_int(out, "to_render", (int64_t)tasks_renderings_owed(totals));
    json_add_int(out, "look_scripted", (int64_t)totals->renderings[URL_NOT_RENDERED]);
    json_add_int(out, "hosts", totals->last_origin);
    json_add_int(out, "pass", totals->pass);
    json_add_text_or_null(out, "limit", str_of(overview_limit(overview)));
    json_add_int(out, "pages", (int64_t)totals->pages);
    json_add_int(out, "bytes", (int64_t)totals->bytes);
    json_add_int(out, "disk_bytes", (int64_t)overview->disk_bytes);
    if (overview->stalled_reader)
        json_add_int(out, "stalled_reader", overview->stalled_reader);
    json_add_real(out, "seconds", (double)totals->elapsed / SECOND);
    json_add_real(out, "pages_per_second", overview->pages_per_second);
    json_add_real(out, "bytes_per_second", overview->bytes_per_second);
    json_add_text_or_null(out, "waiting_on", str_of(overview->waiting.on));
    json_add_text_or_null(out, "waiting_cause", str_of(overview->waiting.cause));
    json_add_text_or_null(out, "advice", str_of(overview->waiting.advice));
    json_add_int(out, "in_flight", (int64_t)overview->snapshot->counters[COUNTER_transfers]);
    json_add_int(out, "active", overview->snapshot->active);
    nodes_json(out, &overview->nodes);
    view_workers_json(out, overview->snapshot);
}
