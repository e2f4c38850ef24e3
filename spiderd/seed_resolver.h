/* scout - resolve the seeds that other nodes own, since each opens its address range for this node too.
 * A crawl on one machine has no scout, and each of these takes NULL for that. */
#pragma once

#include "spiderd/spider.h"

/* NULL unless the crawl has a cluster. */
struct scout *scout_new(struct spider *spider);

/* In each pass, before any host's turn. */
void scout_run(struct scout *scout);

/* While seeds remain to be resolved, the list on which a host waits rather than be refused. Otherwise NULL.
 */
struct list *scout_waiters(struct scout *scout);
