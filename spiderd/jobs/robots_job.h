/* robots_job - fetch an origin's robots.txt, wherever its redirects lead, and hold other jobs to its rules.
 */
#pragma once

#include "spiderd/jobs/job.h"

/* For the queue entry of robots.txt itself. Fetches it, unless that has been done for this entry. */
void robots_job_take_entry(struct origin *origin, const struct url_entry *entry);
