#include "spiderd/fetch/http.h"

#include <event2/event_struct.h>
#include <stdlib.h>
#include <sys/resource.h>

#define BURST (100 * MILLISECOND) /* of limit-rate that a quiet time saves up */

enum {
    TRANSFERS_IN_A_SHARD = 32,
    KEPT_IN_A_SHARD = 96, /* connections, with the idle ones */
    LEAST_SHARDS = 4,
    SHARD_DESCRIPTORS = 2, /* curl's own */
    OTHER_DESCRIPTORS = 48,
};

struct shard {
    struct http *http;
    CURLM *multi;
    struct event *timer;
    struct list node; /* among those with work that is due now */
    size_t held_count;
    int64_t released_at;
};

struct socket {
    struct event event;
    struct hold hold;
};

struct http {
    struct spider *spider;
    void (*done)(void *transfer, CURLcode code);
    struct shard **shards; /* each is made when it is first needed */
    size_t shard_count, shard_capacity;
    size_t connections, kept;
    struct list due, held;
    size_t held_count;
    int64_t paid_at; /* when the bytes received so far will be within limit-rate */
    struct event *release;
};

static void report_end(struct http *http, CURL *easy, CURLcode code)
{
    void *transfer;
    curl_easy_getinfo(easy, CURLINFO_PRIVATE, &transfer);
    http->done(transfer, code);
}

static void act(struct shard *shard, curl_socket_t fd, int events)
{
    int left;
    if (curl_multi_socket_action(shard->multi, fd, events, &left) == CURLM_OUT_OF_MEMORY)
        mem_check(NULL);
    for (CURLMsg *message; (message = curl_multi_info_read(shard->multi, &left));)
        report_end(shard->http, message->easy_handle, message->data.result);
}

static void end_hold(struct hold *hold)
{
    if (list_is_empty(&hold->node))
        return;
    list_remove(&hold->node);
    hold->shard->held_count--;
    hold->shard->http->held_count--;
    hold->shard->released_at = clock_now();
}

bool http_holds_back(struct hold *hold)
{
    struct http *http = hold->shard->http;
    if (!http_is_over_rate(http))
        return false;
    end_hold(hold);
    list_append(&http->held, &hold->node);
    hold->shard->held_count++;
    http->held_count++;
    return true;
}

static void on_socket(evutil_socket_t fd, short what, void *context)
{
    struct socket *socket = context;
    if (!(what & EV_WRITE) && http_holds_back(&socket->hold))
        event_del(&socket->event);
    else
        act(socket->hold.shard, fd,
            (what & EV_READ ? CURL_CSELECT_IN : 0) | (what & EV_WRITE ? CURL_CSELECT_OUT : 0));
}

static void resume(struct hold *hold)
{
    end_hold(hold);
    if (hold->easy) {
        CURLcode code = curl_easy_pause(hold->easy, CURLPAUSE_CONT); /* it calls the write callback */
        if (code != CURLE_OK)
            report_end(hold->shard->http, hold->easy, code);
        return;
    }
    struct socket *socket = CONTAINER_OF(hold, struct socket, hold);
    event_add(&socket->event, NULL);
    act(hold->shard, event_get_fd(&socket->event), CURL_CSELECT_IN);
}

/* In the order that they were held, so that each gets its share. */
static void on_release(evutil_socket_t fd, short what, void *context)
{
    struct http *http = context;
    (void)fd, (void)what;
    while (!list_is_empty(&http->held) && !http_is_over_rate(http))
        resume(CONTAINER_OF(http->held.next, struct hold, node));
    if (!list_is_empty(&http->held) || http_is_over_rate(http))
        spider_set_timer(http->release, http->paid_at);
}

static int watch_socket(CURL *easy, curl_socket_t fd, int what, void *context, void *known)
{
    struct shard *shard = context;
    struct socket *socket = known;
    (void)easy;
    if (socket) {
        event_del(&socket->event);
        end_hold(&socket->hold);
    }
    if (what == CURL_POLL_REMOVE) {
        free(socket);
        return 0;
    }
    if (!socket) {
        socket = mem_alloc(sizeof *socket);
        socket->hold = (struct hold){.shard = shard};
        list_init(&socket->hold.node);
        curl_multi_assign(shard->multi, fd, socket);
    }
    short events =
        (short)(EV_PERSIST | (what & CURL_POLL_IN ? EV_READ : 0) | (what & CURL_POLL_OUT ? EV_WRITE : 0));
    event_assign(&socket->event, shard->http->spider->events, fd, events, on_socket, socket);
    event_add(&socket->event, NULL);
    return 0;
}

static void on_timer(evutil_socket_t fd, short what, void *shard)
{
    (void)fd, (void)what;
    act(shard, CURL_SOCKET_TIMEOUT, 0);
}

static int set_timer(CURLM *multi, long milliseconds, void *context)
{
    struct shard *shard = context;
    (void)multi;
    if (milliseconds < 0)
        event_del(shard->timer);
    else
        spider_set_timer(shard->timer, clock_now() + milliseconds * MILLISECOND);
    return 0;
}

