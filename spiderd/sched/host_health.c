#include "spiderd/sched/host_health.h"

#include <stdlib.h>

#define MOST_BACKOFF (10 * MINUTE)
#define DEAD_FOR (5 * MINUTE)

enum {
    STRIKES = 2,           /* one request that hangs may be that page's own trouble */
    GATEWAY_STRIKES = 4,   /* each from another URL */
    SILENCED_ORIGINS = 2,  /* that make us suspect our own network */
    MORE_FOR_A_ORIGIN = 3, /* tries, if it was answering */
    MORE_FOR_OUR_NETWORK = 3,
};

unsigned host_health_patience(const struct spider *spider, const struct options *options, bool has_answered)
{
    if (!options->retries)
        return 0;
    return (unsigned)options->retries + (has_answered ? MORE_FOR_A_ORIGIN : 0) +
           (spider->origins_silenced >= SILENCED_ORIGINS ? MORE_FOR_OUR_NETWORK : 0);
}

int64_t host_health_backoff(const struct options *options, unsigned failures)
{
    return MAX(options->retry_delay, MIN(options->retry_delay << MIN(failures, 20), MOST_BACKOFF));
}

void host_health_note_answer(const struct job *job)
{
    struct origin *origin = job->origin;
    if (job->purpose == JOB_URL) {
        origin->last_answered = job->id;
        origin->gateway_strikes = 0; /* not after a probe, which the gateway may have answered by itself */
    }
    origin->has_answered = origin->spider->has_answer = true;
    origin->spider->origins_silenced = 0;
    origin->strikes = 0;
}

/* A robots.txt that we have never had may be the one thing that the host does not answer. */
static void start_probing(struct origin *origin)
{
    struct url_entry entry;
    struct buf text = {0};
    if (!origin->rules && origin->last_answered)
        urls_need(spider_txn(origin->spider), origin->last_answered, &entry);
    else
        entry.url = url_of_robots(&text, str_of(origin->name));
    origin_keep(job_new(origin, JOB_PROBE, entry.url.text));
    buf_free(&text);
    origin->is_probing = true;
    origin->strikes = 0;
}

bool host_health_note_silence(struct origin *origin, bool connected)
{
    if (origin->is_probing || origin->awaits_rules || origin->down_until)
        return origin->is_probing;
    origin->strikes = (uint8_t)(connected ? origin->strikes + 1 : STRIKES);
    if (origin->strikes < STRIKES)
        return false;
    start_probing(origin);
    origin->spider->origins_silenced += origin->has_answered;
    return false;
}

bool host_health_is_gateways(int status)
{
    return status == 502 || status == 504 || (status >= 520 && status <= 524); /* the last are Cloudflare's */
}

bool host_health_note_gateway(const struct job *job)
{
    struct origin *origin = job->origin;
    if (job->purpose != JOB_URL)
        return false;
    if (origin->is_probing || origin->awaits_rules || origin->down_until)
        return origin->is_probing;
    if (origin->has_answered && !job->attempts && origin->gateway_strikes < GATEWAY_STRIKES &&
        ++origin->gateway_strikes == GATEWAY_STRIKES)
        start_probing(origin);
    return false;
}

void host_health_probe_failed(struct job *probe, enum reason reason, const char *detail)
{
    struct origin *origin = probe->origin;
    const struct options *options = origin_options(origin);
    if (probe->attempts < host_health_patience(origin->spider, options, origin->has_answered)) {
        probe->due = clock_now() + host_health_backoff(options, probe->attempts++);
        origin_keep(probe);
        return;
    }
    free(probe);
    origin->is_probing = false;
    host_health_give_up(origin, reason, detail);
}

void host_health_give_up(struct origin *origin, enum reason reason, const char *detail)
{
    size_t size = strlen(detail) + 1;
    struct down_until *down_until = mem_alloc(sizeof *down_until + size);
    *down_until = (struct down_until){reason, clock_now() + DEAD_FOR};
    memcpy(down_until->detail, detail, size);
    free(origin->down_until);
    origin->down_until = down_until;
    if (origin->has_answered)
        log_event("%s has stopped answering (%s); its URLs fail until it is back", origin->name,
                  down_until->detail);
    origin->has_answered = false;
}

const struct down_until *host_health_down_until(struct origin *origin)
{
    if (origin->down_until && clock_now() >= origin->down_until->until) {
        free(origin->down_until);
        origin->down_until = NULL;
    }
    return origin->down_until;
}
