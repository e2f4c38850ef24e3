/* urlset - a sitemap of the pages in scope, as sitemaps.org has it: one file, or an index and its parts. */
#include <stdlib.h>

#include "base/human.h"
#include "base/log.h"
#include "base/progress.h"
#include "export/export.h"
#include "export/output.h"
#include "export/parallel.h"
#include "frontier/forward.h"
#include "web/http/headers.h"
#include "web/url/url_variant.h"

#define OPEN(root)                                           \
    STR("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<" root \
        " xmlns=\"http://www.sitemaps.org/schemas/sitemap/0.9\">\n")

#define NOT_CANONICAL STR("-") /* what a worker answers in place of an entry */

enum {
    MOST_URLS = 50000,
    MOST_BYTES = 50 * 1000 * 1000 - KIB, /* for the entries */
    LONGEST_URL = 2047,
};

struct urlset {
    struct export_job *job;
    struct spill entries; /* one on each line */
    struct buf line;      /* each worker's own */
};

static bool is_document(struct str media)
{
    return str_equal_nocase(media, STR("text/html")) ||
           str_equal_nocase(media, STR("application/xhtml+xml")) ||
           str_equal_nocase(media, STR("application/pdf"));
}

/* All that can be told without the body. */
static bool may_belong(struct export_job *job, struct txn *txn, const struct url_entry *entry)
{
    struct page page;
    const struct url_row *row = &entry->row;
    if (row->state != URL_FETCHED || row->status != 200 || !export_is_page(entry) ||
        url_variant(&entry->url).len || row->follow != FOLLOW_ALL || (row->flags & URL_NOINDEX) ||
        entry->url.text.len > LONGEST_URL)
        return false;
    return export_head(job, txn, entry, &page) &&
           (job->filter.types.len || is_document(headers_content_type(page.head).media)) &&
           export_passes(job, &page);
}

/* A URL's serialization leaves some characters as they are that a URI may not have. */
static void add_location(struct buf *out, struct str text)
{
    for (size_t i = 0; i < text.len; i++) {
        bool is_escape =
            i + 2 < text.len && ascii_hex(text.ptr[i + 1]) >= 0 && ascii_hex(text.ptr[i + 2]) >= 0;
        if (text.ptr[i] == '%' ? !is_escape : strchr("[]\\^`{|}", text.ptr[i]) != NULL)
            buf_printf(out, "%%%02X", text.ptr[i]);
        else
            export_escape(out, (struct str){&text.ptr[i], 1});
    }
}

static void add_entry(struct buf *out, const struct url *url, struct str head)
{
    char date[CLOCK_TEXT_SIZE];
    int64_t modified;
    buf_add(out, STR("<url><loc>"));
    export_escape(out, url_origin(url));
    add_location(out, url_path_and_query(url));
    buf_add(out, STR("</loc>"));
    if (headers_parse_date(headers_get(head, STR("Last-Modified")), &modified) && modified > 0)
        buf_printf(out, "<lastmod>%.19sZ</lastmod>", clock_iso(date, modified));
    buf_add(out, STR("</url>\n"));
}

/* The search of a page for a URL that stands in its place: a canonical one, or the target of a refresh. The
 * first of each counts. */
struct search {
    struct forward_page page;
    bool has_canonical, is_not_canonical;
    enum forward_kind refresh; /* FORWARD_NONE unless it leads to another URL */
};

/* False if the reference is no valid URL. */
static bool compare_urls(const struct reference *reference, const struct url *own, bool *is_another)
{
    struct buf text = {0}, key = {0}, own_key = {0};
    struct url url;
    bool is_valid = reference_resolve(&text, reference, &url) == URL_OK;
    if (is_valid) {
        url_key(&key, &url);
        url_key(&own_key, own);
        *is_another = !str_equal(buf_str(&key), buf_str(&own_key));
    }
    buf_free(&text);
    buf_free(&key);
    buf_free(&own_key);
    return is_valid;
}

static bool take_reference(void *context, const struct reference *reference)
{
    struct search *search = context;
    enum forward_kind kind = forward_note(&search->page, reference);
    bool is_another;
    if (reference->is_canonical && !search->has_canonical)
        search->has_canonical = compare_urls(reference, search->page.url, &search->is_not_canonical);
    if (reference->kind == REFERENCE_REFRESH && !search->refresh &&
        compare_urls(reference, search->page.url, &is_another) && is_another)
        search->refresh = kind;
    return true;
}

