#include "store/settings.h"

#include "store/table.h"

struct str settings_get_stored(struct txn *txn)
{
    /* The commit that first raises the generation stores the settings, even if there are none. */
    return table_sole_text(txn, TABLE_SETTINGS, txn->totals.generation > 0);
}

void settings_put_stored(struct txn *txn, struct str encoded)
{
    TABLE_PUT(txn, TABLE_SETTINGS, key_of_name("settings"), NO_ROW, encoded);
}
