/* raw_http1 - one HTTP/1.1 exchange by hand, for a server whose answers libcurl refuses and a browser
 * accepts. libcurl still connects, tunnels and speaks TLS (CURLOPT_CONNECT_ONLY). */
#pragma once

#include <curl/curl.h>

#include "spiderd/spider.h"

struct raw_http1_reader {
    bool (*take)(void *context, struct str bytes); /* false if it wants no more */
    void (*done)(void *context, CURLcode code);    /* the last call; it closes the wire */
    void *context;
};

/* Sends `request`, which must last until the wire is closed, on the connection that `easy` has made. */
struct raw_http1 *raw_http1_open(struct spider *spider, CURL *easy, struct str request,
                                 struct raw_http1_reader reader);

/* Before the connection goes. `wire` may be NULL. */
void raw_http1_close(struct raw_http1 *raw_http1);
