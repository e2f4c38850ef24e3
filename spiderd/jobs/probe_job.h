/* probe_job - ask an origin that has gone silent for one URL, again and again, to learn whether it is back.
 * Its other work waits meanwhile, and nothing is stored. sched/host_health.h says when and why. */
#pragma once

#include "spiderd/jobs/job.h"

void probe_job_start(struct origin *origin);
