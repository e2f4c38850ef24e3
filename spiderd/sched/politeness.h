/* pace - when a server may be asked again. No I/O: time is a parameter.
 *
 * A server has `per-host` places. A transfer takes one, and after the response that place rests. A server
 * that says it is overloaded has all its places held for a while, and then one place, with longer rests that
 * fade. */
#pragma once

#include "conf/options.h"

/* All zeros is a server that has not been asked yet. */
struct pace {
    uint32_t in_flight;
    uint32_t rest_count;
    struct rest {
        int64_t since, took, until;
    } * rests;
    int64_t held_until;
    int64_t penalty; /* the least rest, after a 429 or a 503 */
    bool on_loopback;
};

enum { PACE_NOW = 0, PACE_WHEN_ONE_ENDS = -1 };

/* One of those two, or the time at which to ask again. `crawl_delay` is robots.txt's, or 0. */
int64_t pace_next(struct pace *pace, const struct options *options, int64_t crawl_delay, int64_t now);

void pace_begin(struct pace *pace);

/* Ends a transfer that took so long, and returns the length of the rest that follows. */
int64_t pace_end(struct pace *pace, const struct options *options, int64_t crawl_delay, int64_t took,
                 int64_t now);

/* Lets nothing begin before then. */
void pace_hold(struct pace *pace, int64_t until);

/* Before pace_end(): after a 429 or a 503, and after any other answer. */
void pace_slow_down(struct pace *pace, const struct options *options);
void pace_recover(struct pace *pace);

/* Measures the rests that are under way again, by options that have changed. */
void pace_follow_settings(struct pace *pace, const struct options *options, int64_t crawl_delay);

void pace_free(struct pace *pace);
