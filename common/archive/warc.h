/* warc - turn stored responses into WARC 1.1 records, for WARC files and for WACZ.
 *
 *     warc_begin(&warc, job, true);
 *     warc_write_info(&warc, out, name);
 *     while (warc_next(&warc))
 *         warc_write_page(&warc, out);
 *     warc_end(&warc);
 */
#pragma once

#include "archive/digest.h"
#include "archive/gzip.h"
#include "export/export.h"

struct warc {
    /* Of the page that warc_next() has loaded into `job->body`. */
    bool is_revisit;
    struct digest_text payload_digest;
    uint64_t offset, length; /* of its response or revisit record, once that is written */

    /* Private. */
    struct export_job *job;
    struct gzip *gzip; /* NULL for plain records */
    struct hash128 salt;
    uint64_t files, position, page;
    int64_t original_time; /* of what a revisit refers to */
    struct buf original_url, header, block;
};

void warc_begin(struct warc *warc, struct export_job *job, bool compressed);

/* The warcinfo record that opens a file. Offsets count from here. `name` may be NULL. */
void warc_write_info(struct warc *warc, struct sink out, const char *name);

/* Loads the next response that passes the filter. */
bool warc_next(struct warc *warc);

/* Its response or revisit record, then its request record. */
void warc_write_page(struct warc *warc, struct sink out);

void warc_end(struct warc *warc);
