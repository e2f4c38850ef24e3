/* hostname - what the origins of one hostname share: its addresses and its politeness. So http://example.com
 * and https://example.com are looked up once, and count together towards per-host. */
#pragma once

#include "base/list.h"
#include "base/map.h"
#include "spiderd/sched/politeness.h"
#include "web/url/address.h"

struct hostname {
    struct list waiters; /* origins that wait for its addresses, or for one of its transfers to end */
    struct politeness politeness;
    int64_t crawl_delay; /* the longest that the robots.txt of any of its origins has asked for */
    uint32_t holders;
    bool avoid_http2;
    bool wants_digest; /* it has answered Basic authentication with a Digest challenge */
    uint8_t malformed; /* responses that libcurl has refused */

    /* dns.c fills these in. */
    enum { HOSTNAME_UNRESOLVED, HOSTNAME_RESOLVED, HOSTNAME_UNKNOWN } state;
    struct lookup *lookup;
    int64_t expires;
    struct address *addresses;
    uint8_t address_count;
    uint8_t preferred; /* the address to try first */
    bool dns_may_pass; /* if it is unknown: the name servers gave no answer */

    struct map *table;
    uint32_t name_len;
    char name[];
};

/* Finds the name in `table`, or adds it. The hostname lasts until each of its holders has released it. */
struct hostname *hostname_hold(struct map *table, struct str name);
void hostname_release(struct hostname *hostname);

static inline struct str hostname_name(const struct hostname *hostname)
{
    return (struct str){hostname->name, hostname->name_len};
}

/* The hostname in an origin's name: "example.com" in "https://example.com:8443". */
struct str hostname_in_origin(struct str origin);
