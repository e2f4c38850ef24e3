#include "store/derived.h"

#include "store/table.h"

static struct key derived_key(uint64_t page, enum derived_kind kind)
{
    struct key key = key_of_id(page);
    key_add(&key, kind, 1);
    return key;
}

bool derived_try_get(struct txn *txn, uint64_t page, enum derived_kind kind, struct str *bytes)
{
    struct value value = {0};
    if (!table_try_get(txn, TABLE_DERIVED, derived_key(page, kind), &value) && txn->is_old &&
        kind == DERIVED_FIELDS)
        table_get(txn, TABLE_FIELDS, key_of_id(page), &value);
    *bytes = value.text;
    return !value.is_damaged;
}

struct str derived_get(struct txn *txn, uint64_t page, enum derived_kind kind)
{
    struct str bytes;
    if (!derived_try_get(txn, page, kind, &bytes))
        table_damaged(txn, "what was made from a page does not match its checksum");
    return bytes;
}

void derived_put(struct txn *txn, uint64_t page, enum derived_kind kind, struct str bytes)
{
    TABLE_PUT(txn, TABLE_DERIVED, derived_key(page, kind), NO_ROW, bytes);
}

void derived_remove(struct txn *txn, uint64_t page, enum derived_kind kind)
{
    table_delete(txn, TABLE_DERIVED, derived_key(page, kind));
}
