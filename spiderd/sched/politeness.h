/* politeness - when a server may be asked again.
 *
 * A server may have `per-host` requests at once. Each of those places rests for a while after its response.
 * A server that says it is overloaded (429 or 503) gets no request for a time, and after that one request at
 * once, with an added delay that shrinks with each good answer. */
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
    int64_t penalty; /* the shortest rest, after a 429 or a 503 */
    bool on_loopback;
};

enum { POLITENESS_NOW = 0, POLITENESS_WHEN_ONE_ENDS = -1 };

/* When the next request may begin: one of those two, or a time. `crawl_delay` is robots.txt's, or 0. */
int64_t politeness_next(struct politeness *politeness, const struct options *options, int64_t crawl_delay,
                        int64_t now);

void politeness_begin(struct politeness *politeness);

/* Ends a transfer that lasted for `took`, and returns the length of the rest that follows. */
int64_t politeness_end(struct politeness *politeness, const struct options *options, int64_t crawl_delay,
                       int64_t took, int64_t now);

/* Has each of the free places rest, for a server of which only the latest rest is still known. */
void politeness_rest_all(struct politeness *politeness, const struct options *options, int64_t since,
                         int64_t until);

/* When the last of the rests that are under way ends. */
int64_t politeness_rested_at(const struct politeness *politeness);

/* Lets no request begin before `until`. */
void politeness_hold(struct politeness *politeness, int64_t until);

/* Call one of these before politeness_end(): the first after a 429 or a 503, the second after any other
 * answer. */
void politeness_slow_down(struct politeness *politeness, const struct options *options);
void politeness_recover(struct politeness *politeness);

/* Applies changed options to the rests that are under way. */
void politeness_follow_settings(struct politeness *politeness, const struct options *options,
                                int64_t crawl_delay);

void politeness_free(struct politeness *politeness);
