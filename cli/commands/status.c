/* status - print the overview of a crawl, once or as it changes. */
#include "base/human.h"
#include "base/json.h"
#include "cli/command.h"
#include "cli/overview.h"
#include "report/why_rendering.h"
#include "shm/view.h"

enum { LABEL_WIDTH = 11, ROWS_FOR_RING = 6 };

static void begin_line(struct screen *screen, const char *label)
{
    screen_add(screen, INK_FAINT, "%-*s", LABEL_WIDTH, label);
}

static void prose_line(struct screen *screen, const char *label, enum ink ink, const char *text)
{
    if (!text || !*text)
        return;
    begin_line(screen, label);
    screen_add_wrapped(screen, ink, text);
    screen_end_line(screen);
}

static void draw_state(struct screen *screen, const struct overview *overview)
{
    static const enum ink inks[CRAWL_STATES] = {INK_GREEN, INK_YELLOW, INK_YELLOW, INK_YELLOW, INK_BOLD};
    begin_line(screen, "state");
    screen_add(screen, inks[overview->state], "%s", overview_state_name(overview->state));
    if (overview_limit(overview))
        screen_add(screen, INK_PLAIN, " at %s", overview_limit(overview));
    if (overview->snapshot->obstacle)
        screen_add(screen, INK_PLAIN, " %s", segment_obstacle_text(overview->snapshot->obstacle));
    else if (overview_is_live(overview))
        screen_add(screen, INK_PLAIN, ", up %s", human_duration(overview->snapshot->age).text);
    else if (overview->totals.elapsed)
        screen_add(screen, INK_PLAIN, " after %s", human_duration(overview->totals.elapsed).text);
    if (overview->totals.pass > 1)
        screen_add(screen, INK_PLAIN, ", in pass %u", overview->totals.pass);
    screen_end_line(screen);

    prose_line(screen, "cause", INK_RED, overview->failure.text);
    prose_line(screen, "waiting on", INK_BOLD, overview->waiting.on);
    prose_line(screen, "", INK_PLAIN, overview->waiting.advice);
    if (overview->state == CRAWL_STOPPED)
        prose_line(screen, "", INK_PLAIN, "`ringcrawl crawl` goes on from here");
    else if (overview_limit(overview))
        prose_line(screen, "", INK_PLAIN, "`ringcrawl crawl` with a higher limit goes on from here");
}

static void describe_count(struct buf *out, const struct overview *overview, enum url_state state)
{
    const struct totals *totals = &overview->totals;
    buf_printf(out, "%s", human_count(overview_count(overview, state)).text);
    if (state == URL_FETCHED && totals->truncated)
        buf_printf(out, " (%s truncated)", human_count(totals->truncated).text);
    int listed = 0;
    for (int reason = REASON_NONE + 1; reason < REASON_COUNT; reason++)
        if (totals->reasons[reason] && state == (reason_is_failure(reason) ? URL_FAILED : URL_SKIPPED))
            buf_printf(out, "%s%s %s", listed++ ? ", " : " (", human_count(totals->reasons[reason]).text,
                       reason_name(reason));
    if (listed)
        buf_add_char(out, ')');
}

static void draw_renderings(struct screen *screen, const struct totals *totals)
{
    struct buf text = {0};
    why_rendering_add_totals(&text, totals);
    prose_line(screen, "rendered", INK_PLAIN, buf_cstr(&text));
    buf_free(&text);
}

static void draw_stalled_reader(struct screen *screen, int pid)
{
    struct buf text = {0};
    if (pid)
        buf_printf(&text,
                   "process %d has stayed in one read, so the file grows faster than it should; if it is "
                   "suspended, resume or end it",
                   pid);
    prose_line(screen, "", INK_YELLOW, buf_cstr(&text));
    buf_free(&text);
}

static void draw_counts(struct screen *screen, const struct overview *overview)
{
    for (int state = 0; state < URL_STATE_COUNT; state++) {
        struct buf text = {0};
        describe_count(&text, overview, state);
        bool alarming = state == URL_FAILED && overview_count(overview, state);
        prose_line(screen, urls_state_name(state), alarming ? INK_RED : INK_PLAIN, buf_cstr(&text));
        buf_free(&text);
    }
    draw_renderings(screen, &overview->totals);
    begin_line(screen, "size");
    screen_add(screen, INK_PLAIN, "%s received, %s on disk", human_size(overview->totals.bytes).text,
               human_size(overview->disk_bytes).text);
    screen_end_line(screen);
    draw_stalled_reader(screen, overview->stalled_reader);
    begin_line(screen, "rate");
    screen_add(screen, INK_PLAIN, "%.1f pages/s, %s/s%s", overview->pages_per_second,
               human_size((uint64_t)overview->bytes_per_second).text,
               overview_is_live(overview) ? "" : " on average");
    screen_end_line(screen);
}

static void draw_run(struct screen *screen, const struct snapshot *snapshot)
{
    begin_line(screen, "workers");
    screen_add(screen, INK_PLAIN, "%u of %u active; %s in flight", snapshot->active, snapshot->worker_count,
               human_count(snapshot->counters[COUNTER_transfers]).text);
    screen_end_line(screen);
    screen_end_line(screen);
    view_workers(screen, snapshot, screen_rows_left(screen));
    if (screen->rows != SCREEN_ENDLESS && screen_rows_left(screen) >= ROWS_FOR_RING) {
        screen_end_line(screen);
        view_ring(screen, snapshot);
    }
}

static bool draw_text(struct screen *screen, void *crawl)
{
    struct overview overview;
    overview_take(&overview, crawl);
    draw_state(screen, &overview);
    draw_counts(screen, &overview);
    if (*overview.snapshot->cluster_wait && !strstr(overview.waiting.on, overview.snapshot->cluster_wait))
        prose_line(screen, "cluster", INK_PLAIN, overview.snapshot->cluster_wait);
    nodes_draw(screen, &overview.nodes);
    if (overview_is_live(&overview) && !overview.snapshot->obstacle)
        draw_run(screen, overview.snapshot);
    overview_free(&overview);
    return overview_is_live(&overview);
}

static bool draw_json(struct screen *screen, void *crawl)
{
    struct overview overview;
    overview_take(&overview, crawl);
    json_open(&screen->text, NULL, '{');
    overview_json(&screen->text, &overview);
    json_close(&screen->text, '}');
    overview_free(&overview);
    return overview_is_live(&overview);
}

static enum exit_code run(struct args *args)
{
    struct crawl crawl;
    crawl_open(&crawl, args->dir, STORE_READ);
    bool json = args_has(args, "json");
    screen_show((struct screen_report){json ? draw_json : draw_text, &crawl, args_has(args, "watch"), json});
    crawl_close(&crawl);
    return EXIT_DONE;
}

const struct command command_status = {
    .name = "status",
    .operands = "",
    .summary = "show a crawl's state, counts and workers, and what it is waiting on",
    .about = "Into a pipe, or with --json, --watch prints each second until the crawl ends.\n",
    .examples = "  ringcrawl status\n"
                "  ringcrawl status --watch\n"
                "  ringcrawl status --json | jq .waiting_on\n",
    .flags = (const struct flag[]){{"json", NULL, "print one JSON object", NULL},
                                   {"watch", NULL, "keep it up to date; q quits", NULL},
                                   {0}},
    .run = run,
};
