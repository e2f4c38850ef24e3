#include "spiderd/fetch/transfer.h"

#include <stdlib.h>

#include "base/hook.h"
#include "spiderd/fetch/diagnosis.h"
#include "spiderd/fetch/events.h"
#include "spiderd/fetch/raw_http1.h"
#include "web/http/coding.h"
#include "web/http/headers.h"

enum { BUFFERS = 24 * MIB }; /* a new transfer's receive buffer is its share of this */

static void hear(struct transfer *transfer, size_t bytes)
{
    transfer->heard_at = clock_now();
    throttle_count(&transfer->transfers->shared->throttle, bytes);
}

/* What a callback returns to libcurl for `len` bytes. An error would end the transfer, but some versions of
 * libcurl then fail the other streams of an HTTP/2 connection too. Such a transfer is ended by its timer. */
static size_t answer(struct transfer *transfer, size_t len, bool wants_more)
{
    if (wants_more)
        return len;
    if (!transfer_is_http2(transfer) || !transfer->cutoff)
        return 0;
    event_active(&transfer->timer, EV_TIMEOUT, 0);
    return len;
}

/* Whether the head is a Digest challenge, which libcurl may answer within the same transfer. */
static bool is_challenge(const struct transfer *transfer)
{
    return transfer->request.uses_digest && headers_status(buf_str(&transfer->response.head)) == 401;
}

/* False if the body is not wanted. */
static bool take_head(struct transfer *transfer)
{
    const struct fetch_request *request = &transfer->request;
    transfer->response.has_head = true;
    if (request->wants_body && !is_challenge(transfer) &&
        !request->wants_body(buf_str(&transfer->response.head), request->wants_body_argument))
        transfer->cutoff = FETCH_UNWANTED;
    return !transfer->cutoff;
}

/* Whether versions of libcurl differ on this next line of a head: an odd length or coding, or a line that is
 * folded onto the status line. */
static bool is_doubtful(struct str head, struct str line)
{
    bool is_second = head.len && str_find_char(head, '\n') == head.len - 1;
    return framing_may_be_misread(line) || (is_second && (line.ptr[0] == ' ' || line.ptr[0] == '\t'));
}

static bool take_header(struct transfer *transfer, struct str line)
{
    struct buf *head = &transfer->response.head;
    if (head->len + line.len > FRAMING_MAX_HEAD) {
        transfer->cutoff = FETCH_HEAD_SIZE;
        return false;
    }
    if (is_doubtful(buf_str(head), line) && transfer_could_be_lenient(transfer) &&
        !transfer_is_http2(transfer))
        return false; /* as if libcurl had refused it */
    buf_add(head, line);
    if (!str_equal(line, STR("\r\n")) && !str_equal(line, STR("\n")))
        return true;
    if (headers_status(buf_str(head)) >= 200)
        return take_head(transfer);
    head->len = 0; /* a 1xx, and the real head follows */
    return true;
}

static size_t on_header(char *bytes, size_t one, size_t len, void *context)
{
    struct transfer *transfer = context;
    struct str line = {bytes, len * one};
    hear(transfer, line.len);
    if (transfer->response.has_head && is_challenge(transfer) && str_starts(line, STR("HTTP/"))) {
        transfer->response.has_head = false;
        transfer->response.head.len = 0;
    }
    if (transfer->response.has_head || transfer->cutoff) /* a trailer, or too late */
        return line.len;
    return answer(transfer, line.len, take_header(transfer, line));
}

/* False once the body has reached its limit. */
static bool take_body(struct transfer *transfer, struct str bytes)
{
    struct download *body = &transfer->response.body;
    struct str wanted = str_head(bytes, (uint64_t)transfer->request.max_size - body->size);
    download_add(body, wanted);
    body->pool->received += wanted.len;
    if (wanted.len < bytes.len)
        transfer->cutoff = FETCH_BODY_SIZE;
    return !transfer->cutoff;
}

/* Takes bytes in which we must find the head or the body ourselves. False once no more are wanted. */
static bool take_unframed(void *context, struct str bytes)
{
    struct transfer *transfer = context;
    struct framing *framing = &transfer->framing;
    hear(transfer, bytes.len);
    while (bytes.len && !framing_is_over(framing)) {
        if (!take_body(transfer, framing_take(framing, &transfer->response.head, &bytes)))
            return false;
        if (transfer->response.has_head || !framing_has_head(framing))
            continue;
        if (!take_head(transfer))
            return false;
        if (strcmp(transfer->request.method, "HEAD") == 0)
            framing->state = FRAMING_DONE;
    }
    return !framing_is_over(framing);
}

