#include "store/table.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/log.h"
#include "store/damage.h"
#include "store/engine/env.h"
#include "store/engine/migrate.h"

enum { READ_AHEAD = 256 * KIB };

/* What follows the row and the text of a checked value. The checksum covers the key too. */
struct __attribute__((packed)) trailer {
    uint16_t row_len;
    uint32_t checksum;
};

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

struct str table_trim(struct str row)
{
    while (row.len && !row.ptr[row.len - 1])
        row.len--;
    return row;
}

void table_row(struct value value, void *to, size_t size)
{
    size_t len = MIN(value.row.len, size);
    if (len)
        memcpy(to, value.row.ptr, len);
    memset((char *)to + len, 0, size - len);
}

static uint32_t checksum(const struct key *key, struct str bytes)
{
    return (uint32_t)hash_64(bytes, hash_64(key_bytes(key), 0));
}

static struct value split(struct str bytes, size_t row_len)
{
    if (row_len > bytes.len)
        return (struct value){.is_damaged = true};
    return (struct value){str_head(bytes, row_len), .text = str_skip(bytes, row_len)};
}

static struct value decode(struct txn *txn, enum table table, const struct key *key, MDB_val data)
{
    struct str bytes = {data.mv_data, data.mv_size};
    size_t row_len = 0;
    if (env_tables[table].layout != LAYOUT_CHECKED ||
        (txn->is_old && migrate_is_ahead(txn, table, key, &row_len)))
        return split(bytes, row_len);
    struct trailer trailer;
    if (bytes.len < sizeof trailer)
        return (struct value){.is_damaged = true};
    memcpy(&trailer, bytes.ptr + bytes.len - sizeof trailer, sizeof trailer);
    if (trailer.checksum != checksum(key, str_head(bytes, bytes.len - sizeof trailer.checksum)))
        return (struct value){.is_damaged = true};
    return split(str_head(bytes, bytes.len - sizeof trailer), trailer.row_len);
}

static bool found(struct txn *txn, int code, const char *verb)
{
    if (code != MDB_NOTFOUND)
        env_check(txn->store, code, verb);
    return code == MDB_SUCCESS;
}

static void hand_out(struct txn *txn, enum table table, struct value value, struct value *out)
{
    struct error what;
    if (value.is_damaged &&
        !error_set(&what, "a row of the table %s does not match its checksum", table_name(table)))
        table_damaged(txn, what.text);
    if (out)
        *out = value;
}

bool table_try_get(struct txn *txn, enum table table, struct key key, struct value *value)
{
    if (txn->is_old)
        table = migrate_home_of(txn, table);
    MDB_dbi handle = txn->store->tables[table];
    MDB_val data;
    damage_is_in_lookup = true;
    bool exists =
        handle && found(txn, mdb_get(txn->mdb, handle, &(MDB_val){key.len, key.bytes}, &data), "read");
    if (exists)
        *value = decode(txn, table, &key, data);
    damage_is_in_lookup = false;
    return exists;
}

bool table_get(struct txn *txn, enum table table, struct key key, struct value *value)
{
    struct value stored;
    if (!table_try_get(txn, table, key, &stored))
        return false;
    hand_out(txn, table, stored, value);
    return true;
}

struct str table_text(struct txn *txn, enum table table, struct key key)
{
    struct value value = {0};
    table_get(txn, table, key, &value);
    return value.text;
}

struct str table_sole_text(struct txn *txn, enum table table, bool is_expected)
{
    struct value value = {0};
    struct error what;
    if (!table_get(txn, table, key_of_name(table_name(table)), &value) &&
        (is_expected || table_count(txn, table)) &&
        !error_set(&what, "the row of the table %s is missing", table_name(table)))
        table_damaged(txn, what.text);
    return value.text;
}

static bool seek_in_lmdb(struct txn *txn, enum table table, struct key *key, struct value *value)
{
    MDB_cursor *cursor;
    MDB_val name = {key->len, key->bytes}, data;
    env_check(txn->store, mdb_cursor_open(txn->mdb, txn->store->tables[table], &cursor), "read");
    int code = mdb_cursor_get(cursor, &name, &data, key->len ? MDB_SET_RANGE : MDB_FIRST);
    mdb_cursor_close(cursor);
    if (!found(txn, code, "read"))
        return false;
    /* One byte stays free, so that a caller can always append a zero to step past the key. */
    if (name.mv_size >= sizeof key->bytes)
        table_damaged(txn, "a key is too long");
    /* LMDB stores no empty key. A walk would take one for its start, and never end. */
    if (!name.mv_size)
        table_damaged(txn, "a key is empty");
    if (str_compare((struct str){name.mv_data, name.mv_size}, key_bytes(key)) < 0)
        table_damaged(txn, "its keys are out of order");
    key->len = name.mv_size;
    memmove(key->bytes, name.mv_data, key->len);
    *value = decode(txn, table, key, data);
    return true;
}

