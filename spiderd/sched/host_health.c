#include "spiderd/sched/host_health.h"

#include <stdlib.h>

#define MOST_BACKOFF (10 * MINUTE)
#define DEAD_FOR (5 * MINUTE)

enum {
    STRIKES = 2,         /* one request that hangs may be that page's own trouble */
    GATEWAY_STRIKES = 4, /* each from another URL */
    SILENCED_HOSTS = 2,  /* that make us suspect our own network */
    MORE_FOR_A_HOST = 3, /* tries, if it was answering */
    MORE_FOR_OUR_NETWORK = 3,
};

unsigned outage_patience(const struct spider *spider, const struct options *options, bool has_answered)
{
    if (!options->retries)
        return 0;
    return (unsigned)options->retries + (has_answered ? MORE_FOR_A_HOST : 0) +
           (spider->hosts_silenced >= SILENCED_HOSTS ? MORE_FOR_OUR_NETWORK : 0);
}

int64_t outage_backoff(const struct options *options, unsigned failures)
{
    return MAX(options->retry_delay, MIN(options->retry_delay << MIN(failures, 20), MOST_BACKOFF));
}

void outage_note_answer(const struct job *job)
{
    struct host *host = job->host;
    if (job->purpose == JOB_URL) {
        host->last_answered = job->id;
        host->gateway_strikes = 0; /* not after a probe, which the gateway may have answered by itself */
    }
    host->has_answered = host->spider->has_answer = true;
    host->spider->hosts_silenced = 0;
    host->strikes = 0;
}

/* A robots.txt that we have never had may be the one thing that the host does not answer. */
static void start_probing(struct host *host)
{
    struct url_entry entry;
    struct buf text = {0};
    if (!host->rules && host->last_answered)
        urls_need(spider_txn(host->spider), host->last_answered, &entry);
    else
        entry.url = url_of_robots(&text, str_of(host->origin));
    host_keep(job_new(host, JOB_PROBE, entry.url.text));
    buf_free(&text);
    host->is_probing = true;
    host->strikes = 0;
}

bool outage_note_silence(struct host *host, bool connected)
{
    if (host->is_probing || host->awaits_rules || host->obituary)
        return host->is_probing;
    host->strikes = (uint8_t)(connected ? host->strikes + 1 : STRIKES);
    if (host->strikes < STRIKES)
        return false;
    start_probing(host);
    host->spider->hosts_silenced += host->has_answered;
    return false;
}

bool outage_is_gateways(int status)
{
    return status == 502 || status == 504 || (status >= 520 && status <= 524); /* the last are Cloudflare's */
}

bool outage_note_gateway(const struct job *job)
{
    struct host *host = job->host;
    if (job->purpose != JOB_URL)
        return false;
    if (host->is_probing || host->awaits_rules || host->obituary)
        return host->is_probing;
    if (host->has_answered && !job->attempts && host->gateway_strikes < GATEWAY_STRIKES &&
        ++host->gateway_strikes == GATEWAY_STRIKES)
        start_probing(host);
    return false;
}

void outage_probe_failed(struct job *probe, enum reason reason, const char *detail)
{
    struct host *host = probe->host;
    const struct options *options = host_options(host);
    if (probe->attempts < outage_patience(host->spider, options, host->has_answered)) {
        probe->due = clock_now() + outage_backoff(options, probe->attempts++);
        host_keep(probe);
        return;
    }
    free(probe);
    host->is_probing = false;
    outage_give_up(host, reason, detail);
}

void outage_give_up(struct host *host, enum reason reason, const char *detail)
{
    size_t size = strlen(detail) + 1;
    struct obituary *obituary = mem_alloc(sizeof *obituary + size);
    *obituary = (struct obituary){reason, clock_now() + DEAD_FOR};
    memcpy(obituary->detail, detail, size);
    free(host->obituary);
    host->obituary = obituary;
    if (host->has_answered)
        log_event("%s has stopped answering (%s); its URLs fail until it is back", host->origin,
                  obituary->detail);
    host->has_answered = false;
}

const struct obituary *outage_obituary(struct host *host)
{
    if (host->obituary && clock_now() >= host->obituary->until) {
        free(host->obituary);
        host->obituary = NULL;
    }
    return host->obituary;
}
