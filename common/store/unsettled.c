#include "store/unsettled.h"

#include "store/table.h"

_Static_assert(sizeof(struct unsettled) == 32, "the row is stored");

bool unsettled_get(struct txn *txn, uint64_t fetch, struct unsettled *row)
{
    struct str value;
    if (!table_get(txn, TABLE_UNSETTLED, key_of_id(fetch), &value))
        return false;
    table_row(txn, value, row, sizeof *row);
    return true;
}

bool unsettled_next(struct txn *txn, uint64_t *fetch, struct unsettled *row)
{
    struct str value;
    if (!table_next_id(txn, TABLE_UNSETTLED, fetch, &value))
        return false;
    table_row(txn, value, row, sizeof *row);
    return true;
}

void unsettled_put(struct txn *txn, uint64_t fetch, const struct unsettled *row)
{
    TABLE_PUT(txn, TABLE_UNSETTLED, key_of_id(fetch), VALUE_OF(*row));
}

void unsettled_remove(struct txn *txn, uint64_t fetch)
{
    table_delete(txn, TABLE_UNSETTLED, key_of_id(fetch));
}
