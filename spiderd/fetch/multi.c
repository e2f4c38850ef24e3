#include "spiderd/fetch/multi.h"

#include <errno.h>
#include <event2/event_struct.h>
#include <stdlib.h>

#include "spiderd/fetch/descriptors.h"
#include "spiderd/fetch/events.h"

struct shard {
    struct multi *multi;
    CURLM *curl;
    struct event *timer;
    struct list node; /* in `due`, while it has transfers that were added and not started */
    size_t held_count;
    int64_t released_at;
};

struct socket {
    struct event event;
    struct multi_hold hold;
};

struct multi {
    struct event_base *events;
    struct throttle *throttle;
    void (*done)(void *transfer, CURLcode code);
    struct shard **shards; /* each is made when it is first needed */
    size_t shard_count, shard_capacity;
    size_t kept;
    struct list due, held;
    struct event *release;
};

static void report_end(struct multi *multi, CURL *easy, CURLcode code)
{
    void *transfer;
    curl_easy_getinfo(easy, CURLINFO_PRIVATE, &transfer);
    multi->done(transfer, code);
}

static void act(struct shard *shard, curl_socket_t fd, int events)
{
    int left;
    if (curl_multi_socket_action(shard->curl, fd, events, &left) == CURLM_OUT_OF_MEMORY)
        mem_check(NULL);
    for (CURLMsg *message; (message = curl_multi_info_read(shard->curl, &left));)
        report_end(shard->multi, message->easy_handle, message->data.result);
}

static void end_hold(struct multi_hold *hold)
{
    if (list_is_empty(&hold->node))
        return;
    list_remove(&hold->node);
    hold->shard->held_count--;
    hold->shard->multi->throttle->held--;
    hold->shard->released_at = clock_now();
}

bool multi_holds_back(struct multi_hold *hold)
{
    struct multi *multi = hold->shard->multi;
    if (!throttle_is_over(multi->throttle))
        return false;
    end_hold(hold);
    list_append(&multi->held, &hold->node);
    hold->shard->held_count++;
    multi->throttle->held++;
    events_set_timer(multi->release, multi->throttle->paid_at);
    return true;
}

static void on_socket(evutil_socket_t fd, short what, void *context)
{
    struct socket *socket = context;
    if (!(what & EV_WRITE) && multi_holds_back(&socket->hold))
        event_del(&socket->event);
    else
        act(socket->hold.shard, fd,
            (what & EV_READ ? CURL_CSELECT_IN : 0) | (what & EV_WRITE ? CURL_CSELECT_OUT : 0));
}

static void resume(struct multi_hold *hold)
{
    end_hold(hold);
    if (hold->easy) {
        CURLcode code = curl_easy_pause(hold->easy, CURLPAUSE_CONT); /* it calls the write callback */
        if (code != CURLE_OK)
            report_end(hold->shard->multi, hold->easy, code);
        return;
    }
    struct socket *socket = CONTAINER_OF(hold, struct socket, hold);
    event_add(&socket->event, NULL);
    act(hold->shard, event_get_fd(&socket->event), CURL_CSELECT_IN);
}

/* In the order that they were held, so that each gets its share. */
static void on_release(evutil_socket_t fd, short what, void *context)
{
    struct multi *multi = context;
    (void)fd, (void)what;
    while (!list_is_empty(&multi->held) && !throttle_is_over(multi->throttle))
        resume(CONTAINER_OF(multi->held.next, struct multi_hold, node));
    if (!list_is_empty(&multi->held))
        events_set_timer(multi->release, multi->throttle->paid_at);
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
        socket->hold = (struct multi_hold){.shard = shard};
        list_init(&socket->hold.node);
        curl_multi_assign(shard->curl, fd, socket);
    }
    short events =
        (short)(EV_PERSIST | (what & CURL_POLL_IN ? EV_READ : 0) | (what & CURL_POLL_OUT ? EV_WRITE : 0));
    event_assign(&socket->event, shard->multi->events, fd, events, on_socket, socket);
    event_add(&socket->event, NULL);
    return 0;
}

