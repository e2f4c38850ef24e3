#include "cli/serve/report.h"

#include "base/json.h"

#define SHORTEST_REST (SECOND / 2)

enum { REST_PER_WORK = 9 };

static void keep(void *context, bool succeeded, struct str output)
{
    struct report_cache *cache = context;
    cache->output.len = 0;
    buf_add(&cache->output, output);
    cache->working = false;
    cache->failed = !succeeded;
    cache->ended = clock_now();
}

static bool is_current(const struct report_cache *cache, const struct totals *now)
{
    return cache->ended && !cache->working && !cache->failed && memcmp(&cache->totals, now, sizeof *now) == 0;
}

/* When the crawl has just finished, scan again at once: the core is free, and the reader wants the final
 * result. */
static bool has_rested(const struct report_cache *cache, const struct totals *now)
{
    int64_t rest = MAX(SHORTEST_REST, REST_PER_WORK * (cache->ended - cache->began));
    return !cache->ended || (now->finished && !cache->totals.finished) || clock_now() >= cache->ended + rest;
}

static void begin(struct report_cache *cache, struct jobs *jobs, job_work *scan, const struct totals *now)
{
    struct error error;
    cache->totals = *now;
    cache->began = clock_now();
    cache->working = true;
    if (!job_start(jobs, (struct job_plan){scan, .in_background = true, .done = keep, .context = cache},
                   &error))
        keep(cache, false, str_of(error.text));
}

void report_get(struct report_cache *cache, struct jobs *jobs, job_work *scan, const struct totals *now,
                struct buf *out)
{
    if (!cache->working && !is_current(cache, now) && has_rested(cache, now))
        begin(cache, jobs, scan, now);
    json_open(out, NULL, '{');
    json_add_raw(out, "result", cache->ended && !cache->failed ? buf_str(&cache->output) : STR("null"));
    json_add_text_or_null(out, "error", cache->failed ? buf_str(&cache->output) : STR(""));
    json_add_bool(out, "working", cache->working);
    json_add_bool(out, "current", is_current(cache, now));
    json_close(out, '}');
}

void report_free(struct report_cache *cache)
{
    buf_free(&cache->output);
}
