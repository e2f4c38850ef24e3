#include "spiderd/sched/ip_limit.h"

#include <stdlib.h>

#include "spiderd/sched/origin.h"

struct gates {
    struct map by_address;
    struct list opened;
};

struct gates *gates_new(void)
{
    struct gates *gates = mem_zalloc(sizeof *gates);
    list_init(&gates->opened);
    return gates;
}

struct gate *gate_if_full(struct gates *gates, struct address address, int64_t most)
{
    struct gate *gate = map_get(&gates->by_address, MAP_KEY(address));
    return gate && gate->in_flight >= most ? gate : NULL;
}

struct gate *gate_enter(struct gates *gates, struct address address)
{
    struct gate *gate = map_get(&gates->by_address, MAP_KEY(address));
    if (!gate) {
        gate = mem_zalloc(sizeof *gate);
        gate->address = address;
        list_init(&gate->waiters);
        list_init(&gate->node);
        map_put(&gates->by_address, MAP_KEY(gate->address), gate);
    }
    gate->in_flight++;
    return gate;
}

void gate_leave(struct gates *gates, struct gate *gate)
{
    gate->in_flight--;
    list_append(&gates->opened, &gate->node);
}

struct host *gate_next_waiter(struct gates *gates, int64_t most)
{
    LIST_EACH(node, &gates->opened) {
        struct gate *gate = CONTAINER_OF(node, struct gate, node);
        if (gate->in_flight < most && !list_is_empty(&gate->waiters))
            return CONTAINER_OF(gate->waiters.next, struct host, node);
        list_remove(node);
        if (!gate->in_flight) {
            map_remove(&gates->by_address, MAP_KEY(gate->address));
            free(gate);
        }
    }
    return NULL;
}
