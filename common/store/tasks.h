/* untold - the stored pages that modules have yet to hear of. It is empty unless one has a `stored` hook. */
#pragma once

#include "store/store.h"

struct untold {
    int64_t ring;   /* which ring had the page: see control_began() */
    uint64_t tries; /* since that ring was lost */
};

void untold_put(struct txn *txn, uint64_t page, struct untold row);
void untold_remove(struct txn *txn, uint64_t page);

/* Moves to the one after `*page`. Start at 0. */
bool untold_next(struct txn *txn, uint64_t *page, struct untold *row);

static inline bool untold_any(struct txn *txn)
{
    return untold_next(txn, &(uint64_t){0}, &(struct untold){0});
}
