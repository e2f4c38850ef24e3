/* dashboard - `ringcrawl serve` on a test's crawl, and HTTP requests to it or to any other server of the
 * test. */
#pragma once

#include "tests/support/crawl.h"

struct http_reply {
    int status;
    struct str head, body;
};

/* `headers` and `body` may be NULL. "Name:" leaves out a header that would be sent. */
struct http_reply http_request(const char *method, const char *url, const char *const *headers,
                               const char *body);

struct dashboard {
    struct run *run;
    const char *link;   /* as it was printed */
    const char *origin; /* on 127.0.0.1 */
    const char *token;
    const char *bearer; /* the header that has it */
};

/* On a free port of loopback, unless the arguments say otherwise. */
#define DASHBOARD(crawl, ...) dashboard_start(crawl, ARGS(__VA_ARGS__))
struct dashboard *dashboard_start(struct test_crawl *crawl, const char *const *arguments);

/* GET(dashboard, "/metrics", "Host: example.com") */
#define GET(dashboard, path, ...) dashboard_request(dashboard, "GET", path, ARGS(__VA_ARGS__))
#define POST(dashboard, path, ...) dashboard_request(dashboard, "POST", path, ARGS(__VA_ARGS__))
struct http_reply dashboard_request(const struct dashboard *dashboard, const char *method, const char *path,
                                    const char *const *headers);

/* The JSON at a path, which must answer 200. */
json_t *dashboard_json(const struct dashboard *dashboard, const char *path);

/* The `result` of a report, once it is current. */
json_t *dashboard_report(const struct dashboard *dashboard, const char *path);

/* It must exit with 0, which under a sanitizer also shows that nothing leaked. */
void dashboard_stop(struct dashboard *dashboard);
