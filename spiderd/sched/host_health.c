#include "spiderd/sched/host_health.h"

#include <stdlib.h>

#define DOWNTIME (5 * MINUTE)

enum {
    STRIKES = 2,           /* one request that hangs may be that page's own trouble */
    GATEWAY_STRIKES = 4,   /* each from another URL */
    SILENCED_ORIGINS = 2,  /* that make us suspect our own network */
    MORE_IF_ANSWERING = 3, /* retries, for an origin that has answered before */
    MORE_FOR_OUR_NETWORK = 3,
};

unsigned host_health_patience(const struct network_health *network, const struct options *options,
                              bool has_answered)
{
    if (!options->retries)
        return 0;
    return (unsigned)options->retries + (has_answered ? MORE_IF_ANSWERING : 0) +
           (network->silenced >= SILENCED_ORIGINS ? MORE_FOR_OUR_NETWORK : 0);
}

void host_health_note_answer(struct host_health *health, struct network_health *network, bool is_page)
{
    if (is_page)
        health->gateway_strikes = 0;
    health->strikes = 0;
    health->has_answered = true;
    *network = (struct network_health){.has_answer = true};
}

static enum health_verdict suspect(struct host_health *health)
{
    health->is_suspect = true;
    health->strikes = 0;
    return HEALTH_PROBE;
}

enum health_verdict host_health_note_silence(struct host_health *health, struct network_health *network,
                                             bool connected)
{
    if (health->is_suspect)
        return HEALTH_OUTAGE;
    if (health->downtime || (connected && ++health->strikes < STRIKES))
        return HEALTH_OWN_FAULT;
    network->silenced += health->has_answered;
    return suspect(health);
}

bool host_health_is_gateway_error(int status)
{
    return status == 502 || status == 504 || (status >= 520 && status <= 524); /* the last are Cloudflare's */
}

enum health_verdict host_health_note_gateway_error(struct host_health *health, bool is_retry)
{
    if (health->is_suspect)
        return HEALTH_OUTAGE;
    if (health->downtime || !health->has_answered || is_retry || health->gateway_strikes == GATEWAY_STRIKES)
        return HEALTH_OWN_FAULT;
    return ++health->gateway_strikes == GATEWAY_STRIKES ? suspect(health) : HEALTH_OWN_FAULT;
}

bool host_health_is_hopeless(const struct host_health *health, const struct network_health *network,
                             bool was_refused)
{
    return !health->has_answered && !network->silenced && (was_refused || !network->has_answer);
}

void host_health_end_probe(struct host_health *health)
{
    health->is_suspect = false;
}

bool host_health_give_up(struct host_health *health, enum reason reason, const char *detail, int64_t now)
{
    size_t size = strlen(detail) + 1;
    struct downtime *downtime = mem_alloc(sizeof *downtime + size);
    *downtime = (struct downtime){reason, now + DOWNTIME};
    memcpy(downtime->detail, detail, size);
    free(health->downtime);
    health->downtime = downtime;
    bool was_answering = health->has_answered;
    health->has_answered = false;
    return was_answering;
}

const struct downtime *host_health_downtime(struct host_health *health, int64_t now)
{
    if (health->downtime && now >= health->downtime->until)
        host_health_end_downtime(health);
    return health->downtime;
}

void host_health_end_downtime(struct host_health *health)
{
    free(health->downtime);
    health->downtime = NULL;
}
