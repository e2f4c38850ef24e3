#include "store/origins.h"

#include "store/table.h"

_Static_assert(sizeof(struct host_row) == 64, "the row is stored");

void hosts_need(struct txn *txn, uint32_t id, struct host_entry *host)
{
    struct str value = {0};
    table_get(txn, TABLE_HOSTS, key_of_id(id), &value);
    host->id = id;
    host->origin = table_row(txn, value, &host->row, sizeof host->row);
}

bool hosts_next(struct txn *txn, struct host_entry *host)
{
    if (host->id >= txn->tally.last_host)
        return false;
    hosts_need(txn, host->id + 1, host);
    return true;
}

bool hosts_find(struct txn *txn, struct str origin, struct host_entry *host)
{
    struct str value;
    if (!table_get(txn, TABLE_ORIGINS, key_of_hash(origin), &value))
        return false;
    table_row(txn, value, &host->id, sizeof host->id);
    hosts_need(txn, host->id, host);
    return true;
}

uint32_t hosts_add(struct txn *txn, struct str origin)
{
    struct host_entry known;
    if (hosts_find(txn, origin, &known))
        return known.id;
    struct key key = key_of_hash(origin);
    uint32_t id = ++txn->tally.last_host;
    txn->scratch.len = 0;
    buf_add(&txn->scratch, origin);
    TABLE_PUT(txn, TABLE_HOSTS, key_of_id(id), VALUE_OF((struct host_row){0}), buf_str(&txn->scratch));
    TABLE_PUT(txn, TABLE_ORIGINS, key, VALUE_OF(id));
    return id;
}

void hosts_save(struct txn *txn, const struct host_entry *host)
{
    table_patch(txn, TABLE_HOSTS, key_of_id(host->id), VALUE_OF(host->row));
}

void hosts_add_seed(struct txn *txn, const struct url *seed)
{
    struct host_entry host;
    hosts_need(txn, hosts_add(txn, url_origin(seed)), &host);
    host.row.flags |= HOST_SEED;
    hosts_save(txn, &host);
    if (!url_is_https(seed))
        return;
    struct str name = url_hostname(seed);
    for (name.len -= str_ends(name, STR(".")); name.len && !hosts_have_https_seed(txn, name);
         str_cut(&name, '.'))
        TABLE_PUT(txn, TABLE_HTTPS, key_of_hash(name), STR(""));
}

bool hosts_have_https_seed(struct txn *txn, struct str hostname)
{
    struct str nothing;
    return table_get(txn, TABLE_HTTPS, key_of_hash(hostname), &nothing);
}

void hosts_count(struct txn *txn, const struct url_row *old, const struct url_row *row)
{
    int due = (row->due == DUE_FETCH) - (old->due == DUE_FETCH);
    int fetched = (row->state == URL_FETCHED) - (old->state == URL_FETCHED);
    int failed = (row->state == URL_FAILED) - (old->state == URL_FAILED);
    if (!row->host || !(due || fetched || failed))
        return;
    struct host_entry host;
    hosts_need(txn, row->host, &host);
    host.row.due += due;
    host.row.fetched += fetched;
    host.row.failed += failed;
    if (failed > 0)
        host.row.last_failure = row->reason;
    hosts_save(txn, &host);
}
