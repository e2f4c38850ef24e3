/* mirror - an offline copy. Every file gets its name before any is written, so that links agree with files
 * whatever a running crawl stores meanwhile. */
#include "base/progress.h"
#include "export/export.h"
#include "export/folder.h"
#include "export/mirror_name.h"
#include "export/mirror_page.h"
#include "export/mirror_still.h"
#include "web/http/headers.h"
#include "web/links/sniff.h"
#include "web/url/url_variant.h"

#define FRONT_PAGE "index.html"

/* Where one URL is in the copy. */
struct place {
    uint64_t page;     /* 0 if it has no file and does not redirect */
    uint64_t name;     /* an offset in `paths` */
    uint64_t name_len; /* 0 for a redirect */
    uint64_t latest;   /* the response whose rendering is written, if it has one */
};

struct mirror {
    struct export_job *job;
    struct folder folder;
    struct place *places; /* by URL id */
    struct spill paths;
    uint64_t file_count;
    struct txn txn; /* may stay open while a file is written, which is never a pipe */
    struct buf hop, still;
};

/* A response with no media type gets the one that its first bytes suggest. False if it is damaged. */
static bool find_type(struct export_job *job, struct txn *txn, const struct page *page,
                      struct mirror_type *type)
{
    static const char *const sniffed[] = {[DOCUMENT_HTML] = "text/html",
                                          [DOCUMENT_XHTML] = "application/xhtml+xml",
                                          [DOCUMENT_SVG] = "image/svg+xml"};
    *type = (struct mirror_type){headers_content_type(page->head).media,
                                 headers_get(page->head, STR("Content-Disposition"))};
    if (!sniff_is_untyped(type->media))
        return true;
    if (!export_read(job, txn, page->id))
        return false;
    job->reader.max_size = SNIFF_SIZE;
    size_t found = reader_document(&job->reader)->type;
    type->media = str_of(found < COUNT_OF(sniffed) ? sniffed[found] : NULL);
    return true;
}

static void place_url(struct mirror *mirror, struct mirror_names *names, const struct url_entry *entry,
                      bool only_natural)
{
    struct export_job *job = mirror->job;
    struct place *place = &mirror->places[entry->id];
    struct page page;
    if (place->page || !export_has_page(entry) || (url_variant(&entry->url).len && !export_is_page(entry)))
        return;
    if (headers_is_redirect(entry->row.status))
        place->page = entry->row.page;
    if (entry->row.status / 100 != 2)
        return;
    struct mirror_type type;
    if (!export_head(job, &mirror->txn, entry, &page) || export_is_only_checked(entry, &page) ||
        !export_passes(job, &page) || !find_type(job, &mirror->txn, &page, &type))
        return;
    export_url(job, entry->url.text);
    if (only_natural && !mirror_name_is_natural(&job->url, type))
        return;
    struct str path = mirror_name_take(names, &job->url, type);
    *place = (struct place){page.id, mirror->paths.len, path.len, entry->row.latest};
    spill_add(&mirror->paths, path);
    mirror->file_count++;
}

/* In two rounds, so that /a.html gets a.html even if /a was found first. */
static void place_urls(struct mirror *mirror)
{
    struct mirror_names names = {0};
    mirror_name_reserve(&names, STR(FRONT_PAGE));
    for (int round = 0; round < 2; round++) {
        progress_begin("naming", "URLs", mirror->job->totals.last_url);
        for (struct url_entry entry = {0}; export_next_url(mirror->job, &mirror->txn, &entry);) {
            place_url(mirror, &names, &entry, round == 0);
            store_end(&mirror->txn);
        }
    }
    mirror_names_free(&names);
}

static struct str path_of(struct mirror *mirror, const struct place *place)
{
    return str_head(str_skip(spill_view(&mirror->paths), place->name), place->name_len);
}

/* A hash route that was rendered has a file of its own. */
static struct str find_route(struct mirror *mirror, const struct url *document, struct str fragment)
{
    struct url route;
    struct url_entry entry;
    mirror->hop.len = 0;
    bool is_copied = url_add_route(&mirror->hop, document, fragment, &route) &&
                     urls_find(&mirror->txn, &route, &entry) && entry.id <= mirror->job->totals.last_url;
    return is_copied ? path_of(mirror, &mirror->places[entry.id]) : STR("");
}

