/* seed resolver - resolve the seeds that other nodes own, since each opens its address range for this node
 * too. A crawl on one machine has no seed resolver, and each of these takes NULL for that. */
#pragma once

#include "spiderd/spider.h"

/* NULL unless the crawl has a cluster. */
struct seed_resolver *seed_resolver_new(struct spider *spider);

/* In each round of the loop, before any origin's turn. */
void seed_resolver_run(struct seed_resolver *seed_resolver);

/* While seeds remain to be resolved, the list on which an origin waits instead of being refused. Otherwise
 * NULL.
 */
struct list *seed_resolver_waiters(struct seed_resolver *seed_resolver);
