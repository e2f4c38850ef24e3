#include "spiderd/fetch/raw_http1.h"

#include <stdlib.h>

#include "spiderd/fetch/http.h"

#define GLANCE (10 * MILLISECOND) /* at limit-rate, while it is exceeded */

struct raw_http1 {
    struct spider *spider;
    CURL *easy;
    curl_socket_t fd;
    struct event *event;
    struct str unsent;
    struct raw_http1_reader reader;
};

static void on_ready(evutil_socket_t fd, short what, void *context);

/* For the socket, or with no `events` until a time. */
static void await(struct raw_http1 *raw_http1, short events, int64_t until)
{
    event_assign(raw_http1->event, raw_http1->spider->events, events ? raw_http1->fd : -1, events, on_ready,
                 raw_http1);
    if (events)
        event_add(raw_http1->event, NULL);
    else
        spider_set_timer(raw_http1->event, until);
}

static CURLcode send_some(struct raw_http1 *raw_http1)
{
    size_t sent = 0;
    CURLcode code = curl_easy_send(raw_http1->easy, raw_http1->unsent.ptr, raw_http1->unsent.len, &sent);
    raw_http1->unsent = str_skip(raw_http1->unsent, sent);
    if (code != CURLE_OK && code != CURLE_AGAIN)
        return CURLE_SEND_ERROR;
    await(raw_http1, raw_http1->unsent.len ? EV_WRITE : EV_READ, 0);
    return CURLE_AGAIN;
}

/* One read at a time, so that other transfers get their turn. TLS may hold more, unknown to the socket. */
static CURLcode receive_some(struct raw_http1 *raw_http1)
{
    char bytes[16 * KIB];
    size_t len = 0;
    if (http_is_over_rate(raw_http1->spider->http)) {
        await(raw_http1, 0, clock_now() + GLANCE);
        return CURLE_AGAIN;
    }
    CURLcode code = curl_easy_recv(raw_http1->easy, bytes, sizeof bytes, &len);
    if (code != CURLE_OK && code != CURLE_AGAIN)
        return CURLE_RECV_ERROR;
    if (code == CURLE_OK &&
        (!len || !raw_http1->reader.take(raw_http1->reader.context, (struct str){bytes, len})))
        return CURLE_OK;
    await(raw_http1, code == CURLE_AGAIN ? EV_READ : 0, 0);
    return CURLE_AGAIN;
}

static void on_ready(evutil_socket_t fd, short what, void *context)
{
    struct raw_http1 *raw_http1 = context;
    (void)fd, (void)what;
    CURLcode code = raw_http1->unsent.len ? send_some(raw_http1) : receive_some(raw_http1);
    if (code != CURLE_AGAIN)
        raw_http1->reader.done(raw_http1->reader.context, code);
}

struct raw_http1 *raw_http1_open(struct spider *spider, CURL *easy, struct str request,
                                 struct raw_http1_reader reader)
{
    struct raw_http1 *raw_http1 = mem_alloc(sizeof *raw_http1);
    *raw_http1 =
        (struct raw_http1){spider, easy, .event = mem_check(evtimer_new(spider->events, on_ready, raw_http1)),
                           .unsent = request, .reader = reader};
    curl_easy_getinfo(easy, CURLINFO_ACTIVESOCKET, &raw_http1->fd);
    await(raw_http1, 0, 0);
    return raw_http1;
}

void raw_http1_close(struct raw_http1 *raw_http1)
{
    if (raw_http1)
        event_free(raw_http1->event);
    free(raw_http1);
}
