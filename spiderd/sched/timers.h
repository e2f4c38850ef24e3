/* timers - a binary heap of deadlines. Nothing fires by itself: the owner asks which are due. */
#pragma once

#include "base/mem.h"

/* All zeros is a timer that is not set. It lies inside whatever waits for it. */
struct timer {
    int64_t when;
    size_t position; /* in the heap, from 1 */
};

/* All zeros is empty. */
struct timers {
    struct timer **heap;
    size_t count, capacity;
};

/* Both take a timer whether it is set or not. */
void timers_set(struct timers *timers, struct timer *timer, int64_t when);
void timers_cancel(struct timers *timers, struct timer *timer);

/* The timer with the earliest deadline, or NULL. */
struct timer *timers_first(const struct timers *timers);

void timers_free(struct timers *timers);
