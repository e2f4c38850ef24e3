/* segment - find, make and remove the shared memory of a crawl directory. */
#pragma once

#include "base/error.h"

struct ring;

struct ring_shape {
    uint32_t slots, slot_size, bound;
};

/* Becomes a member. The first one makes the segment anew with this shape, and the others take it as it is.
 * If a run is just ending there, this waits for its members to leave. NULL on failure. */
struct ring *segment_join(const char *directory, struct ring_shape shape, bool as_supervisor,
                          struct error *error);

enum segment_access { SEGMENT_LOOK, SEGMENT_STEER };

/* For commands, which are no members and take no lock. NULL if nothing is running there. */
struct ring *segment_visit(const char *directory, enum segment_access access);

/* For a visitor: false once all the members have gone. */
bool segment_is_live(const struct ring *ring);

/* Ends a membership or a visit. The last member removes the segment. */
void segment_leave(struct ring *ring);

/* Removes the segments of this user that were left without a member, as by a kill of every process. */
void segment_sweep(void);
