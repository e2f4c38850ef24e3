#include "store/engine/migrate.h"

#include <fcntl.h>
#include <stddef.h>
#include <unistd.h>

#include "base/hook.h"
#include "base/progress.h"
#include "store/derived.h"
#include "store/engine/env.h"
#include "store/tasks.h"

/* Of one transaction. Each row counts as some bytes more than it has, for its key and its place in a page. */
enum { BYTES_AT_ONCE = 4 * MIB, ROW_OVERHEAD = 64 };

/* The last row that has been rewritten. It is stored. */
struct position {
    uint64_t step;
    uint64_t key_len;
    uint8_t key[24];
};

struct old_totals {
    uint64_t states[8], reasons[24], limits[8];
    uint8_t rest[192]; /* as in ours, from `due` on */
};

_Static_assert(offsetof(struct totals, tasks) - offsetof(struct totals, due) == 192,
               "these fields cannot move");

/* The rewriters get a copy of the old value, which has been deleted. */
static void move_out_of_meta(struct txn *txn, struct key key, struct value value)
{
    struct key untold = key_of_name("untold");
    if (key_starts(&key, &untold))
        tasks_add(txn, TASK_STORED_HOOK, key_number(&key, untold.len, 8), TASK_UNCLAIMED);
    else if (str_equal(key_bytes(&key), STR("tally")))
        TABLE_PUT(txn, TABLE_TOTALS, key_of_name("totals"), VALUE_OF(txn->totals));
    else if (str_equal(key_bytes(&key), STR("settings")))
        TABLE_PUT(txn, TABLE_SETTINGS, key, NO_ROW, value.text);
    else if (str_equal(key_bytes(&key), STR("roster")))
        TABLE_PUT(txn, TABLE_ROSTER, key, NO_ROW, value.text);
    else if (str_equal(key_bytes(&key), STR("format")))
        TABLE_PUT(txn, TABLE_META, key, VALUE_OF((uint32_t){3}));
}

/* The counts of sweeps had shorter keys than the scope's names, and were the only rows with a value. */
static void move_sweep(struct txn *txn, struct key key, struct value value)
{
    TABLE_PUT(txn, value.text.len ? TABLE_SWEEPS : TABLE_SCOPE, key, value.text);
}

static void move_fields(struct txn *txn, struct key key, struct value value)
{
    derived_put(txn, key_number(&key, 0, 8), DERIVED_FIELDS, value.text);
}

/* A step with no rewriter gives each value its trailer. The order is stored. */
static const struct step {
    enum table table;
    size_t row_len; /* in format 2 */
    void (*rewrite)(struct txn *txn, struct key key, struct value value);
} steps[] = {
    {TABLE_META, .rewrite = move_out_of_meta},
    {TABLE_URLS, .row_len = 96},
    {TABLE_INDEX, .row_len = 8},
    {TABLE_SEEDS, .row_len = 0},
    {TABLE_TRANSIENT, .row_len = 0},
    {TABLE_REDIRECTS, .row_len = 40},
    {TABLE_SOURCES, .row_len = 0},
    {TABLE_ORIGINS, .row_len = 64},
    {TABLE_ORIGIN_INDEX, .row_len = 4},
    {TABLE_HTTPS, .row_len = 0},
    {TABLE_QUEUE, .row_len = 8},
    {TABLE_CHANGELOG, .row_len = 0},
    {TABLE_UNSETTLED, .row_len = 32},
    {TABLE_PAGES, .row_len = 104},
    {TABLE_NOTES, .row_len = 24},
    {TABLE_TIMELINE, .row_len = 24},
    {TABLE_SCOPE, .rewrite = move_sweep},
    {TABLE_SECRETS, .row_len = 0},
    {TABLE_COOKIES, .row_len = 8},
    {TABLE_OUTBOX, .row_len = 4},
    {TABLE_FIELDS, .rewrite = move_fields},
};

static bool read_meta(struct txn *txn, const char *name, void *row, size_t size)
{
    struct str bytes = table_text(txn, TABLE_META, key_of_name(name));
    if (bytes.len && bytes.len != size)
        table_damaged(txn, "a row of the table meta has the wrong length");
    table_row((struct value){.row = bytes}, row, size);
    return bytes.len;
}

/* Before the first transaction it is at the start of step 0. */
static struct position position_of(struct txn *txn)
{
    struct position position;
    read_meta(txn, "migration", &position, sizeof position);
    if (position.step >= COUNT_OF(steps) || position.key_len > sizeof position.key)
        table_damaged(txn, "the record of its migration makes no sense");
    return position;
}

