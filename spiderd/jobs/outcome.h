/* outcome - what comes of a job: a page, a retry, a failure or a skip. Each of these takes over the job. */
#pragma once

#include "spiderd/jobs/request.h"

/* Also begins the rest that the server is owed. Returns whether a page came of it. */
bool outcome_of_response(struct job *job, const struct request *request, struct fetch_response *response);

/* For a job that a step has ended. `flags` are enum report_flag. */
void outcome_without_transfer(struct job *job, enum reason reason, unsigned flags, const char *detail);
