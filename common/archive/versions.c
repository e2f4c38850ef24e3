#include "archive/versions.h"

#include <inttypes.h>

#include "base/log.h"
#include "store/damage.h"

/* Ids rise with time, so only damage could lead forward. */
static uint64_t id_before(const struct url_row *row, const struct page *page)
{
    return !page->id ? row->latest : page->row.previous < page->id ? page->row.previous : 0;
}

bool versions_get(struct txn *txn, struct str url, uint64_t id, struct page *page)
{
    if (pages_get(txn, id, page))
        return true;
    damage_pass_over("%.*s has a head that does not match its checksum", STR_ARG(url));
    *page = (struct page){.id = id, .is_damaged = true};
    return false;
}

bool versions_previous(struct txn *txn, const struct url_entry *entry, struct page *page)
{
    uint64_t id = id_before(&entry->row, page);
    return id && versions_get(txn, entry->url.text, id, page);
}

uint64_t versions_find_damaged(struct txn *txn, const struct url_row *row)
{
    struct page page = {0};
    uint64_t id = row->latest;
    while (id && pages_get(txn, id, &page))
        id = id_before(row, &page);
    return id;
}

bool versions_rewind(struct txn *txn, struct url_row *row, uint32_t pass)
{
    if (!pass || pass >= txn->totals.pass)
        return true;
    struct page page = {0};
    uint64_t latest = 0;
    bool found = false;
    for (uint64_t id; !found && (id = id_before(row, &page));) {
        if (!pages_get(txn, id, &page))
            return false;
        if (page.row.pass > pass)
            continue;
        latest = MAX(latest, id);
        found = page.row.status != 304; /* which only confirms an earlier response */
    }
    if (!found && !row->page && row->pass <= pass) /* failed or skipped then, and not tried since */
        return true;
    row->latest = latest;
    row->state = found ? URL_FETCHED : URL_QUEUED;
    if (found && page.id == row->page)
        return true;
    row->page = found ? page.id : 0;
    row->status = found ? page.row.status : 0;
    row->bytes = found ? page.row.size : 0;
    row->reason = REASON_NONE;
    row->flags &= (uint16_t) ~(URL_TRUNCATED | URL_NOINDEX | URL_NOFOLLOW | URL_TOO_MANY_LINKS);
    row->flags |= found && page.row.truncation ? URL_TRUNCATED : 0;
    return true;
}

void versions_warn_if_pruned(uint32_t pass, const struct totals *totals)
{
    if (pass && pass <= totals->pruned_pass)
        log_warn("`ringcrawl prune` has removed versions from up to pass %u, so a page of pass %u may be "
                 "missing, or "
                 "be an older one",
                 totals->pruned_pass, pass);
}

uint32_t versions_parse_pass(const char *flag, const char *text, const struct totals *totals)
{
    uint64_t pass = 0;
    if (text && (!str_to_u64(str_of(text), &pass) || !pass))
        log_usage("--%s takes the number of a pass; the first crawl is 1", flag);
    if (pass > totals->pass)
        log_fatal("there is no pass %" PRIu64 ": the latest is %u", pass, totals->pass);
    versions_warn_if_pruned((uint32_t)pass, totals);
    return (uint32_t)pass;
}
