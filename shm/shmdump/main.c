/* shmdump - show the ring of a running crawl. It only reads and takes no lock, so a hung crawl shows too. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/human.h"
#include "base/json.h"
#include "base/log.h"
#include "conf/cmdline/program.h"
#include "shm/view.h"

enum { HEX_ROW = 16, ROWS_FOR_COUNTERS = 6 };

static const struct program program = {
    "shmdump",
    "Show the slots, workers and counters of a running crawl. It only reads, and\n"
    "takes no lock, so it works on a crawl that hangs.\n",
    "  shmdump --watch\n"
    "  shmdump --json | jq .counters\n"
    "  shmdump --slot 7 | less\n",
    (const struct flag[]){
        {"json", NULL, "print one JSON object", NULL},
        {"watch", NULL, "keep it up to date; q quits", NULL},
        {"slot", "N", "one slot's bytes: in hexadecimal on a terminal, or else as they are", NULL},
        {0}},
    "show the shared memory of a web crawl",
};

struct request {
    const char *directory;
    bool json, one_slot;
    uint64_t slot;
};

static void draw_json(struct buf *out, const struct snapshot *snapshot)
{
    json_open(out, NULL, '{');
    json_add_text(out, "phase", str_of(run_state_phase_name(snapshot->phase)));
    json_add_real(out, "seconds", (double)snapshot->age / SECOND);
    json_add_int(out, "bound", snapshot->bound);
    json_add_int(out, "slot_size", snapshot->slot_size);
    json_add_int(out, "active", snapshot->active);
    view_workers_json(out, snapshot);
    view_counters_json(out, snapshot);
    view_slots_json(out, snapshot);
    json_close(out, '}');
}

static void draw_tables(struct screen *screen, const struct snapshot *snapshot)
{
    screen_add(screen, INK_BOLD, "%s", run_state_phase_name(snapshot->phase));
    screen_add(screen, INK_PLAIN, ", up %s; %u slots of %u KiB, bound %u; %u of %u workers active",
               human_duration(snapshot->age).text, snapshot->slot_count, snapshot->slot_size / KIB,
               snapshot->bound, snapshot->active, snapshot->worker_count);
    screen_end_line(screen);
    view_ring(screen, snapshot);
    screen_end_line(screen);
    view_workers(screen, snapshot, screen_rows_left(screen) / 2);
    screen_end_line(screen);
    if (screen->rows == SCREEN_ENDLESS) {
        view_slots(screen, snapshot, SCREEN_ENDLESS);
        screen_end_line(screen);
        view_counters(screen, snapshot, false);
        return;
    }
    /* The counters keep their place in the window, however many slots are in use. */
    int counters_row = screen->rows - MIN(ROWS_FOR_COUNTERS, screen_rows_left(screen) / 2);
    view_slots(screen, snapshot, counters_row - screen->row - 1);
    while (screen->row < counters_row)
        screen_end_line(screen);
    view_counters(screen, snapshot, true);
}

static void draw_hex_row(struct screen *screen, size_t offset, struct str bytes)
{
    screen_add(screen, INK_FAINT, "%08zx ", offset);
    for (size_t i = 0; i < HEX_ROW; i++) {
        screen_add(screen, INK_PLAIN, "%s", i == HEX_ROW / 2 ? "  " : " ");
        if (i < bytes.len)
            screen_add(screen, INK_PLAIN, "%02x", (unsigned char)bytes.ptr[i]);
        else
            screen_add(screen, INK_PLAIN, "  ");
    }
    screen_add(screen, INK_PLAIN, "  ");
    for (size_t i = 0; i < bytes.len; i++)
        screen_add(screen, INK_PLAIN, "%c", bytes.ptr[i] >= ' ' && bytes.ptr[i] <= '~' ? bytes.ptr[i] : '.');
    screen_end_line(screen);
}

/* An idle slot still has what passed through it last. */
static void draw_slot(struct screen *screen, const struct snapshot *snapshot, const struct ring *ring,
                      uint32_t id)
{
    struct str bytes = ring_slot(ring, id);
    if (!isatty(STDOUT_FILENO)) {
        buf_add(&screen->text, bytes);
        return;
    }
    screen_add(screen, INK_BOLD, "slot %u", id);
    screen_add(screen, INK_PLAIN, ": %s, %s bytes  %s", ring_state_name(snapshot->slots[id].state),
               human_count(bytes.len).text, snapshot->slots[id].url);
    screen_end_line(screen);
    for (size_t offset = 0; offset < bytes.len && screen_rows_left(screen); offset += HEX_ROW)
        draw_hex_row(screen, offset, str_head(str_skip(bytes, offset), HEX_ROW));
}

static struct ring *visit_or_fail(const struct request *request)
{
    if (access(request->directory, X_OK) < 0)
        log_fatal("cannot look into %s: %s; name the crawl's directory with --dir", request->directory,
                  strerror(errno));
    struct ring *ring = segment_visit(request->directory, SEGMENT_LOOK);
    enum segment_obstacle obstacle = ring ? SEGMENT_NO_OBSTACLE : segment_obstacle(request->directory);
    if (obstacle)
        log_fatal("the crawl in %s runs %s, so this shmdump cannot read its ring", request->directory,
                  segment_obstacle_text(obstacle));
    if (!ring)
        log_fatal("no crawl is running in %s, so it has no ring; `ringcrawl status` shows what it has stored",
                  request->directory);
    if (request->one_slot && request->slot >= ring_slot_count(ring))
        log_usage("--slot takes a number from 0 to %u in this ring", ring_slot_count(ring) - 1);
    return ring;
}

struct visit {
    struct request request;
    struct ring *ring;
};

/* The mapping outlasts the run, so a watcher sees how it ended. */
static bool draw(struct screen *screen, void *context)
{
    struct visit *visit = context;
    struct ring *next =
        segment_is_live(visit->ring) ? NULL : segment_visit(visit->request.directory, SEGMENT_LOOK);
    if (next) {
        segment_leave(visit->ring);
        visit->ring = next;
    }
    bool is_live = segment_is_live(visit->ring);
    struct snapshot *snapshot = snapshot_take(visit->ring);
    if (!is_live && snapshot->phase < PHASE_STOPPED)
        snapshot->phase = PHASE_STOPPED;

    if (visit->request.json)
        draw_json(&screen->text, snapshot);
    else if (visit->request.one_slot && visit->request.slot < snapshot->slot_count)
        draw_slot(screen, snapshot, visit->ring, (uint32_t)visit->request.slot);
    else
        draw_tables(screen, snapshot);
    free(snapshot);
    return is_live;
}

static struct request read_request(const struct args *args)
{
    struct request request = {args->dir, args_has(args, "json"), args_has(args, "slot"), 0};
    if (request.one_slot && !str_to_u64(str_of(args_value(args, "slot")), &request.slot))
        log_usage("--slot takes the number of a slot, such as 0");
    if (request.one_slot && request.json)
        log_usage("--slot prints bytes, so it does not go with --json");
    if (request.one_slot && args_has(args, "watch") && !isatty(STDOUT_FILENO))
        log_usage("--slot goes with --watch only on a terminal");
    return request;
}

int main(int argc, char **argv)
{
    static struct args args;
    program_start(&program, argc, argv, &args);
    struct visit visit = {read_request(&args), NULL};
    visit.ring = visit_or_fail(&visit.request);
    screen_show((struct screen_report){draw, &visit, args_has(&args, "watch"), visit.request.json});
    segment_leave(visit.ring);
    return EXIT_DONE;
}
