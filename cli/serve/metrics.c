/* metrics - the overview and counters.def, in Prometheus's text format. */
#include <stdio.h>

#include "cli/overview.h"
#include "cli/serve/reply.h"

#define PREFIX "ringcrawl_"

struct metrics {
    struct buf text;
    char name[64]; /* of the family that is being written */
};

static void begin(struct metrics *metrics, const char *name, const char *help)
{
    str_copy_to(metrics->name, sizeof metrics->name, str_of(name));
    buf_printf(&metrics->text, "# HELP " PREFIX "%s %s\n# TYPE " PREFIX "%s %s\n", name, help, name,
               str_ends(str_of(name), STR("_total")) ? "counter" : "gauge");
}

static void add_labelled(struct metrics *metrics, const char *label, const char *text, uint64_t value)
{
    buf_printf(&metrics->text, PREFIX "%s{%s=\"%s\"} %ju\n", metrics->name, label, text, (uintmax_t)value);
}

static void add_alone(struct metrics *metrics, const char *name, const char *help, double value)
{
    begin(metrics, name, help);
    buf_printf(&metrics->text, PREFIX "%s %.15g\n", name, value);
}

static void add_totals(struct metrics *metrics, const struct overview *overview)
{
    const struct totals *totals = &overview->totals;
    begin(metrics, "state", "1 for the state that the crawl is in");
    for (int state = 0; state < CRAWL_STATES; state++)
        add_labelled(metrics, "state", overview_state_name(state), state == (int)overview->state);
    begin(metrics, "urls", "URLs by state");
    for (int state = 0; state < URL_STATE_COUNT; state++)
        add_labelled(metrics, "state", urls_state_name(state), overview_count(overview, state));
    begin(metrics, "unfetched_urls", "URLs that failed or were skipped, by reason");
    for (int reason = REASON_NONE + 1; reason < REASON_COUNT; reason++)
        add_labelled(metrics, "reason", reason_name(reason), totals->reasons[reason]);
    add_alone(metrics, "truncated_urls", "URLs whose page is cut", (double)totals->truncated);
    add_alone(metrics, "known_hosts", "hosts that have had a URL queued", totals->last_origin);
    add_alone(metrics, "pass", "the number of the latest pass", totals->pass);
    add_alone(metrics, "crawl_responses_total", "responses stored, in all runs", (double)totals->responses);
    add_alone(metrics, "crawl_bytes_total", "bytes of their bodies, as they came", (double)totals->all_bytes);
    add_alone(metrics, "store_bytes", "size of the store on disk", (double)overview->disk_bytes);
}

static void add_run(struct metrics *metrics, const struct overview *overview)
{
    const struct snapshot *snapshot = overview->snapshot;
    uint32_t stuck = 0;
    for (uint32_t i = 0; i < snapshot->worker_count; i++)
        stuck += snapshot->workers[i].stuck;
    begin(metrics, "slots", "slots of the ring by state");
    for (int state = SLOT_IDLE; state <= SLOT_PARSED; state++)
        add_labelled(metrics, "state", ring_state_name(state), snapshot->in_state[state]);
    begin(metrics, "workers", "live workers by role");
    for (int type = 0; type < RING_TYPE_COUNT; type++)
        add_labelled(metrics, "role", ring_type_name(type), snapshot->pool_size[type]);
    add_alone(metrics, "active_workers", "workers that are not waiting", snapshot->active);
    add_alone(metrics, "stuck_workers", "workers that have been in one step too long", stuck);
    if (overview->waiting.cause) {
        begin(metrics, "waiting", "1 for what the crawl is waiting on");
        add_labelled(metrics, "cause", overview->waiting.cause, 1);
    }
}

/* Prometheus wants time in seconds, and _total on whatever only rises. */
static void add_counter(struct metrics *metrics, const struct counter_row *row, uint64_t value)
{
    struct str stem = str_of(row->name);
    bool is_time = str_ends(stem, STR("_microseconds"));
    char name[sizeof metrics->name];
    snprintf(name, sizeof name, "%.*s%s%s", (int)(stem.len - (is_time ? strlen("microseconds") : 0)),
             stem.ptr, is_time ? "seconds" : "", row->kind == COUNTER_TOTAL ? "_total" : "");
    add_alone(metrics, name, row->help, is_time ? (double)value / SECOND : (double)value);
}

void metrics_answer(struct call *call)
{
    struct overview overview;
    struct metrics metrics = {0};
    overview_take(&overview, &call->server->crawl);
    add_totals(&metrics, &overview);
    add_run(&metrics, &overview);
    for (int counter = 0; counter < COUNTER_COUNT; counter++)
        add_counter(&metrics, &counter_table[counter], overview.snapshot->counters[counter]);
    overview_free(&overview);
    reply_send(call->http, HTTP_OK, "text/plain; version=0.0.4; charset=utf-8", buf_str(&metrics.text));
    buf_free(&metrics.text);
}
