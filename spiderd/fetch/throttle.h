/* throttle - limit-rate: one token bucket for all transfers. Any thread may use it. */
#pragma once

#include <stdatomic.h>

#include "base/mem.h"

/* All zeros has no limit. */
struct throttle {
    _Atomic int64_t rate;    /* bytes a second, or 0 */
    _Atomic int64_t paid_at; /* when the bytes counted so far will be within the rate */
    _Atomic size_t held;     /* how many sockets and transfers wait for that */
};

/* INT64_MAX lifts the limit. Any debt from the old rate is forgiven. */
void throttle_set_rate(struct throttle *throttle, int64_t rate);

void throttle_count(struct throttle *throttle, size_t bytes);

/* While this is true, nothing should be read. */
bool throttle_is_over(const struct throttle *throttle);
