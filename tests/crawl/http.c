/* Responses as servers really send them, redirects, cookies, TLS and IPv6. */
#include <sys/socket.h>
#include <unistd.h>

#include "base/file.h"
#include "tests/support/crawl.h"
#include "tests/support/listener.h"

#define PAGE "<a href=/next>0123456789</a>"
#define OK "HTTP/1.1 200 OK\r\nConnection: close\r\n"
#define REST "Content-Type: text/html\r\nContent-Length: 28\r\n\r\n" PAGE
#define CHUNKED OK "Content-Type: text/html\r\nTransfer-Encoding: chunked\r\n\r\n"
#define CHUNKS "1c\r\n" PAGE "\r\n0\r\n\r\n"

/* The connection stays open, so only the framing can end the body. */
static void send_and_linger(struct exchange *exchange, const struct visit *visit)
{
    (void)visit;
    exchange_send(exchange, *(const struct str *)exchange_context(exchange));
    clock_sleep(HOUR);
}

static const struct {
    struct str response;
    int requests; /* at most; two if some version of libcurl refuses it */
    bool closes;
} oddities[] = {
    {STR_INIT("HTTP/1.0 200\nContent-Type: text/html\n\n" PAGE), 1, .closes = true},
    {STR_INIT("HTTP/1.1 103 Early Hints\r\nLink: </no>; rel=preload\r\n\r\n" OK REST), .requests = 1},
    {STR_INIT("\r\n" OK REST), .requests = 2},
    {STR_INIT(OK "Transfer-Encoding: identity\r\n" REST), .requests = 1},
    {STR_INIT(OK "Content-Encoding: utf-8\r\n" REST "junk"), .requests = 1},
    {STR_INIT(CHUNKED "1c;a=b\r\n" PAGE "\r\n0\r\nX-Sum: 1\r\n\r\n"), .requests = 1},
    {STR_INIT(OK "no colon here\r\n" REST), .requests = 2},
    {STR_INIT("HTTP/1.1 200 OK\r\n folded: onto the status line\r\n" REST), .requests = 2},
    {STR_INIT(OK "Content-Type: text/html\r\nContent-Length: -1\r\n\r\n" PAGE), 2, .closes = true},
    {STR_INIT(OK "Content-Type: text/html\r\nContent-Length: 1.7e1\r\n\r\n" PAGE), 2, .closes = true},
    {STR_INIT(OK "Content-Type: text/html\r\nTransfer-Encoding : chunked\r\n\r\n" CHUNKS), .requests = 2},
    {STR_INIT(OK "Content-Type: text/html\r\nTransfer-Encoding:\r\n chunked\r\n\r\n" CHUNKS), .requests = 2},
    {STR_INIT(CHUNKED "0000000000000000001c\r\n" PAGE "\r\n0\r\n\r\n"), .requests = 2},
};

TEST_ROWS(accepts_what_browsers_accept, COUNT_OF(oddities))
{
    struct str response = oddities[_i].response;
    struct site *site = SITE(
        {"/", .raw = response, .answer = oddities[_i].closes ? NULL : send_and_linger, .context = &response});
    struct test_crawl *crawl = CRAWL("--retries=0", site_url(site, "/"));
    ASSERT_STR(crawl_cat(crawl, site_url(site, "/")), PAGE);
    ck_assert_int_eq(site_hits(site, "/next"), 1);
    ck_assert_int_le(site_hits(site, "/"), oddities[_i].requests);
    ASSERT_LACKS(crawl->run->err, "truncated");
}

static struct str with_header_of(size_t size)
{
    struct buf response = {0};
    buf_add(&response, STR(OK "X-Long: "));
    buf_add_repeated(&response, 'a', size);
    buf_add(&response, STR("\r\n" REST));
    return scratch_take(&response);
}

