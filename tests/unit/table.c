/* Rows that grow, tables that are added, and checksums. */
#include "store/table.h"

#include "store/engine/env.h"
#include "tests/support/test.h"

static struct store *store;
static struct txn txn;

struct short_row {
    uint32_t first;
};

struct long_row {
    uint32_t first, second;
};

static void open_store(enum store_mode mode)
{
    struct error error;
    store = store_open(scratch_path(""), mode, &error);
    ck_assert_msg(store != NULL, "%s", error.text);
    (mode == STORE_READ ? store_read : store_write)(store, &txn);
}

static void close_store(void)
{
    store_end(&txn);
    store_close(store);
}

static struct long_row read_long(const char *text)
{
    struct value value;
    struct long_row row = {9, 9};
    ck_assert(table_get(&txn, TABLE_NOTES, key_of_id(1), &value));
    TABLE_ROW(value, &row);
    ASSERT_STR(value.text, text);
    return row;
}

/* Every release and LMDB's own tools must find the keys in the same order. */
TEST(keys_are_in_the_order_of_memcmp)
{
    enum { LONGEST = 20 };
    open_store(STORE_CREATE);
    for (size_t len = 1; len <= LONGEST; len++) {
        for (size_t at = 0; at < len; at++) {
            struct key key = {.len = len};
            for (unsigned byte = 0; byte <= UINT8_MAX; byte += 85) {
                key.bytes[at] = (uint8_t)byte;
                TABLE_PUT(&txn, TABLE_NOTES, key, NO_ROW);
            }
        }
    }
    int count = 0;
    struct value value;
    for (struct key key = {0}, last = key; table_try_next(&txn, TABLE_NOTES, &key, &value);
         last = key, count++)
        ck_assert_int_lt(str_compare(key_bytes(&last), key_bytes(&key)), 0);
    ck_assert_int_eq(count, LONGEST + 3 * LONGEST * (LONGEST + 1) / 2);
    close_store();
}

TEST(a_short_row_reads_with_zeros_and_keeps_its_text)
{
    open_store(STORE_CREATE);
    TABLE_PUT(&txn, TABLE_NOTES, key_of_id(1), VALUE_OF((struct short_row){5}), STR("te"), STR("xt"));
    ck_assert(read_long("text").first == 5 && read_long("text").second == 0);
    table_patch(&txn, TABLE_NOTES, key_of_id(1), VALUE_OF(((struct long_row){6, 7})));
    ck_assert(read_long("text").first == 6 && read_long("text").second == 7);
    table_patch(&txn, TABLE_NOTES, key_of_id(1), VALUE_OF((struct short_row){8}));
    ck_assert(read_long("text").first == 8 && read_long("text").second == 7);
    close_store();
}

TEST(a_missing_table_reads_as_empty_and_a_writer_adds_it)
{
    open_store(STORE_CREATE);
    ck_assert_int_eq(mdb_drop(txn.mdb, store->tables[TABLE_NOTES], true), 0);
    close_store();

    open_store(STORE_READ);
    ck_assert(!table_get(&txn, TABLE_NOTES, key_of_id(1), NULL) && table_count(&txn, TABLE_NOTES) == 0 &&
              !table_seek(&txn, TABLE_NOTES, &(struct key){0}, NULL));
    close_store();

    open_store(STORE_WRITE);
    TABLE_PUT(&txn, TABLE_NOTES, key_of_id(1), VALUE_OF((struct short_row){5}));
    ck_assert_uint_eq(read_long("").first, 5);
    close_store();
}

static bool is_damaged_as(struct key key, MDB_val bytes)
{
    struct value value;
    ck_assert_int_eq(mdb_put(txn.mdb, store->tables[TABLE_NOTES], &(MDB_val){key.len, key.bytes}, &bytes, 0),
                     0);
    ck_assert(table_try_get(&txn, TABLE_NOTES, key, &value));
    return value.is_damaged;
}

TEST(any_flipped_bit_lost_end_or_other_key_is_noticed)
{
    open_store(STORE_CREATE);
    struct key key = key_of_id(1);
    MDB_val stored;
    TABLE_PUT(&txn, TABLE_NOTES, key, VALUE_OF((struct short_row){5}), STR("text"));
    ck_assert_int_eq(mdb_get(txn.mdb, store->tables[TABLE_NOTES], &(MDB_val){key.len, key.bytes}, &stored),
                     0);
    size_t len = stored.mv_size;
    uint8_t *bytes = memcpy(scratch_alloc(len), stored.mv_data, len);

    ck_assert(!is_damaged_as(key, (MDB_val){len, bytes}) &&
              is_damaged_as(key_of_id(2), (MDB_val){len, bytes}));
    for (size_t bit = 0; bit < 8 * len; bit++) {
        bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
        ck_assert(is_damaged_as(key, (MDB_val){len, bytes}));
        bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
        ck_assert(is_damaged_as(key, (MDB_val){bit / 8, bytes}));
    }
    close_store();
}
