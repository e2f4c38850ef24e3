#include "spiderd/jobs/job.h"

#include <stdlib.h>

#include "spiderd/origin_cache.h"
#include "spiderd/sched/retry.h"
#include "store/notes.h"
#include "web/http/headers.h"

const struct job_kind *const job_kinds[JOB_KIND_COUNT] = {
#define JOB_KIND(name) &name##_job,
#include "spiderd/jobs/kinds.def"
#undef JOB_KIND
};

struct job *job_start(struct origin *origin, const struct job_kind *kind, struct str url, int64_t due)
{
    struct job *job = mem_alloc(sizeof *job + url.len + 1);
    *job = (struct job){
        .kind = kind, .spider = origin_cached(origin)->spider, .origin = origin, .owner = origin};
    url_split((struct str){str_copy_to(job->text, url.len + 1, url), url.len}, &job->url);
    pending_init(&job->pending);
    pending_keep(origin, &job->pending, due);
    return job;
}

static int64_t time_of_retry(struct txn *txn, const struct url_entry *entry)
{
    struct note failure;
    int64_t since = notes_last(txn, entry->id, &failure) ? failure.row.time + failure.row.duration : 0;
    return clock_now() + retry_time_left(since, entry->row.retry_at, clock_wall());
}

struct job *job_start_entry(struct origin *origin, const struct job_kind *kind, const struct url_entry *entry)
{
    const struct url_row *row = &entry->row;
    bool is_retry = row->due == DUE_FETCH && row->attempts;
    int64_t due = is_retry ? time_of_retry(spider_txn(origin_cached(origin)->spider), entry) : PENDING_NOW;
    struct job *job = job_start(origin, kind, entry->url.text, due);
    job->id = entry->id;
    job->old_page = row->page;
    job->route = row->route;
    job->attempts = is_retry ? row->attempts : 0;
    return job;
}

void job_make_precondition(struct job *job)
{
    pending_add_precondition(job->owner, &job->pending);
}

struct job *job_start_elsewhere(struct origin *owner, const struct job_kind *kind, const struct url *base,
                                struct str link)
{
    struct buf resolved = {0}, bare = {0};
    struct url url;
    struct job *job = NULL;
    if (url_resolve(&resolved, base, link, NULL, &url) == URL_OK) {
        url_without_userinfo(&bare, &url, &url);
        struct origin *origin = origin_cache_add_temporary(origin_cached(owner)->spider, url_origin(&url));
        job = job_start(origin, kind, url.text, PENDING_NOW);
        job->owner = owner;
        job_make_precondition(job);
    }
    buf_free(&resolved);
    buf_free(&bare);
    return job;
}

bool job_follow_redirect(const struct job *job, struct str head)
{
    struct str location = headers_get(head, STR("Location"));
    if (headers_status(head) / 100 != 3 || !location.len || job->route.hops >= ROUTE_MAX_HOPS)
        return false;
    struct job *next = job_start_elsewhere(job->owner, job->kind, &job->url, location);
    if (!next)
        return false;
    next->data = job->data;
    next->id = job->id;
    next->old_page = job->old_page;
    next->route = job->route;
    next->route.hops++;
    next->route.flags |= url_is_https(&job->url) ? ROUTE_DOWNGRADED : 0;
    return true;
}

void job_free(struct job *job)
{
    pending_finish(&job->pending);
    free(job);
}
