/* request - what to send for a job: the headers, credentials and limits that the options and the store call
 * for. */
#pragma once

#include "spiderd/fetch/fetch_message.h"
#include "spiderd/jobs/job.h"

struct request {
    /* Its pointers lead into the settings, so they are good only until those are next reloaded. */
    struct fetch_request fetch;
    struct buf stored; /* the head as the store may keep it: no user's headers, credentials or cookies */
    bool ignores_robots;
    struct buf headers; /* private */
};

void request_build(struct request *request, const struct job *job, const struct fetch_endpoint *endpoint);
void request_free(struct request *request);
