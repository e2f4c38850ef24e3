/* job - one URL that the spider has taken up, from then until its last attempt. */
#pragma once

#include "base/list.h"
#include "store/urls.h"

enum job_purpose {
    JOB_URL,    /* from the queue */
    JOB_ROBOTS, /* a host's rules, wherever its redirects lead */
    JOB_PROBE,  /* whether a host that went silent is back; nothing is stored */
};

struct job {
    struct list node;
    enum job_purpose purpose;
    struct origin *origin; /* that is asked */
    struct origin *owner;  /* whose URL it is: another only after a redirect of robots.txt */
    uint64_t id;           /* of the URL, or 0 if the store has none for it */
    uint64_t old_page;
    struct route route;
    int64_t due;      /* clock_now() */
    uint8_t attempts; /* that have failed */
    uint8_t detours;  /* addresses that have failed in this attempt */
    bool lenient;     /* libcurl has refused its response: see raw_http1.h */
    struct url url;   /* a view of `text` */
    char text[];
};

/* Release with free(). */
struct job *job_new(struct origin *origin, enum job_purpose purpose, struct str url);

/* For a URL of the store, with the retries that it has used and the time that it still has to wait. */
struct job *job_of_entry(struct origin *origin, enum job_purpose purpose, const struct url_entry *entry);

static inline bool job_is_page(const struct job *job)
{
    return job->purpose == JOB_URL && job->route.role == ROLE_PAGE;
}
