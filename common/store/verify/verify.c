/* verify - follow each row of each table to the rows that it names. */

#include <stdarg.h>
#include <stdio.h>

#include "store/engine/env.h"
#include "store/notes.h"
#include "store/redirects.h"
#include "store/tasks.h"
#include "store/unsettled.h"
#include "store/verify/audit.h"
#include "web/http/headers.h"

void verify_fault(struct audit *audit, struct str subject, const char *format, ...)
{
    struct error what;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what.text, sizeof what.text, format, arguments);
    va_end(arguments);
    audit->text.len = 0;
    buf_printf(&audit->text, "%.*s: %s", STR_ARG(subject), what.text);
    audit->verify->faults++;
    audit->verify->fault(audit->verify->context, buf_str(&audit->text));
}

bool verify_get(struct audit *audit, enum table table, struct key key, struct value *value)
{
    return table_try_get(&audit->txn, table, key, value) && !value->is_damaged;
}

/* A damaged row counts, since that fault is reported with its own table. */
static bool has_row(struct audit *audit, enum table table, uint64_t id)
{
    return table_try_get(&audit->txn, table, key_of_id(id), &(struct value){0});
}

/* Counts the last fault as a page's, if that response is there and damaged. With a damaged key it is missing
 * instead, and no prune would find it. */
static void blame_head(struct audit *audit, uint64_t id)
{
    struct value value;
    audit->verify->page_faults +=
        table_try_get(&audit->txn, TABLE_PAGES, key_of_id(id), &value) && value.is_damaged;
}

static uint64_t id_in(struct value value)
{
    uint64_t id;
    TABLE_ROW(value, &id);
    return id;
}

static bool leads_to(struct audit *audit, enum table table, struct key key, uint64_t id)
{
    struct value value;
    return verify_get(audit, table, key, &value) && id_in(value) == id;
}

bool verify_get_url(struct audit *audit, uint64_t id, struct url_entry *entry)
{
    struct value value;
    entry->id = id;
    return verify_get(audit, TABLE_URLS, key_of_id(id), &value) && urls_decode(&value, entry);
}

bool verify_get_origin(struct audit *audit, uint32_t id, struct origin_entry *origin)
{
    if (!verify_get(audit, TABLE_ORIGINS, key_of_id(id), &(struct value){0}))
        return false;
    origins_need(&audit->txn, id, origin);
    return true;
}

static void check_url_state(struct audit *audit, const struct url_entry *entry)
{
    const struct url_row *row = &entry->row;
    if (row->due != DUE_NOTHING && !leads_to(audit, TABLE_QUEUE, queue_key(urls_place(row)), entry->id))
        verify_fault(audit, entry->url.text, "it is due, but not in the queue");
    if (row->state == URL_QUEUED && row->due != DUE_FETCH)
        verify_fault(audit, entry->url.text, "it is queued, but no fetch is due");
    if ((row->state == URL_FAILED || row->state == URL_SKIPPED) && !row->reason)
        verify_fault(audit, entry->url.text, "it is %s for no reason", urls_state_name(row->state));
    if ((row->flags & URL_SEED) && !has_row(audit, TABLE_SEEDS, entry->id))
        verify_fault(audit, entry->url.text, "it is missing from the seeds");
    if ((row->flags & URL_TRANSIENT) && !has_row(audit, TABLE_TRANSIENT, entry->id))
        verify_fault(audit, entry->url.text, "it is missing from the URLs to try again");
}

static void check_url_page(struct audit *audit, const struct url_entry *entry)
{
    const struct url_row *row = &entry->row;
    struct page page;
    if (!row->page && !row->latest && row->state != URL_FETCHED)
        return;
    if (!pages_get(&audit->txn, row->page, &page)) {
        verify_fault(audit, entry->url.text, "its page is missing or damaged");
        blame_head(audit, row->page);
        return;
    }
    if (page.row.url != entry->id || page.row.status != row->status)
        verify_fault(audit, entry->url.text, "its page is of another URL or status");
    uint64_t version = row->latest;
    while (version > row->page && pages_get(&audit->txn, version, &page) && page.row.previous < version)
        version = page.row.previous;
    if (version != row->page) {
        verify_fault(audit, entry->url.text, "its latest response does not lead to its page");
        blame_head(audit, version);
    }
}

/* Each table's check reports the faults that it can name by a URL. It returns false for a row that has none.
 */
static bool check_url(struct audit *audit, const struct key *key, struct value value)
{
    struct url_entry entry;
    struct origin_entry origin;
    entry.id = key_number(key, 0, 8);
    if (!urls_decode(&value, &entry) || entry.id > audit->txn.totals.last_url)
        return false;
    audit->verify->urls++;
    if (!leads_to(audit, TABLE_INDEX, urls_index_key(&audit->txn, &entry.url), entry.id))
        verify_fault(audit, entry.url.text, "the index does not lead to it");
    if (entry.row.route.via && !has_row(audit, TABLE_URLS, entry.row.route.via))
        verify_fault(audit, entry.url.text, "the URL that led to it is missing");
    if ((entry.row.origin || entry.row.due == DUE_FETCH) &&
        (!verify_get_origin(audit, entry.row.origin, &origin) ||
         !str_equal(origin.name, url_origin(&entry.url))))
        verify_fault(audit, entry.url.text, "its host is missing");
    check_url_state(audit, &entry);
    check_url_page(audit, &entry);
    return true;
}

