#include "renderd/supply.h"

#include "frontier/rendered.h"
#include "store/render/rendering.h"
#include "web/http/headers.h"
#include "web/url/url_variant.h"

enum outcome { OUTCOME_DONE, OUTCOME_WAITS, OUTCOME_NEEDS_ORDER };

void supply_begin(struct supply *supply, const struct url_entry *page)
{
    supply->page = page;
    supply->requests = supply->refused = 0;
    supply->refusal.len = 0;
}

static enum outcome refuse(struct supply *supply, const struct request *request, const char *why)
{
    if (!supply->refused++)
        buf_printf(&supply->refusal, "%.*s %.*s: %s", STR_ARG(str_head(request->method, 16)),
                   STR_ARG(str_head(url_without_variant(&request->url).text, KIB)), why);
    request_fail(request, supply->devtools);
    return OUTCOME_DONE;
}

void supply_add(struct supply *supply, struct request *request)
{
    const struct options *options = conf_for_host(supply->daemon->crawl.conf, url_hostname(&request->url));
    const char *objection = request_objection(request, options);
    if (++supply->requests > SUPPLY_MOST_REQUESTS) {
        request_fail(request, supply->devtools);
    } else if (objection) {
        refuse(supply, request, objection);
    } else {
        supply->waiting[supply->waiting_count++] = (struct waiting_request){request, false};
    }
}

/* Whether the stored response is the server's answer to another Accept header, and this one would get its
 * own: the server says so, or it gave a page where the script does not take one. */
static bool was_negotiated(const struct request *request, const struct page *page)
{
    if (!request->accept.len || url_variant(&request->url).len ||
        str_equal(request->accept, headers_get(page->request, STR("Accept"))))
        return false;
    return headers_varies(page->head, STR("Accept")) ||
           (str_equal_nocase(headers_content_type(page->head).media, STR("text/html")) &&
            str_find(request->accept, STR("html")) == STR_NONE);
}

static enum outcome answer(struct supply *supply, struct waiting_request *waiting, struct txn *txn,
                           const struct url_entry *entry, struct arena *arena)
{
    struct request *request = waiting->request;
    struct reader *reader = &supply->reader;
    if (entry->row.state != URL_FETCHED)
        return refuse(supply, request,
                      entry->row.reason ? reason_meaning(entry->row.reason) : "it was not fetched");
    if (entry->row.bytes > RENDERING_MOST_BYTES)
        return refuse(supply, request, "its answer is larger than 32 MiB");
    if (entry->row.flags & URL_TRUNCATED)
        return refuse(supply, request, "its answer was cut short");
    if (!reader_open_fetch(reader, NULL, txn, entry->row.page, READER_BODY))
        return refuse(supply, request, "its stored answer is damaged");
    if (was_negotiated(request, &reader->page)) {
        request_make_variant(request, arena);
        waiting->is_ordered = false;
        return OUTCOME_NEEDS_ORDER;
    }
    reader->max_size = RENDERING_MOST_BYTES;
    request_answer(request, supply->devtools, (struct reply){reader->page.head, .body = reader_body(reader)});
    return OUTCOME_DONE;
}

static enum outcome look_up(struct supply *supply, struct waiting_request *waiting, struct txn *txn,
                            struct arena *arena)
{
    const struct url *url = &waiting->request->url;
    struct route route = rendered_route(supply->page, url);
    struct url_entry entry;
    bool needs_order = rendered_needs_order(txn, &supply->daemon->crawl.scope, url, &route, &entry);
    if (needs_order && (!waiting->is_ordered || (entry.id && !(entry.row.flags & URL_OUT_OF_RULES))))
        return OUTCOME_NEEDS_ORDER;
    if (!entry.id)
        return refuse(supply, waiting->request, "the crawl's rules refuse it");
    if (entry.row.due == DUE_FETCH || devtools_is_congested(supply->devtools))
        return OUTCOME_WAITS;
    return answer(supply, waiting, txn, &entry, arena);
}

static void order(struct supply *supply)
{
    struct crawl *crawl = &supply->daemon->crawl;
    struct txn txn;
    struct url_entry entry;
    rules_write(&crawl->rules, crawl->store, &txn);
    for (size_t i = 0; i < supply->waiting_count; i++) {
        const struct request *request = supply->waiting[i].request;
        struct route route = rendered_route(supply->page, &request->url);
        if (rendered_needs_order(&txn, &crawl->scope, &request->url, &route, &entry))
            rendered_order(&txn, &crawl->rules, &request->url, &route, &request->script);
        supply->waiting[i].is_ordered = true;
    }
    store_end(&txn);
    ring_wake(supply->daemon->ring, RING_SPIDER);
}

bool supply_run(struct supply *supply, struct arena *arena)
{
    struct crawl *crawl = &supply->daemon->crawl;
    struct txn txn;
    size_t before = supply->waiting_count, kept = 0;
    bool needs_order = false;
    store_read(crawl->store, &txn);
    crawl_refresh(crawl, &txn);
    for (size_t i = 0; i < before; i++) {
        enum outcome outcome = look_up(supply, &supply->waiting[i], &txn, arena);
        needs_order |= outcome == OUTCOME_NEEDS_ORDER;
        if (outcome != OUTCOME_DONE)
            supply->waiting[kept++] = supply->waiting[i];
    }
    store_end(&txn);
    supply->waiting_count = kept;
    if (needs_order)
        order(supply);
    return kept < before;
}

void supply_end(struct supply *supply)
{
    while (supply->waiting_count)
        request_fail(supply->waiting[--supply->waiting_count].request, supply->devtools);
}

void supply_free(struct supply *supply)
{
    reader_free(&supply->reader);
    buf_free(&supply->refusal);
}
