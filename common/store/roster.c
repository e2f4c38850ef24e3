#include "store/roster.h"

#include "store/table.h"

struct str roster_get(struct txn *txn)
{
    struct str roster = {0};
    table_get(txn, TABLE_META, key_of_name("roster"), &roster);
    return roster;
}

void roster_put(struct txn *txn, struct str roster)
{
    TABLE_PUT(txn, TABLE_META, key_of_name("roster"), roster);
}
