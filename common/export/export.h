/* export - write a crawl out in one of several formats. docs/exports.md describes them.
 *
 * An export holds what was stored when it began. Its memory does not grow with the crawl or with a page, and
 * no transaction is open while it waits for a reader. A damaged page is named and passed over. Other trouble
 * ends the process, as in output.h. */
#pragma once

#include "archive/reader.h"
#include "archive/warc.h"
#include "base/set.h"
#include "conf/conf.h"
#include "report/filter.h"

struct export_job {
    const char *directory; /* of the crawl */
    struct store *store;
    const struct conf *conf;
    struct filter filter;
    uint32_t pass;    /* the crawl as it stood after this one, or 0 for today */
    bool changed;     /* see changed.h */
    const char *path; /* NULL for standard output */
    uint64_t split;   /* the size of a WARC file, or 0 for only one */
    struct str base;  /* the URL of the folder that will serve a sitemap; may be empty */
    struct warc_about about;

    /* For the formats that are a corpus. */
    const struct prose_options *text;
    bool unique;
    bool (*is_running)(void *crawl); /* NULL unless the export is to follow the crawl */
    void *crawl;

    uint64_t count;                         /* of what has been exported */
    uint64_t truncated;                     /* of those, the ones that are only the start of their page */
    uint64_t damaged, crashed, unreadable;  /* pages that were passed over with a warning */
    uint64_t noindex, textless, duplicates; /* and those that a corpus left out by its rules */
    uint64_t unselected;                    /* pages in which --select finds nothing */
    uint64_t not_canonical;                 /* pages that a sitemap left out, for naming another URL */
    uint64_t removed;                       /* pages that prune or forget took away during the export */

    /* For the formats. */
    struct totals totals; /* at the start */
    uint64_t last_page;   /* likewise */
    uint64_t page_count;  /* likewise */
    uint64_t pages_seen;
    bool has_chosen;
    struct set chosen; /* with `has_chosen`, the only responses that pass */
    struct set passed_over, damaged_heads;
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
void export_markdown(struct export_job *job);
void export_sqlite(struct export_job *job);
void export_mirror(struct export_job *job);
void export_crawl_log(struct export_job *job);
void export_sitemap(struct export_job *job);

/* The rest is for those formats. */

/* These move on as urls_next() and pages_next() do, and show progress. With true they have begun `txn`, which
 * the caller ends. They go by `job->pass`, and pass over what is damaged, but do not apply the filter. */
bool export_next_url(struct export_job *job, struct txn *txn, struct url_entry *entry);
bool export_next_page(struct export_job *job, struct txn *txn, struct page *page);

/* Whether the user wants this response; and the same of a URL that has none. */
bool export_passes(const struct export_job *job, const struct page *page);
bool export_passes_unfetched(const struct export_job *job, const struct url_entry *entry);

/* Whether the URL has a stored page that may be parsed: one that crashed a worker would crash an export. */
bool export_has_page(const struct url_entry *entry);

/* Whether a reader would call it a page: not a sitemap or a robots.txt, not what only a script has asked for,
 * and not a hash route that could not be rendered. */
bool export_is_page(const struct url_entry *entry);

/* Whether this response of the URL was only fetched for check-links. It is no part of the site, and may lack
 * its body. */
bool export_is_only_checked(const struct url_entry *entry, const struct page *page);

/* A copy of a stored URL without its user and password, until the next call. `job->url` has its parts. */
struct str export_url(struct export_job *job, struct str url);

/* Reads the head of the URL's page. False if that is damaged, which has then been reported. */
bool export_head(struct export_job *job, struct txn *txn, const struct url_entry *entry, struct page *page);

/* The same for a response and its body, which are opened in `job->reader`. */
bool export_read(struct export_job *job, struct txn *txn, uint64_t id);

/* Whether a response that the export has chosen is missing because prune or forget has run since it began. */
bool export_was_removed(const struct export_job *job, struct txn *txn, uint64_t id);

/* Warns of a page that is left out, and adds it to `counter`, unless that has been done already. `cause`
 * begins with its URL. */
void export_pass_over(struct export_job *job, uint64_t *counter, const char *cause);

/* The same for a response whose head is damaged, so that only export_end() can find its URL. */
void export_pass_over_response(struct export_job *job, uint64_t id);

/* Counts a page that has been exported. The first few that are truncated are named in a warning. */
void export_count(struct export_job *job, struct str url, bool is_truncated);

/* The path of one of several files, for free(): "a/site.warc.gz" and 2 give "a/site-00002.warc.gz". */
char *export_part_path(const char *path, const char *extension, unsigned number);

/* Appends text for XML or HTML, in an element or between quotes. */
void export_escape(struct buf *out, struct str text);

/* Appends a file's path as a relative URL, which needs no more escaping anywhere. */
void export_add_path(struct buf *out, struct str path);
