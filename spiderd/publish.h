/* publish - results that wait for a slot, in order. Each gets its fetch id as it enters the ring. */
#pragma once

#include "proc/record.h"
#include "spiderd/fetch/download.h"
#include "spiderd/spider.h"

struct publish *publish_new(struct spider *spider);
void publish_begin_run(struct publish *publish, uint32_t run);

/* Completes and copies the record, and takes over `body`, which may be NULL. */
void publish_add(struct publish *publish, struct record *record, struct download *body);

/* Shows the consumers all that fits in the ring, and returns whether there was any. Slots may be held
 * until then, so this must follow publish_add() before the loop sleeps. */
bool publish_flush(struct publish *publish);

size_t publish_count(const struct publish *publish);

/* Whether to begin no more transfers: the ring is full, and those in flight will fill the memory that results
 * may wait in. */
bool publish_has_plenty(const struct publish *publish, size_t in_flight);

/* Forgets the results that wait. Their URLs are still queued, so the next run fetches them. */
void publish_drop_all(struct publish *publish);
