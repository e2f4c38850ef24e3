#include "store/credentials/cookies.h"

#include "store/table.h"

struct str cookies_get(struct txn *txn, struct str domain)
{
    return table_text(txn, TABLE_COOKIES, key_of_hash(domain));
}

void cookies_put(struct txn *txn, struct str domain, uint64_t version, struct str jar)
{
    struct key key = key_of_hash(domain);
    struct value old;
    uint64_t old_version = 0;
    if (table_get(txn, TABLE_COOKIES, key, &old))
        TABLE_ROW(old, &old_version);
    if (version >= old_version)
        TABLE_PUT(txn, TABLE_COOKIES, key, VALUE_OF(version), jar);
}

void cookies_note_users(struct txn *txn, struct str domain)
{
    TABLE_PUT(txn, TABLE_USERS_COOKIES, key_of_hash(domain), NO_ROW);
    txn->totals.has_credentials = true;
}

bool cookies_are_users(struct txn *txn, struct str domain)
{
    return table_get(txn, TABLE_USERS_COOKIES, key_of_hash(domain), &(struct value){0});
}
