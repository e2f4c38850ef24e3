/* wacz - Web Archive Collection Zipped 1.1.1: a WARC file with its index, a list of pages and a manifest. */
#include <inttypes.h>

#include "archive/cdxj.h"
#include "base/json.h"
#include "base/map.h"
#include "base/progress.h"
#include "base/set.h"
#include "export/package.h"
#include "export/parallel.h"
#include "export/sorter.h"
#include "export/warc_export.h"
#include "web/text/prose.h"
#include "web/url/url_variant.h"

#define WARC_NAME "data.warc.gz"
#define INDEX_NAME "index.cdx.gz"

enum { INDEX_BLOCK = 256 * KIB }; /* a reader unpacks one such block for a look-up */

enum member { ARCHIVE, INDEX, BLOCK_LIST, PAGE_LIST, MANIFEST, MANIFEST_DIGEST, MEMBER_COUNT };

struct wacz {
    struct export_job *job;
    struct package_member *members;
    struct warc_export archive;
    struct sorter index;
    uint64_t index_size, lines_indexed;
    struct spill blocks, pages;
    size_t copied;           /* of one of those two */
    struct parallel *lister; /* makes the lines of `pages` */
    struct set listed;       /* their contents, without the id and the time */
    struct prose prose;
    struct buf line, block;
};

static struct str end_line(struct buf *line)
{
    buf_add(line, STR("}\n"));
    return buf_str(line);
}

static bool index_line(void *context, struct str line)
{
    struct wacz *wacz = context;
    sorter_add(&wacz->index, line);
    wacz->index_size++;
    return true;
}

/* In a worker: a hash of what a person sees of the page, then its line. Replay tools search the text. */
static bool describe_page(void *context, struct store *store, const struct url_entry *entry,
                          struct reader *reader, struct spill *result, struct error *error)
{
    (void)store, (void)entry, (void)error;
    struct wacz *wacz = context;
    struct document *document = reader_document(reader);
    if (!document_is_html(document))
        return true;
    prose_read(&wacz->prose, &(struct prose_input){.html = document_text(document),
                                                   .syntax = document_syntax(document),
                                                   .url = &reader->url});
    char date[CLOCK_TEXT_SIZE];
    struct buf *line = &wacz->line;
    line->len = 0;
    buf_printf(line, "{\"id\":\"%" PRIu64 "\"", reader->page.id);
    json_add_text(line, "ts", str_of(clock_iso(date, reader->page.row.time)));
    size_t contents = line->len;
    json_add_text(line, "url", reader->url.text);
    if (wacz->prose.title.len)
        json_add_text(line, "title", buf_str(&wacz->prose.title));
    json_add_text(line, "text", buf_str(&wacz->prose.text));
    uint64_t hash = hash_64(str_skip(buf_str(line), contents), 0);
    spill_add(result, MAP_KEY(hash));
    spill_add(result, end_line(line));
    return true;
}

/* A version that differs from an earlier one only in its markup, such as by a token, is not listed again. */
static void list_page(void *context, struct str result)
{
    struct wacz *wacz = context;
    uint64_t hash;
    memcpy(&hash, result.ptr, sizeof hash);
    if (set_add(&wacz->listed, hash))
        spill_add(&wacz->pages, str_skip(result, sizeof hash));
}

static void offer_to_list(struct wacz *wacz, const struct page *page)
{
    if (page->row.status != 200 || wacz->archive.is_revisit || !document_may_link(page->head, false))
        return;
    struct txn txn;
    struct url_entry entry;
    store_read(wacz->job->store, &txn);
    bool has_row = urls_get(&txn, page->row.url, &entry);
    store_end(&txn);
    if (!has_row || !export_is_page(&entry) || !export_has_page(&entry) ||
        export_is_only_checked(&entry, page))
        return;
    entry.row.page = entry.row.latest = page->id;
    parallel_add(wacz->lister, &entry, READER_BODY);
}

/* A hash route has no record. A replay tool shows it by running the scripts of its document. */
static void list_routes(struct wacz *wacz)
{
    const uint64_t *renderings = wacz->job->totals.renderings;
    struct txn txn;
    struct page page;
    if (!renderings[URL_RENDERED] && !renderings[URL_RENDERED_IN_PART])
        return;
    for (struct url_entry entry = {0}; export_next_url(wacz->job, &txn, &entry);) {
        bool is_listed = url_names_route(entry.url.text) && export_is_page(&entry) &&
                         export_has_page(&entry) && export_head(wacz->job, &txn, &entry, &page) &&
                         export_passes(wacz->job, &page);
        store_end(&txn);
        if (is_listed)
            parallel_add(wacz->lister, &entry, READER_BODY);
    }
}

static bool make_archive(void *context, struct sink out)
{
    struct wacz *wacz = context;
    const struct reader *reader = &wacz->job->reader;
    if (!wacz->members[ARCHIVE].size)
        warc_export_info(&wacz->archive, WARC_NAME, out);
    if (!warc_export_next(&wacz->archive)) {
        list_routes(wacz);
        parallel_end(wacz->lister);
        progress_begin("indexing", "lines", wacz->index_size);
        return false;
    }
    warc_export_page(&wacz->archive, out);
    /* A 304 stays out of the index. A replay tool would serve it with no body; without it, the tool finds the
     * earlier version. */
    if (reader->page.row.status != 304)
        cdxj_write(&wacz->archive.warc, reader, wacz->archive.is_revisit, WARC_NAME,
                   (struct sink){index_line, wacz});
    offer_to_list(wacz, &reader->page);
    return true;
}

