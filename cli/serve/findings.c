/* findings - what `why`, `links --broken` and `changes` find, from the same modules. */
#include "base/json.h"
#include "cli/commands/lookup.h"
#include "cli/serve/reply.h"
#include "report/broken.h"
#include "report/changes.h"
#include "report/left_out.h"
#include "report/why.h"
#include "web/text/prose.h"

enum { MOST_ROWS = 1000, MOST_BYTES = 4 * MIB, LARGEST_TITLED_PAGE = 4 * MIB, URLS_PER_TRANSACTION = 10000 };

static bool has_room(const struct buf *out, int64_t rows)
{
    return rows < MOST_ROWS && out->len < MOST_BYTES;
}

static void breathe(struct txn *txn, const struct url_entry *entry)
{
    if (entry->id % URLS_PER_TRANSACTION == 0)
        store_renew(txn);
}

/* It parses every page, so it ends at the first row that it has no room for. */
static bool scan_broken(struct crawl *crawl, const void *nothing, struct buf *out, struct error *error)
{
    (void)nothing;
    (void)error;
    struct broken *broken = broken_new();
    struct broken_link link;
    struct txn txn;
    int64_t rows = 0;
    bool more = false;
    store_read(crawl->store, &txn);
    json_open(out, NULL, '{');
    json_open(out, "rows", '[');
    for (struct url_entry entry = {0}; !more && urls_next(&txn, &entry); breathe(&txn, &entry)) {
        broken_open(broken, crawl->conf, &txn, &entry);
        while (!more && broken_next(broken, &txn, &link)) {
            more = !has_room(out, rows++);
            if (!more)
                broken_add_json(out, &link);
        }
    }
    json_close(out, ']');
    json_add_bool(out, "more", more);
    json_close(out, '}');
    store_end(&txn);
    broken_free(broken);
    return true;
}

static bool scan_changes(struct crawl *crawl, const void *nothing, struct buf *out, struct error *error)
{
    (void)nothing;
    (void)error;
    struct txn txn;
    int64_t rows = 0, counts[CHANGE_UNKNOWN + 1] = {0};
    store_read(crawl->store, &txn);
    json_open(out, NULL, '{');
    json_open(out, "rows", '[');
    for (struct url_entry entry = {0}; urls_next(&txn, &entry); breathe(&txn, &entry)) {
        struct change change = changes_of(&txn, &entry, 0);
        counts[change.kind]++;
        if (change.kind != CHANGE_NONE && change.kind != CHANGE_UNKNOWN && has_room(out, rows++))
            changes_add_json(out, &entry, &change, STR(""));
    }
    json_close(out, ']');
    for (int kind = CHANGE_NEW; kind <= CHANGE_UNKNOWN; kind++)
        json_add_int(out, changes_name(kind), counts[kind]);
    json_add_int(out, "pass", txn.totals.pass);
    json_close(out, '}');
    store_end(&txn);
    return true;
}

static void add_title(struct buf *out, struct crawl *crawl, struct txn *txn, const struct url_entry *entry)
{
    if (entry->row.state != URL_FETCHED || entry->row.bytes > LARGEST_TITLED_PAGE)
        return;
    struct reader reader = {0};
    struct prose prose = {0};
    struct document *document =
        reader_open(&reader, crawl->conf, txn, entry, READER_MARKUP) ? reader_document(&reader) : NULL;
    if (document && document_is_html(document))
        prose_read(&prose, &(struct prose_input){.html = document_text(document),
                                                 .syntax = document_syntax(document),
                                                 .url = &reader.url});
    json_add_text_or_null(out, "title", buf_str(&prose.title));
    prose_free(&prose);
    reader_free(&reader);
}

static void add_known(struct buf *out, struct crawl *crawl, struct txn *txn, const struct url_entry *entry)
{
    struct why why;
    struct buf json = {0};
    crawl_judge(crawl, txn, &entry->url, &entry->row.route);
    why_explain(&why, &crawl->scope, txn, entry);
    why_add_json(&json, &why);
    json_add_raw(out, "known", buf_str(&json));
    add_title(out, crawl, txn, entry);
    buf_free(&json);
    why_free(&why);
}

/* What would become of a link to it. */
static void add_unknown(struct buf *out, struct crawl *crawl, struct txn *txn, const struct url *url)
{
    struct buf page = {0};
    bool is_complete;
    left_out_find_nofollow(&page, txn, crawl->conf, url, &is_complete);
    struct route link = route_extend(&(struct route){0}, 0, ROUTE_LINK);
    struct verdict verdict = crawl_judge(crawl, txn, url, &link);
    json_open(out, "unknown", '{');
    json_add_text(out, "url", url->text);
    json_add_text_or_null(out, "reason", str_of(reason_name(verdict.reason)));
    json_add_text(out, "rule", str_of(crawl->scope.rule));
    json_add_text_or_null(out, "pattern", str_of(crawl->scope.pattern));
    json_add_text_or_null(out, "nofollow_on", buf_str(&page));
    buf_free(&page);
    json_close(out, '}');
}

/* What is no URL at all gets an empty object: it was only a word to search for. */
static bool explain(struct crawl *crawl, const void *typed, struct buf *out, struct error *error)
{
    (void)error;
    struct buf text = {0};
    struct url_entry entry;
    struct txn txn;
    store_read(crawl->store, &txn);
    json_open(out, NULL, '{');
    if (url_from_user(&text, str_of(typed), &entry.url) == URL_OK) {
        text.len = 0;
        if (lookup_find(&txn, typed, &text, &entry))
            add_known(out, crawl, &txn, &entry);
        else
            add_unknown(out, crawl, &txn, &entry.url);
    }
    json_close(out, '}');
    store_end(&txn);
    buf_free(&text);
    return true;
}

void findings_answer_why(struct call *call)
{
    struct str url = reply_parameter(call, "url");
    reply_by_job(call, (struct job_plan){explain, url.len ? url.ptr : "", .mode = STORE_READ});
}

void findings_answer_broken(struct call *call)
{
    reply_by_report(call, &call->server->broken, scan_broken);
}

void findings_answer_changes(struct call *call)
{
    reply_by_report(call, &call->server->changes, scan_changes);
}