static bool check_index(struct audit *audit, const struct key *key, struct value value)
{
    struct url_entry entry;
    if (!verify_get_url(audit, id_in(value), &entry))
        return false;
    struct key right = urls_index_key(&audit->txn, &entry.url);
    if (!str_equal(key_bytes(key), key_bytes(&right)))
        verify_fault(audit, entry.url.text, "the index takes it for another URL");
    return true;
}

static bool is_flagged(struct audit *audit, const struct key *key, enum url_flag flag)
{
    struct url_entry entry;
    return verify_get_url(audit, key_number(key, 0, 8), &entry) && (entry.row.flags & flag);
}

static bool check_seed(struct audit *audit, const struct key *key, struct value value)
{
    return !value.row.len && is_flagged(audit, key, URL_SEED);
}

static bool check_transient(struct audit *audit, const struct key *key, struct value value)
{
    return !value.row.len && is_flagged(audit, key, URL_TRANSIENT);
}

static bool check_redirect(struct audit *audit, const struct key *key, struct value value)
{
    struct redirect_row row;
    uint64_t from = key_number(key, 0, 8);
    TABLE_ROW(value, &row);
    return has_row(audit, TABLE_URLS, from) && has_row(audit, TABLE_URLS, row.to) &&
           verify_get(audit, TABLE_SOURCES, key_of_pair(row.to, from), &value);
}

static bool check_source(struct audit *audit, const struct key *key, struct value value)
{
    struct redirect_row row;
    if (!verify_get(audit, TABLE_REDIRECTS, key_of_id(key_number(key, 8, 8)), &value))
        return false;
    TABLE_ROW(value, &row);
    return row.to == key_number(key, 0, 8);
}

static bool check_origin(struct audit *audit, const struct key *key, struct value value)
{
    struct origin_entry origin;
    struct url_entry robots;
    if (!value.text.len || !verify_get_origin(audit, (uint32_t)key_number(key, 0, 8), &origin))
        return false;
    if (!leads_to(audit, TABLE_ORIGIN_INDEX, key_of_hash(origin.name), origin.id))
        verify_fault(audit, origin.name, "the index of hosts does not lead to it");
    if (origin.row.robots &&
        (!verify_get_url(audit, origin.row.robots, &robots) || robots.row.origin != origin.id))
        verify_fault(audit, origin.name, "the URL of its robots.txt is missing");
    return true;
}

static bool check_queue(struct audit *audit, const struct key *key, struct value value)
{
    struct url_entry entry;
    if (!verify_get_url(audit, id_in(value), &entry))
        return false;
    struct key own = queue_key(urls_place(&entry.row));
    if (entry.row.due == DUE_NOTHING || !str_equal(key_bytes(key), key_bytes(&own)) ||
        entry.row.seq > audit->txn.totals.last_seq)
        verify_fault(audit, entry.url.text, "it has a place in the queue that is not its own");
    return true;
}

static bool check_unsettled(struct audit *audit, const struct key *key, struct value value)
{
    struct unsettled unsettled;
    struct url_entry entry;
    TABLE_ROW(value, &unsettled);
    if (!verify_get_url(audit, unsettled.url, &entry))
        return false;
    bool is_written = unsettled.parts & ~unsettled.crashed & PART_WRITTEN;
    if (unsettled.parts > PART_PARSED || is_written != has_row(audit, TABLE_PAGES, key_number(key, 0, 8)))
        verify_fault(audit, entry.url.text, "the mark of its fetch does not say what is stored");
    return true;
}

static void check_body(struct audit *audit, const struct page *page)
{
    enum page_health health = pages_check_body(&audit->txn, audit->packer, page);
    audit->verify->page_faults += health != PAGE_SOUND;
    if (health == PAGE_SOUND)
        audit->verify->bytes += page->row.size;
    else
        verify_fault(audit, page->url, "its body of pass %u %s", page->row.pass,
                     health == PAGE_ALTERED ? "does not match its digest"
                                            : "is missing or cannot be unpacked");
}

static bool get_earlier(struct audit *audit, const struct page *page, uint64_t id, struct page *earlier)
{
    return id < page->id && pages_get(&audit->txn, id, earlier) && earlier->row.url == page->row.url;
}

