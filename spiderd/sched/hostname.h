/* server - what the origins of one hostname share: its addresses, its pace, and its site's cookies. */
#pragma once

#include "spiderd/sched/politeness.h"
#include "spiderd/spider.h"
#include "web/http/cookie.h"

/* The cookies of one registered domain. */
struct site {
    struct cookie_jar jar;
    uint32_t holders;
    char domain[];
};

struct server {
    struct list waiters; /* hosts that wait for its addresses, or for one of its transfers to end */
    struct pace pace;
    struct site *site;
    uint32_t holders;
    int64_t crawl_delay; /* the longest that any of its origins has asked for */
    bool avoid_http2;
    uint8_t oddities; /* responses that libcurl has refused */

    /* dns.c */
    enum { SERVER_UNRESOLVED, SERVER_RESOLVED, SERVER_UNKNOWN } state;
    struct lookup *lookup;
    int64_t expires;
    struct address *addresses;
    uint8_t address_count;
    uint8_t preferred; /* the one to try first */
    int dns_error;

    uint32_t name_len;
    char name[];
};

struct server_table *server_table_new(void);

/* The server of that hostname, which lasts until each holder has released it. */
struct server *server_hold(struct spider *spider, struct str hostname);
void server_release(struct spider *spider, struct server *server);

static inline struct str server_name(const struct server *server)
{
    return (struct str){server->name, server->name_len};
}