/* Whether the page is a redirect stub, by the rule that decides this for a seed. */
static bool only_forwards(struct search *search)
{
    struct route onward = {0};
    forward_decide(&search->page, search->refresh, search->page.url, &onward);
    return onward.flags & ROUTE_FROM_SEED;
}

/* In a worker. */
static bool make_entry(void *context, struct store *store, const struct url_entry *entry,
                       struct reader *reader, struct spill *result, struct error *error)
{
    (void)store, (void)entry, (void)error;
    struct urlset *urlset = context;
    struct document *document = reader_document(reader);
    const struct route as_seed = {.flags = ROUTE_FROM_SEED};
    struct search search = {.page = {.url = &reader->url, .route = &as_seed}};
    document_links(document, take_reference, &search);
    if (search.is_not_canonical && !document->noindex)
        spill_add(result, NOT_CANONICAL);
    if (document->noindex || search.is_not_canonical || only_forwards(&search))
        return true;
    urlset->line.len = 0;
    add_entry(&urlset->line, &reader->url, reader->page.head);
    spill_add(result, buf_str(&urlset->line));
    return true;
}

static void take_entry(void *context, struct str line)
{
    struct urlset *urlset = context;
    if (str_equal(line, NOT_CANONICAL)) {
        urlset->job->not_canonical++;
        return;
    }
    spill_add(&urlset->entries, line);
    urlset->job->count++;
}

/* `base` becomes the root of the first page's site, if it is empty. */
static void gather(struct urlset *urlset, struct buf *base)
{
    struct export_job *job = urlset->job;
    struct parallel *parallel = parallel_new(job, make_entry, take_entry, urlset);
    struct txn txn;
    progress_begin("exporting", "URLs", job->totals.last_url);
    for (struct url_entry entry = {0}; export_next_url(job, &txn, &entry);) {
        bool is_wanted = may_belong(job, &txn, &entry);
        if (is_wanted && !base->len) {
            export_url(job, entry.url.text);
            buf_add(base, url_origin(&job->url));
        }
        store_end(&txn);
        if (is_wanted)
            parallel_add(parallel, &entry, READER_MARKUP);
    }
    parallel_end(parallel);
}

/* As many entries as one file may hold. */
static struct str cut_part(struct str *entries)
{
    struct str all = *entries, rest = all;
    for (int count = 0; count < MOST_URLS && rest.len; count++) {
        str_cut(&rest, '\n');
        if (all.len - rest.len > MOST_BYTES)
            break;
        *entries = rest;
    }
    return str_head(all, all.len - entries->len);
}

static void write_file(const char *path, struct str opening, struct str entries, struct str closing)
{
    struct output output;
    output_open_text(&output, path);
    output_write(&output, opening);
    output_write(&output, entries);
    output_write(&output, closing);
    output_close(&output);
}

static void write_urlset(const char *path, struct str entries)
{
    write_file(path, OPEN("urlset"), entries, STR("</urlset>\n"));
}

static void write_with_index(const char *path, struct str entries, struct str base)
{
    struct buf index = {0};
    for (unsigned number = 1; entries.len; number++) {
        char *part = export_part_path(path, ".xml", number);
        write_urlset(part, cut_part(&entries));
        buf_add(&index, STR("<sitemap><loc>"));
        export_escape(&index, base);
        if (!str_ends(base, STR("/")))
            buf_add_char(&index, '/');
        export_add_path(&index, str_of(basename(part)));
        buf_add(&index, STR("</loc></sitemap>\n"));
        free(part);
    }
    write_file(path, OPEN("sitemapindex"), buf_str(&index), STR("</sitemapindex>\n"));
    buf_free(&index);
}

void export_sitemap(struct export_job *job)
{
    struct urlset urlset = {.job = job};
    struct buf base = {0};
    buf_add(&base, job->base);
    gather(&urlset, &base);
    progress_clear();
    struct str all = spill_view(&urlset.entries), rest = all;
    cut_part(&rest);
    if (!rest.len)
        write_urlset(job->path, all);
    else if (job->path)
        write_with_index(job->path, all, buf_str(&base));
    else
        log_fatal("%s URLs do not fit in one sitemap; give --out sitemap.xml to get an index and its parts",
                  human_count(job->count).text);
    spill_free(&urlset.entries);
    buf_free(&base);
}
