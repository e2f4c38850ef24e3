#include "store/settings.h"

#include "store/table.h"

struct str settings_get_stored(struct txn *txn)
{
    return table_text(txn, TABLE_SETTINGS, key_of_name("settings"));
}

void settings_put_stored(struct txn *txn, struct str encoded)
{
    TABLE_PUT(txn, TABLE_SETTINGS, key_of_name("settings"), NO_ROW, encoded);
}
