/* Proxies. A test site plays one for plain HTTP, and a small tunnel for CONNECT. */
#include <arpa/inet.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "tests/support/crawl.h"

TEST_ROWS(plain_http_goes_through_the_proxy, 2)
{
    struct site *site = SITE({"/", .body = "direct"});
    struct site *proxy = SITE({site_url(site, "/"), .body = "<img src=http://name.invalid/i>"});
    const char *address = site_expand(proxy, "http://ann:s3cret@127.0.0.1:{port}");
    struct test_crawl *crawl = crawl_new();
    const char *const *variables = ARGS(scratch_printf("http_proxy=%s", address));
    crawl->environment = _i ? variables : NULL;
    CRAWL_TO_END(crawl, EXIT_DONE, site_url(site, "/"), _i ? NULL : "--proxy", address);
    ck_assert_int_eq(site_connections(site), 0);
    ASSERT_STR(visit_header(site_visit(proxy, "http://name.invalid/i", 0), "Proxy-Authorization"),
               "Basic YW5uOnMzY3JldA==");
    ASSERT_LACKS(COMMAND(crawl, EXIT_DONE, "export", "--format=crawl-log")->out, "s3cret");
}

TEST_ROWS(a_host_can_be_excepted, 2)
{
    struct site *site = SITE({"/", .body = "direct"}), *proxy = SITE({"*", .body = "proxied"});
    struct test_crawl *crawl = crawl_new();
    crawl->environment =
        ARGS(site_expand(proxy, "http_proxy={1}"), _i ? "no_proxy=example.com, 127.0.0.0/8" : NULL);
    CRAWL_TO_END(crawl, EXIT_DONE, site_url(site, "/"), _i ? NULL : "--proxy=none");
    ASSERT_STR(crawl_cat(crawl, site_url(site, "/")), "direct");
    ck_assert_int_eq(site_connections(proxy), 0);
}

TEST(a_dead_proxy_is_named_and_never_bypassed)
{
    struct site *site = SITE({"/", .body = "direct"}), *proxy = SITE({"*", .body = "proxied"});
    site_stop(proxy);
    struct test_crawl *crawl =
        CRAWL_TO_END(crawl_new(), EXIT_TROUBLE, "--proxy", site_url(proxy, "/"), site_url(site, "/"));
    ASSERT_CONTAINS(crawl->run->err, "at the proxy");
    ck_assert_int_eq(site_connections(site), 0);
}

TEST(a_bad_proxy_variable_keeps_its_password)
{
    struct site *site = SITE({"/", .body = "direct"});
    struct test_crawl *crawl = crawl_new();
    crawl->environment = ARGS("http_proxy=http://ann:s3cret@127.0.0.1:port");
    CRAWL_TO_END(crawl, EXIT_TROUBLE, "--retries=0", site_url(site, "/"));
    ASSERT_CONTAINS(crawl->run->err, "proxy");
    ASSERT_LACKS(crawl->run->err, "s3cret");
}

/* It leads to one port of loopback, whatever it is asked for. */
struct tunnel {
    int listener;
    struct sockaddr_in target;
    char request[KIB]; /* the first */
    _Atomic bool has_request;
};

static void relay(int client, int server)
{
    struct pollfd ends[] = {{client, .events = POLLIN}, {server, .events = POLLIN}};
    char bytes[16 * KIB];
    while (poll(ends, COUNT_OF(ends), -1) > 0) {
        int from = ends[0].revents ? 0 : 1;
        ssize_t got = read(ends[from].fd, bytes, sizeof bytes);
        if (got <= 0 || !file_write_all(ends[!from].fd, (struct str){bytes, (size_t)got}))
            return;
    }
}

static void *serve_tunnel(void *argument)
{
    struct tunnel *tunnel = argument;
    for (int client; (client = accept4(tunnel->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0; close(client)) {
        char request[KIB] = "";
        for (size_t len = 0; len + 1 < sizeof request && !strstr(request, "\r\n\r\n"); len++)
            if (read(client, request + len, 1) != 1)
                break;
        if (!tunnel->has_request)
            memcpy(tunnel->request, request, sizeof request);
        tunnel->has_request = true;
        int server = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (connect(server, (struct sockaddr *)&tunnel->target, sizeof tunnel->target) == 0 &&
            file_write_all(client, STR("HTTP/1.1 200 Connected\r\nX-Proxy: 1\r\n\r\n")))
            relay(client, server);
        close(server);
    }
    return NULL;
}

/* Returns its URL. It serves one connection at a time. */
static const char *start_tunnel(struct tunnel *tunnel, const struct site *site)
{
    struct sockaddr_in address = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    pthread_t thread;
    tunnel->target = address;
    tunnel->target.sin_port = htons((uint16_t)strtol(site_expand(site, "{port}"), NULL, 10));
    tunnel->listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    ck_assert(bind(tunnel->listener, (struct sockaddr *)&address, size) == 0 &&
              listen(tunnel->listener, 8) == 0 &&
              getsockname(tunnel->listener, (struct sockaddr *)&address, &size) == 0 &&
              pthread_create(&thread, NULL, serve_tunnel, tunnel) == 0 && pthread_detach(thread) == 0);
    return scratch_printf("http://127.0.0.1:%d", ntohs(address.sin_port));
}

TEST(https_goes_through_a_tunnel_that_sees_no_secret)
{
    struct site *site = site_start((struct site_plan){.pages = 3, .tls = true});
    struct tunnel *tunnel = scratch_alloc(sizeof *tunnel);
    struct test_crawl *crawl = crawl_new();
    crawl->environment = ARGS(scratch_printf("HTTPS_PROXY=%s", start_tunnel(tunnel, site)));
    CRAWL_TO_END(crawl, EXIT_DONE, "--per-host=1", "--header=X-Token: t0ken", "--user=ann",
                 "--ca-certificate", site_certificate(), site_url(site, "/"));
    crawl_assert_whole(crawl, site, 0);
    ck_assert(tunnel->has_request);
    ASSERT_CONTAINS(str_of(tunnel->request), site_expand(site, "CONNECT 127.0.0.1:{port} "));
    ASSERT_LACKS(str_of(tunnel->request), "t0ken");
    ASSERT_LACKS(str_of(tunnel->request), "Authorization");
    ASSERT_LACKS(COMMAND(crawl, EXIT_DONE, "cat", "--headers", site_url(site, "/"))->out, "X-Proxy");
}
