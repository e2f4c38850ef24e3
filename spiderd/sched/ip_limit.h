/* ip_limit - the option per-ip: count the transfers to each address, and queue the origins that wait for it.
 */
#pragma once

#include "spiderd/sched/origin.h"

struct ip_limit {
    struct address address;
    uint32_t in_flight;
    struct line waiters;
    struct list node; /* in ip_limits.relieved */
};

struct ip_limits {
    struct map by_address;
    struct list relieved; /* the addresses at which a transfer has ended, so that a waiter may fit */
};

/* The struct must not move afterwards. Nothing is in flight by the time that it is freed. */
void ip_limits_init(struct ip_limits *limits);
void ip_limits_free(struct ip_limits *limits);

/* The address's entry if it has `most` transfers already, or else NULL. */
struct ip_limit *ip_limit_if_full(struct ip_limits *limits, struct address address, int64_t most);

struct ip_limit *ip_limit_enter(struct ip_limits *limits, struct address address);
void ip_limit_leave(struct ip_limits *limits, struct ip_limit *limit);

/* The first waiter at an address that has room, or NULL. They are woken one at a time, since thousands of
 * origins may share an address. */
struct origin *ip_limit_next_waiter(struct ip_limits *limits, int64_t most);
