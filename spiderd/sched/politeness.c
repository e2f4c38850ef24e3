#include "spiderd/sched/politeness.h"

#include <stdlib.h>

#define LEAST_PENALTY (10 * MILLISECOND)
#define MOST_PENALTY MINUTE

/* So that one long download does not put a host to sleep for hours. */
#define MOST_BY_FACTOR (5 * MINUTE)

static int64_t rest_after(const struct politeness *politeness, const struct options *options,
                          int64_t crawl_delay, int64_t took)
{
    int64_t delay = politeness->on_loopback && !options_given(options, OPTION_delay) ? 0 : options->delay;
    int64_t by_factor = (int64_t)MIN(options->delay_factor * (double)took, (double)MOST_BY_FACTOR);
    return MAX(delay ? MAX(delay, by_factor) : 0, MAX(crawl_delay, politeness->penalty));
}

/* Drops the rests that are over, and returns the end of the first of the others. */
static int64_t prune(struct politeness *politeness, int64_t now)
{
    int64_t first = UNLIMITED;
    for (uint32_t i = 0; i < politeness->rest_count;) {
        if (politeness->rests[i].until <= now) {
            politeness->rests[i] = politeness->rests[--politeness->rest_count];
        } else {
            first = MIN(first, politeness->rests[i].until);
            i++;
        }
    }
    return first;
}

int64_t politeness_next(struct politeness *politeness, const struct options *options, int64_t crawl_delay,
                        int64_t now)
{
    int64_t places = crawl_delay || politeness->penalty ? 1 : options->per_host;
    if (politeness->in_flight >= places)
        return POLITENESS_WHEN_ONE_ENDS;
    if (now < politeness->held_until)
        return politeness->held_until;
    int64_t first = prune(politeness, now);
    return politeness->in_flight + politeness->rest_count < places ? POLITENESS_NOW : first;
}

void politeness_begin(struct politeness *politeness)
{
    politeness->in_flight++;
}

static void add_rest(struct politeness *politeness, struct rest rest)
{
    politeness->rests = mem_resize(politeness->rests, politeness->rest_count + 1, sizeof *politeness->rests);
    politeness->rests[politeness->rest_count++] = rest;
}

int64_t politeness_end(struct politeness *politeness, const struct options *options, int64_t crawl_delay,
                       int64_t took, int64_t now)
{
    politeness->in_flight--;
    int64_t rest = rest_after(politeness, options, crawl_delay, took);
    if (rest)
        add_rest(politeness, (struct rest){now, took, now + rest});
    return rest;
}

void politeness_rest_all(struct politeness *politeness, const struct options *options, int64_t since,
                         int64_t until)
{
    while (politeness->in_flight + politeness->rest_count < options->per_host)
        add_rest(politeness, (struct rest){since, .until = until});
}

int64_t politeness_rested_at(const struct politeness *politeness)
{
    int64_t last = politeness->held_until;
    for (uint32_t i = 0; i < politeness->rest_count; i++)
        last = MAX(last, politeness->rests[i].until);
    return last;
}

void politeness_hold(struct politeness *politeness, int64_t until)
{
    politeness->held_until = MAX(politeness->held_until, until);
}

void politeness_slow_down(struct politeness *politeness, const struct options *options)
{
    int64_t first = MAX(MIN(options->retry_delay / 2, SECOND), LEAST_PENALTY);
    politeness->penalty = MIN(MAX(politeness->penalty * 2, first), MIN(first * 16, MOST_PENALTY));
}

void politeness_recover(struct politeness *politeness)
{
    politeness->penalty = politeness->penalty > LEAST_PENALTY ? politeness->penalty * 2 / 3 : 0;
}

void politeness_follow_settings(struct politeness *politeness, const struct options *options,
                                int64_t crawl_delay)
{
    for (struct rest *rest = politeness->rests; rest && rest < politeness->rests + politeness->rest_count;
         rest++)
        rest->until = rest->since + rest_after(politeness, options, crawl_delay, rest->took);
}

void politeness_free(struct politeness *politeness)
{
    free(politeness->rests);
}
