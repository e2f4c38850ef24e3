/* What a snapshot says that a run waits on, and how its workers are drawn. */
#include "shm/waiting.h"

#include "shm/view.h"
#include "tests/support/test.h"

enum { SLOTS = 100, PARSER = 2 };

/* How each differs from an idle run with one worker of each type. */
static const struct scene {
    const char *cause, *words;
    uint64_t counters[COUNTER_COUNT];
    uint32_t written, parsed;
    enum step parser_step;
    bool parser_stuck, no_writer, paused, stop_asked, awaits_seeds;
    const char *cluster;
} scenes[] = {
    {"politeness", "for a.test", .counters = {[COUNTER_hosts_resting] = 1}, .written = 1},
    {"politeness", "a.test and 8 more", .counters = {[COUNTER_hosts_resting] = 9, [COUNTER_transfers] = 2}},
    {"network", "9 in flight", .counters = {[COUNTER_hosts_resting] = 1, [COUNTER_transfers] = 9}},
    {"network", "all 10 connections", .counters = {[COUNTER_hosts_resting] = 99, [COUNTER_transfers] = 10}},
    {"network", "2 in flight may finish", .counters = {[COUNTER_transfers] = 2}, .stop_asked = true},
    {"network", "6 connections are held by silent",
     .counters = {[COUNTER_slow_transfers] = 6, [COUNTER_hosts_resting] = 9}},
    {"politeness", "90 hosts wait for per-ip",
     .counters = {[COUNTER_hosts_at_address] = 90, [COUNTER_transfers] = 8}},
    {"rate", "limit-rate", .counters = {[COUNTER_throttled] = 1, [COUNTER_transfers] = 1}},
    {"dns", "3 names", .counters = {[COUNTER_hosts_resolving] = 3, [COUNTER_transfers] = 1}},
    {"retry", "retry a.test", .counters = {[COUNTER_hosts_retrying] = 1}},
    {"parsers", "60 of 100", .counters = {[COUNTER_transfers] = 10}, .written = 60},
    {"parsers", "3 of 100", .written = 3},
    {"parsers", "serial 3 is stuck", .parser_step = STEP_EXTRACT, .parser_stuck = true},
    {"writers", "60 of 100", .written = 5, .parsed = 60},
    {"writers", "none is alive", .counters = {[COUNTER_transfers] = 1}, .no_writer = true},
    {"disk", "the disk", .written = 60, .parser_step = STEP_COMMIT},
    {"disk", "the disk", .parser_step = STEP_LOCK, .parser_stuck = true},
    {"pause", "pause", .counters = {[COUNTER_hosts_resting] = 1}, .paused = true},
    {"cluster", "node 2", .cluster = "node 2", .awaits_seeds = true},
    {"add", "keep-running", .awaits_seeds = true},
};

static struct snapshot *stage(const struct scene *scene)
{
    struct snapshot *snapshot = scratch_alloc(sizeof *snapshot);
    snapshot->phase = scene->paused ? PHASE_PAUSED : PHASE_RUNNING;
    snapshot->stop_asked = scene->stop_asked;
    memcpy(snapshot->counters, scene->counters, sizeof scene->counters);
    snapshot->counters[COUNTER_connections] = 10;
    str_copy_to(snapshot->waiting_for, RING_URL_SIZE, STR("a.test"));
    str_copy_to(snapshot->cluster_wait, RING_URL_SIZE, str_of(scene->cluster));
    snapshot->slot_count = SLOTS;
    snapshot->in_state[SLOT_IDLE] = SLOTS - scene->written - scene->parsed;
    snapshot->in_state[SLOT_WRITTEN] = scene->written;
    snapshot->in_state[SLOT_PARSED] = scene->parsed;
    for (uint32_t type = 0; type <= RING_PARSER; type++) {
        snapshot->workers[snapshot->worker_count++] = (struct worker_view){type + 1, type, .step = STEP_WAIT};
        snapshot->pool_size[type] = type != RING_WRITER || !scene->no_writer;
    }
    snapshot->workers[PARSER].step = scene->parser_step;
    snapshot->workers[PARSER].stuck = scene->parser_stuck;
    return snapshot;
}

TEST_ROWS(finds_the_cause, COUNT_OF(scenes))
{
    struct waiting waiting = waiting_explain(stage(&scenes[_i]), scenes[_i].awaits_seeds);
    ck_assert_str_eq(waiting.cause, scenes[_i].cause);
    ASSERT_CONTAINS(str_of(waiting.on), scenes[_i].words);
    ck_assert_ptr_nonnull(waiting.advice);
}

TEST(a_short_table_keeps_the_stuck_worker)
{
    struct snapshot *snapshot = stage(&(struct scene){.parser_step = STEP_EXTRACT, .parser_stuck = true});
    str_copy_to(snapshot->workers[PARSER].url, RING_URL_SIZE,
                str_of(scratch_printf("http://a.test/\033[2J\xc2\x9b%0100d", 0)));
    struct screen screen = {.columns = 80, .rows = 24};
    view_workers(&screen, snapshot, 3);
    struct str rest = scratch_take(&screen.text);
    str_cut(&rest, '\n');
    struct str line = str_cut(&rest, '\n');
    ASSERT_CONTAINS(line, "STUCK http://a.test/[2J000");
    ck_assert_uint_eq(line.len, 80);
    ASSERT_STR(rest, "and 2 more\n");
}
