#include "spiderd/sched/ip_limit.h"

#include <stdlib.h>

#include "spiderd/sched/origin.h"

struct ip_limits {
    struct map by_address;
    struct list opened;
};

struct ip_limits *ip_limits_new(void)
{
    struct ip_limits *ip_limits = mem_zalloc(sizeof *ip_limits);
    list_init(&ip_limits->opened);
    return ip_limits;
}

struct ip_limit *ip_limit_if_full(struct ip_limits *ip_limits, struct address address, int64_t most)
{
    struct ip_limit *ip_limit = map_get(&ip_limits->by_address, MAP_KEY(address));
    return ip_limit && ip_limit->in_flight >= most ? ip_limit : NULL;
}

struct ip_limit *ip_limit_enter(struct ip_limits *ip_limits, struct address address)
{
    struct ip_limit *ip_limit = map_get(&ip_limits->by_address, MAP_KEY(address));
    if (!ip_limit) {
        ip_limit = mem_zalloc(sizeof *ip_limit);
        ip_limit->address = address;
        list_init(&ip_limit->waiters);
        list_init(&ip_limit->node);
        map_put(&ip_limits->by_address, MAP_KEY(ip_limit->address), ip_limit);
    }
    ip_limit->in_flight++;
    return ip_limit;
}

void ip_limit_leave(struct ip_limits *ip_limits, struct ip_limit *ip_limit)
{
    ip_limit->in_flight--;
    list_append(&ip_limits->opened, &ip_limit->node);
}

struct origin *ip_limit_next_waiter(struct ip_limits *ip_limits, int64_t most)
{
    LIST_EACH(node, &ip_limits->opened) {
        struct ip_limit *ip_limit = CONTAINER_OF(node, struct ip_limit, node);
        if (ip_limit->in_flight < most && !list_is_empty(&ip_limit->waiters))
            return CONTAINER_OF(ip_limit->waiters.next, struct origin, node);
        list_remove(node);
        if (!ip_limit->in_flight) {
            map_remove(&ip_limits->by_address, MAP_KEY(ip_limit->address));
            free(ip_limit);
        }
    }
    return NULL;
}
