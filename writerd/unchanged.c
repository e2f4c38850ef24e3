#include "writerd/unchanged.h"

enum { MOST_VERSIONS_BACK = 1000 };

static bool same_decoded(struct unchanged *unchanged, const struct record *record)
{
    reader_open_fresh(&unchanged->fresh, &(struct page){.url = record->url, .head = record->head},
                      record->body);
    unchanged->fresh.max_size = unchanged->old.max_size = record->report.max_size;
    struct str fresh = reader_body(&unchanged->fresh);
    return !unchanged->fresh.is_partial && str_equal(fresh, reader_body(&unchanged->old));
}

/* Errors and redirects are passed over, so that a page that comes back after an outage or a cookie wall is
 * compared with its last real version. */
static void find_comparable(struct txn *txn, const struct record *record, struct page *old)
{
    pages_need(txn, record->report.old_page, old);
    struct page earlier = *old;
    for (int i = 0;
         i < MOST_VERSIONS_BACK && earlier.row.status != record->page.status && earlier.row.previous; i++)
        pages_need(txn, earlier.row.previous, &earlier);
    if (earlier.row.status == record->page.status && record->page.status != 304)
        *old = earlier;
}

uint64_t unchanged_body(struct unchanged *unchanged, struct crawl *crawl, const struct record *record,
                        struct hash128 digest)
{
    if (!record->report.old_page)
        return 0;
    struct txn txn;
    struct page owner;
    store_read(crawl->store, &txn);
    find_comparable(&txn, record, &owner);
    pages_need(&txn, owner.row.body_of, &owner);
    /* An empty body is never shared: two redirects are not the same page. */
    bool comparable = record->body.len && record->page.truncation == owner.row.truncation;
    bool same = record->page.status == 304 || (comparable && hash_equal(digest, owner.row.digest));
    bool coded = !same && comparable &&
                 (owner.row.packing == PAGE_PLAIN || coding_is_coded(record->head, record->body));
    coded = coded && reader_open_fetch(&unchanged->old, NULL, &txn, owner.id, READER_BODY);
    store_end(&txn);
    return same || (coded && same_decoded(unchanged, record)) ? owner.id : 0;
}

void unchanged_free(struct unchanged *unchanged)
{
    reader_free(&unchanged->old);
    reader_free(&unchanged->fresh);
}
