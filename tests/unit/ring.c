/* The rules of shm/README. A worker is a handle, so one process can play several; deaths take real ones. */
#include "shm/ring.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shm/layout.h"
#include "tests/support/test.h"

enum { SLOTS = 8, BOUND = 4, BATCH = 3 };

static struct ring *join_segment(uint32_t slots)
{
    struct error error;
    struct ring *ring =
        segment_join(scratch_path(""), (struct ring_shape){slots, 4096, BOUND}, false, &error);
    if (!ring)
        ck_abort_msg("%s", error.text);
    /* Held from scratch memory, so that it is no leak. */
    *(struct ring **)scratch_alloc(sizeof(void *)) = ring;
    return ring;
}

static struct ring *join(enum ring_type type)
{
    struct error error;
    struct ring *ring = join_segment(SLOTS);
    if (!workers_join(ring, type, &error))
        ck_abort_msg("%s", error.text);
    return ring;
}

struct batch {
    struct ring *ring;
    size_t count;
    uint32_t ids[SLOTS];
};

static struct batch claim(struct ring *ring, size_t most)
{
    struct batch batch = {.ring = ring};
    batch.count = request_buffer(ring, ring->worker->type, batch.ids, most);
    return batch;
}

static void give_back(struct batch batch)
{
    return_buffer(batch.ring, batch.ring->worker->type, batch.ids, batch.count);
}

/* A page is a letter. */
static void fill(struct ring *spider, const char *pages)
{
    struct batch batch = claim(spider, strlen(pages));
    ck_assert_uint_eq(batch.count, strlen(pages));
    for (size_t i = 0; i < batch.count; i++) {
        *ring_make_room(spider, batch.ids[i], 1) = pages[i];
        ring_label(spider, batch.ids[i], STR("url"), 1);
    }
    give_back(batch);
}

static struct batch expect(struct ring *ring, size_t most, const char *pages)
{
    struct batch batch = claim(ring, most);
    char got[SLOTS + 1] = "";
    for (size_t i = 0; i < batch.count; i++)
        got[i] = ring_slot(ring, batch.ids[i]).ptr[0];
    ck_assert_str_eq(got, pages);
    return batch;
}

TEST_ROWS(page_passes_one_writer_and_one_parser_in_either_order, 2)
{
    struct ring *spider = join(RING_SPIDER), *first = join(_i ? RING_WRITER : RING_PARSER),
                *second = join(_i ? RING_PARSER : RING_WRITER);
    expect(first, 1, "");
    fill(spider, "a");
    struct batch held = expect(first, 1, "a");
    expect(second, 1, "");
    give_back(held);
    ck_assert_int_eq(ring_slot_state(spider, held.ids[0]), _i ? SLOT_WRITTEN : SLOT_PARSED);
    expect(first, 1, "");
    ck_assert_uint_eq(claim(spider, SLOTS).count, SLOTS - 1);
    give_back(expect(second, 1, "a"));
    ck_assert(ring_is_idle(spider));
}

TEST(bound_stops_one_pool_and_never_the_one_that_lags)
{
    struct ring *spider = join(RING_SPIDER), *writer = join(RING_WRITER), *parser = join(RING_PARSER);
    fill(spider, "abcdefgh");
    ck_assert_uint_eq(claim(spider, 1).count, 0);
    give_back(expect(writer, 3, "abc"));
    struct batch held = expect(writer, SLOTS, "d");
    expect(writer, SLOTS, "");
    give_back(expect(parser, SLOTS, "abc"));
    give_back(held);
    give_back(expect(writer, SLOTS, "efg"));
    ring_set_bound(spider, 1);
    expect(parser, SLOTS, "defg");
}

TEST(half_done_pages_come_first_and_then_the_oldest_wherever_it_lies)
{
    struct ring *spider = join(RING_SPIDER), *writer = join(RING_WRITER), *parser = join(RING_PARSER);
    fill(spider, "abcdefgh");
    struct batch slow = expect(writer, 1, "a");
    give_back(expect(writer, 2, "bc"));
    give_back(expect(parser, 2, "bc"));
    fill(spider, "ij");
    give_back(expect(parser, 2, "de"));
    give_back(slow);
    give_back(expect(writer, 3, "def"));
    give_back(expect(parser, SLOTS, "afgh"));
    expect(writer, SLOTS, "ghij");
}

TEST(batch_is_a_share_that_leaves_work_for_the_others)
{
    struct ring *spider = join(RING_SPIDER),
                *parsers[] = {join(RING_PARSER), join(RING_PARSER), join(RING_PARSER)};
    fill(spider, "abcd");
    expect(parsers[0], SLOTS, "ab");
    expect(parsers[1], SLOTS, "c");
    expect(parsers[2], SLOTS, "d");
}

