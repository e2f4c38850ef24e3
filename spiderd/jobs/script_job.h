/* script_job - fetch what a page's script has asked for, in the way that it asked. frontier/rendered.h says
 * how such a URL gets into the queue. */
#pragma once

#include "spiderd/jobs/job.h"

/* For an entry of the queue whose route is ROUTE_SCRIPT. */
void script_job_start(struct origin *origin, const struct url_entry *entry);
