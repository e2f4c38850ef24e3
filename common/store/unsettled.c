#include "store/unsettled.h"

#include "store/table.h"

bool unsettled_get(struct txn *txn, uint64_t fetch, struct unsettled *row)
{
    struct value value;
    if (!table_get(txn, TABLE_UNSETTLED, key_of_id(fetch), &value))
        return false;
    TABLE_ROW(value, row);
    return true;
}

bool unsettled_next(struct txn *txn, uint64_t *fetch, struct unsettled *row)
{
    struct value value;
    if (!table_next_id(txn, TABLE_UNSETTLED, fetch, &value))
        return false;
    TABLE_ROW(value, row);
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
