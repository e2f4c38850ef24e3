#include "store/table.h"

#include "base/log.h"
#include "store/env.h"

struct key key_of_id(uint64_t id)
{
    struct key key = {0};
    key_add(&key, id, 8);
    return key;
}

struct key key_of_pair(uint64_t first, uint64_t second)
{
    struct key key = key_of_id(first);
    key_add(&key, second, 8);
    return key;
}

struct key key_of_name(const char *name)
{
    struct key key = {.len = strnlen(name, sizeof key.bytes)};
    memcpy(key.bytes, name, key.len);
    return key;
}

struct key key_of_hash(struct str text)
{
    struct hash128 hash = hash_128(text, 0);
    return key_of_pair(hash.high, hash.low);
}

static bool found(struct txn *txn, int code, const char *verb)
{
    if (code != MDB_NOTFOUND)
        env_check(txn->store, code, verb);
    return code == MDB_SUCCESS;
}

bool table_get(struct txn *txn, enum table table, struct key key, struct str *value)
{
    MDB_val data;
    if (!found(txn, mdb_get(txn->mdb, txn->store->tables[table], &(MDB_val){key.len, key.bytes}, &data),
               "read"))
        return false;
    *value = (struct str){data.mv_data, data.mv_size};
    return true;
}

bool table_seek(struct txn *txn, enum table table, struct key *key, struct str *value)
{
    MDB_cursor *cursor;
    MDB_val name = {key->len, key->bytes}, data;
    env_check(txn->store, mdb_cursor_open(txn->mdb, txn->store->tables[table], &cursor), "read");
    int code = mdb_cursor_get(cursor, &name, &data, key->len ? MDB_SET_RANGE : MDB_FIRST);
    mdb_cursor_close(cursor);
    if (!found(txn, code, "read"))
        return false;
    if (name.mv_size > sizeof key->bytes)
        table_damaged(txn, "a key is too long");
    key->len = name.mv_size;
    memmove(key->bytes, name.mv_data, key->len);
    *value = (struct str){data.mv_data, data.mv_size};
    return true;
}

bool table_next_id(struct txn *txn, enum table table, uint64_t *id, struct str *value)
{
    struct key key = key_of_id(*id + 1);
    if (!table_seek(txn, table, &key, value))
        return false;
    *id = key_number(&key, 0, 8);
    return true;
}

void table_put(struct txn *txn, enum table table, struct key key, const struct str *parts, size_t count)
{
    MDB_val data = {0};
    for (size_t i = 0; i < count; i++)
        data.mv_size += parts[i].len;
    env_check(
        txn->store,
        mdb_put(txn->mdb, txn->store->tables[table], &(MDB_val){key.len, key.bytes}, &data, MDB_RESERVE),
        "write");
    char *to = data.mv_data;
    for (size_t i = 0; i < count; i++)
        if (parts[i].len)
            to = mempcpy(to, parts[i].ptr, parts[i].len);
}

void table_patch(struct txn *txn, enum table table, struct key key, struct str start)
{
    struct str old;
    if (!table_get(txn, table, key, &old))
        table_damaged(txn, "a row is missing");
    txn->scratch.len = 0;
    buf_add(&txn->scratch, str_skip(old, start.len));
    TABLE_PUT(txn, table, key, start, buf_str(&txn->scratch));
}

bool table_delete(struct txn *txn, enum table table, struct key key)
{
    return found(txn, mdb_del(txn->mdb, txn->store->tables[table], &(MDB_val){key.len, key.bytes}, NULL),
                 "write");
}

uint64_t table_count(struct txn *txn, enum table table)
{
    MDB_stat stat;
    env_check(txn->store, mdb_stat(txn->mdb, txn->store->tables[table], &stat), "read");
    return stat.ms_entries;
}

struct str table_row(struct txn *txn, struct str value, void *row, size_t size)
{
    if (!value.ptr || value.len < size)
        table_damaged(txn, "a row is cut short");
    memcpy(row, value.ptr, size);
    return str_skip(value, size);
}

void table_damaged(struct txn *txn, const char *what)
{
    env_tell_damage(what);
    log_fatal("%s/data.mdb is damaged: %s; run `ringcrawl check`, and restore it from a copy",
              txn->store->directory, what);
}
