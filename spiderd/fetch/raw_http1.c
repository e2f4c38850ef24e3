#include "spiderd/fetch/raw_http1.h"

#include <stdlib.h>

#include "spiderd/fetch/http.h"

#define GLANCE (10 * MILLISECOND) /* at limit-rate, while it is exceeded */

struct wire {
    struct spider *spider;
    CURL *easy;
    curl_socket_t fd;
    struct event *event;
    struct str unsent;
    struct wire_reader reader;
};

static void on_ready(evutil_socket_t fd, short what, void *context);

/* For the socket, or with no `events` until a time. */
static void await(struct wire *wire, short events, int64_t until)
{
    event_assign(wire->event, wire->spider->events, events ? wire->fd : -1, events, on_ready, wire);
    if (events)
        event_add(wire->event, NULL);
    else
        spider_set_timer(wire->event, until);
}

static CURLcode send_some(struct wire *wire)
{
    size_t sent = 0;
    CURLcode code = curl_easy_send(wire->easy, wire->unsent.ptr, wire->unsent.len, &sent);
    wire->unsent = str_skip(wire->unsent, sent);
    if (code != CURLE_OK && code != CURLE_AGAIN)
        return CURLE_SEND_ERROR;
    await(wire, wire->unsent.len ? EV_WRITE : EV_READ, 0);
    return CURLE_AGAIN;
}

/* One read at a time, so that other transfers get their turn. TLS may hold more, unknown to the socket. */
static CURLcode receive_some(struct wire *wire)
{
    char bytes[16 * KIB];
    size_t len = 0;
    if (http_is_over_rate(wire->spider->http)) {
        await(wire, 0, clock_now() + GLANCE);
        return CURLE_AGAIN;
    }
    CURLcode code = curl_easy_recv(wire->easy, bytes, sizeof bytes, &len);
    if (code != CURLE_OK && code != CURLE_AGAIN)
        return CURLE_RECV_ERROR;
    if (code == CURLE_OK && (!len || !wire->reader.take(wire->reader.context, (struct str){bytes, len})))
        return CURLE_OK;
    await(wire, code == CURLE_AGAIN ? EV_READ : 0, 0);
    return CURLE_AGAIN;
}

static void on_ready(evutil_socket_t fd, short what, void *context)
{
    struct wire *wire = context;
    (void)fd, (void)what;
    CURLcode code = wire->unsent.len ? send_some(wire) : receive_some(wire);
    if (code != CURLE_AGAIN)
        wire->reader.done(wire->reader.context, code);
}

struct wire *wire_open(struct spider *spider, CURL *easy, struct str request, struct wire_reader reader)
{
    struct wire *wire = mem_alloc(sizeof *wire);
    *wire = (struct wire){spider, easy, .event = mem_check(evtimer_new(spider->events, on_ready, wire)),
                          .unsent = request, .reader = reader};
    curl_easy_getinfo(easy, CURLINFO_ACTIVESOCKET, &wire->fd);
    await(wire, 0, 0);
    return wire;
}

void wire_close(struct wire *wire)
{
    if (wire)
        event_free(wire->event);
    free(wire);
}
