/* node - the spider as one node of a cluster: it gives the relay its view of the crawl and of the ring.
 * A crawl on one machine has no node, and each of these takes NULL for that. */
#pragma once

#include "spiderd/spider.h"

/* NULL unless the crawl has a cluster. */
struct node *node_start(struct spider *spider);
void node_stop(struct node *node);

/* Says whether a limit has ended this node's own work, with nothing in flight. */
void node_set_spent(struct node *node, bool is_spent);

/* Whether the rest of the cluster lets this node finish. The spider is woken when it does. */
bool node_may_finish(struct node *node, const struct totals *totals);
