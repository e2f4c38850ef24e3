/* table - keys and values in the store's tables. For the files of this folder: the others use those. */
#pragma once

#include "base/hash.h"
#include "store/store.h"

enum table {
#define TABLE(id, name) TABLE_##id,
#include "store/tables.def"
#undef TABLE
    TABLE_COUNT
};

struct key {
    uint8_t bytes[24];
    size_t len;
};

/* Appends the low `size` bytes of `number`, the highest first. */
static inline void key_add(struct key *key, uint64_t number, size_t size)
{
    while (size--)
        key->bytes[key->len++] = (uint8_t)(number >> 8 * size);
}

/* The number that key_add() put at `offset`. */
static inline uint64_t key_number(const struct key *key, size_t offset, size_t size)
{
    uint64_t number = 0;
    for (size_t i = offset; i < offset + size; i++)
        number = number << 8 | key->bytes[i];
    return number;
}

struct key key_of_id(uint64_t id);
struct key key_of_pair(uint64_t first, uint64_t second);
struct key key_of_name(const char *name);
struct key key_of_hash(struct str text);

/* The bytes of a row or a number, as a value. */
#define VALUE_OF(object) ((struct str){(const char *)&(object), sizeof(object)})

bool table_get(struct txn *txn, enum table table, struct key key, struct str *value);

/* Moves `*key` to the first key that is not below it. False at the end of the table. */
bool table_seek(struct txn *txn, enum table table, struct key *key, struct str *value);

/* In a table keyed by id: moves `*id` to the next one above it. */
bool table_next_id(struct txn *txn, enum table table, uint64_t *id, struct str *value);

/* The value is its parts in a row. None of them may be a view of this transaction. */
void table_put(struct txn *txn, enum table table, struct key key, const struct str *parts, size_t count);

#define TABLE_PUT(txn, table, key, ...) \
    table_put(txn, table, key, (struct str[]){__VA_ARGS__}, COUNT_OF(((struct str[]){__VA_ARGS__})))

/* Replaces the first bytes of a value that exists. */
void table_patch(struct txn *txn, enum table table, struct key key, struct str start);

bool table_delete(struct txn *txn, enum table table, struct key key);
uint64_t table_count(struct txn *txn, enum table table);

/* Copies the row at the start of `value`, where it may not be aligned, and returns what follows it. */
struct str table_row(struct txn *txn, struct str value, void *row, size_t size);

/* For what cannot be in a sound store. */
_Noreturn void table_damaged(struct txn *txn, const char *what);
