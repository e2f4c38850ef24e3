/* multi - libcurl's sockets and timers on one event loop, held back by limit-rate.
 *
 * A multi handle costs more for each request the more connections it has, so origins are spread over many
 * small ones, called shards. */
#pragma once

#include <curl/curl.h>
#include <event2/event.h>

#include "base/list.h"
#include "spiderd/fetch/throttle.h"

struct multi_limits {
    size_t shards;
    size_t kept; /* a shard that has more connections than this closes its oldest idle ones */
};

/* A socket that is not read, or a transfer that is paused, until limit-rate allows more. Private. */
struct multi_hold {
    struct list node;
    struct shard *shard;
    CURL *easy; /* NULL for a socket */
};

/* `done` gets each transfer's CURLOPT_PRIVATE once libcurl has ended it. */
struct multi *multi_new(struct event_base *events, struct throttle *throttle,
                        void (*done)(void *transfer, CURLcode code));
void multi_free(struct multi *multi);

/* Call it before the first transfer, and also when the throttle's rate has changed. */
void multi_set_limits(struct multi *multi, struct multi_limits limits);

/* Transfers with the same `key` share connections. They begin at multi_start_added(). `hold` stands for
 * the transfer until it is removed. */
void multi_add(struct multi *multi, struct multi_hold *hold, CURL *easy, uint32_t key);
void multi_start_added(struct multi *multi);
void multi_remove(struct multi_hold *hold);

/* libcurl reads on for as long as a socket has more, so its write callback asks this first. If it is true,
 * the callback must pause the transfer, which is resumed in its turn. */
bool multi_holds_back(struct multi_hold *hold);

/* Until when we may have been holding the transfer back. Silence before then is not the server's fault. */
int64_t multi_held_until(const struct multi_hold *hold);
