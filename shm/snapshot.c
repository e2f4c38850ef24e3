#include "shm/snapshot.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"
#include "shm/layout.h"
#include "shm/presence.h"

/* The text may be changing, so its NUL cannot be relied on. */
static void copy_text(char to[RING_URL_SIZE], const char from[RING_URL_SIZE])
{
    memcpy(to, from, RING_URL_SIZE);
    to[RING_URL_SIZE - 1] = '\0';
}

static int by_serial(const void *a, const void *b)
{
    return (int)((const struct worker_view *)a)->serial - (int)((const struct worker_view *)b)->serial;
}

/* Whether a signal has stopped it. No slot tells that of the spider, which may rightly sleep for hours. */
static bool is_stopped(const struct worker_view *worker)
{
    char path[32];
    struct buf text = {0};
    snprintf(path, sizeof path, "/proc/%d/stat", worker->pid);
    struct str line = !worker->is_elsewhere && file_read(path, &text) ? buf_str(&text) : STR("");
    bool stopped = str_starts(str_skip(line, str_find_last_char(line, ')')), STR(") T"));
    buf_free(&text);
    return stopped;
}

static void copy_workers(struct snapshot *snapshot, const struct ring *ring)
{
    uint64_t pid_namespace = workers_pid_namespace();
    for (int i = 0; i < WORKERS_MAX; i++) {
        const struct worker_entry *entry = &ring->segment->workers[i];
        uint32_t serial = entry->serial;
        if (!serial || (entry != ring->worker && !segment_is_locked(ring, LOCK_FIRST_WORKER + i)))
            continue;
        struct worker_view *worker = &snapshot->workers[snapshot->worker_count++];
        int64_t since = entry->since;
        *worker = (struct worker_view){serial,      entry->type,         entry->pid,
                                       entry->step, clock_now() - since, .pages = entry->pages};
        worker->is_elsewhere = entry->pid_namespace != pid_namespace;
        worker->active = worker->step != STEP_WAIT;
        worker->stuck = (worker->active && worker->in_step >= SNAPSHOT_STUCK) ||
                        (worker->type == RING_SPIDER && is_stopped(worker));
        copy_text(worker->url, entry->url);
        snapshot->pool_size[worker->type]++;
        snapshot->active += worker->active;
    }
    qsort(snapshot->workers, snapshot->worker_count, sizeof *snapshot->workers, by_serial);
}

static void copy_slots(struct snapshot *snapshot, const struct segment *segment)
{
    for (uint32_t id = 0; id < segment->slots; id++) {
        struct slot_view *slot = &snapshot->slots[id];
        uint64_t word = segment->words[id];
        slot->state = word_state(word);
        slot->held_by = word_holder(word);
        slot->sequence = word_sequence(word);
        snapshot->in_state[slot->state]++;
    }
    /* A second loop, so that the states above are all read at nearly the same moment. */
    for (uint32_t id = 0; id < segment->slots; id++) {
        if (snapshot->slots[id].state != SLOT_IDLE) {
            snapshot->slots[id].bytes = segment->labels[id].bytes;
            copy_text(snapshot->slots[id].url, segment->labels[id].url);
        }
    }
}

/* Only a slot that the other pool has finished counts. A fresh one may be left alone because of the bound. */
static void flag_sleepers(struct snapshot *snapshot, const struct segment *segment)
{
    bool is_overdue[RING_TYPE_COUNT] = {0};
    int64_t now = clock_now();
    for (uint32_t id = 0; id < snapshot->slot_count; id++) {
        const struct slot_view *slot = &snapshot->slots[id];
        if ((slot->state == SLOT_WRITTEN || slot->state == SLOT_PARSED) && !slot->held_by &&
            now - segment->labels[id].filled_at >= SNAPSHOT_UNANSWERED)
            is_overdue[slot->state == SLOT_WRITTEN ? RING_PARSER : RING_WRITER] = true;
    }
    for (uint32_t i = 0; i < snapshot->worker_count; i++) {
        struct worker_view *worker = &snapshot->workers[i];
        worker->stuck |=
            is_overdue[worker->type] && !worker->active && worker->in_step >= SNAPSHOT_UNANSWERED;
    }
}

struct snapshot *snapshot_take(const struct ring *ring)
{
    const struct segment *segment = ring->segment;
    struct snapshot *snapshot = mem_zalloc(sizeof *snapshot + segment->slots * sizeof *snapshot->slots);
    snapshot->phase = run_state_phase(ring);
    snapshot->pause_asked = run_state_pause_asked(ring);
    snapshot->stop_asked = run_state_stops_asked(ring) > 0;
    snapshot->supervised = run_state_is_supervised(ring);
    snapshot->age = clock_now() - segment->started;
    snapshot->bound = segment->bound;
    snapshot->slot_size = segment->slot_size;
    snapshot->slot_count = segment->slots;
    snapshot->last_filled = segment->last_filled;
    for (int counter = 0; counter < COUNTER_COUNT; counter++)
        snapshot->counters[counter] = segment->counters[counter];
    copy_text(snapshot->waiting_for, segment->waiting_for);
    copy_text(snapshot->cluster_wait, segment->cluster_wait);
    copy_workers(snapshot, ring);
    copy_slots(snapshot, segment);
    flag_sleepers(snapshot, segment);
    return snapshot;
}

struct snapshot *snapshot_of(const char *directory)
{
    struct snapshot *snapshot;
    struct ring *ring = segment_visit(directory, SEGMENT_LOOK);
    if (ring) {
        snapshot = snapshot_take(ring);
        segment_leave(ring);
        return snapshot;
    }
    snapshot = mem_zalloc(sizeof *snapshot);
    snapshot->obstacle = segment_obstacle(directory);
    static const enum phase phases[] = {[PRESENCE_ABSENT] = PHASE_STOPPED,
                                        [PRESENCE_RUNNING] = PHASE_RUNNING,
                                        [PRESENCE_PAUSED] = PHASE_PAUSED,
                                        [PRESENCE_STOPPING] = PHASE_STOPPING};
    snapshot->phase = snapshot->obstacle ? phases[presence_of(directory)] : PHASE_STOPPED;
    if (snapshot->obstacle == SEGMENT_OTHER_BUILD && snapshot->phase == PHASE_STOPPED)
        snapshot->phase = PHASE_RUNNING; /* the first release does not show its phase */
    return snapshot;
}
