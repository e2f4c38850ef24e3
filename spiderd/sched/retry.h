/* retry - which answers are worth another request, and how long to wait before it. */
#pragma once

#include "spiderd/sched/politeness.h"

enum { RETRY_NOT_ASKED = -1 };

/* Whether the same request may get a better answer later: 408, 429 and the 5xx. */
bool retry_may_help(int status);

/* The wait after `failures` earlier failures: retry-delay, doubled for each, up to ten minutes. */
int64_t retry_backoff(const struct options *options, unsigned failures);

/* The wait that an answer asks for: its Retry-After, at most a day. RETRY_NOT_ASKED if it has none, or if the
 * header means nothing with this status. */
int64_t retry_asked_wait(int status, struct str head, int64_t wall);

/* What is left at `wall` of a wait that was stored as two dates. It is never more than the whole wait, even
 * if the clock has been set back since. `since` is 0 if it is not known, and the wait is then at most a day.
 */
int64_t retry_time_left(int64_t since, int64_t until, int64_t wall);

/* Slows down or speeds up by what a server has answered. `failures` are the request's earlier ones. */
void retry_heed_status(struct politeness *politeness, const struct options *options, int status,
                       int64_t asked_wait, unsigned failures, int64_t now);
