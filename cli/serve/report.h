/* report - the latest result of a long scan, which is made again in the background as the crawl moves on.
 * Scans run only while someone asks, and rest in between, so that each takes a small share of one core. */
#pragma once

#include "cli/serve/job.h"

/* All zeros has not been asked for yet. */
struct report_cache {
    struct buf output; /* JSON, or the message of a failure */
    bool working, failed;
    struct totals totals; /* when the scan began */
    int64_t began, ended;
};

/* Appends {"result", "error", "working", "current"} at once. The result is null until the first scan ends. */
void report_get(struct report_cache *cache, struct jobs *jobs, job_work *scan, const struct totals *now,
                struct buf *out);

void report_free(struct report_cache *cache);
