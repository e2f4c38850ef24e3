/* site_exchange - one connection to the test site: read a request, log it, wait if it is held, and reply. */
#include <libdeflate.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/file.h"
#include "tests/support/site_private.h"

#define HOLD_GLANCE (10 * MILLISECOND)

enum { READ_SIZE = 4 * KIB, GZIP_LEVEL = 1 };

static const struct {
    const char *ending, *type;
} types[] = {
    {".css", "text/css"},        {".js", "text/javascript"},  {".txt", "text/plain"},
    {".xml", "application/xml"}, {".png", "image/png"},       {".jpg", "image/jpeg"},
    {".svg", "image/svg+xml"},   {".gz", "application/gzip"}, {".bin", "application/octet-stream"},
};

static const char *type_of(struct str target)
{
    struct str path = str_cut(&target, '?');
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (str_ends(path, str_of(types[i].ending)))
            return types[i].type;
    return "text/html";
}

struct str site_gzip(struct str bytes)
{
    struct libdeflate_compressor *compressor = mem_check(libdeflate_alloc_compressor(GZIP_LEVEL));
    size_t room = libdeflate_gzip_compress_bound(compressor, bytes.len);
    struct buf out = {0};
    out.len = libdeflate_gzip_compress(compressor, bytes.len ? bytes.ptr : "", bytes.len,
                                       buf_reserve(&out, room), room);
    libdeflate_free_compressor(compressor);
    return scratch_take(&out);
}

/* With the mutex. */
static void count_at_once(struct exchange *exchange, int change)
{
    struct site_host *counts[] = {exchange->host, &exchange->host->site->hosts[0]};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        counts[i]->at_once += change;
        counts[i]->most_at_once = MAX(counts[i]->most_at_once, counts[i]->at_once);
    }
    exchange->unanswered = change > 0;
}

/* Before the first byte: after the last, the client's next request could overtake this thread. */
static void mark_answered(struct exchange *exchange)
{
    struct site *site = exchange->host->site;
    pthread_mutex_lock(&site->mutex);
    if (exchange->unanswered)
        count_at_once(exchange, -1);
    pthread_mutex_unlock(&site->mutex);
}

bool exchange_send(struct exchange *exchange, struct str bytes)
{
    size_t sent;
    mark_answered(exchange);
    if (exchange->tls && bytes.len)
        return SSL_write_ex(exchange->tls, bytes.ptr, bytes.len, &sent);
    return file_write_all(exchange->fd, bytes);
}

static void send_response(struct exchange *exchange, const struct site_route *reply)
{
    const struct site *site = exchange->host->site;
    struct str body = reply->body ? str_of(site_expand(site, reply->body)) : reply->bytes;
    const char *type = reply->type ? reply->type : type_of(str_of(exchange->visit->path));
    int usual_status = reply->location ? 302 : 200;

    struct buf out = {0};
    buf_printf(&out, "HTTP/1.1 %d Test\r\n", reply->status ? reply->status : usual_status);
    if (*type)
        buf_printf(&out, "Content-Type: %s\r\n", type);
    if (reply->location)
        buf_printf(&out, "Location: %s\r\n", site_expand(site, reply->location));
    if (reply->headers)
        buf_add(&out, str_of(site_expand(site, reply->headers)));
    if (reply->gzip) {
        body = site_gzip(body);
        buf_add(&out, STR("Content-Encoding: gzip\r\n"));
    }
    buf_printf(&out, "Content-Length: %zu\r\n\r\n", body.len);
    if (!str_starts(exchange->visit->head, STR("HEAD ")))
        buf_add(&out, body);
    exchange->keep_alive = exchange_send(exchange, buf_str(&out)) &&
                           !str_equal_nocase(visit_header(exchange->visit, "Connection"), STR("close"));
    buf_free(&out);
}

