#include "shm/view.h"

#include <stdlib.h>

#include "base/human.h"
#include "base/json.h"

enum { RING_ROW = 64, RING_GROUP = 8, RING_MOST_ROWS = 4, COUNTER_WIDTH = 38 };

static const struct {
    char free, held;
    enum ink ink;
} looks[] = {
    [SLOT_IDLE] = {'.', 'S', INK_FAINT},
    [SLOT_FILLED] = {'f', 'F', INK_YELLOW},
    [SLOT_WRITTEN] = {'w', 'W', INK_BLUE},
    [SLOT_PARSED] = {'p', 'P', INK_MAGENTA},
};

void view_workers_json(struct buf *out, const struct snapshot *snapshot)
{
    json_open(out, "workers", '[');
    for (uint32_t i = 0; i < snapshot->worker_count; i++) {
        const struct worker_view *worker = &snapshot->workers[i];
        json_open(out, NULL, '{');
        json_add_int(out, "serial", worker->serial);
        json_add_text(out, "role", str_of(ring_type_name(worker->type)));
        json_add_int(out, "pid", worker->pid);
        json_add_text(out, "step", str_of(workers_step_name(worker->step)));
        json_add_real(out, "seconds_in_step", (double)worker->in_step / SECOND);
        json_add_text_or_null(out, "url", str_of(worker->url));
        json_add_int(out, "pages", (int64_t)worker->pages);
        json_add_bool(out, "active", worker->active);
        json_add_bool(out, "stuck", worker->stuck);
        json_close(out, '}');
    }
    json_close(out, ']');
}

void view_counters_json(struct buf *out, const struct snapshot *snapshot)
{
    json_open(out, "counters", '{');
    for (int counter = 0; counter < COUNTER_COUNT; counter++)
        json_add_int(out, counter_table[counter].name, (int64_t)snapshot->counters[counter]);
    json_close(out, '}');
}

void view_slots_json(struct buf *out, const struct snapshot *snapshot)
{
    json_open(out, "slots", '[');
    for (uint32_t id = 0; id < snapshot->slot_count; id++) {
        const struct slot_view *slot = &snapshot->slots[id];
        json_open(out, NULL, '{');
        json_add_int(out, "id", id);
        json_add_text(out, "state", str_of(ring_state_name(slot->state)));
        if (slot->held_by)
            json_add_int(out, "held_by", slot->held_by);
        else
            json_add_null(out, "held_by");
        json_add_text_or_null(out, "url", str_of(slot->url));
        json_add_int(out, "bytes", (int64_t)slot->bytes);
        json_close(out, '}');
    }
    json_close(out, ']');
}

/* How many of `count` lines fit in `rows`, under a heading and over a word about the rest. */
static uint32_t fitting(uint32_t count, int rows)
{
    return (int)count < rows ? count : (uint32_t)MAX(rows - 2, 0);
}

static void mention_rest(struct screen *screen, uint32_t count)
{
    if (!count)
        return;
    screen_add(screen, INK_FAINT, "and %u more", count);
    screen_end_line(screen);
}

static void draw_worker(struct screen *screen, const struct worker_view *worker)
{
    screen_add(screen, INK_PLAIN, "%6u %-8s %7d %9s ", worker->serial, ring_type_name(worker->type),
               worker->pid, human_count(worker->pages).text);
    screen_add(screen, worker->active ? INK_GREEN : INK_FAINT, "%-8s ", workers_step_name(worker->step));
    screen_add(screen, INK_PLAIN, "%-7s ", human_duration(MAX(worker->in_step, 0)).text);
    if (worker->stuck)
        screen_add(screen, INK_RED, "STUCK ");
    screen_add(screen, INK_PLAIN, "%s", worker->url);
    screen_end_line(screen);
}

void view_workers(struct screen *screen, const struct snapshot *snapshot, int rows)
{
    uint32_t room = fitting(snapshot->worker_count, rows), stuck = 0;
    for (uint32_t i = 0; i < snapshot->worker_count; i++)
        stuck += snapshot->workers[i].stuck;
    uint32_t room_for_others = room - MIN(room, stuck);

    screen_add(screen, INK_BOLD, "%6s %-8s %7s %9s %-8s %-7s %s", "SERIAL", "ROLE", "PID", "PAGES", "STEP",
               "FOR", "URL");
    screen_end_line(screen);
    for (uint32_t i = 0, shown = 0; i < snapshot->worker_count && shown < room; i++) {
        const struct worker_view *worker = &snapshot->workers[i];
        if (!worker->stuck && !room_for_others)
            continue;
        draw_worker(screen, worker);
        room_for_others -= !worker->stuck;
        shown++;
    }
    mention_rest(screen, snapshot->worker_count - room);
}

