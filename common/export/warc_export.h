/* warc_export - choose the responses of an export and write them as WARC records, for WARC files and WACZ.
 *
 *     warc_export_begin(&archive, job, true);
 *     warc_export_info(&archive, name, out);
 *     while (warc_export_next(&archive))
 *         warc_export_page(&archive, out);
 *     warc_export_end(&archive);
 */
#pragma once

#include "archive/warc.h"
#include "export/export.h"

struct warc_export {
    struct warc warc;
    bool is_revisit; /* of the response that is open in `job->reader` */

    /* Private. */
    struct export_job *job;
    uint64_t page;
    int64_t original_time;
    struct buf original_url;
};

void warc_export_begin(struct warc_export *archive, struct export_job *job, bool compressed);
void warc_export_info(struct warc_export *archive, const char *name, struct sink out);

/* Opens the next response that passes the filter in `job->reader`. */
bool warc_export_next(struct warc_export *archive);
void warc_export_page(struct warc_export *archive, struct sink out);

void warc_export_end(struct warc_export *archive);
