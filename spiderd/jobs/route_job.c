/* route_job - give a hash route, such as /#/guide, its turn in a pass. No request is made, since the server
 * never sees a fragment. An empty page is stored instead, so that the route has versions, counts towards
 * max-pages and gets a renderer as any page does. The renderer then asks for the document itself. */
#include "spiderd/jobs/job.h"
#include "spiderd/origin_cache.h"
#include "spiderd/publish.h"
#include "web/links/document.h"

static void store_empty_page(struct job *job)
{
    const struct options *options = origin_options(job->origin);
    struct record record = {
        .report = {.url = job->id, .kind = REPORT_PAGE, .max_size = (uint64_t)options->max_page_size},
        .page = {.time = clock_wall(), .pass = job->spider->pass, .status = 200},
        .url = job->url.text,
        .head = DOCUMENT_HTML_HEAD,
    };
    record.report.old_page = job->old_page;
    publish_add(job->spider->publish, &record, NULL);
    quota_take_page(&job->spider->quota, options, &origin_cached(job->origin)->used);
    quota_end_page(&job->spider->quota, options, &origin_cached(job->origin)->used, true);
}

static bool admit(struct job *job)
{
    if (page_job.admit(job)) {
        store_empty_page(job);
        job_free(job);
    }
    return false;
}

const struct job_kind route_job = {.admit = admit};
