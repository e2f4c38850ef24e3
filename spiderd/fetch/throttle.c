#include "spiderd/fetch/throttle.h"

#include "base/clock.h"

#define BURST (100 * MILLISECOND) /* the most that a quiet time saves up */

void throttle_set_rate(struct throttle *throttle, int64_t rate)
{
    throttle->rate = rate == INT64_MAX ? 0 : rate;
    throttle->paid_at = MIN(throttle->paid_at, clock_now());
}

void throttle_count(struct throttle *throttle, size_t bytes)
{
    int64_t rate = throttle->rate;
    if (!rate)
        return;
    int64_t cost = ((int64_t)bytes * SECOND + rate - 1) / rate, earliest = clock_now() - BURST;
    int64_t paid_at = throttle->paid_at;
    while (!atomic_compare_exchange_weak(&throttle->paid_at, &paid_at, MAX(paid_at, earliest) + cost))
        continue;
}

bool throttle_is_over(const struct throttle *throttle)
{
    return throttle->rate && clock_now() < throttle->paid_at;
}
