#include "spiderd/jobs/attempt.h"

#include <stdlib.h>

#include "spiderd/fetch/fetch.h"
#include "spiderd/jobs/outcome.h"
#include "spiderd/origin_cache.h"

/* A transfer that has brought more than this is not dropped to make way for another. */
enum { MOST_LOST = 64 * KIB };

struct attempt {
    struct job *job;
    struct request request;
    struct flight flight;
    struct transfer *transfer;
};

static void on_response(void *context, struct fetch_response *response)
{
    struct attempt *attempt = context;
    struct origin *origin = attempt->job->origin;
    struct spider *spider = attempt->job->spider;
    bool is_page = job_is_page(attempt->job);
    origin->is_multiplexed = str_starts(buf_str(&response->head), STR("HTTP/2"));
    bool fetched = outcome_of_response(attempt->job, &attempt->flight, &attempt->request, response);
    if (is_page)
        quota_end_page(&spider->quota, origin_options(origin), &origin_cached(origin)->used, fetched);
    request_free(&attempt->request);
    free(attempt);
    spider->again = true;
}

void attempt_begin(struct job *job, const struct fetch_endpoint *endpoint, int64_t now)
{
    struct origin *origin = job->origin;
    struct spider *spider = job->spider;
    struct attempt *attempt = mem_alloc(sizeof *attempt);
    attempt->job = job;
    pending_release(&job->pending);
    request_build(&attempt->request, job, endpoint);
    if (job_is_page(job))
        quota_take_page(&spider->quota, origin_options(origin), &origin_cached(origin)->used);
    scheduler_begin(&spider->scheduler, &attempt->flight, origin, endpoint->proxy ? NULL : &endpoint->address,
                    now);
    counters_add(spider->ring, COUNTER_requests, 1);
    attempt->transfer = fetch_start(spider->fetch, &attempt->request.fetch, on_response, attempt);
}

void attempt_drop(struct share_use *use)
{
    struct attempt *attempt = CONTAINER_OF(use, struct attempt, flight.use);
    if (fetch_request_is_safe(&attempt->request.fetch))
        fetch_cancel(attempt->job->spider->fetch, attempt->transfer, MOST_LOST);
}

void attempt_count_bytes(struct spider *spider)
{
    uint64_t bytes = fetch_take_received(spider->fetch);
    spider->quota.bytes += (int64_t)bytes;
    counters_add(spider->ring, COUNTER_received_bytes, bytes);
}
