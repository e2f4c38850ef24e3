#include "store/roster.h"

#include "store/table.h"

struct str roster_get(struct txn *txn)
{
    return table_sole_text(txn, TABLE_ROSTER, false);
}

void roster_put(struct txn *txn, struct str roster)
{
    TABLE_PUT(txn, TABLE_ROSTER, key_of_name("roster"), NO_ROW, roster);
}
