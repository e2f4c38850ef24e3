/* hostname - what the origins of one hostname share: its addresses, its pace, and its site's cookies. */
#pragma once

#include "spiderd/sched/politeness.h"
#include "spiderd/spider.h"
#include "web/http/cookie.h"

/* The cookies of one registered domain. */
struct domain {
    struct cookie_jar jar;
    uint32_t holders;
    char name[];
};

struct hostname {
    struct list waiters; /* hosts that wait for its addresses, or for one of its transfers to end */
    struct politeness politeness;
    struct domain *domain;
    uint32_t holders;
    int64_t crawl_delay; /* the longest that any of its origins has asked for */
    bool avoid_http2;
    uint8_t malformed; /* responses that libcurl has refused */

    /* dns.c */
    enum { HOSTNAME_UNRESOLVED, HOSTNAME_RESOLVED, HOSTNAME_UNKNOWN } state;
    struct lookup *lookup;
    int64_t expires;
    struct address *addresses;
    uint8_t address_count;
    uint8_t preferred; /* the one to try first */
    int dns_error;

    uint32_t name_len;
    char name[];
};

struct hostname_table *hostname_table_new(void);

/* The server of that hostname, which lasts until each holder has released it. */
struct hostname *hostname_hold(struct spider *spider, struct str name);
void hostname_release(struct spider *spider, struct hostname *hostname);

static inline struct str hostname_name(const struct hostname *hostname)
{
    return (struct str){hostname->name, hostname->name_len};
}