static bool check_page(struct audit *audit, const struct key *key, struct value value)
{
    struct page page, earlier;
    struct url_entry entry;
    if (!pages_get(&audit->txn, key_number(key, 0, 8), &page) || !value.text.len)
        return false;
    audit->verify->responses++;
    if (!verify_get_url(audit, page.row.url, &entry))
        verify_fault(audit, page.url, "it has a response, but its URL is missing");
    else if (!page.row.hop && page.id > entry.row.latest && !has_row(audit, TABLE_UNSETTLED, page.id))
        verify_fault(audit, page.url, "nothing leads to its response of pass %u", page.row.pass);
    if (headers_status(page.head) != page.row.status)
        verify_fault(audit, page.url, "its head of pass %u does not match its status", page.row.pass);
    if (page.row.previous && !get_earlier(audit, &page, page.row.previous, &earlier)) {
        verify_fault(audit, page.url, "the version before that of pass %u is missing", page.row.pass);
        blame_head(audit, page.row.previous);
    }
    if (page.row.body_of == page.id) {
        check_body(audit, &page);
    } else if (!get_earlier(audit, &page, page.row.body_of, &earlier) || earlier.row.body_of != earlier.id) {
        verify_fault(audit, page.url, "the body that pass %u shares is missing", page.row.pass);
        blame_head(audit, page.row.body_of);
    }
    return true;
}

static bool check_piece(struct audit *audit, const struct key *key, struct value value)
{
    struct page page;
    uint64_t id = key_number(key, 0, 8);
    if (!pages_get(&audit->txn, id, &page))
        return has_row(audit, TABLE_UNSETTLED, id) || has_row(audit, TABLE_PAGES, id);
    return value.text.len && page.row.body_of == id && key_number(key, 8, 4) * PAGES_PIECE < page.row.size;
}

static bool check_note(struct audit *audit, const struct key *key, struct value value)
{
    struct note_row row;
    TABLE_ROW(value, &row);
    return row.reason < REASON_COUNT && has_row(audit, TABLE_URLS, key_number(key, 0, 8));
}

/* Reads a value's last byte, to find out whether the disk still has it. */
static void touch(struct str value)
{
    if (value.len)
        (void)*(const volatile char *)&value.ptr[value.len - 1];
}

static const struct {
    bool (*check)(struct audit *audit, const struct key *key, struct value value);
    const char *otherwise;
} checks[TABLE_COUNT] = {
    [TABLE_URLS] = {check_url, "a URL's row makes no sense"},
    [TABLE_INDEX] = {check_index, "an entry leads to no URL"},
    [TABLE_SEEDS] = {check_seed, "an entry leads to no seed"},
    [TABLE_TRANSIENT] = {check_transient, "an entry leads to no URL that is to be tried again"},
    [TABLE_REDIRECTS] = {check_redirect, "a redirect lacks a URL, or its entry in sources"},
    [TABLE_SOURCES] = {check_source, "an entry leads to no redirect"},
    [TABLE_ORIGINS] = {check_origin, "a host's row is cut short"},
    [TABLE_QUEUE] = {check_queue, "an entry leads to no URL"},
    [TABLE_UNSETTLED] = {check_unsettled, "a mark belongs to no URL"},
    [TABLE_PAGES] = {check_page, "a response's row is cut short"},
    [TABLE_BODIES] = {check_piece, "a piece belongs to no page"},
    [TABLE_NOTES] = {check_note, "a note makes no sense, or belongs to no URL"},
};

static void report_row(struct audit *audit, enum table table, const struct key *key, const char *what)
{
    char digits[2 * sizeof key->bytes + 1] = "";
    for (size_t i = 0; i < key->len; i++)
        snprintf(digits + 2 * i, 3, "%02x", key->bytes[i]);
    verify_fault(audit, str_of(table_name(table)), "%s (key %s)", what, digits);
}

static void check_table(struct audit *audit, enum table table)
{
    struct verify *verify = audit->verify;
    struct value value;
    for (struct key key = {0}; table_try_next(&audit->txn, table, &key, &value); verify->rows++) {
        if (table == TABLE_BODIES)
            table_read_ahead(value.text);
        touch(value.text);
        verify->page_faults += value.is_damaged && table == TABLE_PAGES;
        if (value.is_damaged)
            report_row(audit, table, &key, "a row does not match its checksum");
        else if (checks[table].check && !checks[table].check(audit, &key, value))
            report_row(audit, table, &key, checks[table].otherwise);
        verify->breathe(verify->context, &audit->txn);
    }
}

void verify_store(struct verify *verify, struct store *store)
{
    struct audit audit = {verify, .packer = packer_new()};
    store_read(store, &audit.txn);
    for (int table = 0; table < TABLE_COUNT; table++)
        verify->all_rows += table_count(&audit.txn, table);
    for (int table = 0; table < TABLE_COUNT; table++)
        check_table(&audit, table);
    verify_counts(&audit);
    /* Only writers need this list, so damage to it would otherwise show when the crawl resumes. */
    env_count_free_pages(&audit.txn, 0, 0);
    store_end(&audit.txn);
    packer_free(audit.packer);
    buf_free(&audit.text);
}
