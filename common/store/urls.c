#include "store/urls.h"

#include <inttypes.h>

#include "store/damage.h"
#include "store/origins.h"
#include "store/shapes.h"
#include "store/table.h"

_Static_assert(sizeof(struct route) == 24,
               "a route begins the stored row, so it can only use its spare bytes");

enum { DOMAIN_PREFIX = 2, ORIGIN_PREFIX = DOMAIN_PREFIX + 4 };

/* Not the registered domain: keys may not change when the Public Suffix List does. */
static struct str last_two_labels(struct str hostname)
{
    size_t dot = str_find_last_char(hostname, '.');
    if (dot != STR_NONE)
        dot = str_find_last_char(str_head(hostname, dot), '.');
    return dot == STR_NONE ? hostname : str_skip(hostname, dot + 1);
}

/* A hostname's URLs lie together in the index, so that a page's new links change few of LMDB's pages. */
static struct key origin_prefix(struct str hostname)
{
    struct key key = {0};
    key_add(&key, hash_64(last_two_labels(hostname), 0), DOMAIN_PREFIX);
    key_add(&key, hash_64(hostname, 0), ORIGIN_PREFIX - DOMAIN_PREFIX);
    return key;
}

struct key urls_index_key(struct txn *txn, const struct url *url)
{
    txn->key.len = 0;
    url_key(&txn->key, url);
    struct hash128 hash = hash_128(buf_str(&txn->key), 0);
    struct key key = origin_prefix(url_hostname(url));
    key_add(&key, hash.high, 8);
    key_add(&key, hash.low, 8);
    return key;
}

bool urls_decode(const struct value *value, struct url_entry *entry)
{
    struct url_row *row = &entry->row;
    TABLE_ROW(*value, row);
    return url_split(value->text, &entry->url) && row->state <= URL_ELSEWHERE && row->reason < REASON_COUNT &&
           row->due <= DUE_REPARSE && row->band < BAND_COUNT && row->rendering < URL_RENDERINGS &&
           row->follow <= FOLLOW_ALL && row->route.role <= ROLE_ROBOTS &&
           MAX(row->cut_by, row->failed_by) < URL_LIMIT_COUNT;
}

static bool read_entry(uint64_t id, struct value value, struct url_entry *entry)
{
    struct url_entry found = {.id = id};
    if (!urls_decode(&value, &found)) {
        damage_pass_over("the row of URL number %" PRIu64, id);
        return false;
    }
    *entry = found;
    return true;
}

bool urls_get(struct txn *txn, uint64_t id, struct url_entry *entry)
{
    struct value value;
    return table_try_get(txn, TABLE_URLS, key_of_id(id), &value) && read_entry(id, value, entry);
}

void urls_need(struct txn *txn, uint64_t id, struct url_entry *entry)
{
    if (!urls_get(txn, id, entry))
        table_damaged(txn, "a URL's row is missing, or does not match its checksum");
}

static bool find_in(struct txn *txn, enum table table, const struct url *url, struct url_entry *entry)
{
    struct value value;
    uint64_t id;
    if (!table_get(txn, table, urls_index_key(txn, url), &value))
        return false;
    TABLE_ROW(value, &id);
    return urls_get(txn, id, entry);
}

/* Ids have no gaps, so this also notices a row that the table has lost. */
bool urls_find_exact(struct txn *txn, const struct url *url, struct url_entry *entry)
{
    return find_in(txn, TABLE_INDEX, url, entry);
}

bool urls_find(struct txn *txn, const struct url *url, struct url_entry *entry)
{
    return urls_find_exact(txn, url, entry) ||
           (url_query(url).len && find_in(txn, TABLE_ALIASES, url, entry));
}

void urls_add_alias(struct txn *txn, const struct url *url, uint64_t id)
{
    TABLE_PUT(txn, TABLE_ALIASES, urls_index_key(txn, url), table_trim(VALUE_OF(id)));
}

bool urls_next(struct txn *txn, struct url_entry *entry)
{
    for (uint64_t id = entry->id + 1; id <= txn->totals.last_url; id++) {
        struct value value = {0};
        table_try_get(txn, TABLE_URLS, key_of_id(id), &value);
        if (read_entry(id, value, entry))
            return true;
    }
    return false;
}

static bool next_listed(struct txn *txn, enum table list, struct url_entry *entry)
{
    while (table_next_id(txn, list, &entry->id, NULL))
        if (urls_get(txn, entry->id, entry))
            return true;
    return false;
}

bool urls_next_seed(struct txn *txn, struct url_entry *entry)
{
    return next_listed(txn, TABLE_SEEDS, entry);
}

bool urls_next_transient(struct txn *txn, struct url_entry *entry)
{
    return next_listed(txn, TABLE_TRANSIENT, entry);
}

uint64_t urls_each_near(struct txn *txn, struct str hostname, bool whole_domain, uint64_t most,
                        void (*each)(void *context, struct txn *txn, uint64_t id), void *context)
{
    struct key prefix = origin_prefix(hostname);
    prefix.len = whole_domain ? DOMAIN_PREFIX : ORIGIN_PREFIX;
    struct value value;
    uint64_t count = 0;
    for (struct key key = prefix;
         count < most && table_seek(txn, TABLE_INDEX, &key, &value) && key_starts(&key, &prefix);
         key_add(&key, 0, 1)) {
        uint64_t id;
        TABLE_ROW(value, &id);
        each(context, txn, id);
        count++;
    }
    return count;
}

