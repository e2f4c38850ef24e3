#include "store/origins.h"

#include "store/table.h"

void origins_need(struct txn *txn, uint32_t id, struct origin_entry *origin)
{
    struct value value;
    if (!table_get(txn, TABLE_ORIGINS, key_of_id(id), &value))
        table_damaged(txn, "an origin's row is missing");
    origin->id = id;
    origin->name = value.text;
    TABLE_ROW(value, &origin->row);
}

bool origins_next(struct txn *txn, struct origin_entry *origin)
{
    if (origin->id >= txn->totals.last_origin)
        return false;
    origins_need(txn, origin->id + 1, origin);
    return true;
}

bool origins_find(struct txn *txn, struct str name, struct origin_entry *origin)
{
    struct value value;
    if (!table_get(txn, TABLE_ORIGIN_INDEX, key_of_hash(name), &value))
        return false;
    TABLE_ROW(value, &origin->id);
    origins_need(txn, origin->id, origin);
    return true;
}

uint32_t origins_add(struct txn *txn, struct str name)
{
    struct origin_entry known;
    if (origins_find(txn, name, &known))
        return known.id;
    struct key key = key_of_hash(name);
    uint32_t id = ++txn->totals.last_origin;
    txn->scratch.len = 0;
    buf_add(&txn->scratch, name);
    TABLE_PUT(txn, TABLE_ORIGINS, key_of_id(id), VALUE_OF((struct origin_row){0}), buf_str(&txn->scratch));
    TABLE_PUT(txn, TABLE_ORIGIN_INDEX, key, VALUE_OF(id));
    return id;
}

void origins_save(struct txn *txn, const struct origin_entry *origin)
{
    table_patch(txn, TABLE_ORIGINS, key_of_id(origin->id), VALUE_OF(origin->row));
}

void origins_add_seed(struct txn *txn, const struct url *seed)
{
    struct origin_entry origin;
    origins_need(txn, origins_add(txn, url_origin(seed)), &origin);
    origin.row.flags |= ORIGIN_SEED;
    origins_save(txn, &origin);
    if (!url_is_https(seed))
        return;
    struct str name = url_hostname(seed);
    for (name.len -= str_ends(name, STR(".")); name.len && !origins_have_https_seed(txn, name);
         str_cut(&name, '.'))
        TABLE_PUT(txn, TABLE_HTTPS, key_of_hash(name), NO_ROW);
}

bool origins_have_https_seed(struct txn *txn, struct str hostname)
{
    return table_get(txn, TABLE_HTTPS, key_of_hash(hostname), NULL);
}

void origins_count(struct txn *txn, const struct url_row *old, const struct url_row *row)
{
    int due = (row->due == DUE_FETCH) - (old->due == DUE_FETCH);
    int fetched = (row->state == URL_FETCHED) - (old->state == URL_FETCHED);
    int failed = (row->state == URL_FAILED) - (old->state == URL_FAILED);
    if (!row->origin || !(due || fetched || failed))
        return;
    struct origin_entry origin;
    origins_need(txn, row->origin, &origin);
    origin.row.due += due;
    origin.row.fetched += fetched;
    origin.row.failed += failed;
    if (failed > 0)
        origin.row.last_failure = row->reason;
    origins_save(txn, &origin);
}
