/* The dashboard in Chromium, and its metrics under promtool. */
#include <sys/resource.h>

#include "tests/support/browser.h"
#include "tests/support/running.h"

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

static struct test_crawl *died_of_a_write_error(void)
{
    struct site *site = running_site();
    struct test_crawl *crawl = RUNNING_START(crawl_new(), site, "--writers=1");
    struct rlimit little = {16 * (rlim_t)KIB, 16 * (rlim_t)KIB};
    ck_assert_int_eq(prlimit(crawl_worker(crawl, "writer"), RLIMIT_FSIZE, &little, NULL), 0);
    site_release(site);
    return crawl_wait(crawl, EXIT_TROUBLE);
}

TEST(browser_steers_a_live_crawl)
{
    struct browser *browser = browser_start();
    struct site *site = site_start((struct site_plan){.pages = 100});
    struct test_crawl *crawl = start_held(site);
    struct dashboard *dashboard = DASHBOARD(crawl);
    browser_open(browser, dashboard->link);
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
    ck_assert(browser_shows(browser, "#waiting", scratch_printf("ringcrawl add URL --dir %s", crawl->dir)));

    browser_double_click(browser, "#more-parsers");
    WAIT_UNTIL(pool_size(crawl, "parser") == 3);
    WAIT_UNTIL(browser_count(browser, "#workers tbody tr") == 5);
    browser_click(browser, "#fewer-parsers");
    WAIT_UNTIL(pool_size(crawl, "parser") == 2);

    /* The pause has to wait for this transfer. */
    site_hold_after(site, 0);
    COMMAND(crawl, EXIT_DONE, "add", site_url(site, "/late"));
    WAIT_UNTIL(site_held(site) == 1);
    browser_double_click(browser, "#pause");
    WAIT_UNTIL(browser_shows(browser, "#state", "pausing"));
    site_release(site);
    WAIT_UNTIL(crawl_is(crawl, "paused") && browser_shows(browser, "#state", "paused"));
    browser_click(browser, "#resume");
    WAIT_UNTIL(crawl_is(crawl, "running") && browser_shows(browser, "#state", "running"));

    kill(dashboard->run->pid, SIGSTOP);
    WAIT_UNTIL(browser_shows(browser, "#state", "no answer"));
    ck_assert(browser_shows(browser, "#offline", "Nothing came") && !browser_shows(browser, "#pause", ""));
    kill(dashboard->run->pid, SIGCONT);

    browser_click(browser, "#stop");
    browser_confirm(browser);
    run_wait(crawl->run);
    WAIT_UNTIL(browser_shows(browser, "#ring", "not running"));
    ck_assert(!browser_shows(browser, "#state", "failed"));

    crawl = died_of_a_write_error();
    browser_open(browser, DASHBOARD(crawl)->link);
    WAIT_UNTIL(browser_shows(browser, "#state", "failed"));
    ck_assert(browser_shows(browser, "#waiting", "cannot write") &&
              browser_shows(browser, "#waiting", "data.mdb"));
    ASSERT_STR(browser_errors(browser), "");
}

static bool holds(struct browser *browser, const char *condition)
{
    return json_is_true(browser_evaluate(browser, scratch_printf("return %s", condition)));
}

static void search_for(struct browser *browser, const char *text)
{
    browser_type(browser, "#query", scratch_printf("%s\n", text));
}

/* Nothing sticks out of the window, and no URL or cell of the lists is cut. */
static void assert_fits(struct browser *browser)
{
    ck_assert(holds(browser, "document.documentElement.scrollWidth <= innerWidth"));
    ck_assert(holds(
        browser, "[...document.querySelectorAll('#lists :is(.url, td)')].every(url => "
                 "url.scrollWidth <= url.clientWidth && url.getBoundingClientRect().right <= innerWidth)"));
}

#define FOOTER "<a href=/a/long/way/down/to/a/page/that/is/missing/from/the/site.html>Imprint</a>"

static void explore_urls(struct browser *browser, struct site *site)
{
    browser_click(browser, "#reasons tr:has(.skipped) button");
    WAIT_UNTIL(browser_shows(browser, "#urls", "/secret"));
    browser_click(browser, "#urls button");
    WAIT_UNTIL(browser_shows(browser, "#why", "Disallow: /secret"));

    search_for(browser, site_url(site, "/busy"));
    WAIT_UNTIL(browser_shows(browser, "#why dd div", "429 after"));
    ck_assert(browser_shows(browser, "#why", "to be retried") && !browser_shows(browser, "#why", "again in"));
    search_for(browser, "caf\u00e9");
    WAIT_UNTIL(browser_shows(browser, "#urls", "/caf\u00e9"));
    search_for(browser, site_url(site, "/b#part"));
    WAIT_UNTIL(browser_shows(browser, "#why", MARKUP) &&
               browser_shows(browser, "#urls", site_url(site, "/b")));
    ck_assert(browser_shows(browser, "#why button", site_url(site, "/a")));
    ck_assert_int_eq(browser_count(browser, "main img"), 0);
}

