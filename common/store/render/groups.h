/* groups - for `render = auto`: what is known of each group of pages that run the same scripts, and which of
 * its pages were left unrendered. A group is named by a hash. renderd/choice.h has the rule. */
#pragma once

#include "store/store.h"

struct group_row {
    uint64_t pages; /* that have been met in this pass */
    uint32_t pass;
    uint32_t gains; /* a sample has gained by rendering */
};

/* All zeros for a group that is new. */
struct group_row groups_get(struct txn *txn, uint64_t group);
void groups_put(struct txn *txn, uint64_t group, struct group_row row);

void groups_add_unrendered(struct txn *txn, uint64_t group, uint64_t url);

/* Removes one of those, and gives its URL's id. False if none is left. */
bool groups_take_unrendered(struct txn *txn, uint64_t group, uint64_t *url);