/* libcurl takes a head with junk before it for a body, and overlooks some forms of Content-Length. In those
 * cases our own framing takes over. */
static void begin_body(struct transfer *transfer)
{
    struct fetch_response *response = &transfer->response;
    curl_off_t expected = -1;
    curl_easy_getinfo(transfer->easy.curl, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &expected);
    download_expect(&response->body, expected);
    if (!response->has_head) {
        transfer->framing = (struct framing){.state = response->head.len ? FRAMING_HEAD : FRAMING_START};
        transfer->is_framed = true;
    } else if (expected <= 0) {
        transfer->framing = framing_after(buf_str(&response->head));
        transfer->is_framed = transfer->framing.state == FRAMING_COUNTED;
    }
}

static size_t on_body(char *bytes, size_t one, size_t len, void *context)
{
    struct transfer *transfer = context;
    struct str piece = {bytes, len * one};
    if (transfer->cutoff)
        return piece.len;
    if (multi_holds_back(&transfer->hold))
        return CURL_WRITEFUNC_PAUSE;
    if (!transfer->response.body.size && !transfer->is_framed)
        begin_body(transfer);
    if (transfer->is_framed)
        return answer(transfer, piece.len, take_unframed(transfer, piece));
    hear(transfer, piece.len);
    return answer(transfer, piece.len, take_body(transfer, piece));
}

/* Says in libcurl's terms how our own framing has ended. */
static CURLcode end_framing(struct transfer *transfer, CURLcode code)
{
    struct framing *framing = &transfer->framing;
    if (code == CURLE_OK && !transfer->cutoff)
        framing_close(framing, &transfer->response.head);
    transfer->response.has_head = framing_has_head(framing);
    if (framing->state == FRAMING_LONG_HEAD)
        transfer->cutoff = FETCH_HEAD_SIZE;
    if (framing_is_over(framing))
        code = framing->state == FRAMING_DONE ? CURLE_OK : CURLE_PARTIAL_FILE;
    else if (code == CURLE_OK)
        code = transfer->response.head.len ? CURLE_PARTIAL_FILE : CURLE_GOT_NOTHING;
    return framing->state == FRAMING_NOT_HTTP ? CURLE_UNSUPPORTED_PROTOCOL : code;
}

static void end(void *context, CURLcode code)
{
    struct transfer *transfer = context;
    struct transfers *transfers = transfer->transfers;
    transfer->response.duration = clock_now() - transfer->began;
    diagnosis_make(transfer, transfer->is_framed ? end_framing(transfer, code) : code);
    raw_http1_close(transfer->raw_http1);
    multi_remove(&transfer->hold);
    easy_close(&transfer->easy);
    tls_end(&transfer->handshake);
    event_del(&transfer->timer);
    list_remove(&transfer->node);
    HOOK_PAGE(transfer->request.url.text);
    transfers->shared->ended(transfers->shared, transfer);
}

/* For the lenient client, libcurl's part is over once it has connected. */
static void on_curl_done(void *context, CURLcode code)
{
    struct transfer *transfer = context;
    const struct transfers *transfers = transfer->transfers;
    if (code == CURLE_OK && transfer->request.client == FETCH_LENIENT)
        transfer->raw_http1 =
            raw_http1_open(transfers->events, &transfers->shared->throttle, transfer->easy.curl,
                           &transfer->request, (struct raw_http1_reader){take_unframed, end, transfer});
    else
        end(transfer, code);
}

/* Moving the timer for each piece that comes would be costly. So it fires early, and is then set again. */
static void on_timer(evutil_socket_t fd, short what, void *context)
{
    struct transfer *transfer = context;
    (void)fd, (void)what;
    int64_t silent_at =
        MAX(transfer->heard_at, multi_held_until(&transfer->hold)) + transfer->request.timeout;
    int64_t over_at = transfer->began + transfer->request.max_time;
    if (!transfer->cutoff && clock_now() >= MIN(silent_at, over_at))
        transfer->cutoff = over_at < silent_at ? FETCH_MAX_TIME : FETCH_TIMEOUT;
    if (transfer->cutoff)
        end(transfer, CURLE_ABORTED_BY_CALLBACK);
    else
        events_set_timer(&transfer->timer, MIN(silent_at, over_at));
}

