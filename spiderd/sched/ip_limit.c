#include "spiderd/sched/ip_limit.h"

#include <stdlib.h>

void ip_limits_init(struct ip_limits *limits)
{
    limits->by_address = (struct map){0};
    list_init(&limits->relieved);
}

void ip_limits_free(struct ip_limits *limits)
{
    struct ip_limit *limit;
    for (size_t position = 0; (limit = map_next(&limits->by_address, &position));)
        free(limit);
    map_free(&limits->by_address);
}

struct ip_limit *ip_limit_if_full(struct ip_limits *limits, struct address address, int64_t most)
{
    struct ip_limit *limit = map_get(&limits->by_address, MAP_KEY(address));
    return limit && limit->in_flight >= most ? limit : NULL;
}

struct ip_limit *ip_limit_enter(struct ip_limits *limits, struct address address)
{
    struct ip_limit *limit = map_get(&limits->by_address, MAP_KEY(address));
    if (!limit) {
        limit = mem_zalloc(sizeof *limit);
        limit->address = address;
        line_init(&limit->waiters);
        list_init(&limit->node);
        map_put(&limits->by_address, MAP_KEY(limit->address), limit);
    }
    limit->in_flight++;
    return limit;
}

void ip_limit_leave(struct ip_limits *limits, struct ip_limit *limit)
{
    limit->in_flight--;
    list_append(&limits->relieved, &limit->node);
}

struct origin *ip_limit_next_waiter(struct ip_limits *limits, int64_t most)
{
    LIST_EACH(node, &limits->relieved) {
        struct ip_limit *limit = CONTAINER_OF(node, struct ip_limit, node);
        if (limit->in_flight < most && line_front(&limit->waiters))
            return origin_at_front(&limit->waiters);
        list_remove(node);
        if (!limit->in_flight) {
            map_remove(&limits->by_address, MAP_KEY(limit->address));
            free(limit);
        }
    }
    return NULL;
}
