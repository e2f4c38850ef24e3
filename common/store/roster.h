/* roster - what this node last heard of all nodes of its cluster, for `status`. cluster/termination.h reads
 * it.
 */
#pragma once

#include "store/store.h"

/* A view, which may be empty. */
struct str roster_get(struct txn *txn);
void roster_put(struct txn *txn, struct str roster);
