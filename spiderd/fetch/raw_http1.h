/* raw_http1 - the lenient client: one HTTP/1.1 exchange without libcurl's parser, for a server whose
 * responses libcurl refuses and a browser accepts. libcurl still connects, tunnels and speaks TLS
 * (CURLOPT_CONNECT_ONLY). */
#pragma once

#include <curl/curl.h>
#include <event2/event.h>

#include "spiderd/fetch/fetch_message.h"
#include "spiderd/fetch/throttle.h"

struct raw_http1_reader {
    /* False if it wants no more. It gets no bytes while limit-rate holds us back, which is no silence. */
    bool (*take)(void *context, struct str bytes);
    void (*done)(void *context, CURLcode code); /* the last call; it must call raw_http1_close() */
    void *context;
};

/* Sends `request` on the connection that `easy` has made, and gives `reader` the bytes that come back. */
struct raw_http1 *raw_http1_open(struct event_base *events, const struct throttle *throttle, CURL *easy,
                                 const struct fetch_request *request, struct raw_http1_reader reader);

/* Call this before the connection is closed. `raw_http1` may be NULL. */
void raw_http1_close(struct raw_http1 *raw_http1);
