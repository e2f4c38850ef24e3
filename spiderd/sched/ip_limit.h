/* ip_limit - per-ip: the transfers in flight to one address, and the hosts that wait their turn at it. */
#pragma once

#include "spiderd/spider.h"

struct ip_limit {
    struct address address;
    uint32_t in_flight;
    struct list waiters;
    struct list node; /* among the gates that may have room for a waiter */
};

struct ip_limits *ip_limits_new(void);

/* The gate if it is full, or else NULL. */
struct ip_limit *ip_limit_if_full(struct ip_limits *ip_limits, struct address address, int64_t most);

struct ip_limit *ip_limit_enter(struct ip_limits *ip_limits, struct address address);
void ip_limit_leave(struct ip_limits *ip_limits, struct ip_limit *ip_limit);

/* The first waiter of a gate that has room, or NULL. One at a time, since thousands of hosts may share an
 * address. */
struct origin *ip_limit_next_waiter(struct ip_limits *ip_limits, int64_t most);
