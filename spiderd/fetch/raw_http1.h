/* wire - one HTTP/1.1 exchange by hand, for a server whose answers libcurl refuses and a browser accepts.
 * libcurl still connects, tunnels and speaks TLS (CURLOPT_CONNECT_ONLY). */
#pragma once

#include <curl/curl.h>

#include "spiderd/spider.h"

struct wire_reader {
    bool (*take)(void *context, struct str bytes); /* false if it wants no more */
    void (*done)(void *context, CURLcode code);    /* the last call; it closes the wire */
    void *context;
};

/* Sends `request`, which must last until the wire is closed, on the connection that `easy` has made. */
struct wire *wire_open(struct spider *spider, CURL *easy, struct str request, struct wire_reader reader);

/* Before the connection goes. `wire` may be NULL. */
void wire_close(struct wire *wire);
