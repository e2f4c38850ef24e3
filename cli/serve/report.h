/* report - the latest result of a long scan, which is made again in the background as the crawl moves on.
 * Scans run only while someone asks, and rest in between, so that each takes a small share of one core. */
#pragma once

#include "cli/serve/job.h"
#include "cli/serve/listing.h"
#include "report/remarks.h"

/* All zeros has not been asked for yet. */
struct report_cache {
    struct buf output; /* as listing.h has it, or the message of a failure */
    bool working, failed;
    struct totals totals; /* when the scan began */
    int64_t began, ended;
    int64_t output_began; /* when the scan that gave `output` did */
};

/* Appends {"result", "error", "working", "current", "age"} at once. The result is null until the first scan
 * ends. */
void report_get(struct report_cache *cache, struct jobs *jobs, job_work *scan, const struct totals *now,
                struct listing_page page, struct buf *out);

void report_free(struct report_cache *cache);

/* For scans. This one renews the transaction at every so many ids. */
void report_breathe(struct txn *txn, uint64_t id);

/* Adds the member "remarks", with one more if the scan has met damage, and frees the list. */
void report_add_remarks(struct buf *out, struct remarks *remarks);
