/* host_health - what to do when a host, or our own network, stops answering.
 *
 * Trying each queued URL would spend all their retries on the same trouble. So the host's work stops, and one
 * URL that it has answered is asked for with back-off. If that is never answered, the host is dead for a
 * while, and its URLs fail at once, for the next run to try again. When several hosts go silent and none
 * answers, the fault is likely ours, and everything gets more patience. */
#pragma once

#include "spiderd/sched/origin.h"

struct down_until {
    enum reason reason;
    int64_t until;
    char detail[];
};

/* How many times to try again. */
unsigned host_health_patience(const struct spider *spider, const struct options *options, bool has_answered);

/* The wait after so many earlier failures. */
int64_t host_health_backoff(const struct options *options, unsigned failures);

void host_health_note_answer(const struct job *job);

/* After a request that got no answer. Returns whether the host was known to be down already. */
bool host_health_note_silence(struct origin *origin, bool connected);

/* Whether a gateway says by this status that the server behind it gave no answer. */
bool host_health_is_gateways(int status);

/* After such a status. Returns whether the host was known to be down already. */
bool host_health_note_gateway(const struct job *job);

/* Takes a probe that got no answer, and sends it again or gives the host up. */
void host_health_probe_failed(struct job *probe, enum reason reason, const char *detail);

void host_health_give_up(struct origin *origin, enum reason reason, const char *detail);

/* Why the host is dead, or NULL. */
const struct down_until *host_health_down_until(struct origin *origin);
