/* queue_watch - learn from the store which hosts have work, and which stored pages are to be parsed again.
 *
 * The news tells of each commit's hosts. A sweep of all hosts, a little in each pass, is only needed at the
 * start, and when news was missed or there were too many hosts in memory to take one more. */
#pragma once

#include "spiderd/spider.h"

struct queue_watch *queue_watch_new(struct spider *spider);
void queue_watch_begin_run(struct queue_watch *queue_watch);

/* Says that the store may have changed. */
void queue_watch_expect_changes(struct queue_watch *queue_watch);
bool queue_watch_has_changes(const struct queue_watch *queue_watch);

void queue_watch_run(struct queue_watch *queue_watch);