static void explore_broken_links(struct browser *browser)
{
    browser_click(browser, "#tabs [value=broken]");
    WAIT_UNTIL(browser_shows(browser, "#pager", "1 to 50 of 61 targets"));
    ck_assert(browser_shows(browser, "#list-remarks", "63 broken links on 3 pages"));
    ck_assert(browser_shows(browser, "#list-remarks", "1 link not checked: forbidden by robots.txt"));
    ck_assert(browser_shows(browser, "#list tr:first-child", "line 1, \u201cImprint\u201dand 2 more"));
    browser_emulate(browser, 500, false);
    assert_fits(browser);

    browser_click(browser, "#next-page");
    WAIT_UNTIL(browser_shows(browser, "#pager", "51 to 61 of 61"));
    browser_back(browser);
    WAIT_UNTIL(browser_shows(browser, "#pager", "1 to 50 of 61"));
    browser_click(browser, "#tabs [value=broken]");
    WAIT_UNTIL(holds(browser, "(scrollTo(0, 3000), history.state?.top == 3000)"));
    browser_reload(browser);
    WAIT_UNTIL(browser_shows(browser, "#pager", "1 to 50 of 61") && holds(browser, "scrollY == 3000"));
    browser_evaluate(browser, "document.querySelector('#list .url').click()");
    WAIT_UNTIL(browser_shows(browser, "#why", "status 404"));
    assert_fits(browser);
    browser_back(browser);
    WAIT_UNTIL(browser_shows(browser, "#pager", "1 to 50 of 61") && holds(browser, "scrollY == 3000"));
}

static void explore_changes(struct browser *browser, struct site *site)
{
    browser_click(browser, "#tabs [value=changes]");
    WAIT_UNTIL(browser_shows(browser, "#list tr", scratch_printf("changed%s", site_url(site, "/b"))));
    ck_assert(browser_shows(browser, ".diff .removed", "old") &&
              browser_shows(browser, ".diff .added", MARKUP));
    ck_assert(browser_shows(browser, "#list-remarks", "1 page differs only in markup"));
    ck_assert(!browser_shows(browser, "#list .url", site_url(site, "/a")));
    browser_click(browser, "#list tr:has(.gone) .link:not(.url)");
    WAIT_UNTIL(browser_shows(browser, ".diff .removed", "coffee"));
    assert_fits(browser);
    browser_click(browser, "#list-choices [value=all]");
    WAIT_UNTIL(browser_shows(browser, "#list .url", site_url(site, "/a")));
}

TEST(browser_explores_a_finished_crawl)
{
    struct browser *browser = browser_start();
    struct buf home = {0};
    buf_add(&home, STR(FOOTER "<a href=a></a><a href=secret></a><a href=busy></a><a href=caf%C3%A9></a>"));
    for (int i = 0; i < 60; i++)
        buf_printf(&home, "<a href=#missing%d></a>", i);
    const struct site_route root = {"/", .bytes = scratch_take(&home)}, busy = {"/busy", .body = "now"},
                            robots = {"/robots.txt", .body = "User-agent: *\nDisallow: /secret"};
    struct site *site = SITE(root, robots, {"/a", .body = FOOTER "<a href=b></a>"},
                             {"/b", .body = "<title>" MARKUP "</title><p>old</p>" FOOTER},
                             {"/caf%C3%A9", .body = "coffee"}, {"/busy", .status = 429, .times = 1}, busy);
    struct test_crawl *crawl = CRAWL("--retry-delay=0", site_url(site, "/"));
    browser_open(browser, DASHBOARD(crawl)->link);
    WAIT_UNTIL(browser_shows(browser, "#state", "finished"));
    WAIT_UNTIL(browser_count(browser, "#bytes-chart path[d^=M]") == 1);
    explore_urls(browser, site);
    explore_broken_links(browser);

    search_for(browser, "caf");
    WAIT_UNTIL(browser_shows(browser, "#urls", "200"));
    ck_assert(!browser_shows(browser, "#urls-stale", ""));
    site_set_routes(site, ROUTES(root, robots, busy, {"/a", .body = FOOTER "<a href=b data-token=2></a>"},
                                 {"/b", .body = "<p>&lt;img src=x onerror=alert(1)></p>"}));
    COMMAND(crawl, EXIT_DONE, "recrawl");
    browser_click(browser, "#again");
    WAIT_UNTIL(browser_shows(browser, "#urls", "404") && !browser_shows(browser, "#urls-stale", ""));
    explore_changes(browser, site);

    const char *background = "return getComputedStyle(document.body).backgroundColor";
    json_t *light = browser_evaluate(browser, background);
    browser_emulate(browser, 360, true);
    ck_assert(!json_equal(light, browser_evaluate(browser, background)));
    assert_fits(browser);
    ASSERT_STR(browser_errors(browser), "");
}

