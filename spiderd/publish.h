/* outbox - results that wait for a slot, in order. Each gets its fetch id as it enters the ring. */
#pragma once

#include "proc/record.h"
#include "spiderd/fetch/download.h"
#include "spiderd/spider.h"

struct outbox *outbox_new(struct spider *spider);
void outbox_begin_run(struct outbox *outbox, uint32_t run);

/* Completes and copies the record, and takes over `body`, which may be NULL. */
void outbox_add(struct outbox *outbox, struct record *record, struct download *body);

/* Shows the consumers all that fits in the ring, and returns whether there was any. The outbox may hold slots
 * until then, so this must follow outbox_add() before the loop sleeps. */
bool outbox_publish(struct outbox *outbox);

size_t outbox_count(const struct outbox *outbox);

/* Whether the ring is behind, and the transfers in flight will bring as much as may wait for it in memory. */
bool outbox_has_plenty(const struct outbox *outbox, size_t in_flight);

/* Their URLs are still queued. */
void outbox_drop_all(struct outbox *outbox);
