#include "spiderd/fetch/raw_http1.h"

#include <openssl/evp.h>
#include <stdlib.h>

#include "spiderd/fetch/events.h"

#define THROTTLE_POLL (10 * MILLISECOND) /* how often to look whether limit-rate allows more */

struct raw_http1 {
    struct event_base *events;
    const struct throttle *throttle;
    CURL *easy;
    curl_socket_t fd;
    struct event *event;
    struct buf request;
    struct str unsent;
    struct raw_http1_reader reader;
};

static void on_ready(evutil_socket_t fd, short what, void *context);

/* Waits for `events` on the socket, or if there are none, until a time. */
static void await(struct raw_http1 *raw_http1, short events, int64_t until)
{
    event_assign(raw_http1->event, raw_http1->events, events ? raw_http1->fd : -1, events, on_ready,
                 raw_http1);
    if (events)
        event_add(raw_http1->event, NULL);
    else
        events_set_timer(raw_http1->event, until);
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

/* One read at a time, so that other transfers get their turn. TLS may have buffered more than the
 * socket shows, so after a read that brought something the next one does not wait for the socket. */
static CURLcode receive_some(struct raw_http1 *raw_http1)
{
    char bytes[16 * KIB];
    size_t len = 0;
    if (throttle_is_over(raw_http1->throttle)) {
        raw_http1->reader.take(raw_http1->reader.context, STR(""));
        await(raw_http1, 0, clock_now() + THROTTLE_POLL);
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

static bool has_header(const struct fetch_request *request, struct str name)
{
    for (struct str rest = request->headers; rest.len;) {
        struct str line = str_cut(&rest, '\n');
        if (str_equal_nocase(str_cut(&line, ':'), name))
            return true;
    }
    return false;
}

static void add_basic_login(struct buf *out, const struct fetch_request *request)
{
    struct buf login = {0};
    buf_printf(&login, "%s:%s", request->user, request->password ? request->password : "");
    buf_add(out, STR("Authorization: Basic "));
    uint8_t *room = (uint8_t *)buf_reserve(out, 2 * login.len + 4);
    out->len += (size_t)EVP_EncodeBlock(room, (const uint8_t *)login.ptr, (int)login.len);
    buf_add(out, STR("\r\n"));
    buf_free(&login);
}

static void write_request(struct buf *out, const struct fetch_request *request)
{
    buf_printf(out, "%s %.*s HTTP/1.1\r\n", request->method, STR_ARG(url_path_and_query(&request->url)));
    if (!has_header(request, STR("Host")))
        buf_printf(out, "Host: %.*s\r\n", STR_ARG(url_host(&request->url)));
    if (request->user && !has_header(request, STR("Authorization")))
        add_basic_login(out, request);
    for (struct str rest = request->headers; rest.len;) {
        struct str line = str_trim(str_cut(&rest, '\n'));
        if (str_find_char(line, ':') < line.len - 1) /* it has a value */
            buf_printf(out, "%.*s\r\n", STR_ARG(line));
    }
    if (fetch_request_has_body(request))
        buf_printf(out, "Content-Length: %zu\r\n", request->body.len);
    buf_add(out, STR("Connection: close\r\n\r\n"));
    buf_add(out, request->body);
}

struct raw_http1 *raw_http1_open(struct event_base *events, const struct throttle *throttle, CURL *easy,
                                 const struct fetch_request *request, struct raw_http1_reader reader)
{
    struct raw_http1 *raw_http1 = mem_alloc(sizeof *raw_http1);
    *raw_http1 = (struct raw_http1){events, throttle, easy, .reader = reader};
    raw_http1->event = mem_check(evtimer_new(events, on_ready, raw_http1));
    write_request(&raw_http1->request, request);
    raw_http1->unsent = buf_str(&raw_http1->request);
    curl_easy_getinfo(easy, CURLINFO_ACTIVESOCKET, &raw_http1->fd);
    await(raw_http1, 0, 0);
    return raw_http1;
}

void raw_http1_close(struct raw_http1 *raw_http1)
{
    if (!raw_http1)
        return;
    event_free(raw_http1->event);
    buf_free(&raw_http1->request);
    free(raw_http1);
}
