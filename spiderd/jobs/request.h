/* request - the headers of one request, as curl is to send them and as the store may keep them. */
#pragma once

#include <curl/curl.h>

#include "spiderd/jobs/secrets.h"

/* All zeros is ready for use, and it keeps its memory for the next request. */
struct request {
    struct buf stored;        /* the head, without the user's headers, credentials and cookies */
    struct curl_slist *lines; /* valid until it is built again */

    /* Private. */
    struct buf text, value;
    struct curl_slist *nodes;
    size_t count, capacity;
};

void request_build(struct request *request, const struct job *job, const struct secrets *secrets);

/* The whole of a request that has been built, as it goes on the wire. Valid until it is built again. */
struct str request_text(struct request *request, const struct job *job, const struct secrets *secrets);
void request_free(struct request *request);