static void on_timer(evutil_socket_t fd, short what, void *shard)
{
    (void)fd, (void)what;
    act(shard, CURL_SOCKET_TIMEOUT, 0);
}

static int set_timer(CURLM *curl, long milliseconds, void *context)
{
    struct shard *shard = context;
    (void)curl;
    if (milliseconds < 0)
        event_del(shard->timer);
    else
        events_set_timer(shard->timer, clock_now() + milliseconds * MILLISECOND);
    return 0;
}

static struct shard *new_shard(struct multi *multi)
{
    struct shard *shard = mem_zalloc(sizeof *shard);
    shard->multi = multi;
    shard->curl = curl_multi_init();
    if (!shard->curl)
        descriptors_check(errno);
    mem_check(shard->curl);
    shard->timer = mem_check(evtimer_new(multi->events, on_timer, shard));
    list_init(&shard->node);
    curl_multi_setopt(shard->curl, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(shard->curl, CURLMOPT_SOCKETDATA, shard);
    curl_multi_setopt(shard->curl, CURLMOPT_TIMERFUNCTION, set_timer);
    curl_multi_setopt(shard->curl, CURLMOPT_TIMERDATA, shard);
    curl_multi_setopt(shard->curl, CURLMOPT_MAXCONNECTS, (long)multi->kept);
    return shard;
}

struct multi *multi_new(struct event_base *events, struct throttle *throttle,
                        void (*done)(void *transfer, CURLcode code))
{
    struct multi *multi = mem_zalloc(sizeof *multi);
    multi->events = events;
    multi->throttle = throttle;
    multi->done = done;
    multi->release = mem_check(evtimer_new(events, on_release, multi));
    list_init(&multi->due);
    list_init(&multi->held);
    return multi;
}

void multi_free(struct multi *multi)
{
    for (size_t i = 0; i < multi->shard_capacity; i++) {
        struct shard *shard = multi->shards[i];
        if (shard) {
            curl_multi_cleanup(shard->curl);
            event_free(shard->timer);
            free(shard);
        }
    }
    event_free(multi->release);
    free(multi->shards);
    free(multi);
}

void multi_set_limits(struct multi *multi, struct multi_limits limits)
{
    multi->kept = limits.kept;
    multi->shard_count = limits.shards;
    multi->shards =
        mem_resize(multi->shards, MAX(multi->shard_count, multi->shard_capacity), sizeof *multi->shards);
    while (multi->shard_capacity < multi->shard_count)
        multi->shards[multi->shard_capacity++] = NULL;
    for (size_t i = 0; i < multi->shard_capacity; i++)
        if (multi->shards[i])
            curl_multi_setopt(multi->shards[i]->curl, CURLMOPT_MAXCONNECTS, (long)multi->kept);
    events_set_timer(multi->release, 0);
}

void multi_add(struct multi *multi, struct multi_hold *hold, CURL *easy, uint32_t key)
{
    struct shard **shard = &multi->shards[key % multi->shard_count];
    if (!*shard)
        *shard = new_shard(multi);
    if (curl_multi_add_handle((*shard)->curl, easy) != CURLM_OK)
        mem_check(NULL);
    list_append(&multi->due, &(*shard)->node);
    *hold = (struct multi_hold){.shard = *shard, .easy = easy};
    list_init(&hold->node);
}

/* Now rather than at the shard's timer, so that a socket which is used again never leaves the poll set. */
void multi_start_added(struct multi *multi)
{
    LIST_EACH(node, &multi->due) {
        list_remove(node);
        act(CONTAINER_OF(node, struct shard, node), CURL_SOCKET_TIMEOUT, 0);
    }
}

void multi_remove(struct multi_hold *hold)
{
    curl_multi_remove_handle(hold->shard->curl, hold->easy);
    end_hold(hold);
}

int64_t multi_held_until(const struct multi_hold *hold)
{
    return hold->shard->held_count ? clock_now() : hold->shard->released_at;
}
