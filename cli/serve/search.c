/* search - find URLs by a part of their text or by their reason, a page of results at a time. */
#include "base/json.h"
#include "cli/serve/reply.h"

enum { MOST_ROWS = 100, MOST_LOOKED_AT = 500000 };

struct search {
    struct str text;
    enum reason reason; /* REASON_NONE for any */
    uint64_t after;     /* a URL's id */
};

static bool matches(const struct search *search, const struct url_entry *entry)
{
    return (!search->reason || search->reason == entry->row.reason) &&
           (!search->text.len || str_find_nocase(entry->url.text, search->text) != STR_NONE);
}

static void add_row(struct buf *out, const struct url_entry *entry)
{
    json_open(out, NULL, '{');
    json_add_text(out, "url", entry->url.text);
    json_add_text(out, "state", str_of(urls_state_name(entry->row.state)));
    json_add_text_or_null(out, "reason", str_of(reason_name(entry->row.reason)));
    json_add_int(out, "depth", entry->row.route.depth);
    if (entry->row.state == URL_FETCHED) {
        json_add_int(out, "status", entry->row.status);
        json_add_int(out, "bytes", (int64_t)entry->row.bytes);
    }
    json_close(out, '}');
}

static bool find(struct crawl *crawl, const void *input, struct buf *out, struct error *error)
{
    (void)error;
    const struct search *search = input;
    struct url_entry entry = {.id = search->after};
    struct txn txn;
    store_read(crawl->store, &txn);
    json_open(out, NULL, '{');
    json_open(out, "rows", '[');
    for (int rows = 0;
         rows < MOST_ROWS && entry.id - search->after < MOST_LOOKED_AT && urls_next(&txn, &entry);) {
        if (matches(search, &entry)) {
            add_row(out, &entry);
            rows++;
        }
    }
    json_close(out, ']');
    json_add_int(out, "urls", (int64_t)txn.totals.last_url);
    if (entry.id < txn.totals.last_url)
        json_add_int(out, "next", (int64_t)entry.id);
    json_close(out, '}');
    store_end(&txn);
    return true;
}

static enum reason reason_named(struct str name)
{
    for (int reason = REASON_NONE + 1; reason < REASON_COUNT; reason++)
        if (str_equal(name, str_of(reason_name(reason))))
            return reason;
    return REASON_NONE;
}

void search_answer(struct call *call)
{
    struct str reason = reply_parameter(call, "reason");
    struct search search = {reply_parameter(call, "text"), reason_named(reason), 0};
    if (reason.len && !search.reason)
        reply_error(call->http, HTTP_BADREQUEST, "there is no reason named %s", reason.ptr);
    else if (reply_needs_number(call, "after", &search.after))
        reply_by_job(call, (struct job_plan){find, &search, .mode = STORE_READ});
}