TEST(suspect_comes_alone_for_the_kind_that_it_crashed)
{
    struct ring *spider = join(RING_SPIDER), *writer = join(RING_WRITER), *parser = join(RING_PARSER);
    fill(spider, "abcd");
    struct batch batch = expect(writer, SLOTS, "abcd");
    ring_blame(parser, RING_PARSER, batch.ids[1]);
    give_back(batch);
    give_back(expect(parser, SLOTS, "a"));
    give_back(expect(parser, SLOTS, "b"));
    give_back(expect(parser, SLOTS, "cd"));
    fill(spider, "stuvwxyz");
    ck_assert_uint_eq(ring_crashes(parser, RING_PARSER, batch.ids[1]), 0);
}

static void end_child(pid_t child)
{
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
}

TEST_ROWS(slots_of_the_dead_go_to_the_others_and_those_of_the_frozen_do_not, 2)
{
    bool with_the_mutex = _i;
    struct ring *spider = join(RING_SPIDER), *writer = join(RING_WRITER);
    fill(spider, "abc");
    give_back(expect(writer, 1, "a"));
    pid_t child = fork();
    if (child == 0) {
        struct ring *doomed = join(RING_PARSER);
        claim(doomed, 2);
        if (with_the_mutex)
            segment_lock_mutex(doomed);
        raise(SIGSTOP);
        _exit(1);
    }
    ck_assert_int_eq(waitpid(child, NULL, WUNTRACED), child);
    workers_reap(spider);
    ck_assert(workers_is_alive(spider, 3) && counters_get(spider, COUNTER_reclaimed) == 0);

    end_child(child);
    workers_reap(spider);
    ck_assert(!workers_is_alive(spider, 3) && counters_get(spider, COUNTER_reclaimed) == 2);
    struct ring *heir = join(RING_PARSER);
    ck_assert_uint_eq(heir->worker->serial, 4);
    give_back(expect(heir, SLOTS, "abc"));
    give_back(expect(writer, SLOTS, "bc"));
    ck_assert(ring_is_idle(spider));
}

enum { PAGES = 20000, CONSUMERS = 6, KILL_EVERY = 100 };

struct ledger {
    atomic_int passes[RING_TYPE_COUNT][PAGES];
    atomic_int faults;
};

static bool keeps_the_bound(struct ring *ring)
{
    int open = 0;
    segment_lock_mutex(ring);
    for (int id = 0; id < SLOTS; id++) {
        uint64_t word = ring->segment->words[id];
        open += word_state(word) > SLOT_FILLED || (word_state(word) == SLOT_FILLED && word_holder(word));
    }
    segment_unlock_mutex(ring);
    return open <= BOUND;
}

static uint32_t page_in(const struct ring *ring, uint32_t id)
{
    uint32_t page;
    memcpy(&page, ring_slot(ring, id).ptr, sizeof page);
    return page;
}

/* It sleeps with no time-out, so a lost wake-up hangs the test. */
static pid_t start_consumer(struct ledger *ledger, int index)
{
    pid_t pid = fork();
    if (pid)
        return pid;
    enum ring_type type = index % 2 ? RING_WRITER : RING_PARSER;
    for (struct ring *ring = join(type);;) {
        uint32_t turn = ring_turn(ring, type);
        struct batch batch = claim(ring, BATCH);
        ledger->faults += !keeps_the_bound(ring);
        for (size_t i = 0; i < batch.count; i++)
            ledger->passes[type][page_in(ring, batch.ids[i])]++;
        if (batch.count)
            give_back(batch);
        else
            ring_wait(ring, type, turn);
    }
}

static void await_wake(struct ring *spider)
{
    if (poll(&(struct pollfd){ring_wake_descriptor(spider), POLLIN, 0}, 1, 90000) != 1)
        ck_abort_msg("the ring stands still");
    ring_clear_wakes(spider);
}

static void publish(struct ring *spider, uint32_t page)
{
    struct batch batch;
    while (!(batch = claim(spider, 1)).count)
        await_wake(spider);
    memcpy(ring_make_room(spider, batch.ids[0], sizeof page), &page, sizeof page);
    ring_label(spider, batch.ids[0], STR("url"), 0);
    give_back(batch);
}

