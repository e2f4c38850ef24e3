/* ring - the buffer manager. README has its rules. The caller has joined the worker table as `type`. */
#pragma once

#include "base/str.h"
#include "shm/segment.h"

/* A renderer is in the worker table, but takes no slots: its work comes from the store. */
enum ring_type { RING_SPIDER, RING_WRITER, RING_PARSER, RING_RENDERER, RING_TYPE_COUNT };

enum slot_state { SLOT_IDLE, SLOT_FILLED, SLOT_WRITTEN, SLOT_PARSED };

enum {
    RING_MAX_SLOTS = 4096,
    RING_LARGE_BODY = 16 * MIB,
    RING_URL_SIZE = 232, /* as much of a URL as is shown */
};

/* Claims up to `most` slots into `ids`, and returns how many. It never waits. */
size_t request_buffer(struct ring *ring, enum ring_type type, uint32_t *ids, size_t most);

/* Moves claimed slots on to their next state, and wakes the workers that can now claim them. */
void return_buffer(struct ring *ring, enum ring_type type, const uint32_t *ids, size_t count);

/* Makes a claimed slot idle, whatever it holds. */
void clear_buffer(struct ring *ring, uint32_t id);

/* To sleep without missing a wake-up: read the turn, call request_buffer(), and if that gives nothing pass
 * the turn to ring_wait(). It returns at once if there has been a wake-up since. */
uint32_t ring_turn(const struct ring *ring, enum ring_type type);
void ring_wait(struct ring *ring, enum ring_type type, uint32_t turn);

/* Wakes all sleeping workers of this type. Safe in a signal handler. */
void ring_wake(struct ring *ring, enum ring_type type);
void ring_wake_all(struct ring *ring);

/* For the spider: readable after a wake, until ring_clear_wakes(). That also records the orders which
 * came by presence_send(), so look at the run's state after it. */
int ring_wake_descriptor(const struct ring *ring);
void ring_clear_wakes(struct ring *ring);

bool ring_is_idle(const struct ring *ring);
uint32_t ring_slot_count(const struct ring *ring);
void ring_set_bound(struct ring *ring, uint32_t bound);

/* The slots share slots x slot-size bytes, and each takes what it needs, up to this. */
size_t ring_largest_record(const struct ring *ring);

/* Allocates the bytes of a slot that the spider has claimed; once for each claim. NULL if no gap is that
 * large just now: the spider then clears the slot, and tries again when it is next woken. After writing the
 * bytes it labels the slot with the page's URL and size, for `shmdump`. */
char *ring_make_room(struct ring *ring, uint32_t id, size_t size);
void ring_label(struct ring *ring, uint32_t id, struct str url, uint64_t bytes);

struct str ring_slot(const struct ring *ring, uint32_t id);
enum slot_state ring_slot_state(const struct ring *ring, uint32_t id);

/* Whether request_buffer() gives this slot in a batch of its own. It does if the slot has crashed a worker of
 * this type before, or if its body is so large that it would delay the rest of a batch. */
bool ring_goes_alone(const struct ring *ring, enum ring_type type, uint32_t id);

/* How often the slot has crashed a worker of this type. ring_blame() is safe in a signal handler. */
unsigned ring_crashes(const struct ring *ring, enum ring_type type, uint32_t id);
void ring_blame(struct ring *ring, enum ring_type type, uint32_t id);

const char *ring_type_name(enum ring_type type);
const char *ring_type_program(enum ring_type type);
const char *ring_state_name(enum slot_state state);
