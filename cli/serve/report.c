#include "cli/serve/report.h"

#include "base/human.h"
#include "base/json.h"
#include "store/damage.h"

#define SHORTEST_REST (SECOND / 2)

enum { REST_PER_WORK = 9, ROWS_PER_TRANSACTION = 10000 };

static void keep(void *context, bool succeeded, struct str output)
{
    struct report_cache *cache = context;
    cache->output.len = 0;
    buf_add(&cache->output, output);
    cache->working = false;
    cache->failed = !succeeded;
    cache->ended = clock_now();
    cache->output_began = cache->began;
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
                struct listing_page page, struct buf *out)
{
    if (!cache->working && !is_current(cache, now) && has_rested(cache, now))
        begin(cache, jobs, scan, now);
    json_open(out, NULL, '{');
    listing_add_page(out, cache->ended && !cache->failed ? buf_str(&cache->output) : STR("null"), page);
    json_add_text_or_null(out, "error", cache->failed ? buf_str(&cache->output) : STR(""));
    json_add_bool(out, "working", cache->working);
    json_add_bool(out, "current", is_current(cache, now));
    json_add_real(out, "age", cache->ended ? (double)(clock_now() - cache->output_began) / SECOND : 0);
    json_close(out, '}');
}

void report_free(struct report_cache *cache)
{
    buf_free(&cache->output);
}

void report_breathe(struct txn *txn, uint64_t id)
{
    if (id % ROWS_PER_TRANSACTION == 0)
        store_renew(txn);
}

void report_add_remarks(struct buf *out, struct remarks *remarks)
{
    if (damage_count())
        remarks_add(remarks, "gap",
                    "damaged parts of the store (%s) were passed over; `ringcrawl check` names them",
                    human_count(damage_count()).text);
    remarks_add_json(out, "remarks", remarks);
    remarks_free(remarks);
}