TEST_ROWS(real_processes_pass_each_page_once_but_for_what_the_killed_held, 2)
{
    struct ledger *ledger =
        mmap(NULL, sizeof *ledger, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    struct ring *spider = join(RING_SPIDER);
    pid_t consumers[CONSUMERS];
    for (int i = 0; i < CONSUMERS; i++)
        consumers[i] = start_consumer(ledger, i);
    for (uint32_t page = 0; page < PAGES; page++) {
        publish(spider, page);
        if (_i && page % KILL_EVERY == 0) {
            int victim = (int)(page / KILL_EVERY % CONSUMERS);
            end_child(consumers[victim]);
            consumers[victim] = start_consumer(ledger, victim);
        }
    }
    while (!ring_is_idle(spider))
        await_wake(spider);

    uint64_t repeats = 0;
    for (int type = RING_WRITER; type <= RING_PARSER; type++) {
        for (int page = 0; page < PAGES; page++) {
            if (!ledger->passes[type][page])
                ck_abort_msg("no %s had page %d", ring_type_name(type), page);
            repeats += (uint64_t)ledger->passes[type][page] - 1;
        }
    }
    ck_assert_uint_le(repeats, _i * PAGES / KILL_EVERY * BATCH);
    ck_assert_int_eq(ledger->faults, 0);
}

static bool has_segment(void)
{
    return access(scratch_segment_of(scratch_path("")), F_OK) == 0;
}

static void leave_a_stale_segment(void)
{
    pid_t child = fork();
    if (child == 0) {
        struct ring *spider = join(RING_SPIDER);
        fill(spider, "abc");
        run_state_end(spider, PHASE_STOPPED);
        segment_lock_mutex(spider);
        _exit(0);
    }
    waitpid(child, NULL, 0);
}

TEST(stale_segment_is_never_trusted)
{
    leave_a_stale_segment();
    ck_assert_ptr_null(segment_visit(scratch_path(""), SEGMENT_LOOK));
    struct ring *ring = join_segment(2 * SLOTS);
    ck_assert_uint_eq(ring_slot_count(ring), 2 * (size_t)SLOTS);
    ck_assert(ring_is_idle(ring) && run_state_phase(ring) == PHASE_STARTING);
}

TEST(sweep_removes_a_stale_segment_and_spares_a_live_one)
{
    leave_a_stale_segment();
    /* Another crawl's sweep may hold its lock just now. */
    WAIT_UNTIL((segment_sweep(), !has_segment()));
    join_segment(SLOTS);
    segment_sweep();
    ck_assert(has_segment());
}

TEST(first_member_shapes_the_segment_and_the_last_removes_it)
{
    struct ring *first = join_segment(SLOTS), *second = join_segment(2 * SLOTS);
    struct ring *visitor = segment_visit(scratch_path(""), SEGMENT_LOOK);
    ck_assert_uint_eq(ring_slot_count(second), SLOTS);
    segment_leave(first);
    ck_assert(has_segment() && segment_is_live(visitor));
    segment_leave(second);
    ck_assert(!has_segment() && !segment_is_live(visitor));
    segment_leave(visitor);
}

TEST(segment_that_others_can_open_is_refused)
{
    struct error error;
    ck_assert_int_eq(fchmod(join_segment(SLOTS)->fd, 0666), 0);
    ck_assert_ptr_null(
        segment_join(scratch_path(""), (struct ring_shape){SLOTS, 4096, BOUND}, false, &error));
    ASSERT_CONTAINS(str_of(error.text), "remove it");
}

TEST(signal_to_supervisor_and_spider_is_one_stop_and_an_end_is_final)
{
    struct ring *ring = join_segment(SLOTS);
    run_state_ask_stop(ring, STOP_BY_SUPERVISOR);
    run_state_ask_stop(ring, STOP_BY_SPIDER);
    ck_assert_uint_eq(run_state_stops_asked(ring), 1);
    run_state_ask_stop(ring, STOP_BY_COMMAND);
    ck_assert_uint_eq(run_state_stops_asked(ring), 2);
    run_state_fail(ring, "the cause");
    run_state_fail(ring, "an effect");
    ck_assert(!run_state_end(ring, PHASE_FINISHED) && run_state_phase(ring) == PHASE_FAILED);
    ck_assert_str_eq(run_state_failure(ring), "the cause");
}

TEST(slots_share_the_bytes_and_never_overlap)
{
    struct ring *spider = join(RING_SPIDER), *writer = join(RING_WRITER), *parser = join(RING_PARSER);
    struct batch batch = claim(spider, 3);
    memset(ring_make_room(spider, batch.ids[0], 5 * 4096), 'a', 5 * 4096);
    memset(ring_make_room(spider, batch.ids[1], 2 * 4096), 'b', 2 * 4096);
    ck_assert_ptr_null(ring_make_room(spider, batch.ids[2], 2 * 4096));
    clear_buffer(spider, batch.ids[--batch.count]);
    give_back(batch);
    give_back(expect(writer, 1, "a"));
    give_back(expect(parser, 1, "a"));

    /* A new spider knows what the old one left, and uses what has been freed. */
    struct ring *successor = join(RING_SPIDER);
    batch = claim(successor, 2);
    ck_assert_ptr_null(ring_make_room(successor, batch.ids[0], 6 * 4096));
    memset(ring_make_room(successor, batch.ids[0], 5 * 4096), 'c', 5 * 4096);
    memset(ring_make_room(successor, batch.ids[1], 4096), 'd', 4096);
    give_back(batch);
    struct str kept = ring_slot(writer, expect(writer, 3, "bcd").ids[0]);
    ck_assert(kept.len == 2 * 4096 && kept.ptr[kept.len - 1] == 'b');
}
