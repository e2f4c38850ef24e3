/* site - a web site on loopback, declared as a table and served by threads of the test until it ends.
 *
 *     SITE({"/flaky.png", .status = 503, .times = 2}, {"/flaky.png", .body = "PNG"})
 *     site_start((struct site_plan){ROUTES({"/", .body = "<a href={2}/>"}), .hosts = 2, .tls = true})
 *     site_start((struct site_plan){.pages = 500})
 *
 * Host N is 127.0.0.N, and all have the same port. Paths are relative to host 1 unless they start with {N}.
 * Wherever a route or a call takes a C string, {N} becomes host N's origin and {port} the port. */
#pragma once

#include "tests/support/test.h"

enum { SITE_MOST_HOSTS = 64 };

/* A request, as the log keeps it. */
struct visit {
    int host;
    int connection;   /* counted from 1 */
    const char *path; /* the request target, with its query */
    struct str head;  /* the request line and the headers */
    int64_t time;     /* of its arrival, by clock_now() */
    struct str body;
    bool is_resumed; /* its connection resumed a TLS session */
};

struct exchange;

/* The first route that matches answers. If none does, a generated page or a 404 does. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): ordered for the reader */
struct site_route {
    const char *path; /* the whole request target, or its start and a star */
    int host;         /* 0 for all */
    int times;        /* matches so many requests, then leaves them to later routes; 0 for all */

    int64_t delay;
    bool held; /* waits for site_release() */

    int status;           /* 200, or 302 if there is a location */
    const char *type;     /* by the path's ending, and HTML if it has none; "" sends no type */
    const char *location; /* a Location header */
    const char *headers;  /* more lines, each ending in \r\n */
    const char *body;
    struct str bytes; /* a body that is sent as it is */
    bool gzip;        /* compresses the body, and says so */

    /* In place of that reply. The connection is closed after each. */
    struct str raw;
    bool reset;

    /* For anything else. It runs in the connection's thread, so it should not assert. */
    void (*answer)(struct exchange *exchange, const struct visit *visit);
    void *context;
};

struct site_plan {
    const struct site_route *routes; /* ends with a route that has no path; may be NULL */
    int hosts;                       /* 1 if 0 */
    bool ipv6;                       /* host 1 is ::1; the test is skipped if the machine has none */
    bool tls;                        /* see site_certificate() */
    struct ssl_ctx_st *tls_context;  /* for TLS with other certificates: see pki.h */
    int64_t delay;                   /* before every reply */

    /* A generated tree of pages, with page 0 at / and the rest dealt out to the hosts. */
    int pages;
    size_t page_size; /* at least */
};

#define ROUTES(...) ((const struct site_route[]){__VA_ARGS__, {0}})
#define SITE(...) site_start((struct site_plan){.routes = ROUTES(__VA_ARGS__)})

/* The routes are copied, but not what they point to. */
struct site *site_start(struct site_plan plan);
const struct site_plan *site_plan(const struct site *site);

/* The site changes. Each route's `times` starts afresh. */
void site_set_routes(struct site *site, const struct site_route *routes);

/* Drops every connection and refuses new ones. The port stays reserved for site_restart(). */
void site_stop(struct site *site);
void site_restart(struct site *site);

/* site_url(site, "/a"), site_url(site, "{2}/a"), site_url(site, "http://localhost:{port}/a"). */
const char *site_url(const struct site *site, const char *path);
const char *site_expand(const struct site *site, const char *text);

/* The PEM file that vouches for every TLS site of this test, as localhost and by address. */
const char *site_certificate(void);

const char *site_page_url(const struct site *site, int page);
struct str site_page_body(const struct site *site, int page);

/* Holding replies lets a test act at a known point of a crawl with no timing.
 * Replies after the first `count` since the site's start wait, until the count is raised or all are released.
 */
void site_hold_after(struct site *site, int count);
void site_release(struct site *site);
int site_held(struct site *site); /* requests now waiting whose client is still there */

/* The log. A path here may end in a star, and is on any host unless it starts with {N}. */
int site_hits(struct site *site, const char *path);
const struct visit *site_visit(struct site *site, const char *path, int index); /* from 0; it must exist */
int site_connections(struct site *site);

/* These two leave out /robots.txt and /sitemap.xml. The paths are sorted, with repeats, and joined by spaces:
 * "/ /a /a {2}/b".
 */
struct str site_paths(struct site *site);
int site_repeats(struct site *site);

/* The most requests that have waited for the first byte of a reply at one time: on a host, or on all for 0.
 */
int site_most_at_once(struct site *site, int host);

/* The value of a request's header, or the empty str. */
struct str visit_header(const struct visit *visit, const char *name);

/* For a route's `answer`: reply as a route would, or send bytes, after which the connection is closed.
 * Sending returns false once the client has gone. */
void exchange_reply(struct exchange *exchange, struct site_route reply);
bool exchange_send(struct exchange *exchange, struct str bytes);
void *exchange_context(const struct exchange *exchange);

struct str site_gzip(struct str bytes);
