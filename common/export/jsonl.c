/* jsonl - a corpus: a line of JSON for each HTML page, with its text, Markdown and links. */
#include <jansson.h>
#include <stdlib.h>

#include "base/json.h"
#include "base/progress.h"
#include "base/set.h"
#include "export/export.h"
#include "export/output.h"
#include "store/derived.h"
#include "web/text/prose.h"

static const char *const own_members[] = {"url",  "status",   "fetched_at", "title",
                                          "text", "markdown", "links",      "truncated"};

struct corpus {
    struct export_job *job;
    struct output output;
    struct prose prose;
    struct buf fields; /* from modules */
    struct set seen;
    struct spill links; /* the inside of an array */
    struct buf link, item;
};

static bool add_link(void *context, const struct reference *reference)
{
    struct corpus *corpus = context;
    struct url url;
    corpus->link.len = corpus->item.len = 0;
    if (reference->kind == REFERENCE_EMBED || reference_resolve(&corpus->item, reference, &url) != URL_OK)
        return true;
    url_without_userinfo(&corpus->link, &url, &url);
    if (!set_add(&corpus->seen, hash_64(url.text, 0)))
        return true;
    corpus->item.len = 0;
    json_add_text(&corpus->item, NULL, url.text);
    if (corpus->links.len)
        spill_add(&corpus->links, STR(","));
    spill_add(&corpus->links, buf_str(&corpus->item));
    return true;
}

/* False if it is not HTML, or asks to be left out. */
static bool read_page(struct corpus *corpus)
{
    struct export_job *job = corpus->job;
    struct document *document = reader_document(&job->reader);
    if (document->type != DOCUMENT_HTML && document->type != DOCUMENT_XHTML)
        return false;
    struct str html = document_text(document);
    set_free(&corpus->seen);
    spill_reset(&corpus->links);
    document_links(document, add_link, corpus);
    if (document->noindex && conf_for_host(job->conf, url_hostname(&job->reader.url))->robots == ROBOTS_OBEY)
        return false;
    prose_read(&corpus->prose,
               &(struct prose_input){
                   .html = html, document_syntax(document), &job->reader.url, document_charset(document)});
    return true;
}

static void write_fields(struct corpus *corpus)
{
    if (!corpus->fields.len)
        return;
    json_t *fields = json_loadb(corpus->fields.ptr, corpus->fields.len, JSON_ALLOW_NUL, NULL);
    for (size_t i = 0; i < COUNT_OF(own_members); i++)
        json_object_del(fields, own_members[i]);
    if (json_object_size(fields)) {
        char *members = mem_check(json_dumps(fields, JSON_COMPACT | JSON_EMBED | JSON_ENSURE_ASCII));
        buf_printf(&corpus->output.pending, ",%s", members);
        free(members);
    }
    json_decref(fields);
}

static void write_row(struct corpus *corpus, bool truncated)
{
    const struct page *page = &corpus->job->reader.page;
    struct buf *out = &corpus->output.pending;
    char date[CLOCK_TEXT_SIZE];
    json_open(out, NULL, '{');
    json_add_text(out, "url", corpus->job->reader.url.text);
    json_add_int(out, "status", page->row.status);
    json_add_text(out, "fetched_at", str_of(clock_iso(date, page->row.time)));
    json_add_text(out, "title", buf_str(&corpus->prose.title));
    json_add_text(out, "text", buf_str(&corpus->prose.text));
    json_add_text(out, "markdown", buf_str(&corpus->prose.markdown));
    if (truncated || corpus->prose.truncated)
        json_add_bool(out, "truncated", true);
    json_open(out, "links", '[');
    output_write(&corpus->output, spill_view(&corpus->links));
    json_close(out, ']');
    write_fields(corpus);
    output_write(&corpus->output, STR("}\n"));
    corpus->job->count++;
}

static bool load(struct corpus *corpus, struct txn *txn, const struct url_entry *entry)
{
    struct page page;
    if (!export_has_page(entry) || entry->row.status != 200 || entry->row.route.role != ROLE_PAGE)
        return false;
    pages_need(txn, entry->row.page, &page);
    if (!document_may_link(page.head, false) || !export_passes(corpus->job, &page))
        return false;
    if (!export_read(corpus->job, txn, page.id))
        return false;
    corpus->fields.len = 0;
    buf_add(&corpus->fields, derived_get(txn, page.id, DERIVED_FIELDS));
    return true;
}

void export_jsonl(struct export_job *job)
{
    struct corpus corpus = {.job = job};
    struct txn txn;
    output_open_text(&corpus.output, job->path);
    progress_begin("exporting", "URLs", job->totals.last_url);
    for (struct url_entry entry = {0}; export_next_url(job, &txn, &entry);) {
        bool loaded = load(&corpus, &txn, &entry);
        store_end(&txn);
        if (loaded && read_page(&corpus))
            write_row(&corpus, entry.row.flags & URL_TRUNCATED);
    }
    output_close(&corpus.output);

    prose_free(&corpus.prose);
    set_free(&corpus.seen);
    spill_free(&corpus.links);
    buf_free(&corpus.fields);
    buf_free(&corpus.link);
    buf_free(&corpus.item);
}
