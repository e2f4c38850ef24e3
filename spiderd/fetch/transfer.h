/* transfer - one attempt at a job, from its request to the end of its response. outcome.c takes it from
 * there. */
#pragma once

#include <curl/curl.h>

#include "spiderd/fetch/download.h"
#include "spiderd/fetch/http.h"
#include "spiderd/jobs/request.h"
#include "web/http/framing.h"

struct endpoint {
    const char *proxy; /* or NULL */
    bool has_address;  /* unless a proxy resolves the name */
    struct address address;
    uint8_t choice; /* which of the server's it is */
};

/* Why we ended it ourselves. */
enum cutoff { CUTOFF_NONE, CUTOFF_SIZE, CUTOFF_MAX_TIME, CUTOFF_SILENCE, CUTOFF_HEAD };

struct transfer {
    struct job *job;
    struct endpoint endpoint; /* once it has begun, `proxy` only tells whether there is one */
    struct request request;
    struct buf head;
    bool has_head;  /* all of the final one */
    bool is_framed; /* by `framing`, rather than by curl */
    struct download body;
    int64_t began, began_wall;
    CURLcode code;
    enum cutoff cutoff;
    bool connected;
    long os_error;
    char error[CURL_ERROR_SIZE];

    /* Private. */
    struct list node;
    struct transfers *pool;
    CURL *easy;
    struct framing framing;
    struct str lenient; /* the request, if it is to go on a wire */
    struct raw_http1 *raw_http1;
    struct hold hold;
    struct ip_limit *ip_limit;
    struct section_quota *section_quota;
    struct event *timer;
    int64_t heard_at, timeout, max_time, max_size;
    bool ignores_robots;
    struct curl_slist connect_to;
    char connect_to_text[ADDRESS_TEXT_SIZE + 8];
};

struct transfers *transfers_new(struct spider *spider);

/* Takes over the job. */
void transfer_begin(struct transfers *pool, struct job *job, const struct endpoint *endpoint);

/* Whether its job could go by hand: a proxy takes plain HTTP only from curl. */
bool transfer_could_be_lenient(const struct transfer *transfer);

/* For http_new(). */
void transfer_done(void *context, CURLcode code);

size_t transfer_count(const struct transfers *pool);

/* Ends them all with no result. Their hosts keep the jobs. */
void transfer_drop_all(struct transfers *pool);
