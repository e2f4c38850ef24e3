/* queue_watch - learn from the store which origins have work, and which stored pages are to be parsed again.
 *
 * The store's changelog names the origins that got work in each commit. A sweep over all origins, a few in
 * each round, is needed only at the start, when the changelog has moved on without us, and when there was no
 * room in memory for an origin. */
#pragma once

#include "spiderd/spider.h"

struct queue_watch *queue_watch_new(struct spider *spider);
void queue_watch_begin_run(struct queue_watch *queue_watch);

/* Says that the store may have changed. */
void queue_watch_expect_changes(struct queue_watch *queue_watch);
bool queue_watch_has_changes(const struct queue_watch *queue_watch);

void queue_watch_run(struct queue_watch *queue_watch);
