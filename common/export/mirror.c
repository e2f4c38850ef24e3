/* mirror - an offline copy. Every file gets its name before any is written, so that links agree with files
 * whatever a running crawl stores meanwhile. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "base/progress.h"
#include "export/export.h"
#include "export/mirror_name.h"
#include "export/mirror_page.h"
#include "export/output.h"
#include "web/http/headers.h"
#include "web/links/sniff.h"

#define FRONT_PAGE "index.html"

/* Where one URL is in the copy. */
struct place {
    uint64_t page;     /* 0 if it has no file and does not redirect */
    uint64_t name;     /* an offset in `paths` */
    uint64_t name_len; /* 0 for a redirect */
};

struct mirror {
    struct export_job *job;
    int root;
    struct place *places; /* by URL id */
    struct spill paths;
    struct txn txn; /* may stay open while a file is written, which is never a pipe */
    struct buf shown, hop;
};

/* The media type, sniffed from the body if the response gives none. */
static struct str media_of(struct export_job *job, struct txn *txn, const struct page *page)
{
    static const char *const sniffed[DOCUMENT_FEED + 1] = {[DOCUMENT_HTML] = "text/html",
                                                           [DOCUMENT_XHTML] = "application/xhtml+xml",
                                                           [DOCUMENT_SVG] = "image/svg+xml"};
    struct str media = headers_content_type(page->head).media;
    if (!sniff_is_untyped(media))
        return media;
    if (!export_read(job, txn, page->id))
        return media;
    job->reader.max_size = SNIFF_SIZE;
    return str_of(sniffed[reader_document(&job->reader)->type]);
}

static void place_url(struct mirror *mirror, struct mirror_names *names, const struct url_entry *entry,
                      bool only_natural)
{
    struct export_job *job = mirror->job;
    struct place *place = &mirror->places[entry->id];
    struct page page;
    if (place->page || !export_has_page(entry))
        return;
    if (headers_is_redirect(entry->row.status))
        place->page = entry->row.page;
    if (entry->row.status / 100 != 2)
        return;
    pages_need(&mirror->txn, entry->row.page, &page);
    if (!export_passes(job, &page))
        return;
    struct str media = media_of(job, &mirror->txn, &page);
    export_url(job, entry->url.text);
    if (only_natural && !mirror_name_is_natural(&job->url, media))
        return;
    struct str path = mirror_name_take(names, &job->url, media);
    *place = (struct place){page.id, mirror->paths.len, path.len};
    spill_add(&mirror->paths, path);
    job->count++;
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

static struct str find_file(void *context, const struct url *start, struct buf *fragment)
{
    struct mirror *mirror = context;
    struct url url = *start;
    for (int hop = 0; hop <= ROUTE_MAX_HOPS; hop++) {
        struct url_entry entry;
        struct page page;
        if (!urls_find(&mirror->txn, &url, &entry) || entry.id > mirror->job->totals.last_url)
            break;
        const struct place *place = &mirror->places[entry.id];
        if (place->name_len || !place->page)
            return path_of(mirror, place);
        pages_need(&mirror->txn, place->page, &page);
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

/* For messages. */
static const char *show(struct mirror *mirror, struct str path)
{
    mirror->shown.len = 0;
    buf_printf(&mirror->shown, "%s/%.*s", mirror->job->path, STR_ARG(path));
    return mirror->shown.ptr;
}

static int enter_folder(int parent, const char *name, int flags)
{
    flags |= O_RDONLY | O_DIRECTORY | O_CLOEXEC;
    int folder = openat(parent, name, flags);
    if (folder < 0 && errno == ENOENT && (mkdirat(parent, name, 0777) == 0 || errno == EEXIST))
        folder = openat(parent, name, flags);
    return folder;
}

/* One step at a time, so that no symbolic link can lead out of the copy. */
static void open_file(struct mirror *mirror, struct output *output, struct str path)
{
    int folder = mirror->root;
    for (struct str rest = path; str_find_char(rest, '/') != STR_NONE;) {
        char name[MIRROR_NAME_MAX];
        int inner = enter_folder(folder, str_copy_to(name, sizeof name, str_cut(&rest, '/')), O_NOFOLLOW);
        if (inner < 0 && (errno == ENOTDIR || errno == ELOOP))
            log_fatal("%s is a file or a symbolic link where the copy needs a folder; remove it, or choose "
                      "another --out",
                      show(mirror, str_between(path.ptr, rest.ptr - 1)));
        if (inner < 0)
            output_fail(show(mirror, path));
        if (folder != mirror->root)
            close(folder);
        folder = inner;
    }
    output_open_in(output, folder, show(mirror, path));
    if (folder != mirror->root)
        close(folder);
}

static void write_file(struct mirror *mirror, const struct place *place)
{
    struct export_job *job = mirror->job;
    struct str path = path_of(mirror, place);
    struct output output;
    store_read(job->store, &mirror->txn);
    if (!export_read(job, &mirror->txn, place->page)) {
        store_end(&mirror->txn);
        job->count--;
        return;
    }
    open_file(mirror, &output, path);
    mirror_page_write(reader_document(&job->reader), path, find_file, mirror, output_sink(&output));
    store_end(&mirror->txn);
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
    open_file(mirror, &output, STR(FRONT_PAGE));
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
    struct mirror mirror = {.job = job, .root = enter_folder(AT_FDCWD, job->path, 0)};
    if (mirror.root < 0)
        output_fail(job->path);
    size_t size = (job->totals.last_url + 1) * sizeof *mirror.places;
    mirror.places = spill_zalloc(size);
    place_urls(&mirror);

    progress_begin("writing", "files", job->count);
    for (uint64_t id = 1, done = 0; id <= job->totals.last_url; id++) {
        if (!mirror.places[id].name_len)
            continue;
        write_file(&mirror, &mirror.places[id]);
        progress_update(++done);
    }
    write_front_page(&mirror);
    if (syncfs(mirror.root) != 0)
        output_fail(job->path);

    close(mirror.root);
    spill_release(mirror.places, size);
    spill_free(&mirror.paths);
    buf_free(&mirror.shown);
    buf_free(&mirror.hop);
}