void urls_want_fetch(const struct txn *txn, struct url_row *row)
{
    if (row->pass != txn->totals.pass)
        row->comebacks = 0;
    row->state = row->page ? URL_FETCHED : URL_QUEUED;
    row->reason = REASON_NONE;
    row->due = DUE_FETCH;
    row->pass = txn->totals.pass;
    row->attempts = 0;
    row->retry_at = 0;
    row->flags &= (uint16_t) ~(URL_OUT_OF_RULES | URL_TRANSIENT | URL_COME_BACK);
}

static enum url_limit limit_of(const struct url_row *row)
{
    if (row->state == URL_FAILED)
        return row->failed_by;
    if (row->reason == REASON_TRAP && row->route.hops > ROUTE_MAX_HOPS)
        return URL_LIMIT_HOPS;
    if (row->reason == REASON_TRAP && row->route.indexes > ROUTE_MAX_INDEXES)
        return URL_LIMIT_INDEXES;
    return row->flags & URL_TRUNCATED ? row->cut_by : URL_LIMIT_NONE;
}

void urls_count(struct totals *totals, const struct url_row *row, int sign)
{
    totals->states[row->state] += sign;
    totals->reasons[row->reason] += sign;
    totals->limits[limit_of(row)] += sign;
    totals->due += sign * (row->due == DUE_FETCH);
    totals->truncated += sign * ((row->flags & URL_TRUNCATED) != 0);
    totals->abridged += sign * ((row->flags & URL_TOO_MANY_LINKS) != 0);
    totals->held_back += sign * ((row->flags & URL_HELD_BACK) != 0);
    totals->renderings[row->rendering] += sign * (row->rendering || (row->flags & URL_LOOKS_SCRIPTED));
    totals->broken_robots += sign * (row->route.role == ROLE_ROBOTS && row->status >= 500);
    if (row->state == URL_FETCHED && row->status >= 400 && row->route.role == ROLE_PAGE)
        *(row->status == 404 ? &totals->not_found : &totals->other_errors) += sign;
}

struct queue_place urls_place(const struct url_row *row)
{
    if (row->due == DUE_FETCH)
        return (struct queue_place){row->origin, row->band, row->seq};
    return (struct queue_place){QUEUE_OF_REPARSES, BAND_NORMAL, row->seq};
}

static void follow_flag(struct txn *txn, const struct url_entry *entry, const struct url_row *old,
                        enum url_flag flag, enum table table)
{
    if (entry->row.flags & ~old->flags & flag)
        TABLE_PUT(txn, table, key_of_id(entry->id), NO_ROW);
    else if (old->flags & ~entry->row.flags & flag)
        table_delete(txn, table, key_of_id(entry->id));
}

/* A seq of 0 on a row that is due asks for a new entry, at the end of its queue. */
static void follow_row(struct txn *txn, struct url_entry *entry, const struct url_row *old)
{
    struct url_row *row = &entry->row;
    if (row->due == DUE_FETCH && !row->origin)
        row->origin = origins_add(txn, url_origin(&entry->url));
    if (row->due == DUE_NOTHING && row->state == URL_FETCHED && (row->flags & URL_HAS_LINKS) &&
        row->parsed_version != row->route_version) {
        row->due = DUE_REPARSE;
        row->seq = 0;
    }
    bool stays_due = row->due == DUE_FETCH && old->due == DUE_FETCH;
    bool moves = stays_due && row->band != old->band;
    row->has_moved = moves || (stays_due && old->has_moved);
    if (row->due != old->due || !row->seq || moves) {
        struct queue_place place = urls_place(row);
        if (old->due != DUE_NOTHING)
            queue_remove(txn, urls_place(old));
        row->seq = row->due != DUE_NOTHING ? queue_add(txn, place.origin, place.band, entry->id) : 0;
    }
    follow_flag(txn, entry, old, URL_TRANSIENT, TABLE_TRANSIENT);
    follow_flag(txn, entry, old, URL_SEED, TABLE_SEEDS);
    origins_count(txn, old, row);
    shapes_count(txn, entry->id, old, row);
    urls_count(&txn->totals, row, 1);
}

void urls_add(struct txn *txn, struct url_entry *entry)
{
    entry->id = ++txn->totals.last_url;
    follow_row(txn, entry, &(struct url_row){0});
    TABLE_PUT(txn, TABLE_INDEX, urls_index_key(txn, &entry->url), table_trim(VALUE_OF(entry->id)));
    TABLE_PUT(txn, TABLE_URLS, key_of_id(entry->id), VALUE_OF(entry->row), entry->url.text);
}

void urls_save(struct txn *txn, struct url_entry *entry)
{
    struct url_entry stored;
    urls_need(txn, entry->id, &stored);
    urls_count(&txn->totals, &stored.row, -1);
    entry->url = stored.url;
    follow_row(txn, entry, &stored.row);
    if (memcmp(&entry->row, &stored.row, sizeof stored.row) != 0)
        table_patch(txn, TABLE_URLS, key_of_id(entry->id), VALUE_OF(entry->row));
}

void urls_respell(struct txn *txn, struct url_entry *entry, const struct url *url)
{
    urls_save(txn, entry);
    TABLE_PUT(txn, TABLE_URLS, key_of_id(entry->id), VALUE_OF(entry->row), url->text);
}

const char *urls_state_name(enum url_state state)
{
    static const char *const names[] = {"queued", "fetched", "failed", "skipped", "elsewhere"};
    return names[state];
}
