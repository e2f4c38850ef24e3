/* working_set - work on only as many origins at once as can keep their connections open through their rests.
 *
 * If thousands of origins took turns, each one's connection would be closed to make room before its next
 * request, and most requests would cost a TLS handshake. So an origin joins the set for a stay, and the
 * others wait in line. It leaves when it runs out of work or has to wait for long (see origin_wait()), and
 * after its stay if others are waiting. */
#pragma once

#include "spiderd/sched/origin.h"

struct working_set {
    size_t most_connections;
    size_t least_origins; /* it has room for so many, whatever their connections */
    struct line waiters;
};

void working_set_init(struct working_set *set);

/* Whether the origin is in the middle of a stay, so that its connection should still be open. */
bool working_set_is_staying(const struct origin *origin, int64_t now);

/* Whether the origin may make a request. If not, it has been put in line. */
bool working_set_admits(struct working_set *set, struct origin *origin, int64_t now);

/* Counts a request, which begins a stay if the origin has none. */
void working_set_note_request(struct origin *origin, int64_t now);

/* After a transfer, which may have shown that the origin needs only one connection. */
void working_set_note_end(struct origin *origin, int64_t rest, int64_t now);

/* Ends its stay. */
void working_set_leave(struct origin *origin);

/* The first origin in line if there is room for it, or else NULL. Ask only when no origin is ready: the set
 * then grows no larger than it takes to keep the spider busy. */
struct origin *working_set_next_waiter(struct working_set *set, const struct origin_table *table);
