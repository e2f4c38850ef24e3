/* tasks - the stored pages that modules have yet to hear of. It is empty unless one has a `stored` hook. */
#pragma once

#include "store/store.h"

struct task {
    int64_t ring;   /* which ring had the page: see run_state_began() */
    uint64_t tries; /* since that ring was lost */
};

void tasks_put(struct txn *txn, uint64_t page, struct task row);
void tasks_remove(struct txn *txn, uint64_t page);

/* Moves to the one after `*page`. Start at 0. */
bool tasks_next(struct txn *txn, uint64_t *page, struct task *row);

static inline bool tasks_any(struct txn *txn)
{
    return tasks_next(txn, &(uint64_t){0}, &(struct task){0});
}
