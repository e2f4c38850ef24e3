/* gate - per-ip: the transfers in flight to one address, and the hosts that wait their turn at it. */
#pragma once

#include "spiderd/spider.h"

struct gate {
    struct address address;
    uint32_t in_flight;
    struct list waiters;
    struct list node; /* among the gates that may have room for a waiter */
};

struct gates *gates_new(void);

/* The gate if it is full, or else NULL. */
struct gate *gate_if_full(struct gates *gates, struct address address, int64_t most);

struct gate *gate_enter(struct gates *gates, struct address address);
void gate_leave(struct gates *gates, struct gate *gate);

/* The first waiter of a gate that has room, or NULL. One at a time, since thousands of hosts may share an
 * address. */
struct host *gate_next_waiter(struct gates *gates, int64_t most);
