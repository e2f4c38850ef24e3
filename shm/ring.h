/* ring - the buffer manager. README has its rules. The caller has joined the worker table as `type`. */
#pragma once

#include "base/str.h"
#include "shm/segment.h"

enum ring_type { RING_SPIDER, RING_WRITER, RING_PARSER, RING_TYPE_COUNT };

enum slot_state { SLOT_IDLE, SLOT_FILLED, SLOT_WRITTEN, SLOT_PARSED };

enum {
    RING_MAX_SLOTS = 4096,
    RING_LARGE_BODY = 16 * MIB,
    RING_URL_SIZE = 232, /* as much of a URL as is shown */
};

/* Claims up to `most` slots into `ids`, and returns how many. It never waits. */
size_t request_buffer(struct ring *ring, enum ring_type type, uint32_t *ids, size_t most);

/* Moves claimed slots on to their next state, and wakes whoever has work by that. */
void return_buffer(struct ring *ring, enum ring_type type, const uint32_t *ids, size_t count);

/* Makes a claimed slot idle, whatever it holds. */
void clear_buffer(struct ring *ring, uint32_t id);

/* A consumer reads its turn, then requests, and if it gets nothing waits for the turn to pass. */
uint32_t ring_turn(const struct ring *ring, enum ring_type type);
void ring_wait(struct ring *ring, enum ring_type type, uint32_t turn);

/* Ends the waits of this type. Safe in a signal handler. */
void ring_wake(struct ring *ring, enum ring_type type);
void ring_wake_all(struct ring *ring);

/* For the spider: readable after a wake, until ring_clear_wakes(). */
int ring_wake_descriptor(const struct ring *ring);
void ring_clear_wakes(struct ring *ring);

bool ring_is_idle(const struct ring *ring);
uint32_t ring_slot_count(const struct ring *ring);
void ring_set_bound(struct ring *ring, uint32_t bound);

/* The slots share slots x slot-size bytes, and each takes what it needs, up to this. */
size_t ring_largest_record(const struct ring *ring);

/* Where the spider writes a slot that it has claimed, once. NULL if no gap is that large just now: it then
 * clears the slot, and asks again when it is next woken. Afterwards it labels the slot with the page's URL
 * and size. */
char *ring_make_room(struct ring *ring, uint32_t id, size_t size);
void ring_label(struct ring *ring, uint32_t id, struct str url, uint64_t bytes);

struct str ring_slot(const struct ring *ring, uint32_t id);
enum slot_state ring_slot_state(const struct ring *ring, uint32_t id);

/* Whether request_buffer() gives it alone: it has crashed such a worker, or its large body would hold up
 * others. */
bool ring_goes_alone(const struct ring *ring, enum ring_type type, uint32_t id);

/* How often the slot has crashed a worker of this type. ring_blame() is safe in a signal handler. */
unsigned ring_crashes(const struct ring *ring, enum ring_type type, uint32_t id);
void ring_blame(struct ring *ring, enum ring_type type, uint32_t id);

const char *ring_type_name(enum ring_type type);
const char *ring_state_name(enum slot_state state);
