#include "spiderd/sched/retry.h"

#include "web/http/headers.h"

#define LONGEST_BACKOFF (10 * MINUTE)
#define LONGEST_RETRY_AFTER DAY

bool retry_may_help(int status)
{
    return status == 408 || status == 429 || status / 100 == 5;
}

int64_t retry_backoff(const struct options *options, unsigned failures)
{
    return MAX(options->retry_delay, MIN(options->retry_delay << MIN(failures, 20), LONGEST_BACKOFF));
}

/* Some rate limiters answer with a redirect or a 403, and a Retry-After. */
static bool may_be_rate_limit(int status)
{
    return status / 100 == 3 || status == 403;
}

int64_t retry_asked_wait(int status, struct str head, int64_t wall)
{
    int64_t wait;
    bool is_asked = (may_be_rate_limit(status) || status >= 429) && headers_retry_after(head, wall, &wait);
    return is_asked ? MIN(wait, LONGEST_RETRY_AFTER) : RETRY_NOT_ASKED;
}

int64_t retry_time_left(int64_t since, int64_t until, int64_t wall)
{
    return MAX(MIN(until - wall, since ? until - since : LONGEST_RETRY_AFTER), 0);
}

void retry_heed_status(struct politeness *politeness, const struct options *options, int status,
                       int64_t asked_wait, unsigned failures, int64_t now)
{
    if (status != 429 && status != 503) {
        if (may_be_rate_limit(status) && asked_wait > 0)
            politeness_hold(politeness, now + asked_wait);
        politeness_recover(politeness);
        return;
    }
    politeness_slow_down(politeness, options);
    if (asked_wait != RETRY_NOT_ASKED)
        politeness_hold(politeness, now + asked_wait);
    else if (failures < options->retries)
        politeness_hold(politeness, now + retry_backoff(options, failures));
}
