#include "spiderd/fetch/transfer.h"

#include <stdlib.h>

#include "spiderd/fetch/raw_http1.h"
#include "spiderd/fetch/tls.h"
#include "spiderd/jobs/outcome.h"
#include "spiderd/sched/ip_limit.h"
#include "spiderd/sched/quota.h"
#include "web/http/headers.h"
#include "web/robots/robots.h"

enum {
    MOST_SPARE = 1024,  /* kept for the next transfers, with their memory */
    MOST_MALFORMED = 2, /* after so many, a server is not asked for everything twice */
    BUFFERS = 24 * MIB, /* a new transfer's receive buffer is its share of this */
    ROBOTS_SIZE = ROBOTS_MAX_SIZE + 1,
};

struct transfers {
    struct spider *spider;
    struct list active, spare;
    size_t active_count, spare_count;
};

struct transfers *transfers_new(struct spider *spider)
{
    struct transfers *pool = mem_zalloc(sizeof *pool);
    pool->spider = spider;
    list_init(&pool->active);
    list_init(&pool->spare);
    return pool;
}

static void hear(struct transfer *transfer, size_t bytes)
{
    transfer->heard_at = clock_now();
    http_count_bytes(transfer->pool->spider->http, bytes);
}

static size_t on_header(char *bytes, size_t one, size_t len, void *context)
{
    struct transfer *transfer = context;
    struct str line = {bytes, len * one};
    hear(transfer, line.len);
    if (transfer->has_head) /* a trailer */
        return line.len;
    if (transfer->head.len + line.len > FRAMING_MAX_HEAD) {
        transfer->cutoff = CUTOFF_HEAD;
        return 0;
    }
    buf_add(&transfer->head, line);
    if (framing_may_be_misread(line) && transfer_could_be_lenient(transfer) &&
        !str_starts(buf_str(&transfer->head), STR("HTTP/2 ")))
        return 0; /* as if curl had refused it */
    if (!str_equal(line, STR("\r\n")) && !str_equal(line, STR("\n")))
        return line.len;
    transfer->has_head = headers_status(buf_str(&transfer->head)) >= 200;
    if (!transfer->has_head) /* a 1xx, and the real one follows */
        transfer->head.len = 0;
    return line.len;
}

/* False once the body has reached its limit. */
static bool take_body(struct transfer *transfer, struct str bytes)
{
    struct spider *spider = transfer->pool->spider;
    struct str wanted = str_head(bytes, (uint64_t)transfer->max_size - transfer->body.size);
    download_add(&transfer->body, wanted);
    quota_add_bytes(spider->quota, wanted.len);
    counters_add(spider->ring, COUNTER_received_bytes, wanted.len);
    if (wanted.len < bytes.len)
        transfer->cutoff = CUTOFF_SIZE;
    return !transfer->cutoff;
}

static bool take_unframed(void *context, struct str bytes)
{
    struct transfer *transfer = context;
    struct framing *framing = &transfer->framing;
    hear(transfer, bytes.len);
    while (bytes.len && !framing_is_over(framing))
        if (!take_body(transfer, framing_take(framing, &transfer->head, &bytes)))
            return false;
    return !framing_is_over(framing);
}

/* curl takes a head with junk before it for a body, and overlooks some lengths. Those are ours to frame. */
static void begin_body(struct transfer *transfer)
{
    curl_off_t expected = -1;
    curl_easy_getinfo(transfer->easy, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &expected);
    download_expect(&transfer->body, expected);
    if (!transfer->has_head) {
        transfer->framing = (struct framing){.state = transfer->head.len ? FRAMING_HEAD : FRAMING_START};
        transfer->is_framed = true;
    } else if (expected <= 0) {
        transfer->framing = framing_after(buf_str(&transfer->head));
        transfer->is_framed = transfer->framing.state == FRAMING_COUNTED;
    }
}

static size_t on_body(char *bytes, size_t one, size_t len, void *context)
{
    struct transfer *transfer = context;
    struct str piece = {bytes, len * one};
    if (http_holds_back(&transfer->hold))
        return CURL_WRITEFUNC_PAUSE;
    if (!transfer->body.size && !transfer->is_framed)
        begin_body(transfer);
    if (transfer->is_framed)
        return take_unframed(transfer, piece) ? piece.len : 0;
    hear(transfer, piece.len);
    return take_body(transfer, piece) ? piece.len : 0;
}

/* The timer is not moved for each byte: when it fires, it looks. */
static void on_timer(evutil_socket_t fd, short what, void *context)
{
    struct transfer *transfer = context;
    (void)fd, (void)what;
    int64_t silent_at = MAX(transfer->heard_at, http_held_until(&transfer->hold)) + transfer->timeout;
    int64_t over_at = transfer->began + transfer->max_time;
    if (clock_now() < MIN(silent_at, over_at)) {
        spider_set_timer(transfer->timer, MIN(silent_at, over_at));
        return;
    }
    transfer->cutoff = over_at < silent_at ? CUTOFF_MAX_TIME : CUTOFF_SILENCE;
    transfer_done(transfer, CURLE_OPERATION_TIMEDOUT);
}

