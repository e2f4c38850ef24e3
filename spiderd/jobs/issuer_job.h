/* issuer_job - fetch the intermediate certificate that a server has left out of its chain, as browsers do.
 * It is a job like any other, so it passes the address guard and is polite to the authority's server. */
#pragma once

#include "spiderd/jobs/job.h"

/* For a job whose handshake has failed for lack of the issuer at `url`. If it returns true, the job's origin
 * waits for that fetch, and the job is worth sending again. */
bool issuer_job_start(const struct job *failed, struct str url);
