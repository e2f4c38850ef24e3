/* table - keys and values in the store's tables. Only the files of common/store use this directly.
 *
 * A value is a row, which is a struct or a number, and then a text. Either may be empty. The row's length is
 * stored with it, so a struct can gain fields at its end: in older rows they read as zero. Give such a struct
 * no padding, but name its spare bytes. A table that the file does not have yet reads as empty. */
#pragma once

#include <endian.h>

#include "base/hash.h"
#include "store/store.h"

enum table {
#define TABLE(id, name, layout) TABLE_##id,
#include "store/tables.def"
#undef TABLE
    TABLE_COUNT
};

struct key {
    uint8_t bytes[40];
    size_t len;
};

/* Appends the low `size` bytes of `number`, the highest first. `size` is from 1 to 8. */
static inline void key_add(struct key *key, uint64_t number, size_t size)
{
    uint64_t big_endian = htobe64(number << 8 * (sizeof number - size));
    memcpy(key->bytes + key->len, &big_endian, size);
    key->len += size;
}

/* The number that key_add() put at `offset`. */
static inline uint64_t key_number(const struct key *key, size_t offset, size_t size)
{
    uint64_t number = 0;
    for (size_t i = offset; i < offset + size; i++)
        number = number << 8 | key->bytes[i];
    return number;
}

static inline struct key key_of_id(uint64_t id)
{
    struct key key = {0};
    key_add(&key, id, 8);
    return key;
}

static inline struct key key_of_pair(uint64_t first, uint64_t second)
{
    struct key key = key_of_id(first);
    key_add(&key, second, 8);
    return key;
}

struct key key_of_name(const char *name);
struct key key_of_hash(struct str text);

static inline struct str key_bytes(const struct key *key)
{
    return (struct str){(const char *)key->bytes, key->len};
}

static inline bool key_starts(const struct key *key, const struct key *prefix)
{
    return str_starts(key_bytes(key), key_bytes(prefix));
}

/* The bytes of a struct or a number, as a row. */
#define VALUE_OF(object) ((struct str){(const char *)&(object), sizeof(object)})
#define NO_ROW ((struct str){0})

/* A row without the zeros at its end, which reading puts back. For a small number that is never rewritten. */
struct str table_trim(struct str row);

/* Views of the transaction. A raw table's value is all text. */
struct value {
    struct str row, text;
    bool is_damaged; /* it does not match its checksum, and both views are empty */
};

/* Copies a value's row, which may not be aligned, and fills the rest of `*to` with zeros. */
#define TABLE_ROW(value, to) table_row(value, to, sizeof *(to))
void table_row(struct value value, void *to, size_t size);

/* These end the process if the value is damaged. `value` may be NULL. */
bool table_get(struct txn *txn, enum table table, struct key key, struct value *value);

/* Moves `*key` to the first key that is not below it. False at the end of the table. */
bool table_seek(struct txn *txn, enum table table, struct key *key, struct value *value);

/* In a table keyed by id: moves `*id` to the next one above it. */
bool table_next_id(struct txn *txn, enum table table, uint64_t *id, struct value *value);

/* The text under this key, which is empty if there is none. */
struct str table_text(struct txn *txn, enum table table, struct key key);

/* The same in a table of one row, whose key is the table's name. It is empty if the row was never written. A
 * missing row ends the process if it `is_expected`, or if the table is not empty, as when the key is damaged.
 */
struct str table_sole_text(struct txn *txn, enum table table, bool is_expected);

/* For callers that can go on without a damaged value: these only set `is_damaged`. */
bool table_try_get(struct txn *txn, enum table table, struct key key, struct value *value);
bool table_try_next_id(struct txn *txn, enum table table, uint64_t *id, struct value *value);

/* Moves to the first key above `*key`, whatever its length. Start with an empty key. */
bool table_try_next(struct txn *txn, enum table table, struct key *key, struct value *value);

/* The first part is the row, and the others make up the text. None may be a view of this transaction. */
void table_put(struct txn *txn, enum table table, struct key key, const struct str *parts, size_t count);

#define TABLE_PUT(txn, table, key, ...) \
    table_put(txn, table, key, (struct str[]){__VA_ARGS__}, COUNT_OF(((struct str[]){__VA_ARGS__})))

/* Replaces the row of a value that exists. Its text stays, and so do fields that a later build has added. */
void table_patch(struct txn *txn, enum table table, struct key key, struct str row);

bool table_delete(struct txn *txn, enum table table, struct key key);

/* Deletes all keys that begin with `prefix`, and returns how many. */
uint64_t table_delete_all(struct txn *txn, enum table table, struct key prefix);

/* Has the kernel fetch a value's text and what follows it in the file. The store is mapped without
 * read-ahead, so call this for large values that are read in the order in which they were written. */
void table_read_ahead(struct str text);

uint64_t table_count(struct txn *txn, enum table table);
const char *table_name(enum table table);

/* Ends the process, for something that cannot be in a sound store. */
_Noreturn void table_damaged(struct txn *txn, const char *what);
