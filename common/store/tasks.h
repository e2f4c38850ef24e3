/* tasks - work that is owed for a stored page, such as rendering it. Each task is done at least once.
 *
 * Add a task in the transaction that stores or judges the page. A worker claims it in one transaction, does
 * the work outside any, and removes it in the transaction that stores the result (see derived.h). If the
 * worker dies in between, another claims the task. totals.tasks counts them, and the crawl is not finished
 * while some are owed. Renderers claim theirs without a commit: see renderd/claims.h. */
#pragma once

#include "store/store.h"

/* The numbers are stored. */
enum task_kind {
    TASK_STORED_HOOK, /* tell the modules of the page */
    TASK_RENDER,
    TASK_KINDS
};

enum { TASK_UNCLAIMED = 0 };

struct task_row {
    int64_t owner;  /* whoever has claimed it. Each kind has its own way to name an owner */
    uint64_t tries; /* claims so far. A task that keeps killing its workers should be given up */
};

struct task {
    enum task_kind kind;
    uint64_t page; /* a fetch id */
    struct task_row row;
};

/* Does nothing, and returns false, if the page has a task of this kind already. */
bool tasks_add(struct txn *txn, enum task_kind kind, uint64_t page, int64_t owner);

bool tasks_get(struct txn *txn, enum task_kind kind, uint64_t page, struct task *task);

/* Moves to the task of `task->kind` after `task->page`, the oldest page first. Start at 0. */
bool tasks_next(struct txn *txn, struct task *task);

/* The same, but passes over the tasks whose owner is still alive. */
bool tasks_next_free(struct txn *txn, struct task *task, bool (*is_alive)(void *context, int64_t owner),
                     void *context);

/* Counts a try. Find the task in the same write transaction, so that no two workers claim it. */
void tasks_claim(struct txn *txn, struct task *task, int64_t owner);

/* False if there was none. */
bool tasks_remove(struct txn *txn, enum task_kind kind, uint64_t page);

/* Tasks that are left from when the crawl rendered are kept, but hold nothing up. */
static inline uint64_t tasks_renderings_owed(const struct totals *totals)
{
    return totals->renders ? totals->tasks[TASK_RENDER] : 0;
}
