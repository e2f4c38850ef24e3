#include "store/credentials/secrets.h"

#include "store/table.h"

struct str secrets_get(struct txn *txn, struct str origin)
{
    return table_text(txn, TABLE_SECRETS, key_of_hash(origin));
}

void secrets_put(struct txn *txn, struct str origin, struct str encoded)
{
    TABLE_PUT(txn, TABLE_SECRETS, key_of_hash(origin), NO_ROW, encoded);
}

bool secrets_any(struct txn *txn)
{
    return table_count(txn, TABLE_SECRETS) > 0;
}