bool migrate_is_owed(struct txn *txn)
{
    uint32_t format;
    read_meta(txn, "format", &format, sizeof format);
    return format < STORE_FORMAT || table_get(txn, TABLE_META, key_of_name("migration"), NULL);
}

bool migrate_is_ahead(struct txn *txn, enum table table, const struct key *key, size_t *row_len)
{
    struct position position = position_of(txn);
    for (size_t i = position.step; i < COUNT_OF(steps); i++) {
        if (steps[i].table == table) {
            *row_len = steps[i].row_len;
            return i > position.step || str_compare(key_bytes(key), (struct str){(const char *)position.key,
                                                                                 position.key_len}) > 0;
        }
    }
    return false;
}

enum table migrate_home_of(struct txn *txn, enum table table)
{
    return (table == TABLE_SETTINGS || table == TABLE_ROSTER) && position_of(txn).step == 0 ? TABLE_META
                                                                                            : table;
}

void migrate_read_old_totals(struct txn *txn)
{
    struct old_totals old;
    struct totals *totals = &txn->totals;
    if (!read_meta(txn, "tally", &old, sizeof old))
        table_damaged(txn, "its totals are missing");
    memcpy(totals->states, old.states, sizeof old.states);
    memcpy(totals->reasons, old.reasons, sizeof old.reasons);
    memcpy(totals->limits, old.limits, sizeof old.limits);
    memcpy((char *)totals + offsetof(struct totals, due), old.rest, sizeof old.rest);
    totals->first_format = 2;
}

bool migrate_is_in_use(const struct store *store)
{
    int fd = env_open_file(store, "run.lock", O_RDONLY);
    if (fd < 0)
        return false;
    struct flock lock = {.l_type = F_WRLCK};
    bool is_held = fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    close(fd);
    return is_held;
}

/* Returns the length of the value. */
static size_t rewrite_row(struct txn *txn, const struct step *step, struct key key, struct value old,
                          struct buf *copy)
{
    copy->len = 0;
    buf_add(copy, old.row);
    buf_add(copy, old.text);
    struct value value = {str_head(buf_str(copy), old.row.len), .text = str_skip(buf_str(copy), old.row.len)};
    if (step->rewrite) {
        table_delete(txn, step->table, key);
        step->rewrite(txn, key, value);
    } else {
        TABLE_PUT(txn, step->table, key, value.row, value.text);
    }
    return copy->len;
}

/* One transaction's share of the work. Returns how many rows that was. */
static uint64_t advance(struct txn *txn)
{
    struct position position = position_of(txn);
    const struct step *step = &steps[position.step];
    struct key key = {.len = position.key_len};
    memcpy(key.bytes, position.key, key.len);

    struct buf copy = {0};
    struct value value;
    uint64_t rows = 0;
    bool has_more = true;
    /* The table meta is small, and has to change all at once. */
    for (size_t bytes = 0; (bytes < BYTES_AT_ONCE || step->table == TABLE_META) &&
                           (has_more = table_try_next(txn, step->table, &key, &value));
         rows++) {
        if (value.is_damaged || key.len > sizeof position.key)
            table_damaged(txn, "a row has the wrong length");
        bytes += rewrite_row(txn, step, key, value, &copy) + ROW_OVERHEAD;
    }
    buf_free(&copy);

    position = (struct position){position.step + !has_more, .key_len = has_more ? key.len : 0};
    memcpy(position.key, key.bytes, position.key_len);
    if (position.step < COUNT_OF(steps))
        TABLE_PUT(txn, TABLE_META, key_of_name("migration"), VALUE_OF(position));
    else
        table_delete(txn, TABLE_META, key_of_name("migration"));
    return rows;
}

void migrate_run(struct store *store)
{
    struct txn txn;
    uint64_t rows = 0;
    store_read(store, &txn);
    for (size_t i = txn.is_old ? position_of(&txn).step : COUNT_OF(steps); i < COUNT_OF(steps); i++)
        rows += table_count(&txn, steps[i].table);
    store_end(&txn);
    if (!txn.is_old)
        return;

    progress_begin("migrating the store", "rows", rows);
    uint64_t done = 0;
    for (store_write(store, &txn); txn.is_old; store_renew(&txn)) {
        progress_update(done += advance(&txn));
        HOOK_CRASH("migration");
    }
    store_end(&txn);
    progress_clear();
}
