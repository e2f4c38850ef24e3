/* job - one request that the spider has taken up, from then until its last attempt.
 *
 * Every job passes the same steps (steps.c), is sent by attempt.c and is retried by outcome.c. All that
 * differs between kinds of job is in struct job_kind. To add a kind, write its file and add a line to
 * kinds.def. */
#pragma once

#include "spiderd/sched/pending.h"
#include "store/urls.h"

enum job_kind_id {
#define JOB_KIND(name) JOB_##name,
#include "spiderd/jobs/kinds.def"
#undef JOB_KIND
    JOB_KIND_COUNT
};

struct job {
    struct pending pending;
    const struct job_kind *kind;
    void *data; /* the kind's own */
    struct spider *spider;
    struct origin *origin; /* that is asked */
    struct origin *owner;  /* whose job it is: another origin only after a redirect of a precondition */
    const char *method;    /* NULL for GET */
    uint64_t id;           /* of the URL in the store. If it is 0, nothing about the job is stored */
    uint64_t old_page;
    struct route route;
    uint8_t attempts; /* that have failed */
    uint8_t detours;  /* addresses that have failed in this attempt */
    bool lenient;     /* libcurl has refused its response, so our own client asks next */
    struct url url;   /* a view of `text` */
    char text[];
};

struct request;
struct outcome;

/* Any operation may be NULL. A job ends with exactly one call of `on_response` or `on_failure`, and is freed
 * after it. Either may start further jobs. */
struct job_kind {
    /* Checks a job of this kind before each attempt. If it returns false, it has ended the job with
     * outcome_without_transfer(), or has told its origin to wait. */
    bool (*admit)(struct job *job);

    /* The same, but for every job of any kind that is not a precondition, once its address is known. This one
     * may also return false after adding a precondition to the origin. */
    bool (*admit_others)(struct job *other);

    /* Adds the kind's own headers, body and limits to a request. */
    void (*prepare)(const struct job *job, struct request *request);

    /* After an attempt that went badly: the wait before the next, or OUTCOME_GIVE_UP. The default is
     * outcome_retry_wait() with the option `retries`. */
    int64_t (*retry_wait)(const struct job *job, const struct outcome *outcome);

    /* Sees what would be the final response of every job that is not a precondition. If it returns true, the
     * response is dropped, and that job is sent again without using a retry. */
    bool (*reject_others)(struct job *other, const struct outcome *outcome);

    /* Takes the final response, whatever its status. */
    void (*on_response)(struct job *job, struct outcome *outcome);

    /* There will be no response. `outcome` is NULL if no request was made. */
    void (*on_failure)(struct job *job, const struct outcome *outcome, enum reason reason,
                       const char *detail);

    /* Frees what the kind keeps in cached_origin.of_kind, when the origin leaves memory. */
    void (*forget)(struct origin *origin);
};

#define JOB_KIND(name) extern const struct job_kind name##_job;
#include "spiderd/jobs/kinds.def"
#undef JOB_KIND

extern const struct job_kind *const job_kinds[JOB_KIND_COUNT];

/* A job that its origin keeps until `due`: a time of clock_now(), PENDING_NOW or PENDING_FIRST. This does not
 * wake the origin: see origin_wake_for_work(). */
struct job *job_start(struct origin *origin, const struct job_kind *kind, struct str url, int64_t due);

/* The same for a URL of the store, with the retries that it has used and the time that it still has to wait.
 */
struct job *job_start_entry(struct origin *origin, const struct job_kind *kind,
                            const struct url_entry *entry);

/* Makes all other work of the job's owner wait until the job has ended. */
void job_make_precondition(struct job *job);

/* Starts a precondition of `owner` at a URL that may be on any host. `link` is resolved against `base`, which
 * may be NULL. Returns NULL if that gives no http or https URL. */
struct job *job_start_elsewhere(struct origin *owner, const struct job_kind *kind, const struct url *base,
                                struct str link);

/* For a precondition's `on_response`: if the head is a redirect, starts the next hop in the job's place. */
bool job_follow_redirect(const struct job *job, struct str head);

static inline bool job_is_precondition(const struct job *job)
{
    return job->pending.blocked != NULL;
}

/* Whether it counts towards max-pages. */
static inline bool job_is_page(const struct job *job)
{
    return (job->kind == &page_job || job->kind == &route_job) && job->route.role == ROLE_PAGE;
}

/* For outcome.c, and for an `admit` that finds its job needless. */
void job_free(struct job *job);
