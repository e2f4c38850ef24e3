/* events - libevent, as every loop in the spider uses it. */
#pragma once

#include <event2/event.h>

#include "base/clock.h"

/* For use by one thread only. */
struct event_base *events_new(void);

/* A timer that does nothing but wake the loop. */
struct event *events_new_alarm(struct event_base *events);

/* Sets a timer to fire at a time of clock_now(), and not before. */
void events_set_timer(struct event *timer, int64_t when);