static struct shard *new_shard(struct http *http)
{
    struct shard *shard = mem_zalloc(sizeof *shard);
    shard->http = http;
    shard->multi = mem_check(curl_multi_init());
    shard->timer = mem_check(evtimer_new(http->spider->events, on_timer, shard));
    list_init(&shard->node);
    curl_multi_setopt(shard->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(shard->multi, CURLMOPT_SOCKETDATA, shard);
    curl_multi_setopt(shard->multi, CURLMOPT_TIMERFUNCTION, set_timer);
    curl_multi_setopt(shard->multi, CURLMOPT_TIMERDATA, shard);
    curl_multi_setopt(shard->multi, CURLMOPT_MAXCONNECTS, (long)http->kept);
    return shard;
}

struct http *http_new(struct spider *spider, void (*done)(void *transfer, CURLcode code))
{
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        log_fatal("cannot start libcurl; check its installation");
    struct http *http = mem_zalloc(sizeof *http);
    http->spider = spider;
    http->done = done;
    http->release = mem_check(evtimer_new(spider->events, on_release, http));
    list_init(&http->due);
    list_init(&http->held);
    return http;
}

/* Raises the limit towards `wanted`, and returns what it is then. */
static size_t raise_descriptor_limit(size_t wanted)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    if (limit.rlim_max < wanted && setrlimit(RLIMIT_NOFILE, &(struct rlimit){wanted, wanted}) == 0)
        return wanted;
    limit.rlim_cur = MAX(limit.rlim_cur, MIN(wanted, limit.rlim_max));
    setrlimit(RLIMIT_NOFILE, &limit);
    return limit.rlim_cur;
}

static size_t shards_for(size_t connections)
{
    return MAX((connections + TRANSFERS_IN_A_SHARD - 1) / TRANSFERS_IN_A_SHARD, LEAST_SHARDS);
}

/* At worst all the transfers are in one shard, and every shard is full of idle connections. */
static size_t descriptors_for(size_t connections, size_t kept)
{
    return connections + shards_for(connections) * (kept + SHARD_DESCRIPTORS) + OTHER_DESCRIPTORS;
}

void http_follow_settings(struct http *http)
{
    size_t wanted = (size_t)spider_options(http->spider)->connections, before = http->connections;
    size_t limit = raise_descriptor_limit(descriptors_for(wanted, KEPT_IN_A_SHARD));
    http->connections = wanted;
    for (http->kept = KEPT_IN_A_SHARD; http->kept > 4 && descriptors_for(wanted, http->kept) > limit;)
        http->kept--;
    while (http->connections > 1 && descriptors_for(http->connections, http->kept) > limit)
        http->connections--;
    if (http->connections < wanted && http->connections != before)
        log_warn(
            "only %zu of %zu connections fit the limit of %zu open files; raise it to %zu with `ulimit -Hn` "
            "or systemd's LimitNOFILE",
            http->connections, wanted, limit, descriptors_for(wanted, KEPT_IN_A_SHARD));

    http->shard_count = shards_for(http->connections);
    http->shards =
        mem_resize(http->shards, MAX(http->shard_count, http->shard_capacity), sizeof *http->shards);
    while (http->shard_capacity < http->shard_count)
        http->shards[http->shard_capacity++] = NULL;
    for (size_t i = 0; i < http->shard_capacity; i++)
        if (http->shards[i])
            curl_multi_setopt(http->shards[i]->multi, CURLMOPT_MAXCONNECTS, (long)http->kept);
    http->paid_at = MIN(http->paid_at, clock_now());
    spider_set_timer(http->release, 0);
}

size_t http_connections(const struct http *http)
{
    return http->connections;
}

void http_add(struct http *http, struct hold *hold, CURL *easy, uint32_t key)
{
    struct shard **shard = &http->shards[key % http->shard_count];
    if (!*shard)
        *shard = new_shard(http);
    if (curl_multi_add_handle((*shard)->multi, easy) != CURLM_OK)
        mem_check(NULL);
    list_append(&http->due, &(*shard)->node);
    *hold = (struct hold){.shard = *shard, .easy = easy};
    list_init(&hold->node);
}

/* Now rather than at the shard's timer, so that a socket which is used again never leaves the poll set. */
void http_start_added(struct http *http)
{
    LIST_EACH(node, &http->due) {
        list_remove(node);
        act(CONTAINER_OF(node, struct shard, node), CURL_SOCKET_TIMEOUT, 0);
    }
}

void http_remove(struct hold *hold)
{
    curl_multi_remove_handle(hold->shard->multi, hold->easy);
    end_hold(hold);
}

void http_count_bytes(struct http *http, size_t bytes)
{
    int64_t rate = spider_options(http->spider)->limit_rate;
    if (rate == UNLIMITED)
        return;
    http->paid_at = MAX(http->paid_at, clock_now() - BURST) + ((int64_t)bytes * SECOND + rate - 1) / rate;
    spider_set_timer(http->release, http->paid_at);
}

bool http_is_over_rate(const struct http *http)
{
    return spider_options(http->spider)->limit_rate != UNLIMITED && clock_now() < http->paid_at;
}

size_t http_throttled(const struct http *http)
{
    return http->held_count;
}

int64_t http_held_until(const struct hold *hold)
{
    return hold->shard->held_count ? clock_now() : hold->shard->released_at;
}
