/* Cookie walls that are met from more than one side. tests/crawl/http.c has those of a single chain. */
#include "tests/support/crawl.h"

#define SET(cookie) .headers = "Set-Cookie: " cookie "\r\n"
#define GUARD(wall) .answer = guard, .context = (void *)(wall)

static void guard(struct exchange *exchange, const struct visit *visit)
{
    bool has_cookie = str_find(visit_header(visit, "Cookie"), STR("ok=1")) != STR_NONE;
    exchange_reply(exchange, has_cookie ? (struct site_route){.body = "in"}
                                        : (struct site_route){.location = exchange_context(exchange)});
}

static const struct {
    struct site_route routes[5];
    const char *paths;
} sites[] = {
    {{{"/", .body = "<a href=g1><a href=set>"},
      {"/g*", GUARD("/set")},
      {"/set", .location = "/g1", SET("ok=1")}},
     "/ /g1 /g1 /set"},
    {{{"/", .body = "<a href=g1><a href=g2><a href=g3>"},
      {"/g*", GUARD("/set")},
      {"/set", .location = "/g2", SET("ok=1")}},
     "/ /g1 /g1 /g2 /g2 /g3 /g3 /set"},
    {{{"/", .body = "<a href=g1><a href=g2><a href=old><a href=login>"},
      {"/g*", GUARD("/login")},
      {"/old", .location = "/g1"},
      {"/login", .location = "/set"},
      {"/set", .location = "/g1", SET("ok=1")}},
     "/ /g1 /g1 /g2 /g2 /login /old /set"},
};

TEST_ROWS(every_page_behind_a_gate_is_fetched_once_more, COUNT_OF(sites))
{
    const struct site_route *routes = sites[_i].routes;
    struct site *site = SITE(routes[0], routes[1], routes[2], routes[3], routes[4]);
    struct test_crawl *crawl = CRAWL("--per-host=1", site_url(site, "/"));
    ASSERT_STR(site_paths(site), sites[_i].paths);
    ASSERT_STR(crawl_cat(crawl, site_url(site, "/g1")), "in");
    COMMAND(crawl, EXIT_DONE, "check");
}

TEST(a_page_that_answers_after_the_gate_has_opened_is_fetched_again)
{
    struct site *site = SITE({"/", .body = "<a href=g2><a href=g1>"}, {"/g2", .held = true, GUARD("/set")},
                             {"/g1", GUARD("/set")}, {"/set", .location = "/g1", SET("ok=1")});
    struct test_crawl *crawl = CRAWL_START(crawl_new(), "--timeout=1h", site_url(site, "/"));
    WAIT_UNTIL(site_hits(site, "/g1") == 2);
    site_release(site);
    ASSERT_STR(crawl_cat(crawl_wait(crawl, EXIT_DONE), site_url(site, "/g2")), "in");
    ASSERT_STR(site_paths(site), "/ /g1 /g1 /g2 /g2 /set");
}

TEST(redirects_that_only_meet_are_fetched_once)
{
    struct site *site =
        SITE({"/", .body = "<a href=mid><a href=old1><a href=old2>", SET("a=1")},
             {"/old*", .location = "/mid", SET("a=2")}, {"/mid", .location = "/", SET("a=3")});
    CRAWL(site_url(site, "/"));
    ASSERT_STR(site_paths(site), "/ /mid /old1 /old2");
}

TEST(a_shared_gate_that_never_opens_is_given_up)
{
    struct site *site = SITE({"/", .body = "<a href=g1><a href=g2>"}, {"/g*", .location = "/set"},
                             {"/set", .location = "/g1", SET("a=1")});
    CRAWL("--per-host=1", site_url(site, "/"));
    ck_assert_int_eq(site_hits(site, "/g1"), 4);
    ck_assert_int_le(site_hits(site, "/g2"), 4);
    ck_assert_int_le(site_hits(site, "/set"), 4);
}
