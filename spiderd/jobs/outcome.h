/* outcome - what comes of an attempt: a final response, a retry or a failure. It tells the scheduler, hands
 * the result to the job's kind, and sends a record to the ring if the job has a URL in the store. */
#pragma once

#include "proc/record.h"
#include "spiderd/jobs/request.h"
#include "spiderd/sched/scheduler.h"

/* An attempt that has ended, as the operations of a job's kind see it. */
struct outcome {
    const struct request *request;
    struct fetch_response *response;
    int status;         /* 0 if there is no response that can be used */
    int64_t asked_wait; /* by Retry-After, or RETRY_NOT_ASKED */
    int64_t now;
    struct record record; /* `on_response` may change its report's kind from REPORT_PAGE */

    /* Private. */
    struct job *job;
    struct flight *flight;
};

enum { OUTCOME_GIVE_UP = -1 };

/* The usual wait before a job's next attempt, or OUTCOME_GIVE_UP once it has had so many retries. */
int64_t outcome_retry_wait(const struct job *job, const struct outcome *outcome, int64_t retries);

/* Ends the flight, and either frees the job or gives it back to its origin. Returns whether it had its final
 * response. */
bool outcome_of_response(struct job *job, struct flight *flight, const struct request *request,
                         struct fetch_response *response);

/* Fails or skips a job, and frees it. `flags` are enum report_flag. */
void outcome_without_transfer(struct job *job, enum reason reason, unsigned flags, const char *detail);

/* Takes an origin to be down, so that its URLs fail at once for a while, with this reason. */
void outcome_give_up_origin(struct origin *origin, enum reason reason, const char *detail);
