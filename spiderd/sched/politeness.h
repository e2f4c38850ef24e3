/* politeness - when a server may be asked again. No I/O: time is a parameter.
 *
 * A server has `per-host` places. A transfer takes one, and after the response that place rests. A server
 * that says it is overloaded has all its places held for a while, and then one place, with longer rests that
 * fade. */
#pragma once

#include "conf/options.h"

/* All zeros is a server that has not been asked yet. */
struct politeness {
    uint32_t in_flight;
    uint32_t rest_count;
    struct rest {
        int64_t since, took, until;
    } * rests;
    int64_t held_until;
    int64_t penalty; /* the least rest, after a 429 or a 503 */
    bool on_loopback;
};

enum { POLITENESS_NOW = 0, POLITENESS_WHEN_ONE_ENDS = -1 };

/* One of those two, or the time at which to ask again. `crawl_delay` is robots.txt's, or 0. */
int64_t politeness_next(struct politeness *politeness, const struct options *options, int64_t crawl_delay,
                        int64_t now);

void politeness_begin(struct politeness *politeness);

/* Ends a transfer that took so long, and returns the length of the rest that follows. */
int64_t politeness_end(struct politeness *politeness, const struct options *options, int64_t crawl_delay,
                       int64_t took, int64_t now);

/* Lets nothing begin before then. */
void politeness_hold(struct politeness *politeness, int64_t until);

/* Before politeness_end(): after a 429 or a 503, and after any other answer. */
void politeness_slow_down(struct politeness *politeness, const struct options *options);
void politeness_recover(struct politeness *politeness);

/* Measures the rests that are under way again, by options that have changed. */
void politeness_follow_settings(struct politeness *politeness, const struct options *options,
                                int64_t crawl_delay);

void politeness_free(struct politeness *politeness);
