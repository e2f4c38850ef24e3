/* http - libcurl's sockets and timers on our event loop, with limit-rate, within the limit on descriptors.
 *
 * One multi handle costs more for each request the more connections it has, so hosts are spread over many
 * small ones. */
#pragma once

#include <curl/curl.h>

#include "spiderd/spider.h"

/* A socket that is not read, or a transfer that is paused, until limit-rate allows more. Private. */
struct hold {
    struct list node;
    struct shard *shard;
    CURL *easy; /* NULL for a socket */
};

/* `done` gets each transfer's CURLOPT_PRIVATE once curl has ended it. */
struct http *http_new(struct spider *spider, void (*done)(void *transfer, CURLcode code));
void http_follow_settings(struct http *http);

/* How many transfers may be in flight: `connections`, if there are descriptors for that. */
size_t http_connections(const struct http *http);

/* Transfers with the same `key` share connections. They begin at http_start_added(). `hold` stands for
 * the transfer until it is removed. */
void http_add(struct http *http, struct hold *hold, CURL *easy, uint32_t key);
void http_start_added(struct http *http);
void http_remove(struct hold *hold);

/* Counts bytes against limit-rate. While that is exceeded, no socket is read. */
void http_count_bytes(struct http *http, size_t bytes);
bool http_is_over_rate(const struct http *http);
size_t http_throttled(const struct http *http);

/* curl reads on for as long as a socket has more, so its write callback asks this first. If it is true, the
 * callback must pause the transfer, which is resumed in its turn. */
bool http_holds_back(struct hold *hold);

/* Until when a transfer's silence may have been our own doing. */
int64_t http_held_until(const struct hold *hold);
