#include "store/queue.h"

#include "store/table.h"

enum { CHANGELOG_KEPT = 256 };

static struct key entry_key(uint32_t origin, uint64_t seq)
{
    struct key key = {0};
    key_add(&key, origin, 4);
    key_add(&key, seq, 8);
    return key;
}

bool queue_next(struct txn *txn, uint32_t origin, uint64_t *seq, uint64_t *url)
{
    struct key key = entry_key(origin, *seq + 1);
    struct str value;
    if (!table_seek(txn, TABLE_QUEUE, &key, &value) || key_number(&key, 0, 4) != origin)
        return false;
    *seq = key_number(&key, 4, 8);
    table_row(txn, value, url, sizeof *url);
    return true;
}

uint64_t queue_length(struct txn *txn)
{
    return table_count(txn, TABLE_QUEUE);
}

uint64_t queue_add(struct txn *txn, uint32_t origin, uint64_t url)
{
    uint64_t seq = ++txn->totals.last_seq;
    TABLE_PUT(txn, TABLE_QUEUE, entry_key(origin, seq), VALUE_OF(url));
    if (!str_ends(buf_str(&txn->changelog), VALUE_OF(origin)))
        buf_add(&txn->changelog, VALUE_OF(origin));
    txn->totals.finished = false;
    return seq;
}

void queue_remove(struct txn *txn, uint32_t origin, uint64_t seq)
{
    table_delete(txn, TABLE_QUEUE, entry_key(origin, seq));
}

void queue_write_changelog(struct txn *txn)
{
    if (!txn->changelog.len)
        return;
    TABLE_PUT(txn, TABLE_CHANGELOG, key_of_id(++txn->totals.last_change), buf_str(&txn->changelog));
    /* In bursts, so that most commits leave the old end of the table clean. */
    if (txn->totals.last_change % CHANGELOG_KEPT == 0)
        for (uint64_t old = txn->totals.last_change - CHANGELOG_KEPT;
             table_delete(txn, TABLE_CHANGELOG, key_of_id(old));)
            old--;
}

bool queue_read_changelog(struct txn *txn, uint64_t *seen, void (*each)(void *context, uint32_t origin),
                          void *context)
{
    struct str origins;
    if (!table_get(txn, TABLE_CHANGELOG, key_of_id(++*seen), &origins))
        return false;
    while (origins.len) {
        uint32_t origin;
        origins = table_row(txn, origins, &origin, sizeof origin);
        each(context, origin);
    }
    return true;
}
