#include "tests/support/crawl.h"
#include "tests/support/test.h"

static struct site *site_with_actions(void)
{
    return SITE(
        {"/", .body = "<a href=/logout>Bye</a> <a href=/posts/7/delete>x</a> <a href=/bye>moved</a>"
                      "<a href='/go?x=1&amp;_wpnonce=3f2a9c41d0'>x</a> <img src='/photo?token=3f2a9c41d0'>"
                      "<a href=/posts/8 data-method=delete>x</a> <a href=/next>next</a>"
                      "<a href=/posts/9 onclick='return confirm(1)'>x</a> <a href=/help/logout>help</a>"},
        {"/next", .body = "<a href=/posts/8>Show</a>"}, {"/bye", .location = "/session?do=signout"},
        {"/*", .body = "ok"});
}

static const char harmless[] = "/ /bye /help/logout /next /photo?token=3f2a9c41d0 /posts/8";

TEST_ROWS(leaves_actions_alone_with_any_credentials, 4)
{
    struct site *site = site_with_actions();
    const char *const credentials[] = {
        "--header=Cookie: member=1",
        "--user=me:secret",
        scratch_printf("--cookies=%s", scratch_write("jar", STR("127.0.0.1\tFALSE\t/\tFALSE\t0\ta\tb\n"))),
        scratch_printf("--config=%s", scratch_write("conf", STR("[host 127.0.0.1]\nuser = me:secret\n"))),
    };
    struct test_crawl *crawl = CRAWL(credentials[_i], site_url(site, "/"));
    ASSERT_STR(site_paths(site), harmless);
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "/session?do=signout")), "skipped action");
    ASSERT_CONTAINS(crawl->run->err, "5 links left alone");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "why", site_url(site, "/posts/9"))->out,
                    "asks for a confirmation");
}

TEST(follows_them_when_told_to)
{
    struct site *site = site_with_actions();
    struct test_crawl *crawl = CRAWL("--user=me:secret", site_url(site, "/"));
    CRAWL_TO_END(crawl, EXIT_DONE, "--actions=follow");
    ck_assert_uint_eq(rows_count(ROWS(crawl, "ls", "--all", "--json"), "reason", "action"), 0);
    ck_assert_int_eq(site_hits(site, "/posts/9"), 1);
}

TEST(follows_them_without_credentials_and_stops_when_it_gets_some)
{
    struct site *site = site_with_actions();
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    ck_assert_int_eq(site_hits(site, "/logout"), 1);
    COMMAND(crawl, EXIT_DONE, "recrawl", "--user=me:secret");
    ck_assert_int_eq(site_hits(site, "/"), 2);
    ck_assert_int_eq(site_hits(site, "/logout") + site_hits(site, "/posts/9"), 2);
}