static bool try_seek(struct txn *txn, enum table table, struct key *key, struct value *value)
{
    damage_is_in_lookup = true;
    bool exists = txn->store->tables[table] && seek_in_lmdb(txn, table, key, value);
    damage_is_in_lookup = false;
    return exists;
}

bool table_seek(struct txn *txn, enum table table, struct key *key, struct value *value)
{
    struct value stored;
    if (!try_seek(txn, table, key, &stored))
        return false;
    hand_out(txn, table, stored, value);
    return true;
}

bool table_try_next(struct txn *txn, enum table table, struct key *key, struct value *value)
{
    struct key next = *key;
    if (next.len)
        key_add(&next, 0, 1);
    if (!try_seek(txn, table, &next, value))
        return false;
    *key = next;
    return true;
}

bool table_try_next_id(struct txn *txn, enum table table, uint64_t *id, struct value *value)
{
    struct key key = key_of_id(*id + 1);
    if (*id == UINT64_MAX || !try_seek(txn, table, &key, value))
        return false;
    *id = key_number(&key, 0, 8);
    return true;
}

bool table_next_id(struct txn *txn, enum table table, uint64_t *id, struct value *value)
{
    struct value stored;
    if (!table_try_next_id(txn, table, id, &stored))
        return false;
    hand_out(txn, table, stored, value);
    return true;
}

void table_put(struct txn *txn, enum table table, struct key key, const struct str *parts, size_t count)
{
    bool is_checked = env_tables[table].layout == LAYOUT_CHECKED;
    MDB_val data = {.mv_size = is_checked ? sizeof(struct trailer) : 0};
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
    if (!is_checked)
        return;
    if (parts[0].len > UINT16_MAX)
        log_panic("a row of %zu bytes was put in the table %s", parts[0].len, table_name(table));
    uint16_t row_len = (uint16_t)parts[0].len;
    to = mempcpy(to, &row_len, sizeof row_len);
    uint32_t sum = checksum(&key, str_between(data.mv_data, to));
    memcpy(to, &sum, sizeof sum);
}

void table_patch(struct txn *txn, enum table table, struct key key, struct str row)
{
    struct value old;
    if (!table_get(txn, table, key, &old))
        table_damaged(txn, "a row is missing");
    txn->scratch.len = 0;
    buf_add(&txn->scratch, row);
    buf_add(&txn->scratch, str_skip(old.row, row.len));
    size_t row_len = txn->scratch.len;
    buf_add(&txn->scratch, old.text);
    struct str both = buf_str(&txn->scratch);
    TABLE_PUT(txn, table, key, str_head(both, row_len), str_skip(both, row_len));
}

bool table_delete(struct txn *txn, enum table table, struct key key)
{
    MDB_dbi handle = txn->store->tables[table];
    return handle && found(txn, mdb_del(txn->mdb, handle, &(MDB_val){key.len, key.bytes}, NULL), "write");
}

uint64_t table_delete_all(struct txn *txn, enum table table, struct key prefix)
{
    uint64_t count = 0;
    struct value value;
    for (struct key key = prefix; try_seek(txn, table, &key, &value) && key_starts(&key, &prefix); count++)
        if (!table_delete(txn, table, key))
            table_damaged(txn, "its keys are out of order");
    return count;
}

uint64_t table_count(struct txn *txn, enum table table)
{
    MDB_stat stat = {0};
    damage_is_in_lookup = true;
    if (txn->store->tables[table])
        env_check(txn->store, mdb_stat(txn->mdb, txn->store->tables[table], &stat), "read");
    damage_is_in_lookup = false;
    return stat.ms_entries;
}

void table_read_ahead(struct str text)
{
    static _Thread_local uintptr_t from, to;
    uintptr_t start = (uintptr_t)text.ptr;
    if (!text.len || (start >= from && start + text.len <= to))
        return;
    size_t skew = start % (size_t)getpagesize();
    from = start - skew;
    to = start + MAX(text.len, READ_AHEAD);
    posix_madvise((char *)text.ptr - skew, to - from, POSIX_MADV_WILLNEED);
}

const char *table_name(enum table table)
{
    return env_tables[table].name;
}

void table_damaged(struct txn *txn, const char *what)
{
    damage_tell_handler(what);
    log_fatal("%s/data.mdb is damaged: %s; run `ringcrawl check`, and restore it from a copy",
              txn->store->directory, what);
}
