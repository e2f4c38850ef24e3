#include "spiderd/jobs/job.h"

#include "base/clock.h"

struct job *job_new(struct origin *origin, enum job_purpose purpose, struct str url)
{
    struct job *job = mem_alloc(sizeof *job + url.len + 1);
    *job = (struct job){.purpose = purpose, .origin = origin, .owner = origin};
    list_init(&job->node);
    url_split((struct str){str_copy_to(job->text, url.len + 1, url), url.len}, &job->url);
    return job;
}

struct job *job_of_entry(struct origin *origin, enum job_purpose purpose, const struct url_entry *entry)
{
    struct job *job = job_new(origin, purpose, entry->url.text);
    job->id = entry->id;
    job->old_page = entry->row.page;
    job->route = entry->row.route;
    if (entry->row.due == DUE_FETCH && entry->row.attempts) {
        job->attempts = entry->row.attempts;
        job->due = clock_now() + entry->row.retry_at - clock_wall();
    }
    return job;
}