void exchange_reply(struct exchange *exchange, struct site_route reply)
{
    if (reply.reset)
        setsockopt(exchange->fd, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
    else if (reply.raw.ptr)
        exchange_send(exchange, reply.raw);
    else
        send_response(exchange, &reply);
}

void *exchange_context(const struct exchange *exchange)
{
    return exchange->context;
}

static void answer_by_default(struct exchange *exchange, const struct visit *visit)
{
    int page = site_page_of(exchange->host->site, visit);
    if (page < 0) {
        exchange_reply(exchange,
                       (struct site_route){.status = 404, .type = "text/plain", .body = "not found\n"});
        return;
    }
    struct buf body = {0};
    site_page_write(exchange->host->site, page, &body);
    exchange_reply(exchange, (struct site_route){.bytes = buf_str(&body)});
    buf_free(&body);
}

/* With the mutex. */
static struct site_route take_route(struct site *site, const struct visit *visit)
{
    for (size_t i = 0; site->routes[i].path; i++) {
        const struct site_route *route = &site->routes[i];
        if (site_path_matches(route->path, visit->path) && (!route->host || route->host == visit->host) &&
            (!route->times || site->uses[i]++ < route->times))
            return *route;
    }
    return (struct site_route){.answer = answer_by_default};
}

/* Waits for up to `duration` to see. */
static bool client_leaves(const struct exchange *exchange, int64_t duration)
{
    return poll(&(struct pollfd){exchange->fd, .events = POLLRDHUP}, 1, (int)(duration / MILLISECOND)) > 0;
}

/* With the mutex. False if the client leaves first. */
static bool wait_if_held(struct exchange *exchange, const struct site_route *route, size_t position)
{
    struct site *site = exchange->host->site;
    bool left = false;
    site->held++;
    while (!left && (position > (size_t)site->hold_after || (route->held && !site->released))) {
        int64_t until = clock_wall() + HOLD_GLANCE;
        pthread_cond_timedwait(&site->changed, &site->mutex,
                               &(struct timespec){until / SECOND, until % SECOND * 1000});
        left = client_leaves(exchange, 0);
    }
    site->held--;
    return !left;
}

static void answer(struct exchange *exchange, struct visit *visit)
{
    struct site *site = exchange->host->site;
    pthread_mutex_lock(&site->mutex);
    visit->time = clock_now();
    site->log = mem_grow(site->log, site->log_count, &site->log_capacity, sizeof *site->log);
    site->log[site->log_count++] = visit;
    count_at_once(exchange, +1);
    struct site_route route = take_route(site, visit);
    bool passed = wait_if_held(exchange, &route, site->log_count);
    pthread_mutex_unlock(&site->mutex);

    exchange->visit = visit;
    exchange->context = route.context;
    exchange->keep_alive = false;
    if (passed && !client_leaves(exchange, site->plan.delay + route.delay)) {
        if (route.answer)
            route.answer(exchange, visit);
        else
            exchange_reply(exchange, route);
    }
    mark_answered(exchange);
}

static bool read_more(struct exchange *exchange, struct buf *in)
{
    char *room = buf_reserve(in, READ_SIZE);
    ssize_t got =
        exchange->tls ? SSL_read(exchange->tls, room, READ_SIZE) : read(exchange->fd, room, READ_SIZE);
    in->len += (size_t)MAX(got, 0);
    return got > 0;
}

/* Whether all of a request is there. A crawler does not pipeline, nor send chunks. */
static bool split_request(struct str in, struct visit *visit)
{
    size_t end = str_find(in, STR("\r\n\r\n"));
    uint64_t length;
    if (end == STR_NONE)
        return false;
    visit->head = str_head(in, end + 4);
    visit->body = str_skip(in, end + 4);
    return !str_to_u64(visit_header(visit, "Content-Length"), &length) || visit->body.len >= length;
}

static struct visit *read_request(struct exchange *exchange)
{
    struct buf in = {0};
    struct visit *visit = scratch_alloc(sizeof *visit);
    *visit = (struct visit){exchange->host->number, exchange->number,
                            .is_resumed = exchange->tls && SSL_session_reused(exchange->tls)};
    while (!split_request(buf_str(&in), visit)) {
        if (!read_more(exchange, &in)) {
            buf_free(&in);
            return NULL;
        }
    }
    visit->head = scratch_copy(visit->head);
    visit->body = scratch_copy(visit->body);
    buf_free(&in);
    struct str words = visit->head;
    str_cut(&words, ' ');
    visit->path = scratch_copy(str_cut(&words, ' ')).ptr;
    return visit;
}

/* A request in the clear to a TLS site fails here. The reverse must not leave the client waiting either. */
static bool shake_hands(struct exchange *exchange)
{
    SSL_CTX *context = exchange->host->site->tls;
    char first;
    if (!context)
        return recv(exchange->fd, &first, 1, MSG_PEEK) == 1 && ascii_is_alpha(first);
    exchange->tls = mem_check(SSL_new(context));
    return SSL_set_fd(exchange->tls, exchange->fd) && SSL_accept(exchange->tls) == 1;
}

void exchange_serve(struct exchange *exchange)
{
    exchange->keep_alive = shake_hands(exchange);
    for (struct visit *visit; exchange->keep_alive && (visit = read_request(exchange));)
        answer(exchange, visit);
    if (exchange->tls) {
        SSL_shutdown(exchange->tls);
        SSL_free(exchange->tls);
    }
}
