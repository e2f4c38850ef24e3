#include "spiderd/jobs/issuer_job.h"

#include <stdlib.h>

#include "spiderd/fetch/fetch.h"
#include "spiderd/jobs/outcome.h"
#include "spiderd/origin_cache.h"

enum {
    MOST_FOR_AN_ORIGIN = 8, /* a server could name a new URL in every handshake */
    LARGEST_FILE = 64 * KIB,
};

/* What an origin has asked for. The `data` of each job is one of these URLs. */
struct issuer_requests {
    size_t count;
    char *urls[MOST_FOR_AN_ORIGIN]; /* as the certificates spell them */
};

static struct issuer_requests *requests_of(struct origin *origin)
{
    void **requests = &origin_cached(origin)->of_kind[JOB_issuer];
    if (!*requests)
        *requests = mem_zalloc(sizeof(struct issuer_requests));
    return *requests;
}

static void forget(struct origin *origin)
{
    struct issuer_requests *requests = requests_of(origin);
    while (requests->count)
        free(requests->urls[--requests->count]);
    free(requests);
}

static bool is_being_fetched(struct origin *origin, struct str url)
{
    LIST_EACH(node, &origin->preconditions) {
        const struct job *job = CONTAINER_OF(node, struct job, pending.precondition);
        if (job->kind == &issuer_job && str_equal(str_of(job->data), url))
            return true;
    }
    return false;
}

bool issuer_job_start(const struct job *failed, struct str url)
{
    struct issuer_requests *requests = requests_of(failed->origin);
    if (is_being_fetched(failed->origin, url))
        return true;
    if (failed->kind == &issuer_job || requests->count == MOST_FOR_AN_ORIGIN)
        return false;
    struct job *job = job_start_elsewhere(failed->origin, &issuer_job, NULL, url);
    if (job)
        job->data = requests->urls[requests->count++] = str_dup(url);
    return job != NULL;
}

/* Many origins may have asked for the same URL at once. One fetch serves them all. */
static bool admit(struct job *job)
{
    if (!fetch_has_issuer(job->spider->fetch, str_of(job->data)))
        return true;
    job_free(job);
    return false;
}

/* The URL comes from a certificate that nobody has vouched for, so whoever is on the path may have chosen it.
 */
static void prepare(const struct job *job, struct request *request)
{
    (void)job;
    request_make_anonymous(request);
    request->fetch.max_size = LARGEST_FILE;
    request->fetch.in_memory = true;
    request_add_header(request, STR("Accept-Encoding"), STR("identity"));
}

/* The empty file keeps the URL from being asked for again. */
static void on_failure(struct job *job, const struct outcome *outcome, enum reason reason, const char *detail)
{
    (void)outcome, (void)reason;
    log_event("%s leaves out an intermediate certificate, and %s does not give it: %s", job->owner->name,
              job->url.text.ptr, detail);
    if (!fetch_has_issuer(job->spider->fetch, str_of(job->data)))
        fetch_add_issuer(job->spider->fetch, str_of(job->data), STR(""));
}

static void on_response(struct job *job, struct outcome *outcome)
{
    if (job_follow_redirect(job, buf_str(&outcome->response->head)))
        return;
    struct error why;
    error_set(&why, "it answers %d", outcome->status);
    if (outcome->status == 200)
        fetch_add_issuer(job->spider->fetch, str_of(job->data), buf_str(&outcome->response->body.memory));
    else
        on_failure(job, outcome, REASON_TLS, why.text);
}

const struct job_kind issuer_job = {.admit = admit,
                                    .prepare = prepare,
                                    .on_response = on_response,
                                    .on_failure = on_failure,
                                    .forget = forget};