TEST(takes_long_headers_up_to_the_limit)
{
    struct site *site =
        SITE({"/", .raw = with_header_of(500 * KIB)}, {"/next", .raw = with_header_of(5 * MIB)});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    ASSERT_STR(crawl_cat(crawl, site_url(site, "/")), PAGE);
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "/next")), "failed protocol");
}

TEST(an_odd_server_gets_the_same_request_over_tls_and_is_soon_asked_only_once)
{
    struct site *site = site_start((struct site_plan){
        ROUTES({"/", .body = "<a href=1></a><a href=2></a><a href=3></a><a href=4></a>",
                .headers = "Set-Cookie: a=1\r\n"},
               {"/robots.txt", .body = ""}, {"/*", .raw = STR(OK "junk\r\nContent-Length: 2\r\n\r\nhi")}),
        .tls = true});
    struct test_crawl *crawl =
        CRAWL("--per-host=1", "--no-sitemaps", "--user=ann", "--password=s3cret", "--header=X-Token: t",
              "--ca-certificate", site_certificate(), site_url(site, "/"));
    ASSERT_STR(crawl_cat(crawl, site_url(site, "/4")), "hi");
    ck_assert_int_eq(site_repeats(site), 2);
    for (const char *const *name = ARGS("Host", "User-Agent", "Authorization", "Cookie", "X-Token"); *name;
         name++) {
        struct str by_curl = visit_header(site_visit(site, "/1", 0), *name);
        ck_assert_uint_gt(by_curl.len, 0);
        ASSERT_STR(visit_header(site_visit(site, "/1", 1), *name), scratch_copy(by_curl).ptr);
    }
}

TEST(what_is_not_http_fails_at_once)
{
    struct site *site =
        SITE({"/", .body = PAGE}, {"/next", .raw = STR("220 mail.example.com ESMTP ready\r\n")});
    ASSERT_STR(crawl_outcome(CRAWL(site_url(site, "/")), site_url(site, "/next")), "failed protocol");
    ck_assert_int_le(site_hits(site, "/next"),
                     2); /* the lenient client may have a try, but there is no retry */
}

TEST(a_body_still_cut_after_its_retries_is_kept_and_parsed)
{
    struct site *site =
        SITE({"/", .raw = STR(OK "Content-Type: text/html\r\nContent-Length: 99\r\n\r\n" PAGE)},
             {"/next", .raw = STR(CHUNKED "9\r\nha"), .times = 1}, {"/next", .body = "whole"});
    struct test_crawl *crawl = CRAWL("--retries=2", "--retry-delay=1ms", site_url(site, "/"));
    ASSERT_STR(site_paths(site), "/ / / /next /next");
    ck_assert(json_is_true(json_object_get(crawl_row(crawl, site_url(site, "/")), "truncated")));
    ASSERT_STR(crawl_cat(crawl, site_url(site, "/next")), "whole");
}

static struct str gzip_until_close(size_t percent)
{
    struct buf response = {0};
    struct str packed = site_gzip(STR(PAGE));
    buf_add(&response, STR(OK "Content-Encoding: gzip\r\n\r\n"));
    buf_add(&response, str_head(packed, packed.len * percent / 100));
    return scratch_take(&response);
}

TEST(a_cut_that_only_the_coding_shows_is_retried)
{
    struct site *site =
        SITE({"/", .raw = gzip_until_close(50), .times = 1}, {"/", .raw = gzip_until_close(100)});
    ASSERT_STR(crawl_cat(CRAWL("--retry-delay=1ms", site_url(site, "/")), site_url(site, "/")), PAGE);
    ASSERT_STR(site_paths(site), "/ / /next");
}

TEST(retries_only_what_may_pass)
{
    struct site *site = SITE(
        {"/", .body = "<a href=404></a><a href=500></a><a href=999></a><a href=302></a><a href=408></a>"},
        {"/408", .status = 408}, {"/500", .status = 500}, {"/999", .status = 999},
        {"/302", .raw = STR("HTTP/1.1 302 Cut\r\nLocation: /to\r\nContent-Length: 9\r\n\r\n")});
    struct test_crawl *crawl = CRAWL("--retries=2", "--retry-delay=50ms", site_url(site, "/"));
    ASSERT_STR(site_paths(site), "/ /302 /404 /408 /408 /408 /500 /500 /500 /999 /to");
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "/500")), "fetched 500");
    ck_assert_int_ge(site_visit(site, "/500", 2)->time - site_visit(site, "/500", 1)->time,
                     100 * MILLISECOND);
}

