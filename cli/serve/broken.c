/* broken - the report on broken links, as `ringcrawl links --broken` gives it, and as --by-target does. */
#include "base/json.h"
#include "cli/serve/reply.h"
#include "report/broken_targets.h"
#include "report/gaps.h"

static void list_targets(struct buf *out, struct broken_targets *targets)
{
    struct listing listing = {.name = "targets"};
    broken_targets_sort(targets);
    for (size_t i = 0; i < targets->count; i++) {
        struct buf *row = listing_add(&listing);
        if (row)
            broken_targets_add_json(row, targets->list[i]);
    }
    listing_finish(&listing, out);
}

static bool scan(struct crawl *crawl, const void *nothing, struct buf *out, struct error *error)
{
    (void)nothing;
    (void)error;
    struct broken *broken = broken_new();
    struct broken_targets targets = {0};
    struct listing links = {.name = "all"};
    struct remarks remarks = {0};
    struct txn txn;
    uint64_t pages = 0;
    store_read(crawl->store, &txn);
    for (struct url_entry entry = {0}; urls_next(&txn, &entry); report_breathe(&txn, entry.id)) {
        uint64_t before = links.total;
        struct broken_link link;
        for (broken_open(broken, crawl->conf, &txn, &entry); broken_next(broken, &txn, &link);) {
            struct buf *row = listing_add(&links);
            if (row)
                broken_add_json(row, &link);
            broken_targets_add(&targets, &link);
        }
        pages += links.total > before;
    }
    gaps_of_links(&remarks, &txn, broken, (struct gaps_links){.links = links.total, .pages = pages});
    store_end(&txn);

    json_open(out, NULL, '{');
    report_add_remarks(out, &remarks);
    json_close(out, '}');
    list_targets(out, &targets);
    listing_finish(&links, out);
    broken_targets_free(&targets);
    broken_free(broken);
    return true;
}

void broken_answer(struct call *call)
{
    reply_by_listing(call, &call->server->broken, scan, (const char *const[]){"all", "targets", NULL});
}
