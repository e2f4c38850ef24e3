/* host_health - notice when an origin, or our own network, has stopped answering.
 *
 * Trying each queued URL would spend all their retries on the same trouble. So the origin becomes suspect:
 * its work stops, and the caller probes it with one URL. If the probe is never answered, the origin is down
 * for five minutes, in which its URLs fail at once and are left for the next run. When several origins go
 * silent and none answers, the fault is probably ours, and every request gets more tries. */
#pragma once

#include "conf/options.h"
#include "web/reason.h"

/* All zeros is an origin that has not been asked yet. */
struct host_health {
    bool has_answered;
    bool is_suspect; /* from the verdict HEALTH_PROBE until host_health_end_probe() */
    uint8_t strikes, gateway_strikes;
    struct downtime {
        enum reason reason;
        int64_t until;
        char detail[];
    } * downtime;
};

/* What all origins together say about our own network. */
struct network_health {
    bool has_answer;   /* from any origin, in this run */
    unsigned silenced; /* origins that have stopped answering since the last answer from any */
};

enum health_verdict {
    HEALTH_OWN_FAULT, /* as far as we know, only this request has failed */
    HEALTH_PROBE,     /* the same, but the origin is now suspect, and the caller must probe it */
    HEALTH_OUTAGE,    /* the origin was suspect already, so the failure does not count against the URL */
};

/* How many retries to give a request that all the work of an origin waits for. */
unsigned host_health_patience(const struct network_health *network, const struct options *options,
                              bool has_answered);

/* After any answer but a gateway's error. Only the answer to a page shows that the server behind a gateway is
 * up, since the gateway may serve a probe from its cache. */
void host_health_note_answer(struct host_health *health, struct network_health *network, bool is_page);

/* After a request for a page that got no answer. */
enum health_verdict host_health_note_silence(struct host_health *health, struct network_health *network,
                                             bool connected);

/* Whether this status is a gateway's way to say that the server behind it gave no answer. */
bool host_health_is_gateway_error(int status);

/* After a page got such a status. Retries of one URL are no evidence against the origin. */
enum health_verdict host_health_note_gateway_error(struct host_health *health, bool is_retry);

/* Whether a connection that could not be made is not worth trying again: the origin has never answered, and
 * nothing listens there or no origin at all can be reached. */
bool host_health_is_hopeless(const struct host_health *health, const struct network_health *network,
                             bool was_refused);

void host_health_end_probe(struct host_health *health);

/* Takes the origin to be down from `now`. Returns whether it had been answering. */
bool host_health_give_up(struct host_health *health, enum reason reason, const char *detail, int64_t now);

/* Why the origin is down, or NULL if it is not. */
const struct downtime *host_health_downtime(struct host_health *health, int64_t now);

/* Ends a downtime early. Call it also before the struct is freed. */
void host_health_end_downtime(struct host_health *health);
