#include "store/render/groups.h"

#include "store/table.h"

struct group_row groups_get(struct txn *txn, uint64_t group)
{
    struct group_row row = {0};
    struct value value;
    if (table_get(txn, TABLE_GROUPS, key_of_id(group), &value))
        TABLE_ROW(value, &row);
    return row;
}

void groups_put(struct txn *txn, uint64_t group, struct group_row row)
{
    TABLE_PUT(txn, TABLE_GROUPS, key_of_id(group), VALUE_OF(row));
}

void groups_add_unrendered(struct txn *txn, uint64_t group, uint64_t url)
{
    TABLE_PUT(txn, TABLE_UNRENDERED, key_of_pair(group, url), NO_ROW);
}

bool groups_take_unrendered(struct txn *txn, uint64_t group, uint64_t *url)
{
    struct key key = key_of_pair(group, 0);
    if (!table_seek(txn, TABLE_UNRENDERED, &key, NULL) || key_number(&key, 0, 8) != group)
        return false;
    *url = key_number(&key, 8, 8);
    return table_delete(txn, TABLE_UNRENDERED, key);
}
