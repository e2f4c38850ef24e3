#include "spiderd/jobs/script_job.h"

#include "spiderd/jobs/outcome.h"
#include "spiderd/spider.h"
#include "store/render/rendering.h"
#include "store/render/script_requests.h"
#include "web/url/url_variant.h"

/* A page is waiting, so a response that never ends is cut after this many times `timeout`. */
enum { TIMEOUTS_IN_A_TRANSFER = 2 };

void script_job_start(struct origin *origin, const struct url_entry *entry)
{
    struct url_entry plain = *entry;
    plain.url = url_without_variant(&entry->url);
    struct job *job = job_start_entry(origin, &script_job, &plain);
    if (script_requests_get(spider_txn(job->spider), job->id).is_post) {
        job->method = "POST";
        job->old_page = 0; /* conditions mean something else in a POST */
    }
}

static bool admit(struct job *job)
{
    return page_job.admit(job);
}

/* Of the script's headers, the archive gets only those that say what is sent and what is wanted. */
static void add_scripts_headers(struct request *request, struct str lines)
{
    while (lines.len) {
        struct str value = str_trim(str_cut(&lines, '\n')), name = str_cut(&value, ':');
        if (str_equal_nocase(name, STR("Accept")) || str_equal_nocase(name, STR("Content-Type")))
            request_add_header(request, name, str_trim(value));
        else
            request_add_secret(request, name, str_trim(value));
    }
}

static void prepare(const struct job *job, struct request *request)
{
    struct script_request script = script_requests_get(spider_txn(job->spider), job->id);
    struct fetch_request *fetch = &request->fetch;
    if (script.is_third_party)
        request_make_anonymous(request);
    add_scripts_headers(request, script.headers);
    page_job.prepare(job, request);
    request->more_cookies = script.cookies;
    request->stores_body = true;
    fetch->body = script.body;
    fetch->max_time = MIN(fetch->max_time, TIMEOUTS_IN_A_TRANSFER * fetch->timeout);
    fetch->max_size = MIN(fetch->max_size, RENDERING_MOST_BYTES);
}

/* A request that times out is most often a long poll. */
static int64_t retry_wait(const struct job *job, const struct outcome *outcome)
{
    const struct fetch_error *error = &outcome->response->error;
    return error->connected && error->reason == REASON_TIMEOUT
               ? OUTCOME_GIVE_UP
               : outcome_retry_wait(job, outcome, origin_options(job->origin)->retries);
}

const struct job_kind script_job = {.admit = admit, .prepare = prepare, .retry_wait = retry_wait};
