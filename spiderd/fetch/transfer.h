/* transfer - one request and its response, through libcurl or the lenient client. Private to this folder. */
#pragma once

#include <event2/event_struct.h>

#include "spiderd/fetch/easy.h"
#include "spiderd/fetch/multi.h"
#include "spiderd/fetch/tls.h"
#include "web/http/framing.h"

struct transfer;

/* What the transfers of all threads share. */
struct transfers_shared {
    struct throttle throttle;
    struct download_pool downloads;
    struct trust *trust;
    _Atomic size_t count;

    /* Takes over each transfer once its response is complete, in the thread that ran it. */
    void (*ended)(struct transfers_shared *shared, struct transfer *transfer);
};

/* The transfers of one event loop. */
struct transfers {
    struct event_base *events;
    struct transfers_shared *shared;
    struct multi *multi;
    struct tls *tls;
    struct coding *coding;
    struct list active;
};

struct transfer {
    struct list node;
    struct fetch_request request; /* points only into `texts` */
    struct fetch_response response;
    void (*done)(void *context, struct fetch_response *response); /* these two are fetch_start()'s */
    void *context;
    uint32_t lane;
    _Atomic uint64_t cancel_below; /* the caller's mark: cancel it if its body is smaller than this */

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

struct transfers *transfers_new(struct event_base *events, struct transfers_shared *shared);
void transfers_free(struct transfers *transfers);

/* The first ends them before it returns, and the second from the event loop. That one looks for marks because
 * a message could not name a transfer: it may have been freed by the time that the message arrives. */
void transfers_cancel_all(struct transfers *transfers);
void transfers_cancel_marked(struct transfers *transfers);

/* Copies the request. A transfer belongs to no event loop before it begins, nor after it has ended. */
struct transfer *transfer_new(const struct fetch_request *request, struct download_pool *downloads);
void transfer_begin(struct transfers *transfers, struct transfer *transfer);
void transfer_free(struct transfer *transfer);

/* The lenient client cannot ask a proxy for an http URL, nor answer a Digest challenge. */
static inline bool transfer_suits_lenient(const struct transfer *transfer)
{
    const struct fetch_request *request = &transfer->request;
    return (!request->endpoint.proxy || url_is_https(&request->url)) && !request->uses_digest;
}

static inline bool transfer_could_be_lenient(const struct transfer *transfer)
{
    return transfer_suits_lenient(transfer) && fetch_request_is_safe(&transfer->request);
}

static inline bool transfer_is_http2(const struct transfer *transfer)
{
    return !transfer->raw_http1 && str_starts(buf_str(&transfer->response.head), STR("HTTP/2 "));
}
