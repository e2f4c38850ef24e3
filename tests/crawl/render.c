/* What can be said of rendering without a browser. tests/system has the rest. */
#include "tests/support/scripted.h"

static struct site *shop(void)
{
    return SITE(
        {"/", .body = PROSE "<a href=app></a><a href=short></a><a href=data></a><script src=a.js></script>"},
        {"/app", .body = APP("add(link('hidden'))")}, {"/short", .body = "<p>No script."},
        {"/data", .body = "<script type=application/ld+json>[]</script>"}, {"/a.js", .body = ""});
}

TEST(the_summary_says_which_pages_look_built_by_scripts)
{
    struct site *site = shop();
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    ASSERT_CONTAINS(crawl->run->err, "1 page looks built by scripts");
    ASSERT_CONTAINS(crawl->run->err, "--render auto");
    ck_assert_int_eq(field_int(crawl_status(crawl), "look_scripted"), 1);
    ASSERT_CONTAINS(scripted_why(crawl, site_url(site, "/app")), "try --render auto");
    ASSERT_STR(scripted_why(crawl, site_url(site, "/")), "no, since render is never");
    ASSERT_STR(scripted_why(crawl, site_url(site, "/a.js")), "");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_TROUBLE, "cat", "--rendered", site_url(site, "/app"))->err,
                    "has not been rendered");
    COMMAND(crawl, EXIT_DONE, "check");
}

TEST(get_suggests_rendering_for_a_shell)
{
    struct site *site = shop();
    ASSERT_CONTAINS(COMMAND(crawl_new(), EXIT_DONE, "get", "--text", site_url(site, "/app"))->err,
                    "try --render auto");
    ASSERT_STR(COMMAND(crawl_new(), EXIT_DONE, "get", "--text", site_url(site, "/"))->err, "");
}

TEST(without_a_browser_nothing_is_fetched)
{
    struct site *site = shop();
    struct test_crawl *crawl = crawl_new();
    CRAWL_TO_END(crawl, EXIT_USAGE, "--render=auto", "--browser", scratch_write("notes", STR("")),
                 site_url(site, "/"));
    ASSERT_CONTAINS(crawl->run->err, "cannot run the browser");
    crawl->environment = ARGS("PATH=/nowhere");
    CRAWL_TO_END(crawl, EXIT_USAGE, "--render=auto", site_url(site, "/"));
    ASSERT_CONTAINS(crawl->run->err, "apt install chromium-headless-shell");
    ck_assert_int_eq(site_hits(site, "/*"), 0);
}

static const char *const troubles[] = {"POISON", "SPIN", "HOARD"};

/* No page here has a script, so the browser is never started. */
TEST_ROWS(a_page_that_crashes_renderers_is_given_up, COUNT_OF(troubles) - SANITIZED)
{
    struct site *site = SITE({"/", .body = "<a href=bad></a>"},
                             {"/bad", .body = "<p>Kept. <a href=next></a>"}, {"/next", .body = "<p>Fine."});
    struct test_crawl *crawl = crawl_new();
    crawl->environment = ARGS(scratch_printf("RINGCRAWL_%s=renderd:/bad", troubles[_i]));
    CRAWL_TO_END(crawl, EXIT_DONE, "--render=auto", "--renderers=2", "--browser=/bin/false",
                 site_url(site, "/"));
    ASSERT_STR(scripted_why(crawl, site_url(site, "/bad")), "no, since it crashed two renderers");
    ASSERT_CONTAINS(scripted_text(crawl, site_url(site, "/bad")), "Kept.");
    ASSERT_STR(scripted_why(crawl, site_url(site, "/next")), "no, since it has no script");
    ck_assert_int_eq(field_int(crawl_status(crawl), "render_failed"), 1);
    COMMAND(crawl, EXIT_DONE, "check");
}

TEST(a_browser_that_cannot_start_ends_the_run_and_loses_nothing)
{
    struct site *site = shop();
    struct test_crawl *crawl = crawl_new();
    CRAWL_TO_END(crawl, EXIT_TROUBLE, "--render=auto", "--browser=/bin/false", site_url(site, "/"));
    ASSERT_CONTAINS(crawl->run->err, "browser-sandbox");
    CRAWL_TO_END(crawl, EXIT_DONE, "--render=never");
    ck_assert_int_eq(field_int(crawl_status(crawl), "fetched"), 7); /* with robots.txt and sitemap.xml */
    COMMAND(crawl, EXIT_DONE, "check");
}
