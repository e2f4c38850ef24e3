#include "shm/ring.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/hook.h"
#include "base/log.h"
#include "shm/layout.h"

/* The ring's slots, counted from their words. */
struct slot_counts {
    uint32_t unheld[4]; /* by state */
    uint32_t open;      /* rule 4 */
};

static uint64_t load(const struct segment *segment, uint32_t id)
{
    return atomic_load_explicit(&segment->words[id], memory_order_acquire);
}

static void store(struct segment *segment, uint32_t id, enum slot_state state, uint32_t holder,
                  uint64_t sequence)
{
    uint64_t word = sequence << WORD_SEQUENCE_SHIFT | (uint64_t)holder << WORD_HOLDER_SHIFT | state;
    atomic_store_explicit(&segment->words[id], word, memory_order_release);
}

static void set_holder(struct segment *segment, uint32_t id, uint32_t holder)
{
    uint64_t word = load(segment, id);
    store(segment, id, word_state(word), holder, word_sequence(word));
}

static struct slot_counts take_counts(const struct segment *segment)
{
    struct slot_counts counts = {0};
    for (uint32_t id = 0; id < segment->slots; id++) {
        uint64_t word = load(segment, id);
        enum slot_state state = word_state(word);
        counts.unheld[state] += !word_holder(word);
        counts.open += state > SLOT_FILLED || (state == SLOT_FILLED && word_holder(word));
    }
    return counts;
}

static enum slot_state finished_by(enum ring_type type)
{
    return type == RING_WRITER ? SLOT_WRITTEN : SLOT_PARSED;
}

static enum slot_state finished_by_other(enum ring_type type)
{
    return type == RING_WRITER ? SLOT_PARSED : SLOT_WRITTEN;
}

/* How many more slots may become open (rule 4). */
static uint32_t may_open(const struct segment *segment, const struct slot_counts *counts)
{
    uint32_t bound = segment->bound;
    return counts->open < bound ? MIN(bound - counts->open, counts->unheld[SLOT_FILLED]) : 0;
}

static uint32_t ready_for(const struct segment *segment, const struct slot_counts *counts,
                          enum ring_type type)
{
    return counts->unheld[finished_by_other(type)] + may_open(segment, counts);
}

/* Finds the oldest `most` unheld slots in a state. The spider fills slots in a circle, so a scan that begins
 * after the one filled last meets them nearly in order, and the insertion sort seldom moves anything. */
static size_t find_oldest(const struct segment *segment, enum slot_state state, uint32_t *ids, size_t most)
{
    size_t count = 0;
    for (uint32_t i = 0, id = segment->last_filled; i < segment->slots && most; i++) {
        id = id + 1 < segment->slots ? id + 1 : 0;
        uint64_t word = load(segment, id);
        if (word_state(word) != state || word_holder(word))
            continue;
        size_t place = count;
        for (; place && load(segment, ids[place - 1]) > word; place--)
            if (place < most)
                ids[place] = ids[place - 1];
        if (place < most)
            ids[place] = id;
        count += count < most;
        if (state == SLOT_IDLE && count == most) /* any idle slot will do */
            break;
    }
    return count;
}

/* Shortens a batch so that a slot which ring_goes_alone() is either its only one or is left for a later one.
 */
static size_t isolate(const struct ring *ring, enum ring_type type, const uint32_t *ids, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (ring_goes_alone(ring, type, ids[i]))
            return MAX(i, 1);
    return count;
}

static size_t choose_batch(struct ring *ring, enum ring_type type, uint32_t *ids, size_t most)
{
    struct segment *segment = ring->segment;
    struct slot_counts counts = take_counts(segment);
    uint32_t workers = MAX(segment->members[type], 1);
    size_t share = MIN((ready_for(segment, &counts, type) + workers - 1) / workers, most); /* rule 7 */
    size_t count = find_oldest(segment, finished_by_other(type), ids, share);              /* rule 3 */
    count += find_oldest(segment, SLOT_FILLED, ids + count, MIN(share - count, may_open(segment, &counts)));
    segment->asleep[type] |= count == 0;
    return isolate(ring, type, ids, count);
}

size_t request_buffer(struct ring *ring, enum ring_type type, uint32_t *ids, size_t most)
{
    HOOK_CRASH("before-claim");
    segment_lock_mutex(ring);
    size_t count = type == RING_SPIDER ? find_oldest(ring->segment, SLOT_IDLE, ids, most) /* rule 2 */
                                       : choose_batch(ring, type, ids, most);
    for (size_t i = 0; i < count; i++) {
        set_holder(ring->segment, ids[i], ring->worker->serial);
        HOOK_CRASH("during-claim");
    }
    segment_unlock_mutex(ring);
    if (count && type == RING_SPIDER)
        space_collect(ring);
    if (count)
        HOOK_CRASH("after-claim");
    return count;
}

static void move_on(struct ring *ring, enum ring_type type, uint32_t id)
{
    struct segment *segment = ring->segment;
    uint64_t word = load(segment, id);
    if (word_holder(word) != ring->worker->serial)
        log_panic("slot %u was returned by a worker that does not hold it", id);
    if (type == RING_SPIDER) {
        store(segment, id, SLOT_FILLED, 0, ++segment->sequence);
        segment->last_filled = id;
    } else if (word_state(word) == SLOT_FILLED) {
        store(segment, id, finished_by(type), 0, word_sequence(word));
    } else {
        clear_buffer(ring, id); /* rule 5 */
    }
}

