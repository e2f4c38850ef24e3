#include "store/tasks.h"

#include "store/table.h"

_Static_assert(TASK_KINDS <= COUNT_OF(((struct totals *)0)->tasks), "the totals have a count for each kind");

static struct key task_key(enum task_kind kind, uint64_t page)
{
    struct key key = {0};
    key_add(&key, kind, 1);
    key_add(&key, page, 8);
    return key;
}

static void save(struct txn *txn, const struct task *task)
{
    TABLE_PUT(txn, TABLE_TASKS, task_key(task->kind, task->page), VALUE_OF(task->row));
}

bool tasks_add(struct txn *txn, enum task_kind kind, uint64_t page, int64_t owner)
{
    if (table_get(txn, TABLE_TASKS, task_key(kind, page), NULL))
        return false;
    save(txn, &(struct task){kind, page, {.owner = owner}});
    txn->totals.tasks[kind]++;
    txn->totals.finished = false;
    return true;
}

bool tasks_get(struct txn *txn, enum task_kind kind, uint64_t page, struct task *task)
{
    struct value value;
    if (!table_get(txn, TABLE_TASKS, task_key(kind, page), &value))
        return false;
    *task = (struct task){kind, .page = page};
    TABLE_ROW(value, &task->row);
    return true;
}

bool tasks_next(struct txn *txn, struct task *task)
{
    struct key key = task_key(task->kind, task->page + 1);
    struct value value;
    if (!table_seek(txn, TABLE_TASKS, &key, &value) || key_number(&key, 0, 1) != task->kind)
        return false;
    task->page = key_number(&key, 1, 8);
    TABLE_ROW(value, &task->row);
    return true;
}

bool tasks_next_free(struct txn *txn, struct task *task, bool (*is_alive)(void *context, int64_t owner),
                     void *context)
{
    while (tasks_next(txn, task))
        if (task->row.owner == TASK_UNCLAIMED || !is_alive(context, task->row.owner))
            return true;
    return false;
}

void tasks_claim(struct txn *txn, struct task *task, int64_t owner)
{
    task->row.owner = owner;
    task->row.tries++;
    save(txn, task);
}

bool tasks_remove(struct txn *txn, enum task_kind kind, uint64_t page)
{
    bool was_owed = table_delete(txn, TABLE_TASKS, task_key(kind, page));
    txn->totals.tasks[kind] -= was_owed;
    return was_owed;
}
