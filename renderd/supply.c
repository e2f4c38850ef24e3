#include "renderd/supply.h"

#include <stdio.h>

#include "frontier/rendered.h"
#include "store/render/rendering.h"
#include "web/http/headers.h"
#include "web/url/url_variant.h"

enum outcome { OUTCOME_DONE, OUTCOME_WAITS, OUTCOME_NEEDS_ORDER };

void supply_begin(struct supply *supply, const struct url_entry *page)
{
    supply->page = page;
    supply->requests = supply->missed = supply->outages = 0;
    supply->gravest = SUPPLY_NO_MISS;
    supply->miss.len = 0;
}

static void note_miss(struct supply *supply, const struct request *request, enum supply_miss kind,
                      const char *why)
{
    supply->missed++;
    supply->outages += kind == SUPPLY_OUTAGE;
    if (kind <= supply->gravest)
        return;
    supply->gravest = kind;
    supply->miss.len = 0;
    buf_printf(&supply->miss, "%.*s %.*s: %s", STR_ARG(str_head(request->method, 16)),
               STR_ARG(str_head(url_without_variant(&request->url).text, KIB)), why);
}

static void note_status(struct supply *supply, const struct request *request, int status)
{
    if (status < 400)
        return;
    char why[32];
    snprintf(why, sizeof why, "it answered %d", status);
    note_miss(supply, request, status >= 500 || status == 429 ? SUPPLY_OUTAGE : SUPPLY_ERROR, why);
}

static enum outcome fail(struct supply *supply, const struct request *request, enum supply_miss kind,
                         const char *why)
{
    note_miss(supply, request, kind, why);
    request_fail(request, supply->devtools);
    return OUTCOME_DONE;
}

static enum outcome refuse(struct supply *supply, const struct request *request, const char *why)
{
    return fail(supply, request, SUPPLY_REFUSED, why);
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
        return fail(supply, request, entry->row.state == URL_FAILED ? SUPPLY_OUTAGE : SUPPLY_REFUSED,
                    entry->row.reason ? reason_meaning(entry->row.reason) : "it was not fetched");
    if (entry->row.bytes > RENDERING_MOST_BYTES)
        return refuse(supply, request, "its answer is larger than 32 MiB");
    if (entry->row.flags & URL_TRUNCATED)
        return fail(supply, request, SUPPLY_OUTAGE, "its answer was cut short");
    if (!reader_open_fetch(reader, NULL, txn, entry->row.page, READER_BODY))
        return refuse(supply, request, "its stored answer is damaged");
    if (was_negotiated(request, &reader->page)) {
        request_make_variant(request, arena);
        waiting->is_ordered = false;
        return OUTCOME_NEEDS_ORDER;
    }
    note_status(supply, request, entry->row.status);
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
    buf_free(&supply->miss);
}
