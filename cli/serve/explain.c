/* explain - what `ringcrawl why` says of a URL, from the same modules. */
#include "archive/reader.h"
#include "base/json.h"
#include "cli/commands/lookup.h"
#include "cli/serve/reply.h"
#include "report/why.h"
#include "web/text/prose.h"

enum { LARGEST_TITLED_PAGE = 4 * MIB };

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
    struct buf json = {0}, text = {0};
    crawl_judge(crawl, txn, &entry->url, &entry->row.route);
    why_explain(&why, &crawl->scope, txn, entry);
    why_add_json(&json, &why);
    json_add_raw(out, "known", buf_str(&json));
    why_add_text(&text, &why);
    json_add_text(out, "text", buf_str(&text));
    add_title(out, crawl, txn, entry);
    buf_free(&text);
    buf_free(&json);
    why_free(&why);
}

/* What would become of a link to it. */
static void add_unknown(struct buf *out, struct crawl *crawl, struct txn *txn, const struct url *url)
{
    struct lookup_unknown unknown;
    lookup_explain_unknown(&unknown, crawl, txn, url);
    json_open(out, "unknown", '{');
    json_add_text(out, "url", url->text);
    json_add_text_or_null(out, "reason", str_of(reason_name(unknown.reason)));
    json_add_text(out, "rule", str_of(crawl->scope.rule));
    json_add_text_or_null(out, "pattern", str_of(crawl->scope.pattern));
    json_add_text_or_null(out, "nofollow_on", buf_str(&unknown.nofollow_on));
    json_close(out, '}');
    json_add_text(out, "text", buf_str(&unknown.sentence));
    buf_free(&unknown.sentence);
    buf_free(&unknown.nofollow_on);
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

void explain_answer(struct call *call)
{
    struct str url = reply_parameter(call, "url");
    reply_by_job(call, (struct job_plan){explain, url.len ? url.ptr : "", .mode = STORE_READ});
}
