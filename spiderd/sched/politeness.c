#include "spiderd/sched/politeness.h"

#include <stdlib.h>

#define LEAST_PENALTY (10 * MILLISECOND)
#define MOST_PENALTY MINUTE

/* So that one long download does not put a host to sleep for hours. */
#define MOST_BY_FACTOR (5 * MINUTE)

static int64_t rest_after(const struct pace *pace, const struct options *options, int64_t crawl_delay,
                          int64_t took)
{
    int64_t delay = pace->on_loopback && !options_given(options, OPTION_delay) ? 0 : options->delay;
    int64_t by_factor = (int64_t)MIN(options->delay_factor * (double)took, (double)MOST_BY_FACTOR);
    return MAX(delay ? MAX(delay, by_factor) : 0, MAX(crawl_delay, pace->penalty));
}

/* Drops the rests that are over, and returns the end of the first of the others. */
static int64_t prune(struct pace *pace, int64_t now)
{
    int64_t first = UNLIMITED;
    for (uint32_t i = 0; i < pace->rest_count;) {
        if (pace->rests[i].until <= now) {
            pace->rests[i] = pace->rests[--pace->rest_count];
        } else {
            first = MIN(first, pace->rests[i].until);
            i++;
        }
    }
    return first;
}

int64_t pace_next(struct pace *pace, const struct options *options, int64_t crawl_delay, int64_t now)
{
    int64_t places = crawl_delay || pace->penalty ? 1 : options->per_host;
    if (pace->in_flight >= places)
        return PACE_WHEN_ONE_ENDS;
    if (now < pace->held_until)
        return pace->held_until;
    int64_t first = prune(pace, now);
    return pace->in_flight + pace->rest_count < places ? PACE_NOW : first;
}

void pace_begin(struct pace *pace)
{
    pace->in_flight++;
}

int64_t pace_end(struct pace *pace, const struct options *options, int64_t crawl_delay, int64_t took,
                 int64_t now)
{
    pace->in_flight--;
    int64_t rest = rest_after(pace, options, crawl_delay, took);
    if (rest) {
        pace->rests = mem_resize(pace->rests, pace->rest_count + 1, sizeof *pace->rests);
        pace->rests[pace->rest_count++] = (struct rest){now, took, now + rest};
    }
    return rest;
}

void pace_hold(struct pace *pace, int64_t until)
{
    pace->held_until = MAX(pace->held_until, until);
}

void pace_slow_down(struct pace *pace, const struct options *options)
{
    int64_t first = MAX(MIN(options->retry_delay / 2, SECOND), LEAST_PENALTY);
    pace->penalty = MIN(MAX(pace->penalty * 2, first), MIN(first * 16, MOST_PENALTY));
}

void pace_recover(struct pace *pace)
{
    pace->penalty = pace->penalty > LEAST_PENALTY ? pace->penalty * 2 / 3 : 0;
}

void pace_follow_settings(struct pace *pace, const struct options *options, int64_t crawl_delay)
{
    for (struct rest *rest = pace->rests; rest && rest < pace->rests + pace->rest_count; rest++)
        rest->until = rest->since + rest_after(pace, options, crawl_delay, rest->took);
}

void pace_free(struct pace *pace)
{
    free(pace->rests);
}