/* Whether workers of this type are asleep and now have work. If the caller dies before it wakes them, they
 * are still woken, by the process that reaps it. */
static bool should_wake(struct segment *segment, const struct slot_counts *counts, enum ring_type type)
{
    if (!segment->asleep[type] || !ready_for(segment, counts, type))
        return false;
    segment->asleep[type] = false;
    return true;
}

void return_buffer(struct ring *ring, enum ring_type type, const uint32_t *ids, size_t count)
{
    HOOK_CRASH("before-return");
    segment_lock_mutex(ring);
    for (size_t i = 0; i < count; i++) {
        move_on(ring, type, ids[i]);
        HOOK_CRASH("during-return");
    }
    struct slot_counts counts = take_counts(ring->segment);
    bool wake[RING_TYPE_COUNT] = {type != RING_SPIDER, should_wake(ring->segment, &counts, RING_WRITER),
                                  should_wake(ring->segment, &counts, RING_PARSER)};
    segment_unlock_mutex(ring);
    HOOK_CRASH("after-return");
    for (int other = RING_PARSER; other >= RING_SPIDER; other--)
        if (wake[other])
            ring_wake(ring, other);
}

void clear_buffer(struct ring *ring, uint32_t id)
{
    store(ring->segment, id, SLOT_IDLE, 0, 0);
}

unsigned ring_release_all(struct ring *ring, uint32_t serial)
{
    unsigned released = 0;
    for (uint32_t id = 0; id < ring->segment->slots; id++) {
        if (word_holder(load(ring->segment, id)) == serial) {
            set_holder(ring->segment, id, 0);
            released++;
        }
    }
    return released;
}

uint32_t ring_turn(const struct ring *ring, enum ring_type type)
{
    return ring->segment->turns[type];
}

void ring_wait(struct ring *ring, enum ring_type type, uint32_t turn)
{
    syscall(SYS_futex, &ring->segment->turns[type], FUTEX_WAIT, turn, NULL, NULL, 0);
}

void ring_wake(struct ring *ring, enum ring_type type)
{
    if (type == RING_SPIDER) {
        ssize_t written = write(ring->fifo, "", 1);
        (void)written; /* a full FIFO wakes it just as well */
        return;
    }
    ring->segment->turns[type]++;
    syscall(SYS_futex, &ring->segment->turns[type], FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

void ring_wake_all(struct ring *ring)
{
    for (int type = 0; type < RING_TYPE_COUNT; type++)
        ring_wake(ring, type);
}

int ring_wake_descriptor(const struct ring *ring)
{
    return ring->fifo;
}

void ring_clear_wakes(struct ring *ring)
{
    char orders[512];
    for (ssize_t got = sizeof orders; got == sizeof orders;) {
        got = read(ring->fifo, orders, sizeof orders);
        for (ssize_t i = 0; i < got; i++)
            run_state_obey(ring, orders[i]);
    }
}

bool ring_is_idle(const struct ring *ring)
{
    for (uint32_t id = 0; id < ring->segment->slots; id++)
        if (word_state(load(ring->segment, id)) != SLOT_IDLE)
            return false;
    return true;
}

uint32_t ring_slot_count(const struct ring *ring)
{
    return ring->segment->slots;
}

void ring_set_bound(struct ring *ring, uint32_t bound)
{
    if (atomic_exchange(&ring->segment->bound, bound) != bound)
        ring_wake_all(ring);
}

void ring_label(struct ring *ring, uint32_t id, struct str url, uint64_t bytes)
{
    struct slot_label *label = &ring->segment->labels[id];
    label->bytes = bytes;
    label->filled_at = clock_coarse();
    label->crashes[RING_WRITER] = label->crashes[RING_PARSER] = 0;
    str_copy_to(label->url, sizeof label->url, url);
}

enum slot_state ring_slot_state(const struct ring *ring, uint32_t id)
{
    return word_state(load(ring->segment, id));
}

unsigned ring_crashes(const struct ring *ring, enum ring_type type, uint32_t id)
{
    return ring->segment->labels[id].crashes[type];
}

bool ring_goes_alone(const struct ring *ring, enum ring_type type, uint32_t id)
{
    return ring_crashes(ring, type, id) || ring->segment->labels[id].bytes > RING_LARGE_BODY;
}

void ring_blame(struct ring *ring, enum ring_type type, uint32_t id)
{
    ring->segment->labels[id].crashes[type]++;
}

const char *ring_type_name(enum ring_type type)
{
    static const char *const names[RING_TYPE_COUNT] = {"spider", "writer", "parser", "renderer"};
    return names[type];
}

const char *ring_type_program(enum ring_type type)
{
    static const char *const names[RING_TYPE_COUNT] = {"spiderd", "writerd", "parserd", "renderd"};
    return names[type];
}

const char *ring_state_name(enum slot_state state)
{
    static const char *const names[] = {"idle", "filled", "written", "parsed"};
    return names[state];
}
