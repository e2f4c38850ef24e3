/* The dashboard in Chromium, and its metrics under promtool. */
#include "tests/support/browser.h"

#define MARKUP "<img src=x onerror=alert(1)>"

static struct test_crawl *start_held(struct site *site)
{
    site_hold_after(site, 40);
    struct test_crawl *crawl = CRAWL_START(crawl_new(), "--keep-running", "--timeout=1h", "--writers=1",
                                           "--parsers=1", "--slots=64", site_url(site, "/"));
    WAIT_UNTIL(site_held(site) > 0);
    return crawl;
}

static size_t pool_size(struct test_crawl *crawl, const char *role)
{
    return rows_count(json_object_get(crawl_status(crawl), "workers"), "role", role);
}

static void assert_promtool_is_content(struct dashboard *dashboard)
{
    struct run *promtool = run_start(
        (struct run_plan){ARGS("promtool", "check", "metrics"), .input = GET(dashboard, "/metrics").body});
    ASSERT_STR(run_expect(promtool, 0)->err, "");
}

TEST(metrics_pass_promtool)
{
    struct site *site = site_start((struct site_plan){.pages = 100});
    struct test_crawl *crawl = start_held(site);
    struct dashboard *dashboard = DASHBOARD(crawl);
    assert_promtool_is_content(dashboard);
    run_kill(crawl->run);
    assert_promtool_is_content(dashboard);
}

TEST(browser_steers_a_live_crawl)
{
    struct browser *browser = browser_start();
    struct site *site = site_start((struct site_plan){.pages = 100});
    struct test_crawl *crawl = start_held(site);
    browser_open(browser, DASHBOARD(crawl)->link);
    WAIT_UNTIL(browser_shows(browser, "#state", "running"));
    WAIT_UNTIL(browser_shows(browser, "#waiting", "the network"));
    WAIT_UNTIL(browser_shows(browser, "#list", site_url(site, "{1}")));
    WAIT_UNTIL(browser_shows(browser, "#workers", "spider"));
    WAIT_UNTIL(browser_count(browser, "#pages-chart path[d^=M]") == 1);
    ck_assert_int_eq(browser_count(browser, "#ring path"), 64);
    ASSERT_LACKS(str_of(json_string_value(browser_evaluate(browser, "return location.href"))), "token");

    /* With no lock, or the writer would stop too. */
    WAIT_UNTIL(site_held(site) == 2 && browser_count(browser, "#ring path.idle") == 64 &&
               field_int(crawl_status(crawl), "active") == 0);
    pid_t parser = crawl_worker(crawl, "parser");
    kill(parser, SIGSTOP);
    site_release(site);
    WAIT_UNTIL(browser_count(browser, "#ring path.written") > 0);
    WAIT_UNTIL(browser_shows(browser, "#waiting", "parsers"));
    kill(parser, SIGCONT);
    WAIT_UNTIL(browser_shows(browser, "#waiting", "keep-running"));

    browser_double_click(browser, "#more-parsers");
    WAIT_UNTIL(pool_size(crawl, "parser") == 3);
    WAIT_UNTIL(browser_count(browser, "#workers tbody tr") == 5);
    browser_click(browser, "#fewer-parsers");
    WAIT_UNTIL(pool_size(crawl, "parser") == 2);

    browser_click(browser, "#pause");
    WAIT_UNTIL(crawl_is(crawl, "paused") && browser_shows(browser, "#state", "paused"));
    browser_click(browser, "#resume");
    WAIT_UNTIL(crawl_is(crawl, "running") && browser_shows(browser, "#state", "running"));
    browser_click(browser, "#stop");
    browser_confirm(browser);
    run_wait(crawl->run);
    WAIT_UNTIL(browser_shows(browser, "#ring", "not running"));
    ASSERT_STR(browser_errors(browser), "");
}

TEST(browser_explores_a_finished_crawl)
{
    struct browser *browser = browser_start();
    struct site *site = SITE({"/", .body = "<a href=a></a><a href=missing></a><a href=secret></a>"},
                             {"/a", .body = "<a href=b></a>"}, {"/b", .body = "<title>" MARKUP "</title>old"},
                             {"/robots.txt", .body = "User-agent: *\nDisallow: /secret"});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    browser_open(browser, DASHBOARD(crawl)->link);
    WAIT_UNTIL(browser_shows(browser, "#state", "finished"));
    WAIT_UNTIL(browser_count(browser, "#bytes-chart path[d^=M]") == 1);

    browser_click(browser, "#reasons button");
    WAIT_UNTIL(browser_shows(browser, "#urls", "/secret"));
    browser_click(browser, "#urls button");
    WAIT_UNTIL(browser_shows(browser, "#why", "Disallow: /secret"));

    browser_type(browser, "#query", scratch_printf("%s\n", site_url(site, "/b")));
    WAIT_UNTIL(browser_shows(browser, "#why", MARKUP));
    ck_assert(browser_shows(browser, "#why button", site_url(site, "/a")));
    ck_assert_int_eq(browser_count(browser, "main img"), 0);

    browser_click(browser, "#tabs [value=broken]");
    WAIT_UNTIL(browser_shows(browser, "#list tr", scratch_printf("404%s", site_url(site, "/missing"))));

    site_set_routes(site, ROUTES({"/", .body = "<a href=a></a>"}, {"/a", .body = "<a href=b></a>"},
                                 {"/b", .body = "new"}));
    COMMAND(crawl, EXIT_DONE, "recrawl");
    browser_click(browser, "#tabs [value=changes]");
    WAIT_UNTIL(browser_shows(browser, "#list tr", scratch_printf("changed%s", site_url(site, "/b"))));

    const char *background = "return getComputedStyle(document.body).backgroundColor";
    browser_emulate(browser, 1280, false);
    json_t *light = browser_evaluate(browser, background);
    browser_emulate(browser, 360, true);
    ck_assert(!json_equal(light, browser_evaluate(browser, background)));
    ck_assert(
        json_is_true(browser_evaluate(browser, "return document.documentElement.scrollWidth <= innerWidth")));
    ASSERT_STR(browser_errors(browser), "");
}

TEST(browser_asks_for_the_token)
{
    struct browser *browser = browser_start();
    struct dashboard *dashboard =
        DASHBOARD(CRAWL(site_url(SITE({"/", .body = "hi"}), "/")), "--host=crawler.test");
    browser_open(browser, dashboard->origin);
    WAIT_UNTIL(browser_shows(browser, "#unlock", "needs the token"));
    ck_assert(!browser_shows(browser, "#state", "finished"));
    browser_type(browser, "#token", scratch_printf("%s\n", dashboard->token));
    WAIT_UNTIL(browser_shows(browser, "#state", "finished"));
    browser_reload(browser);
    WAIT_UNTIL(browser_shows(browser, "#state", "finished"));
    browser_open(browser, "about:blank");
    browser_back(browser);
    WAIT_UNTIL(browser_shows(browser, "#state", "finished"));

    dashboard_stop(dashboard);
    WAIT_UNTIL(browser_shows(browser, "#offline", "No answer"));
}
