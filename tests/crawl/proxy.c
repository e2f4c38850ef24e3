/* Proxies. A test site plays one for plain HTTP, and a small tunnel for CONNECT and SOCKS. */
#include <arpa/inet.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "tests/support/crawl.h"
#include "tests/support/listener.h"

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

TEST(a_proxys_demand_for_a_login_is_not_the_sites_page)
{
    struct site *site = SITE({"/", .body = "direct"}), *proxy = SITE({"*", .status = 407});
    struct test_crawl *crawl =
        CRAWL_TO_END(crawl_new(), EXIT_TROUBLE, "--proxy", site_url(proxy, "/"), site_url(site, "/"));
    ASSERT_CONTAINS(crawl->run->err, "the proxy answers 407");
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "/")), "failed connect");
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

static void grant(struct tunnel *tunnel, int client, const char request[KIB], struct str reply)
{
    if (!tunnel->has_request)
        memcpy(tunnel->request, request, KIB);
    tunnel->has_request = true;
    int server = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connect(server, (struct sockaddr *)&tunnel->target, sizeof tunnel->target) == 0 &&
        file_write_all(client, reply))
        relay(client, server);
    close(server);
}

static void serve_connect(int client, void *tunnel)
{
    char request[KIB] = "";
    for (size_t len = 0; len + 1 < sizeof request && !strstr(request, "\r\n\r\n"); len++)
        if (read(client, request + len, 1) != 1)
            break;
    grant(tunnel, client, request, STR("HTTP/1.1 200 Connected\r\nX-Proxy: 1\r\n\r\n"));
}

/* RFC 1928: the methods, then the request. Each is small enough to come in one piece. */
static void serve_socks(int client, void *tunnel)
{
    char request[KIB] = "";
    if (read(client, request, sizeof request) > 0 && file_write_all(client, STR("\5\0")) &&
        read(client, request, sizeof request) > 0)
        grant(tunnel, client, request, STR("\5\0\0\1\0\0\0\0\0\0"));
}

/* Returns its URL. It serves one connection at a time. */
static const char *start_tunnel(struct tunnel *tunnel, const char *scheme, void (*serve)(int, void *),
                                const struct site *site)
{
    uint16_t port = (uint16_t)strtol(site_expand(site, "{port}"), NULL, 10);
    tunnel->target = (struct sockaddr_in){AF_INET, htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    return scratch_printf("%s://127.0.0.1:%d", scheme, listener_start(serve, tunnel));
}

TEST(https_goes_through_a_tunnel_that_sees_no_secret)
{
    struct site *site = site_start((struct site_plan){.pages = 3, .tls = true});
    struct tunnel *tunnel = scratch_alloc(sizeof *tunnel);
    struct test_crawl *crawl = crawl_new();
    crawl->environment =
        ARGS(scratch_printf("HTTPS_PROXY=%s", start_tunnel(tunnel, "http", serve_connect, site)));
    CRAWL_TO_END(crawl, EXIT_DONE, "--per-host=1", "--header=X-Token: t0ken", "--user=ann",
                 "--ca-certificate", site_certificate(), site_url(site, "/"));
    crawl_assert_whole(crawl, site, 0);
    ck_assert(tunnel->has_request);
    ASSERT_CONTAINS(str_of(tunnel->request), site_expand(site, "CONNECT 127.0.0.1:{port} "));
    ASSERT_LACKS(str_of(tunnel->request), "t0ken");
    ASSERT_LACKS(str_of(tunnel->request), "Authorization");
    ASSERT_LACKS(COMMAND(crawl, EXIT_DONE, "cat", "--headers", site_url(site, "/"))->out, "X-Proxy");
}

static const struct {
    const char *scheme;
    struct str request;
} socks[] = {{"socks5", STR_INIT("\5\1\0\1\x7f\0\0\1")}, {"socks5h", STR_INIT("\5\1\0\3\16site.localhost")}};

TEST_ROWS(socks_is_given_the_name_or_the_address_that_the_guard_saw, COUNT_OF(socks))
{
    struct site *site = SITE({"/", .body = "hi"});
    struct tunnel *tunnel = scratch_alloc(sizeof *tunnel);
    struct test_crawl *crawl = crawl_new();
    const char *url = site_url(site, "http://site.localhost:{port}/");
    crawl->environment =
        ARGS(scratch_printf("all_proxy=%s", start_tunnel(tunnel, socks[_i].scheme, serve_socks, site)));
    ASSERT_STR(crawl_cat(CRAWL_TO_END(crawl, EXIT_DONE, "--per-host=1", url), url), "hi");
    ck_assert(tunnel->has_request);
    ck_assert_mem_eq(tunnel->request, socks[_i].request.ptr, socks[_i].request.len);
}
