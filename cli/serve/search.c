/* search - find URLs by a part of their text, by reason or by status, a page of results at a time. */
#include "base/json.h"
#include "cli/commands/lookup.h"
#include "cli/serve/reply.h"
#include "report/filter.h"

enum { MOST_ROWS = 100, MOST_LOOKED_AT = 500000 };

struct search {
    struct str text;    /* a C string too */
    enum reason reason; /* REASON_NONE for any */
    struct filter statuses;
    uint64_t after; /* a URL's id */
};

/* The text in the forms in which a stored URL may have it. Those that do not apply are empty. */
struct needles {
    struct buf typed;
    struct buf bare;  /* without its fragment, which is stored only for a hash route */
    struct buf ascii; /* with its host in Punycode */
    uint64_t id;      /* of the URL that `why` would take it for, or 0 */
    struct buf haystack;
};

/* Spells text as people do, so that "café au lait" finds "caf%C3%A9+au%20lait". */
static struct str unescape(struct buf *out, struct str text)
{
    out->len = 0;
    url_percent_decode(out, text);
    for (size_t i = 0; i < out->len; i++)
        if (out->ptr[i] == '+')
            out->ptr[i] = ' ';
    return buf_str(out);
}

static void prepare(struct needles *needles, struct txn *txn, struct str text)
{
    struct buf parsed = {0};
    struct url_entry entry;
    unescape(&needles->typed, text);
    unescape(&needles->bare, str_head(text, str_find_char(text, '#')));
    if (url_from_user(&parsed, text, &entry.url) == URL_OK) {
        if (str_find(url_hostname(&entry.url), STR("xn--")) != STR_NONE) {
            struct str rest = str_skip(entry.url.text, entry.url.host);
            unescape(&needles->ascii, str_head(rest, rest.len - str_ends(rest, STR("/"))));
        }
        needles->id = lookup_find(txn, text.ptr, &parsed, &entry) ? entry.id : 0;
    }
    buf_free(&parsed);
}

static bool holds(struct str haystack, const struct buf *needle)
{
    return needle->len && str_find_nocase(haystack, buf_str(needle)) != STR_NONE;
}

static bool has_text(struct needles *needles, const struct url_entry *entry)
{
    struct str url = unescape(&needles->haystack, entry->url.text);
    bool has_fragment = str_find_char(entry->url.text, '#') != STR_NONE;
    return entry->id == needles->id || holds(url, has_fragment ? &needles->typed : &needles->bare) ||
           holds(url, &needles->ascii);
}

/* As in the counts of error answers, a status is that of a page, and not of a robots.txt or a sitemap. */
static bool matches(const struct search *search, struct needles *needles, const struct url_entry *entry)
{
    const struct url_row *row = &entry->row;
    int status = row->state == URL_FETCHED && row->route.role == ROLE_PAGE ? row->status : 0;
    return (!search->reason || search->reason == row->reason) &&
           filter_passes(&search->statuses, entry->url.text, status, STR("")) &&
           (!search->text.len || has_text(needles, entry));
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
    struct needles needles = {0};
    store_read(crawl->store, &txn);
    if (search->text.len)
        prepare(&needles, &txn, search->text);
    json_open(out, NULL, '{');
    json_open(out, "rows", '[');
    for (int rows = 0;
         rows < MOST_ROWS && entry.id - search->after < MOST_LOOKED_AT && urls_next(&txn, &entry);) {
        if (matches(search, &needles, &entry)) {
            add_row(out, &entry);
            rows++;
        }
    }
    json_close(out, ']');
    json_add_int(out, "urls", (int64_t)txn.totals.last_url);
    live_add_stamp(out, &txn.totals);
    if (entry.id < txn.totals.last_url)
        json_add_int(out, "next", (int64_t)entry.id);
    json_close(out, '}');
    store_end(&txn);
    buf_free(&needles.typed);
    buf_free(&needles.bare);
    buf_free(&needles.ascii);
    buf_free(&needles.haystack);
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
    struct str reason = reply_parameter(call, "reason"), statuses = reply_parameter(call, "status");
    struct search search = {reply_parameter(call, "text"), .reason = reason_named(reason)};
    struct error error;
    if (reason.len && !search.reason)
        reply_error(call->http, HTTP_BADREQUEST, "there is no reason named %s", reason.ptr);
    else if (!filter_init(&search.statuses, NULL, statuses.len ? statuses.ptr : NULL, NULL, &error))
        reply_error(call->http, HTTP_BADREQUEST, "%s", error.text);
    else if (reply_needs_number(call, "after", &search.after))
        reply_by_job(call, (struct job_plan){find, &search, .mode = STORE_READ});
    filter_free(&search.statuses);
}
