/* http - libcurl's sockets and timers on our event loop, with limit-rate, within the limit on descriptors.
 *
 * One multi handle costs more for each request the more connections it has, so hosts are spread over many
 * small ones. */
#pragma once

#include <curl/curl.h>

#include "spiderd/spider.h"

/* `done` gets each transfer's CURLOPT_PRIVATE once curl has ended it. */
struct http *http_new(struct spider *spider, void (*done)(void *transfer, CURLcode code));
void http_follow_settings(struct http *http);

/* How many transfers may be in flight: `connections`, if there are descriptors for that. */
size_t http_connections(const struct http *http);

/* Transfers with the same `key` share connections. They begin at http_start_added(). */
struct shard *http_add(struct http *http, CURL *easy, uint32_t key);
void http_start_added(struct http *http);
void http_remove(struct shard *shard, CURL *easy);

/* Counts bytes against limit-rate. While that is exceeded, no socket is read. */
void http_count_bytes(struct http *http, size_t bytes);
bool http_is_over_rate(const struct http *http);
size_t http_throttled(const struct http *http);

/* Until when silence on this shard may have been our own doing. */
int64_t http_held_until(const struct shard *shard);
