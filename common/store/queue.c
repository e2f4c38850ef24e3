#include "store/queue.h"

#include "store/table.h"

enum { CHANGELOG_KEPT = 256 };

/* Format 2 had no bands, and 8 bytes for the sequence number. So its keys read as those of BAND_NORMAL. */
struct key queue_key(struct queue_place place)
{
    struct key key = {0};
    key_add(&key, place.origin, 4);
    key_add(&key, place.band, 1);
    key_add(&key, place.seq, 7);
    return key;
}

struct queue_place queue_place_of_key(const struct key *key)
{
    return (struct queue_place){(uint32_t)key_number(key, 0, 4), (enum band)key_number(key, 4, 1),
                                key_number(key, 5, 7)};
}

bool queue_seek(struct txn *txn, struct queue_place *place, uint64_t *url)
{
    struct key key = queue_key(*place);
    struct value value;
    if (!table_seek(txn, TABLE_QUEUE, &key, &value) || key_number(&key, 0, 4) != place->origin)
        return false;
    *place = queue_place_of_key(&key);
    TABLE_ROW(value, url);
    return true;
}

bool queue_next(struct txn *txn, uint32_t origin, uint64_t *seq, uint64_t *url)
{
    struct queue_place place = {origin, BAND_NORMAL, *seq + 1};
    if (!queue_seek(txn, &place, url) || place.band != BAND_NORMAL)
        return false;
    *seq = place.seq;
    return true;
}

uint64_t queue_length(struct txn *txn)
{
    return table_count(txn, TABLE_QUEUE);
}

uint64_t queue_add(struct txn *txn, uint32_t origin, enum band band, uint64_t url)
{
    uint64_t seq = ++txn->totals.last_seq;
    TABLE_PUT(txn, TABLE_QUEUE, queue_key((struct queue_place){origin, band, seq}),
              table_trim(VALUE_OF(url)));
    if (!str_ends(buf_str(&txn->changelog), VALUE_OF(origin)))
        buf_add(&txn->changelog, VALUE_OF(origin));
    txn->totals.finished = false;
    return seq;
}

void queue_remove(struct txn *txn, struct queue_place place)
{
    table_delete(txn, TABLE_QUEUE, queue_key(place));
}

void queue_write_changelog(struct txn *txn)
{
    if (!txn->changelog.len)
        return;
    TABLE_PUT(txn, TABLE_CHANGELOG, key_of_id(++txn->totals.last_change), NO_ROW, buf_str(&txn->changelog));
    /* Old rows go many at a time, so that most commits need not rewrite that end of the table. */
    if (txn->totals.last_change % CHANGELOG_KEPT == 0)
        for (uint64_t old = txn->totals.last_change - CHANGELOG_KEPT;
             table_delete(txn, TABLE_CHANGELOG, key_of_id(old));)
            old--;
}

bool queue_read_changelog(struct txn *txn, uint64_t *seen, void (*each)(void *context, uint32_t origin),
                          void *context)
{
    struct value value;
    if (!table_get(txn, TABLE_CHANGELOG, key_of_id(++*seen), &value))
        return false;
    uint32_t origin;
    for (struct str origins = value.text; origins.len >= sizeof origin;
         origins = str_skip(origins, sizeof origin)) {
        memcpy(&origin, origins.ptr, sizeof origin);
        each(context, origin);
    }
    return true;
}
