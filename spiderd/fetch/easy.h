/* easy - a request in libcurl's terms: the options of its easy handle. */
#pragma once

#include <curl/curl.h>

#include "spiderd/fetch/fetch_message.h"

struct easy {
    CURL *curl;
    struct curl_slist *headers, *connect_to;
};

/* `request` must last until easy_close(), and have a NUL after each of its texts. */
void easy_open(struct easy *easy, const struct fetch_request *request);
void easy_close(struct easy *easy);