static void open_tab(struct browser *browser, struct test_crawl *crawl, const char *tab)
{
    browser_open(browser, scratch_printf("%s#tab=%s", DASHBOARD(crawl)->link, tab));
}

TEST(browser_lists_the_shapes)
{
    struct browser *browser = browser_start();
    struct buf home = {0};
    for (int i = 0; i < 60; i++)
        buf_printf(&home, "<a href='w?id=%d'></a>", i);
    struct site *site = SITE({"/", .bytes = scratch_take(&home)},
                             {"/w*", .body = "<p>Every one of these pages has the very same eleven words."});
    open_tab(browser, CRAWL(site_url(site, "/")), "shapes");
    WAIT_UNTIL(browser_shows(browser, "#list", site_url(site, "/w?id=*")));
    ck_assert(browser_shows(browser, "#list .bad", "junk"));
    ASSERT_STR(browser_errors(browser), "");
}

TEST(browser_gives_no_false_all_clear)
{
    struct browser *browser = browser_start();
    const struct {
        const char *seed;
        int code;
        const char *remark, *errors;
    } seeds[] = {
        {site_url(SITE({"/", .status = 403}), "/"), EXIT_DONE, "answers 403", "1 answered 4xx or 5xx"},
        {"http://nowhere.invalid/", EXIT_TROUBLE, "(dns: ", " failed"},
        {site_url(site_start((struct site_plan){.pages = 1, .tls = true}), "/"), EXIT_TROUBLE,
         "--ca-certificate", " failed"},
    };
    for (size_t i = 0; i < COUNT_OF(seeds); i++) {
        open_tab(browser, CRAWL_TO_END(crawl_new(), seeds[i].code, "--retries=0", seeds[i].seed), "broken");
        WAIT_UNTIL(browser_shows(browser, "#remarks", seeds[i].remark));
        WAIT_UNTIL(browser_shows(browser, "#waiting", "no seed led to a page"));
        WAIT_UNTIL(browser_shows(browser, "#list-remarks", "1 seed gave an error or no answer"));
        ck_assert(browser_shows(browser, "#figure-errors", seeds[i].errors));
    }

    struct site *site =
        SITE({"/", .body = "<a href=a></a><a href=b></a>"}, {"/a", .body = "a"}, {"/b", .body = "b"});
    struct test_crawl *crawl = CRAWL("--retries=0", "--robots=ignore", "--per-host=1", site_url(site, "/"));
    site_set_routes(site, ROUTES({"/*", .status = 500}));
    COMMAND(crawl, EXIT_DONE, "recrawl", "--max-pages=2");
    open_tab(browser, crawl, "changes");
    WAIT_UNTIL(browser_shows(browser, "#list", "not every page was compared"));
    ck_assert(browser_shows(browser, "#list-remarks", "(2) could not be compared"));
    ck_assert(browser_shows(browser, "#list-remarks", "Pass 2 has URLs left to fetch"));
    ck_assert(browser_shows(browser, "#waiting", "pass 2 is unfinished"));
    ck_assert(browser_shows(browser, "#figure-fetched", "2in pass 2"));
    browser_click(browser, "#list-choices [value=unknown]");
    WAIT_UNTIL(browser_shows(browser, "#list", "answered 500"));
    browser_click(browser, "#reasons button");
    WAIT_UNTIL(browser_shows(browser, "#urls-note", "2 with the status"));
    browser_click(browser, "#next summary");
    WAIT_UNTIL(browser_shows(browser, "#next pre", scratch_printf("ringcrawl changes --dir %s", crawl->dir)));
    ASSERT_STR(browser_errors(browser), "");
}

TEST(browser_asks_for_the_token)
{
    struct browser *browser = browser_start();
    struct dashboard *dashboard =
        DASHBOARD(CRAWL(site_url(SITE({"/", .body = "hi"}), "/")), "--host=crawler.test");
    browser_open(browser, scratch_printf("%s0", dashboard->link));
    WAIT_UNTIL(browser_shows(browser, "#unlock-error", "not the token"));
    browser_evaluate(browser, "sessionStorage.clear()");
    browser_open(browser, dashboard->origin);
    WAIT_UNTIL(browser_shows(browser, "#unlock", "needs the token"));
    ck_assert(!browser_shows(browser, "#state", "finished"));
    ck_assert(!browser_shows(browser, "#unlock-error", "not the token"));
    browser_type(browser, "#token", "guess\n");
    WAIT_UNTIL(browser_shows(browser, "#unlock-error", "not the token"));
    browser_click(browser, "#unlock-cancel");
    ck_assert(!browser_shows(browser, "#unlock", "") && browser_shows(browser, "#state", "locked"));
    browser_click(browser, "#enter-token");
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
