/* attempt - one try at a job. It hands the request to the fetch layer, and counts it against politeness,
 * per-ip and the quotas until the response has come. outcome.c takes the job from there. */
#pragma once

#include "spiderd/fetch/fetch_message.h"
#include "spiderd/jobs/job.h"
#include "spiderd/spider.h"

/* Takes over the job. If the fetch of a GET is cancelled, its origin gets the job back. */
void attempt_begin(struct job *job, const struct fetch_endpoint *endpoint, int64_t now);

/* For scheduler_relieve(): cancels the attempt, unless that would lose much. It does not count as a failure.
 */
void attempt_drop(struct share_use *use);

/* Counts the bytes that have come since the last call against max-bytes, and in the counters. */
void attempt_count_bytes(struct spider *spider);
