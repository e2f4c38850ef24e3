#include "export/warc_export.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/log.h"
#include "base/progress.h"
#include "export/output.h"
#include "web/url/url_variant.h"

void warc_export_begin(struct warc_export *archive, struct export_job *job, bool compressed)
{
    *archive = (struct warc_export){.job = job};
    warc_begin(&archive->warc, compressed);
    progress_begin("archiving", "responses", job->totals.responses);
}

void warc_export_info(struct warc_export *archive, const char *name, struct sink out)
{
    warc_write_info(&archive->warc, archive->job->conf->global, &archive->job->about, name, out);
}

/* Decides whether the page goes in, and whether as a revisit. A 304 goes with the page that it confirms. */
static bool choose(struct warc_export *archive, struct txn *txn, const struct page *page)
{
    struct page original;
    archive->is_revisit = false;
    if (url_names_route(page->url))
        return false; /* no server sent it */
    if (page->row.body_of != page->id && pages_get(txn, page->row.body_of, &original)) {
        archive->is_revisit = export_passes(archive->job, &original);
        archive->original_time = original.row.time;
        archive->original_url.len = 0;
        buf_add(&archive->original_url, export_url(archive->job, original.url));
    }
    return export_passes(archive->job, page) || (archive->is_revisit && page->row.status == 304);
}

bool warc_export_next(struct warc_export *archive)
{
    struct txn txn;
    for (struct page page = {.id = archive->page}; export_next_page(archive->job, &txn, &page);) {
        bool chosen = choose(archive, &txn, &page) && export_read(archive->job, &txn, page.id);
        store_end(&txn);
        archive->page = page.id;
        if (chosen)
            return true;
    }
    return false;
}

void warc_export_page(struct warc_export *archive, struct sink out)
{
    struct warc_original original = {buf_str(&archive->original_url), archive->original_time};
    warc_write_page(&archive->warc, &archive->job->reader, archive->is_revisit ? &original : NULL, out);
    const struct reader *reader = &archive->job->reader;
    export_count(archive->job, reader->url.text, reader->page.row.truncation);
}

void warc_export_end(struct warc_export *archive)
{
    warc_end(&archive->warc);
    buf_free(&archive->original_url);
}

/* Whether the open response fits in this part of a split archive. Its size is estimated before compression,
 * with a margin for the records' own fields and for bytes that deflate enlarges. */
static bool has_room(const struct warc_export *archive)
{
    const struct reader *reader = &archive->job->reader;
    uint64_t size = 3 * reader->page.url.len + reader->page.request.len + reader->page.head.len + 2 * KIB +
                    (archive->is_revisit ? 0 : reader->raw.len);
    return !archive->job->split || archive->warc.position + size + size / 64 <= archive->job->split;
}

/* Returns whether a page is left for the next file. */
static bool write_file(struct warc_export *archive, const char *path, bool has_page)
{
    struct output output;
    output_open(&output, path);
    if (output_is_terminal(&output))
        log_usage("a WARC file is not for a terminal; give --out FILE.warc.gz, or a pipe");
    warc_export_info(archive, output.name, output_sink(&output));
    for (bool first = true; has_page && (first || has_room(archive)); first = false) {
        warc_export_page(archive, output_sink(&output));
        has_page = warc_export_next(archive);
    }
    output_close(&output);
    return has_page;
}

static void write_parts(struct warc_export *archive, const char *path)
{
    unsigned number = 0;
    bool has_page = warc_export_next(archive);
    do {
        char *part = export_part_path(path, ".warc", number++);
        has_page = write_file(archive, part, has_page);
        free(part);
    } while (has_page);

    char *next = export_part_path(path, ".warc", number);
    progress_clear();
    if (access(next, F_OK) == 0)
        log_warn("%s and any parts after it are left from an earlier export", next);
    free(next);
}

void export_warc(struct export_job *job)
{
    struct warc_export archive;
    warc_export_begin(&archive, job, !str_ends(str_of(job->path), STR(".warc")));
    if (job->split)
        write_parts(&archive, job->path);
    else
        write_file(&archive, job->path, warc_export_next(&archive));
    warc_export_end(&archive);
}
