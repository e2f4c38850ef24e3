/* outcome - what comes of a job: a page, a retry, a failure or a skip. Each of these takes over the job. */
#pragma once

#include "spiderd/fetch/transfer.h"

/* Both return whether a page came of it. */
bool outcome_of_transfer(struct transfer *transfer);
bool outcome_of_drop(struct transfer *transfer);

/* For a job that a step has ended. `flags` are enum report_flag. */
void outcome_without_transfer(struct job *job, enum reason reason, unsigned flags, const char *detail);
