#include "store/tasks.h"

#include "store/table.h"

static struct key key_of_page(uint64_t page)
{
    struct key key = key_of_name("untold");
    key_add(&key, page, sizeof page);
    return key;
}

void tasks_put(struct txn *txn, uint64_t page, struct task row)
{
    TABLE_PUT(txn, TABLE_META, key_of_page(page), VALUE_OF(row));
}

void tasks_remove(struct txn *txn, uint64_t page)
{
    table_delete(txn, TABLE_META, key_of_page(page));
}

bool tasks_next(struct txn *txn, uint64_t *page, struct task *row)
{
    struct key least = key_of_page(*page + 1), key = least;
    struct str value;
    size_t prefix = least.len - sizeof *page;
    if (!table_seek(txn, TABLE_META, &key, &value) || key.len != least.len ||
        memcmp(key.bytes, least.bytes, prefix) != 0)
        return false;
    *page = key_number(&key, prefix, sizeof *page);
    table_row(txn, value, row, sizeof *row);
    return true;
}
