#include "spiderd/jobs/attempt.h"

#include <stdlib.h>

#include "spiderd/fetch/fetch.h"
#include "spiderd/jobs/outcome.h"
#include "spiderd/sched/ip_limit.h"
#include "spiderd/sched/origin.h"
#include "spiderd/sched/quota.h"

struct attempt {
    struct job *job;
    struct request request;
    struct ip_limit *ip_limit; /* NULL through a proxy */
    struct section_quota *section_quota;
};

static void on_response(void *context, struct fetch_response *response)
{
    struct attempt *attempt = context;
    struct origin *origin = attempt->job->origin;
    struct spider *spider = origin->spider;
    bool is_page = job_is_page(attempt->job);
    if (attempt->ip_limit)
        ip_limit_leave(spider->ip_limits, attempt->ip_limit);
    origin->in_flight--;
    bool fetched = outcome_of_response(attempt->job, &attempt->request, response);
    if (is_page)
        quota_end_page(spider->quota, attempt->section_quota, fetched);
    origin_wake_all(&origin->hostname->waiters);
    origin_wake(origin);
    request_free(&attempt->request);
    free(attempt);
    spider->again = true;
}

void attempt_begin(struct job *job, const struct fetch_endpoint *endpoint)
{
    struct origin *origin = job->origin;
    struct spider *spider = origin->spider;
    struct attempt *attempt = mem_alloc(sizeof *attempt);
    attempt->job = job;
    request_build(&attempt->request, job, endpoint);
    attempt->ip_limit = endpoint->proxy ? NULL : ip_limit_enter(spider->ip_limits, endpoint->address);
    attempt->section_quota = quota_of_section(spider->quota, origin_options(origin));
    if (job_is_page(job))
        quota_take_page(spider->quota, attempt->section_quota);
    politeness_begin(&origin->hostname->politeness);
    origin->in_flight++;
    counters_add(spider->ring, COUNTER_requests, 1);
    fetch_start(spider->fetch, &attempt->request.fetch, on_response, attempt);
}

void attempt_count_bytes(struct spider *spider)
{
    uint64_t bytes = fetch_take_received(spider->fetch);
    quota_add_bytes(spider->quota, bytes);
    counters_add(spider->ring, COUNTER_received_bytes, bytes);
}