/* Adds a block to index.idx, under the key and the time of its first line. */
static void list_block(struct wacz *wacz, struct str block, struct str packed)
{
    struct buf line = {0};
    buf_add(&line, str_head(block, str_find(block, STR(" {"))));
    buf_add(&line, STR(" {"));
    json_add_int(&line, "offset", (int64_t)wacz->members[INDEX].size);
    json_add_int(&line, "length", (int64_t)packed.len);
    json_add_text(&line, "digest", str_of(digest_of(DIGEST_SHA256, packed, STR("")).text));
    spill_add(&wacz->blocks, end_line(&line));
    buf_free(&line);
}

static bool make_index(void *context, struct sink out)
{
    struct wacz *wacz = context;
    wacz->block.len = wacz->line.len = 0;
    for (struct str line; wacz->block.len < INDEX_BLOCK && sorter_next(&wacz->index, &line);) {
        buf_add(&wacz->block, line);
        progress_update(++wacz->lines_indexed);
    }
    struct str block = buf_str(&wacz->block);
    gzip_member(wacz->archive.warc.gzip, &block, 1, sink_to_buf(&wacz->line));
    if (block.len)
        list_block(wacz, block, buf_str(&wacz->line));
    sink_write(out, buf_str(&wacz->line));
    return wacz->lines_indexed < wacz->index_size;
}

static bool copy_some(struct wacz *wacz, struct spill *from, struct sink out)
{
    struct str piece = str_head(str_skip(spill_view(from), wacz->copied), MIB);
    wacz->copied = piece.len ? wacz->copied + piece.len : 0;
    sink_write(out, piece);
    return piece.len > 0;
}

static bool make_block_list(void *wacz, struct sink out)
{
    return copy_some(wacz, &((struct wacz *)wacz)->blocks, out);
}

static bool make_page_list(void *wacz, struct sink out)
{
    return copy_some(wacz, &((struct wacz *)wacz)->pages, out);
}

static void add_resource(struct buf *out, const struct package_member *member)
{
    json_open(out, NULL, '{');
    json_add_text(out, "name", str_of(strchr(member->path, '/') + 1));
    json_add_text(out, "path", str_of(member->path));
    json_add_text(out, "hash", str_of(member->hash.text));
    json_add_int(out, "bytes", (int64_t)member->size);
    json_close(out, '}');
}

static void add_about(struct buf *out, const struct warc_about *about)
{
    if (about->title)
        json_add_text(out, "title", str_of(about->title));
    if (about->description)
        json_add_text(out, "description", str_of(about->description));
    if (!about->operator)
        return;
    json_open(out, "contributors", '[');
    json_open(out, NULL, '{');
    json_add_text(out, "title", str_of(about->operator));
    json_close(out, '}');
    json_close(out, ']');
}

static bool make_manifest(void *context, struct sink out)
{
    struct wacz *wacz = context;
    struct buf *line = &wacz->line;
    char date[CLOCK_TEXT_SIZE];
    line->len = 0;
    json_open(line, NULL, '{');
    json_add_text(line, "profile", STR("data-package"));
    json_add_text(line, "wacz_version", STR("1.1.1"));
    add_about(line, &wacz->job->about);
    json_add_text(line, "software", STR("ringcrawl " RINGCRAWL_VERSION));
    json_add_text(line, "created", str_of(clock_iso(date, clock_wall())));
    json_open(line, "resources", '[');
    for (enum member member = ARCHIVE; member < MANIFEST; member++)
        add_resource(line, &wacz->members[member]);
    json_close(line, ']');
    sink_write(out, end_line(line));
    return false;
}

static bool make_manifest_digest(void *context, struct sink out)
{
    struct wacz *wacz = context;
    struct buf *line = &wacz->line;
    line->len = 0;
    json_open(line, NULL, '{');
    json_add_text(line, "path", str_of(wacz->members[MANIFEST].path));
    json_add_text(line, "hash", str_of(wacz->members[MANIFEST].hash.text));
    sink_write(out, end_line(line));
    return false;
}

void export_wacz(struct export_job *job)
{
    struct package_member members[MEMBER_COUNT] = {
        [ARCHIVE] = {"archive/" WARC_NAME, .make = make_archive},
        [INDEX] = {"indexes/" INDEX_NAME, .make = make_index},
        [BLOCK_LIST] = {"indexes/index.idx", .make = make_block_list},
        [PAGE_LIST] = {"pages/pages.jsonl", .make = make_page_list},
        [MANIFEST] = {"datapackage.json", .make = make_manifest},
        [MANIFEST_DIGEST] = {"datapackage-digest.json", .make = make_manifest_digest},
    };
    struct wacz wacz = {.job = job, .members = members};
    warc_export_begin(&wacz.archive, job, true);
    spill_add(&wacz.blocks, STR("!meta 0 {\"format\":\"cdxj-gzip-1.0\",\"filename\":\"" INDEX_NAME "\"}\n"));
    spill_add(
        &wacz.pages,
        STR("{\"format\":\"json-pages-1.0\",\"id\":\"pages\",\"title\":\"All Pages\",\"hasText\":true}\n"));
    wacz.lister = parallel_new(job, describe_page, list_page, &wacz);
    package_write(job->path, members, MEMBER_COUNT, &wacz);

    warc_export_end(&wacz.archive);
    sorter_free(&wacz.index);
    spill_free(&wacz.blocks);
    spill_free(&wacz.pages);
    set_free(&wacz.listed);
    prose_free(&wacz.prose);
    buf_free(&wacz.line);
    buf_free(&wacz.block);
}
