#include "store/scope_names.h"

#include "store/table.h"

bool scope_names_has(struct txn *txn, struct str name)
{
    return table_get(txn, TABLE_SCOPE, key_of_hash(name), NULL);
}

void scope_names_add(struct txn *txn, struct str name)
{
    if (!scope_names_has(txn, name))
        TABLE_PUT(txn, TABLE_SCOPE, key_of_hash(name), NO_ROW);
}

uint64_t scope_names_count(struct txn *txn)
{
    return table_count(txn, TABLE_SCOPE);
}

static struct key swept_key(struct str hostname)
{
    return key_of_id(hash_64(hostname, 0));
}

uint64_t scope_names_swept(struct txn *txn, struct str hostname)
{
    struct value value;
    uint64_t swept = 0;
    if (table_get(txn, TABLE_SWEEPS, swept_key(hostname), &value))
        TABLE_ROW(value, &swept);
    return swept;
}

void scope_names_put_swept(struct txn *txn, struct str hostname, uint64_t swept)
{
    TABLE_PUT(txn, TABLE_SWEEPS, swept_key(hostname), VALUE_OF(swept));
}