static void redirect_onwards(struct exchange *exchange, const struct visit *visit)
{
    exchange_reply(exchange, (struct site_route){.location = scratch_printf("%sx", visit->path)});
}

TEST(a_chain_of_redirects_stops_at_twenty_hops)
{
    struct site *site = SITE({"/", .body = "<a href=r></a><a href=loop></a>"}, {"/loop", .location = "/loop"},
                             {"/robots.txt", .body = ""}, {"/r*", .answer = redirect_onwards});
    struct test_crawl *crawl = CRAWL("--max-depth=1", site_url(site, "/"));
    ck_assert_int_eq(site_hits(site, "/rx*"), 20);
    ck_assert_int_eq(site_hits(site, "/loop"), 1);
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "/rxxxxxxxxxxxxxxxxxxxxx")), "skipped trap");
}

TEST(a_location_is_requested_as_it_was_sent)
{
    struct site *site =
        SITE({"/", .location = "/caf\xe9"}, {"/caf%E9", .location = "/caf%e9"},
             {"/caf%e9", .location = "/caf%e9?PHPSESSID=1"}, {"/caf%e9?PHPSESSID=1", .body = PAGE});
    ASSERT_STR(crawl_cat(CRAWL(site_url(site, "/")), site_url(site, "/caf%E9")), PAGE);
    ASSERT_STR(site_paths(site), "/ /caf%E9 /caf%e9 /caf%e9?PHPSESSID=1 /next");
}

#define SET(cookie) .headers = "Set-Cookie: " cookie "\r\n"

/* Each ends at the last route, which is the page behind the cookie wall. */
static const struct {
    struct site_route routes[7];
    const char *paths, *cookies;
} walls[] = {
    {{{"/", .times = 1, .location = "/", SET("a=1")}, {"/", .body = PAGE}}, "/ / /next", "a=1"},
    {{{"/robots.txt", SET("a=1")},
      {"/", .times = 1, .location = "/b"},
      {"/b", .location = "/"},
      {"/", .body = PAGE}},
     "/ / /b /next",
     "a=1"},
    {{{"/", .times = 1, .location = "/b"}, {"/b", .location = "/", SET("a=1")}, {"/", .body = PAGE}},
     "/ / /b /next",
     "a=1"},
    {{{"/", .times = 1, .location = "/b"},
      {"/b", .times = 1, .location = "/c"},
      {"/c", .location = "/b", SET("a=1")},
      {"/b", .location = "/"},
      {"/", .body = PAGE}},
     "/ / /b /b /c /next",
     "a=1"},
    {{{"/", .times = 2, .location = "/b"},
      {"/b", .times = 1, .location = "/", SET("a=1")},
      {"/b", .location = "/", SET("b=2")},
      {"/", .body = PAGE}},
     "/ / / /b /b /next",
     "a=1; b=2"},
};

TEST_ROWS(passes_a_cookie_wall, COUNT_OF(walls))
{
    struct site *site = site_start((struct site_plan){.routes = walls[_i].routes});
    ASSERT_STR(crawl_cat(CRAWL(site_url(site, "/")), site_url(site, "/")), PAGE);
    ASSERT_STR(site_paths(site), walls[_i].paths);
    ASSERT_STR(visit_header(site_visit(site, "/", site_hits(site, "/") - 1), "Cookie"), walls[_i].cookies);
}

TEST(gives_up_on_a_gate_that_never_opens)
{
    struct site *site = SITE({"/", .location = "/", SET("a=1")});
    ASSERT_STR(crawl_outcome(CRAWL(site_url(site, "/")), site_url(site, "/")), "fetched 302");
    ASSERT_STR(site_paths(site), "/ / / /");
}