static struct transfer *new_transfer(struct transfers *pool)
{
    struct transfer *transfer = mem_zalloc(sizeof *transfer);
    transfer->pool = pool;
    transfer->timer = mem_check(evtimer_new(pool->spider->events, on_timer, transfer));
    transfer->connect_to.data = transfer->connect_to_text;
    list_init(&transfer->node);
    return transfer;
}

/* Never used again: libcurl before 8.1 keeps a pointer to the last header of a handle's last response, and
 * frees it a second time if the next response begins with a folded line. */
static CURL *new_easy(struct transfer *transfer)
{
    CURL *easy = mem_check(curl_easy_init());
    curl_easy_setopt(easy, CURLOPT_PRIVATE, transfer);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer->error);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(easy, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(easy, CURLOPT_HTTP09_ALLOWED, 1L);
    curl_easy_setopt(easy, CURLOPT_HTTP_CONTENT_DECODING, 0L);
    curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    curl_easy_setopt(easy, CURLOPT_NOPROXY, "");
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, (long)(DAY / SECOND)); /* ours comes first */
    tls_set_up(transfer->pool->spider, easy);
    return easy;
}

static void set_route(struct transfer *transfer, const struct endpoint *endpoint)
{
    /* An address is its own. Any other name goes to the one that the guard has seen. */
    struct address literal;
    bool is_pinned = endpoint->has_address && !address_parse(url_hostname(&transfer->job->url), &literal);
    if (is_pinned) {
        char text[ADDRESS_TEXT_SIZE];
        bool is_ipv4 = address_is_ipv4(endpoint->address);
        stpcpy(stpcpy(stpcpy(transfer->connect_to_text, is_ipv4 ? "::" : "::["),
                      address_format(endpoint->address, text)),
               is_ipv4 ? ":" : "]:");
    }
    curl_easy_setopt(transfer->easy, CURLOPT_CONNECT_TO, is_pinned ? &transfer->connect_to : NULL);
    curl_easy_setopt(transfer->easy, CURLOPT_PROXY, endpoint->proxy ? endpoint->proxy : "");
    curl_easy_setopt(transfer->easy, CURLOPT_DNS_CACHE_TIMEOUT, endpoint->proxy ? 60L : 0L);
}

bool transfer_could_be_lenient(const struct transfer *transfer)
{
    return !transfer->endpoint.proxy || url_is_https(&transfer->job->url);
}

static void set_request(struct transfer *transfer, const struct options *options)
{
    const struct job *job = transfer->job;
    CURL *easy = transfer->easy;
    struct secrets secrets = secrets_for(job);
    request_build(&transfer->request, job, &secrets);
    bool lenient = (job->lenient || job->origin->hostname->malformed >= MOST_MALFORMED) &&
                   transfer_could_be_lenient(transfer);
    transfer->lenient = lenient ? request_text(&transfer->request, job, &secrets) : STR("");
    transfer->is_framed = lenient;
    bool tries_http2 = url_is_https(&job->url) && !lenient && !job->origin->hostname->avoid_http2;
    long buffer = (long)(BUFFERS / transfer->pool->active_count);
    bool is_limited = spider_options(transfer->pool->spider)->limit_rate != UNLIMITED;
    curl_easy_setopt(easy, CURLOPT_URL, job->url.text.ptr);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, transfer->request.lines);
    curl_easy_setopt(easy, CURLOPT_USERNAME, secrets.user);
    curl_easy_setopt(easy, CURLOPT_PASSWORD, secrets.user ? secrets.password : NULL);
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION,
                     tries_http2 ? CURL_HTTP_VERSION_2TLS : CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(easy, CURLOPT_PIPEWAIT, (long)tries_http2);
    curl_easy_setopt(easy, CURLOPT_SSL_VERIFYPEER, options->insecure ? 0L : 1L);
    curl_easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, options->insecure ? 0L : 2L);
    curl_easy_setopt(easy, CURLOPT_CONNECT_ONLY, (long)lenient);
    curl_easy_setopt(easy, CURLOPT_BUFFERSIZE,
                     is_limited ? 16L * KIB : MAX(MIN(buffer, 128L * KIB), 4L * KIB));
}