static int oldest_first(const void *a, const void *b)
{
    uint64_t first = (*(const struct slot_view *const *)a)->sequence;
    uint64_t second = (*(const struct slot_view *const *)b)->sequence;
    return (first > second) - (first < second);
}

void view_slots(struct screen *screen, const struct snapshot *snapshot, int rows)
{
    const struct slot_view *used[RING_MAX_SLOTS];
    uint32_t count = 0;
    for (uint32_t id = 0; id < snapshot->slot_count; id++)
        if (snapshot->slots[id].state != SLOT_IDLE)
            used[count++] = &snapshot->slots[id];
    if (rows < 2)
        return;
    qsort(used, count, sizeof *used, oldest_first);

    screen_add(screen, INK_BOLD, "%6s %-7s %7s %9s %s", "SLOT", "STATE", "HELD BY", "SIZE", "URL");
    screen_end_line(screen);
    uint32_t room = fitting(count, rows);
    for (uint32_t i = 0; i < room; i++) {
        const struct slot_view *slot = used[i];
        screen_add(screen, INK_PLAIN, "%6td ", slot - snapshot->slots);
        screen_add(screen, looks[slot->state].ink, "%-7s ", ring_state_name(slot->state));
        screen_add(screen, INK_PLAIN, "%7s %9s %s", slot->held_by ? human_count(slot->held_by).text : "-",
                   human_size(slot->bytes).text, slot->url);
        screen_end_line(screen);
    }
    mention_rest(screen, count - room);
}

/* A letter for several slots is that of the first one in use. */
static void draw_letter(struct screen *screen, const struct slot_view *slot, uint32_t count)
{
    while (--count && slot->state == SLOT_IDLE)
        slot++;
    screen_add(screen, looks[slot->state].ink, "%c",
               slot->held_by ? looks[slot->state].held : looks[slot->state].free);
}

void view_ring(struct screen *screen, const struct snapshot *snapshot)
{
    for (int state = SLOT_IDLE; state <= SLOT_PARSED; state++) {
        screen_add(screen, looks[state].ink, "%c", looks[state].free);
        screen_add(screen, INK_PLAIN, " %s %-4u ", ring_state_name(state), snapshot->in_state[state]);
    }
    screen_add(screen, INK_FAINT, "capitals are held");
    screen_end_line(screen);

    uint32_t slots = snapshot->slot_count;
    uint32_t stride = screen->rows == SCREEN_ENDLESS ? 1 : (slots - 1) / (RING_ROW * RING_MOST_ROWS) + 1;
    for (uint32_t id = 0, letter = 0; id < slots; id += stride, letter++) {
        if (letter % RING_ROW == 0)
            screen_add(screen, INK_FAINT, "%6u", id);
        if (letter % RING_GROUP == 0)
            screen_add(screen, INK_PLAIN, " ");
        draw_letter(screen, &snapshot->slots[id], MIN(stride, slots - id));
        if (letter % RING_ROW == RING_ROW - 1 || id + stride >= slots)
            screen_end_line(screen);
    }
}

void view_counters(struct screen *screen, const struct snapshot *snapshot, bool packed)
{
    for (int counter = 0; counter < COUNTER_COUNT; counter++) {
        if (packed && !snapshot->counters[counter])
            continue;
        const char *name = counter_table[counter].name;
        struct human value = human_count(snapshot->counters[counter]);
        int width = MAX(packed ? 0 : COUNTER_WIDTH - 1 - (int)strlen(name), (int)strlen(value.text));
        if (screen->column && screen->column + 2 + (int)strlen(name) + 1 + width > screen_width(screen))
            screen_end_line(screen);
        screen_add(screen, INK_FAINT, "%s%s", screen->column ? "  " : "", name);
        screen_add(screen, INK_PLAIN, " %*s", width, value.text);
    }
    screen_end_line(screen);
}
