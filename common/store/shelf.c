#include "store/shelf.h"

#include "store/table.h"

static struct str get(struct txn *txn, enum table table, struct key key)
{
    struct str value = {0};
    table_get(txn, table, key, &value);
    return value;
}

struct str shelf_settings(struct txn *txn)
{
    return get(txn, TABLE_META, key_of_name("settings"));
}

void shelf_put_settings(struct txn *txn, struct str settings)
{
    TABLE_PUT(txn, TABLE_META, key_of_name("settings"), settings);
}

struct str shelf_secrets(struct txn *txn, struct str origin)
{
    return get(txn, TABLE_SECRETS, key_of_hash(origin));
}

void shelf_put_secrets(struct txn *txn, struct str origin, struct str secrets)
{
    TABLE_PUT(txn, TABLE_SECRETS, key_of_hash(origin), secrets);
}

bool shelf_has_secrets(struct txn *txn)
{
    return table_count(txn, TABLE_SECRETS) > 0;
}

struct str shelf_cookies(struct txn *txn, struct str domain)
{
    return str_skip(get(txn, TABLE_COOKIES, key_of_hash(domain)), sizeof(uint64_t));
}

void shelf_put_cookies(struct txn *txn, struct str domain, uint64_t version, struct str jar)
{
    struct key key = key_of_hash(domain);
    struct str old;
    uint64_t old_version = 0;
    if (table_get(txn, TABLE_COOKIES, key, &old))
        table_row(txn, old, &old_version, sizeof old_version);
    if (version >= old_version)
        TABLE_PUT(txn, TABLE_COOKIES, key, VALUE_OF(version), jar);
}

struct str shelf_fields(struct txn *txn, uint64_t page)
{
    return get(txn, TABLE_FIELDS, key_of_id(page));
}

void shelf_put_fields(struct txn *txn, uint64_t page, struct str fields)
{
    TABLE_PUT(txn, TABLE_FIELDS, key_of_id(page), fields);
}
