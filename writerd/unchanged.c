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
static bool find_comparable(struct txn *txn, const struct record *record, struct page *old)
{
    if (!pages_get(txn, record->report.old_page, old))
        return false;
    struct page earlier = *old;
    bool is_sound = true;
    for (int i = 0; is_sound && i < MOST_VERSIONS_BACK && earlier.row.status != record->page.status; i++)
        is_sound = record->page.status != 304 && pages_get(txn, earlier.row.previous, &earlier);
    if (is_sound && earlier.row.status == record->page.status)
        *old = earlier;
    return true;
}

struct sameness unchanged_body(struct unchanged *unchanged, struct crawl *crawl, const struct record *record,
                               struct hash128 digest)
{
    if (!record->report.old_page)
        return (struct sameness){0};
    if (!unchanged->packer)
        unchanged->packer = packer_new();
    struct txn txn;
    struct page owner;
    store_read(crawl->store, &txn);
    if (!find_comparable(&txn, record, &owner) || !pages_get(&txn, owner.row.body_of, &owner)) {
        store_end(&txn);
        return (struct sameness){.is_damaged = record->page.status == 304};
    }
    /* An empty body is never shared: two redirects are not the same page. */
    bool comparable = record->body.len && record->page.truncation == owner.row.truncation;
    bool same = record->page.status == 304 || (comparable && hash_equal(digest, owner.row.digest));
    bool is_damaged = same && pages_check_body(&txn, unchanged->packer, &owner) != PAGE_SOUND;
    bool coded = !same && comparable &&
                 (owner.row.packing == PAGE_PLAIN || coding_is_coded(record->head, record->body));
    coded = coded && reader_open_fetch(&unchanged->old, NULL, &txn, owner.id, READER_BODY);
    store_end(&txn);
    if (!same && !(coded && same_decoded(unchanged, record)))
        return (struct sameness){0};
    return (struct sameness){owner.id, is_damaged, owner.row.packing};
}

void unchanged_free(struct unchanged *unchanged)
{
    reader_free(&unchanged->old);
    reader_free(&unchanged->fresh);
    if (unchanged->packer)
        packer_free(unchanged->packer);
}