TEST_ROWS(cookies_survive_a_restart_and_a_kill, 2)
{
    struct site *site = SITE({"/", .body = PAGE, SET("a=1\r\nSet-Cookie: b=2; Path=/elsewhere")},
                             {"/next", .held = _i, .body = ""});
    struct test_crawl *crawl =
        CRAWL_START(crawl_new(), _i ? "--max-pages=9" : "--max-pages=1", site_url(site, "/"));
    if (_i) {
        WAIT_UNTIL(site_held(site) &&
                   str_equal(crawl_outcome(crawl, site_url(site, "/")), STR("fetched 200")));
        run_kill(crawl->run);
        site_release(site);
    }
    run_wait(crawl->run);
    CRAWL_TO_END(crawl, EXIT_DONE, "--max-pages=9");
    ck_assert_int_eq(site_hits(site, "/"), 1);
    ASSERT_STR(visit_header(site_visit(site, "/next", _i), "Cookie"), "a=1");
}

TEST_ROWS(a_certificate_must_be_trusted_or_excused, 2)
{
    struct site *site = site_start((struct site_plan){.pages = 3, .tls = true});
    struct test_crawl *crawl = CRAWL_TO_END(crawl_new(), EXIT_TROUBLE, site_url(site, "/"));
    ASSERT_CONTAINS(crawl->run->err, "--ca-certificate");
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "/")), "failed tls");
    ck_assert_int_eq(site_hits(site, "/*"), 0);
    CRAWL_TO_END(crawl, EXIT_DONE,
                 _i ? "--insecure" : scratch_printf("--ca-certificate=%s", site_certificate()));
    crawl_assert_whole(crawl, site, 0);
}

/* A TLS 1.2 ServerHello with no extensions, and so no renegotiation_info, is all that this one says. */
static void greet_as_of_old(int client, void *context)
{
    static const struct str hello = STR_INIT("\x16\3\3\0\x2a\2\0\0\x26\3\3"
                                             "32 bytes that should be random..\0\xc0\x2f\0");
    char bytes[16 * KIB];
    (void)context;
    if (read(client, bytes, sizeof bytes) > 0 && file_write_all(client, hello))
        shutdown(client, SHUT_WR);
    while (read(client, bytes, sizeof bytes) > 0)
        continue;
}

TEST(a_server_without_secure_renegotiation_is_not_refused_for_that)
{
    const char *url = scratch_printf("https://127.0.0.1:%d/", listener_start(greet_as_of_old, NULL));
    struct test_crawl *crawl = CRAWL_TO_END(crawl_new(), EXIT_TROUBLE, "--retries=0", url);
    ASSERT_STR(crawl_outcome(crawl, url), "failed connect"); /* it hung up, and we did not */
}

TEST(speaks_ipv6_and_keeps_its_connection)
{
    struct site *site = site_start((struct site_plan){.pages = 5, .ipv6 = true});
    crawl_assert_whole(CRAWL("--per-host=1", site_url(site, "/")), site, 0);
    ck_assert_int_eq(site_connections(site), 1);
    ck_assert(str_starts(visit_header(site_visit(site, "/", 0), "User-Agent"), STR("ringcrawl/")));
}

TEST(a_seed_that_wants_a_login_is_named_with_the_route_on)
{
    struct site *site = SITE({"/", .status = 401, .times = 1}, {"/", .body = PAGE});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    ASSERT_CONTAINS(crawl->run->err, "answers 401; give --user");
    CRAWL_TO_END(crawl, EXIT_DONE, "--user=ann", "--password=x", site_url(site, "/"));
    ASSERT_LACKS(COMMAND(crawl, EXIT_DONE, "recrawl")->err, "401");
    ASSERT_STR(visit_header(site_visit(site, "/next", 0), "Authorization"), "Basic YW5uOng=");
}