struct transfer *transfer_new(const struct fetch_request *request, struct download_pool *downloads)
{
    struct fetch_request copy = *request;
    copy.method = copy.method ? copy.method : "GET";
    struct str *views[] = {&copy.url.text, &copy.headers, &copy.body, &copy.wants_body_argument};
    const char **strings[] = {&copy.method,
                              &copy.user,
                              &copy.password,
                              &copy.endpoint.proxy,
                              &copy.tls.ca_certificate,
                              &copy.tls.certificate,
                              &copy.tls.private_key};
    size_t size = 0;
    for (size_t i = 0; i < COUNT_OF(views); i++)
        size += views[i]->len + 1;
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        size += str_of(*strings[i]).len + 1;

    struct transfer *transfer = mem_alloc(sizeof *transfer + size);
    char *to = transfer->texts;
    for (size_t i = 0; i < COUNT_OF(views); to += views[i++]->len + 1)
        views[i]->ptr = str_copy_to(to, views[i]->len + 1, *views[i]);
    for (size_t i = 0; i < COUNT_OF(strings); i++) {
        struct str text = str_of(*strings[i]);
        *strings[i] = *strings[i] ? str_copy_to(to, text.len + 1, text) : NULL;
        to += text.len + 1;
    }
    *transfer = (struct transfer){
        .request = copy, .response.body = {.pool = downloads, .stays_in_memory = request->in_memory}};
    list_init(&transfer->node);
    if (copy.client == FETCH_LENIENT && !transfer_suits_lenient(transfer))
        transfer->request.client = FETCH_HTTP1;
    return transfer;
}

static void open_easy(struct transfer *transfer)
{
    struct transfers *transfers = transfer->transfers;
    long share = MAX(MIN((long)(BUFFERS / transfers->shared->count), 128L * KIB), 4L * KIB);
    easy_open(&transfer->easy, &transfer->request);
    CURL *curl = transfer->easy.curl;
    curl_easy_setopt(curl, CURLOPT_PRIVATE, transfer);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, transfer->message);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, transfers->shared->throttle.rate ? 16L * KIB : share);
    if (url_is_https(&transfer->request.url) || transfer->request.endpoint.proxy)
        tls_set_up(transfers->tls, &transfer->handshake, &transfer->request, curl);
}

void transfer_begin(struct transfers *transfers, struct transfer *transfer)
{
    const struct fetch_request *request = &transfer->request;
    transfer->transfers = transfers;
    list_append(&transfers->active, &transfer->node);
    transfer->is_framed = request->client == FETCH_LENIENT;
    transfer->began = transfer->heard_at = clock_now();
    transfer->response.began_wall = clock_wall();
    buf_reserve(&transfer->response.head, 500);
    open_easy(transfer);
    multi_add(transfers->multi, &transfer->hold, transfer->easy.curl, request->key);
    evtimer_assign(&transfer->timer, transfers->events, on_timer, transfer);
    events_set_timer(&transfer->timer, transfer->began + MIN(request->timeout, request->max_time));
}

void transfer_free(struct transfer *transfer)
{
    download_free(&transfer->response.body, false);
    buf_free(&transfer->response.head);
    buf_free(&transfer->response.error.issuer_url);
    free(transfer);
}

struct transfers *transfers_new(struct event_base *events, struct transfers_shared *shared)
{
    struct transfers *transfers = mem_alloc(sizeof *transfers);
    *transfers = (struct transfers){.events = events,
                                    .shared = shared,
                                    .multi = multi_new(events, &shared->throttle, on_curl_done),
                                    .tls = tls_new(shared->trust),
                                    .coding = coding_new()};
    list_init(&transfers->active);
    return transfers;
}

void transfers_cancel_marked(struct transfers *transfers)
{
    LIST_EACH(node, &transfers->active) {
        struct transfer *transfer = CONTAINER_OF(node, struct transfer, node);
        if (!transfer->cutoff && transfer->response.body.size < transfer->cancel_below) {
            transfer->cutoff = FETCH_CANCELLED;
            event_active(&transfer->timer, EV_TIMEOUT, 0);
        }
    }
}

void transfers_cancel_all(struct transfers *transfers)
{
    while (!list_is_empty(&transfers->active)) {
        struct transfer *transfer = CONTAINER_OF(transfers->active.next, struct transfer, node);
        transfer->cutoff = FETCH_CANCELLED;
        end(transfer, CURLE_ABORTED_BY_CALLBACK);
    }
}

void transfers_free(struct transfers *transfers)
{
    multi_free(transfers->multi);
    tls_free(transfers->tls);
    coding_free(transfers->coding);
    free(transfers);
}
