/* export - write a crawl out in one of six formats. docs/exports.md describes them.
 *
 * An export holds what was stored when it began. Its memory does not grow with the crawl or with a page, and
 * no transaction is open while it waits for a reader. Trouble ends the process, as in output.h. */
#pragma once

#include "archive/reader.h"
#include "conf/conf.h"
#include "report/filter.h"

struct export_job {
    struct store *store;
    const struct conf *conf;
    struct filter filter;
    const char *path; /* NULL for standard output */
    uint64_t split;   /* the size of a WARC file, or 0 for only one */
    struct str base;  /* the URL of the folder that will serve a sitemap; may be empty */

    uint64_t count; /* of what has been exported */

    /* For the formats. */
    struct totals totals; /* at the start */
    uint64_t last_page;   /* likewise */
    uint64_t pages_seen;
    struct reader reader;
    struct url url; /* see export_url() */
    struct buf url_text;
};

/* Call it once the first fields are set. */
void export_begin(struct export_job *job);
void export_end(struct export_job *job);

void export_warc(struct export_job *job);
void export_wacz(struct export_job *job);
void export_jsonl(struct export_job *job);
void export_mirror(struct export_job *job);
void export_crawl_log(struct export_job *job);
void export_sitemap(struct export_job *job);

/* The rest is for those formats. */

/* These move on as urls_next() and pages_next() do, and show progress. With true they have begun `txn`, which
 * the caller ends. Neither filters. */
bool export_next_url(struct export_job *job, struct txn *txn, struct url_entry *entry);
bool export_next_page(struct export_job *job, struct txn *txn, struct page *page);

bool export_passes(const struct export_job *job, const struct page *page);

/* Whether the URL has a stored page that may be parsed: one that crashed a worker would crash an export. */
bool export_has_page(const struct url_entry *entry);

/* A copy of a stored URL without its user and password, until the next call. `job->url` has its parts. */
struct str export_url(struct export_job *job, struct str url);

/* Opens a stored response and its body in `job->reader`. False if it is to be passed over. */
bool export_read(struct export_job *job, struct txn *txn, uint64_t id);

/* The path of one of several files, for free(): "a/site.warc.gz" and 2 give "a/site-00002.warc.gz". */
char *export_part_path(const char *path, const char *extension, unsigned number);

/* Appends text for XML or HTML, in an element or between quotes. */
void export_escape(struct buf *out, struct str text);

/* Appends a file's path as a relative URL, which needs no more escaping anywhere. */
void export_add_path(struct buf *out, struct str path);
