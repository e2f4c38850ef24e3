/* segment - find, make and remove the shared memory of a crawl directory.
 *
 * The supervisor and the daemons are its members. Other commands are visitors, which take no lock. */
#pragma once

#include "base/error.h"

struct ring;

struct ring_shape {
    uint32_t slots, slot_size, bound;
};

/* Becomes a member. The first one makes a new segment of this shape, and later ones use it as it is. If a run
 * is just ending, this waits for its members to leave. NULL on failure, as when the running ring is one that
 * segment_obstacle() describes. */
struct ring *segment_join(const char *directory, struct ring_shape shape, bool as_supervisor,
                          struct error *error);

enum segment_access { SEGMENT_LOOK, SEGMENT_STEER };

/* NULL if nothing is running there, or if there is an obstacle. */
struct ring *segment_visit(const char *directory, enum segment_access access);

/* Why a ring that is running cannot be used. presence.h has what can be done without it. */
enum segment_obstacle { SEGMENT_NO_OBSTACLE, SEGMENT_OTHER_BUILD, SEGMENT_ELSEWHERE };
enum segment_obstacle segment_obstacle(const char *directory);

/* For messages; it follows "the crawl runs". */
const char *segment_obstacle_text(enum segment_obstacle obstacle);

/* Sets the message that refuses this process a part in the run, with the remedy. Returns false. */
bool segment_refuse(const char *directory, enum segment_obstacle obstacle, struct error *error);

/* For a visitor: false once all the members have gone. */
bool segment_is_live(const struct ring *ring);

/* Ends a membership or a visit. The last member removes the segment. */
void segment_leave(struct ring *ring);

/* Removes this user's segments that have no member, as are left when every process is killed. */
void segment_sweep(void);
