/* transfer - one request and its response, through libcurl or the lenient client. Private to this folder. */
#pragma once

#include <event2/event_struct.h>

#include "spiderd/fetch/easy.h"
#include "spiderd/fetch/multi.h"
#include "spiderd/fetch/tls.h"
#include "web/http/framing.h"

struct transfer;

/* The transfers of one event loop, and what they share. */
struct transfers {
    struct event_base *events;
    struct throttle *throttle;
    struct multi *multi;
    struct tls tls;
    struct coding *coding;
    struct list active;
    size_t count;
    void (*ended)(void *context, struct transfer *transfer);
    void *context;
};

struct transfer {
    struct list node;
    struct fetch_request request; /* points only into `texts` */
    struct fetch_response response;
    void (*done)(void *context, struct fetch_response *response); /* these two are fetch_start()'s */
    void *context;

    struct transfers *transfers;
    struct easy easy;
    struct multi_hold hold;
    struct tls_handshake handshake;
    struct raw_http1 *raw_http1;
    struct framing framing;
    bool is_framed;          /* `framing` finds the end of the body, rather than libcurl */
    enum fetch_fault cutoff; /* why we have ended it ourselves, or FETCH_OK */
    struct event timer;
    int64_t began, heard_at;
    char message[CURL_ERROR_SIZE]; /* libcurl's; only ever shown */
    char texts[];
};

/* `ended` takes over each transfer once its response is complete. */
struct transfers *transfers_new(struct event_base *events, struct throttle *throttle,
                                void (*ended)(void *context, struct transfer *transfer), void *context);
void transfers_cancel(struct transfers *transfers);
void transfers_free(struct transfers *transfers);

/* Copies the request. A transfer belongs to no event loop before it begins, nor after it has ended. */
struct transfer *transfer_new(const struct fetch_request *request, struct download_pool *downloads);
void transfer_begin(struct transfers *transfers, struct transfer *transfer);
void transfer_free(struct transfer *transfer);

/* Whether the lenient client can make this request. It cannot ask a proxy for an http URL. */
static inline bool transfer_has_direct_line(const struct transfer *transfer)
{
    return !transfer->request.endpoint.proxy || url_is_https(&transfer->request.url);
}

/* Whether it could be sent a second time, by the lenient client. A POST must not be. */
static inline bool transfer_could_be_lenient(const struct transfer *transfer)
{
    struct str method = str_of(transfer->request.method);
    return transfer_has_direct_line(transfer) &&
           (str_equal(method, STR("GET")) || str_equal(method, STR("HEAD")));
}

static inline bool transfer_is_http2(const struct transfer *transfer)
{
    return !transfer->raw_http1 && str_starts(buf_str(&transfer->response.head), STR("HTTP/2 "));
}
