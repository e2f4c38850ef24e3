/* lane - one of the `fetch-threads` event loops that run transfers. Private to this folder.
 *
 * A lane with a thread of its own shares nothing with the caller but two mailboxes and `transfers_shared`.
 * A lone lane needs no thread: it runs on the caller's event loop, and these calls act at once. */
#pragma once

#include "spiderd/fetch/transfer.h"

enum { LANE_DESCRIPTORS = 4 }; /* of one with a thread: its mailbox, and libevent's own */

/* With `events` NULL it starts a thread, and shared->ended is called in that thread. */
struct lane *lane_new(struct event_base *events, struct transfers_shared *shared);

/* It must have no transfers left. */
void lane_free(struct lane *lane);

/* See multi_set_limits(). */
void lane_set_limits(struct lane *lane, struct multi_limits limits);

/* Takes over the transfer, which begins at the next lane_flush(). */
void lane_add(struct lane *lane, struct transfer *transfer);
void lane_flush(struct lane *lane);

/* See transfers_cancel_all() and transfers_cancel_marked(). */
void lane_cancel_all(struct lane *lane);
void lane_cancel_marked(struct lane *lane);