static struct str find_file(void *context, const struct url *start, struct buf *fragment)
{
    struct mirror *mirror = context;
    struct str route = find_route(mirror, start, buf_str(fragment));
    if (route.len) {
        fragment->len = 0;
        return route;
    }
    struct url url = *start;
    for (int hop = 0; hop <= ROUTE_MAX_HOPS; hop++) {
        struct url_entry entry;
        struct page page;
        if (!urls_find(&mirror->txn, &url, &entry) || entry.id > mirror->job->totals.last_url)
            break;
        const struct place *place = &mirror->places[entry.id];
        if (place->name_len || !place->page)
            return path_of(mirror, place);
        if (!pages_get(&mirror->txn, place->page, &page))
            break;
        struct str location = headers_get(page.head, STR("Location"));
        mirror->hop.len = 0;
        if (url_resolve(&mirror->hop, &entry.url, location, NULL, &url) != URL_OK)
            break;
        if (str_find_char(location, '#') != STR_NONE) {
            fragment->len = 0;
            buf_add_char(fragment, '#');
            url_fragment(fragment, location);
        }
    }
    return STR("");
}

static void write_file(struct mirror *mirror, const struct place *place)
{
    struct export_job *job = mirror->job;
    struct str path = path_of(mirror, place);
    struct output output;
    store_read(job->store, &mirror->txn);
    if (!export_read(job, &mirror->txn, place->page)) {
        store_end(&mirror->txn);
        return;
    }
    if (!reader_add_dom(&job->reader, &mirror->txn, place->latest))
        export_pass_over(job, &job->damaged, job->reader.damage.text);
    if (job->reader.dom.len)
        job->reader.dom = mirror_still(&mirror->still, job->reader.dom);
    folder_open_file(&mirror->folder, &output, path);
    mirror_page_write(reader_document(&job->reader), path, find_file, mirror, output_sink(&output));
    store_end(&mirror->txn);
    const struct reader *reader = &job->reader;
    int64_t modified;
    if (headers_parse_date(headers_get(reader->page.head, STR("Last-Modified")), &modified) && modified > 0)
        output_set_time(&output, MIN(modified, reader->page.row.time));
    export_count(job, reader->url.text, reader->page.row.truncation || reader->is_partial);
    output_close(&output);
}

static void list_seed(struct mirror *mirror, struct buf *out, const struct url_entry *seed)
{
    struct buf fragment = {0};
    struct str url = export_url(mirror->job, seed->url.text), path = find_file(mirror, &seed->url, &fragment);
    buf_add(out, STR("<li><a href=\""));
    if (path.len)
        export_add_path(out, path);
    else
        export_escape(out, url);
    export_escape(out, buf_str(&fragment));
    buf_add(out, STR("\">"));
    export_escape(out, url);
    buf_add(out, path.len ? STR("</a>\n") : STR("</a> (not copied)\n"));
    buf_free(&fragment);
}

static void write_front_page(struct mirror *mirror)
{
    struct output output;
    folder_open_file(&mirror->folder, &output, STR(FRONT_PAGE));
    output_write(&output, STR("<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                              "<title>Offline copy</title>\n<h1>Offline copy</h1>\n<ul>\n"));
    store_read(mirror->job->store, &mirror->txn);
    for (struct url_entry seed = {0}; urls_next_seed(&mirror->txn, &seed);
         output_breathe(&output, &mirror->txn))
        list_seed(mirror, &output.pending, &seed);
    store_end(&mirror->txn);
    output_write(&output, STR("</ul>\n"));
    output_close(&output);
}

void export_mirror(struct export_job *job)
{
    struct mirror mirror = {.job = job};
    folder_open(&mirror.folder, job->path);
    size_t size = (job->totals.last_url + 1) * sizeof *mirror.places;
    mirror.places = spill_zalloc(size);
    place_urls(&mirror);

    progress_begin("writing", "files", mirror.file_count);
    for (uint64_t id = 1, done = 0; id <= job->totals.last_url; id++) {
        if (!mirror.places[id].name_len)
            continue;
        write_file(&mirror, &mirror.places[id]);
        progress_update(++done);
    }
    write_front_page(&mirror);
    folder_close(&mirror.folder);

    spill_release(mirror.places, size);
    spill_free(&mirror.paths);
    buf_free(&mirror.hop);
    buf_free(&mirror.still);
}
