#include "store/redirects.h"

#include "store/table.h"

bool redirects_get_latest(struct txn *txn, uint64_t from, struct redirect *redirect)
{
    struct value value;
    if (!table_get(txn, TABLE_REDIRECTS, key_of_id(from), &value))
        return false;
    redirect->from = from;
    TABLE_ROW(value, &redirect->row);
    return true;
}

bool redirects_get(struct txn *txn, uint64_t from, struct redirect *redirect)
{
    return redirects_get_latest(txn, from, redirect) && redirect->row.pass == txn->totals.pass;
}

bool redirects_next_to(struct txn *txn, uint64_t to, struct redirect *redirect)
{
    for (struct key key = key_of_pair(to, redirect->from + 1);
         table_seek(txn, TABLE_SOURCES, &key, NULL) && key_number(&key, 0, 8) == to; key_add(&key, 0, 1))
        if (redirects_get(txn, key_number(&key, 8, 8), redirect))
            return true;
    return false;
}

void redirects_put(struct txn *txn, const struct redirect *redirect)
{
    redirects_remove(txn, redirect->from);
    TABLE_PUT(txn, TABLE_REDIRECTS, key_of_id(redirect->from), VALUE_OF(redirect->row));
    TABLE_PUT(txn, TABLE_SOURCES, key_of_pair(redirect->row.to, redirect->from), NO_ROW);
}

void redirects_remove(struct txn *txn, uint64_t from)
{
    struct redirect old;
    if (!redirects_get_latest(txn, from, &old))
        return;
    table_delete(txn, TABLE_REDIRECTS, key_of_id(from));
    table_delete(txn, TABLE_SOURCES, key_of_pair(old.row.to, from));
}
