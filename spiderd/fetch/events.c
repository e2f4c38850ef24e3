#include "spiderd/fetch/events.h"

#include <errno.h>

#include "base/log.h"
#include "base/mem.h"
#include "spiderd/fetch/descriptors.h"

/* libevent ends the process by itself if it cannot make its pipe. */
static void on_fatal(int code)
{
    descriptors_check(errno);
    log_fatal("cannot make an event loop: libevent failed with code %d", code);
}

struct event_base *events_new(void)
{
    event_set_fatal_callback(on_fatal);
    /* libcurl stops watching a socket after each transfer, and watches it again for the next. With the change
     * list, the two cancel out and cost no system call. */
    struct event_config *config = mem_check(event_config_new());
    event_config_set_flag(config, EVENT_BASE_FLAG_NOLOCK | EVENT_BASE_FLAG_EPOLL_USE_CHANGELIST |
                                      EVENT_BASE_FLAG_NO_CACHE_TIME);
    struct event_base *events = mem_check(event_base_new_with_config(config));
    event_config_free(config);
    return events;
}

static void do_nothing(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what, (void)context;
}

struct event *events_new_alarm(struct event_base *events)
{
    return mem_check(evtimer_new(events, do_nothing, NULL));
}

void events_set_timer(struct event *timer, int64_t when)
{
    int64_t wait = MAX(when - clock_now(), 0);
    event_add(timer, &(struct timeval){wait / SECOND, wait % SECOND});
}