void transfer_begin(struct transfers *pool, struct job *job, const struct endpoint *endpoint)
{
    struct spider *spider = pool->spider;
    struct origin *origin = job->origin;
    const struct options *options = origin_options(origin);
    struct transfer *transfer =
        pool->spare_count ? CONTAINER_OF(pool->spare.next, struct transfer, node) : new_transfer(pool);
    pool->spare_count -= pool->spare_count > 0;
    pool->active_count++;
    list_append(&pool->active, &transfer->node);

    transfer->easy = new_easy(transfer);
    transfer->job = job;
    transfer->endpoint = *endpoint;
    transfer->head.len = 0;
    transfer->has_head = false;
    transfer->framing = (struct framing){0};
    transfer->raw_http1 = NULL;
    transfer->cutoff = CUTOFF_NONE;
    transfer->began = transfer->heard_at = clock_now();
    transfer->began_wall = clock_wall();
    transfer->timeout = options->timeout;
    transfer->max_time = options->max_time;
    transfer->ignores_robots = options->robots == ROBOTS_IGNORE;
    transfer->max_size = job->purpose == JOB_URL ? options->max_page_size : ROBOTS_SIZE;
    transfer->body.stays_in_memory = job->purpose != JOB_URL;
    set_route(transfer, endpoint);
    set_request(transfer, options);

    transfer->ip_limit = endpoint->proxy ? NULL : ip_limit_enter(spider->ip_limits, endpoint->address);
    transfer->section_quota = quota_of_section(spider->quota, options);
    if (job_is_page(job))
        quota_take_page(spider->quota, transfer->section_quota);
    politeness_begin(&origin->hostname->politeness);
    origin->in_flight++;
    counters_add(spider->ring, COUNTER_requests, 1);
    http_add(spider->http, &transfer->hold, transfer->easy, job->owner->id);
    spider_set_timer(transfer->timer, transfer->began + MIN(transfer->timeout, transfer->max_time));
}

static void recycle(struct transfer *transfer)
{
    struct transfers *pool = transfer->pool;
    download_free(&transfer->body, false);
    curl_easy_cleanup(transfer->easy);
    pool->active_count--;
    if (pool->spare_count < MOST_SPARE && transfer->head.capacity < 16 * KIB) {
        list_prepend(&pool->spare, &transfer->node);
        pool->spare_count++;
        return;
    }
    list_remove(&transfer->node);
    event_free(transfer->timer);
    request_free(&transfer->request);
    buf_free(&transfer->head);
    free(transfer);
}

/* `judge` ends the transfer's place at its server, takes the job, and tells whether a page came of it. */
static void end(struct transfer *transfer, bool (*judge)(struct transfer *transfer))
{
    struct spider *spider = transfer->pool->spider;
    struct origin *origin = transfer->job->origin;
    bool is_page = job_is_page(transfer->job);
    raw_http1_close(transfer->raw_http1);
    http_remove(&transfer->hold);
    event_del(transfer->timer);
    if (transfer->ip_limit)
        ip_limit_leave(spider->ip_limits, transfer->ip_limit);
    origin->in_flight--;
    bool fetched = judge(transfer);
    if (is_page)
        quota_end_page(spider->quota, transfer->section_quota, fetched);
    origin_wake_all(&origin->hostname->waiters);
    origin_wake(origin);
    recycle(transfer);
    spider->again = true;
}

/* Says in curl's terms how the framing has ended. */
static CURLcode end_framing(struct transfer *transfer, CURLcode code)
{
    struct framing *framing = &transfer->framing;
    if (code == CURLE_OK && !transfer->cutoff)
        framing_close(framing, &transfer->head);
    transfer->has_head = framing_has_head(framing);
    if (framing->state == FRAMING_LONG_HEAD)
        transfer->cutoff = CUTOFF_HEAD;
    if (framing_is_over(framing))
        code = framing->state == FRAMING_DONE ? CURLE_OK : CURLE_PARTIAL_FILE;
    else if (code == CURLE_OK)
        code = transfer->head.len ? CURLE_PARTIAL_FILE : CURLE_GOT_NOTHING;
    return framing->state == FRAMING_NOT_HTTP ? CURLE_UNSUPPORTED_PROTOCOL : code;
}

void transfer_done(void *context, CURLcode code)
{
    struct transfer *transfer = context;
    if (code == CURLE_OK && transfer->lenient.len && !transfer->raw_http1) {
        transfer->raw_http1 =
            raw_http1_open(transfer->pool->spider, transfer->easy, transfer->lenient,
                           (struct raw_http1_reader){take_unframed, transfer_done, transfer});
        return;
    }
    transfer->code = transfer->is_framed ? end_framing(transfer, code) : code;
    if (transfer->code != CURLE_OK || !transfer->has_head) {
        long sent = 0;
        curl_easy_getinfo(transfer->easy, CURLINFO_REQUEST_SIZE, &sent);
        curl_easy_getinfo(transfer->easy, CURLINFO_OS_ERRNO, &transfer->os_error);
        transfer->connected = transfer->raw_http1 || (sent > 0 && code != CURLE_COULDNT_CONNECT);
    }
    end(transfer, outcome_of_transfer);
}

size_t transfer_count(const struct transfers *pool)
{
    return pool->active_count;
}

void transfer_drop_all(struct transfers *pool)
{
    LIST_EACH(node, &pool->active)
        end(CONTAINER_OF(node, struct transfer, node), outcome_of_drop);
}
