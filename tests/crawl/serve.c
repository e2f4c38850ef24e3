/* `ringcrawl serve`: whom it lets in, and what it answers. tests/system drives its page. */
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "shm/counters.h"
#include "tests/support/dashboard.h"
#include "web/http/headers.h"

static struct test_crawl *prepared(void)
{
    struct test_crawl *crawl = crawl_new();
    COMMAND(crawl, EXIT_DONE, "init", "--writers=1", site_url(SITE({"/", .body = ""}), "/"));
    return crawl;
}

static int64_t writers(struct dashboard *dashboard)
{
    return field_int(json_object_get(dashboard_json(dashboard, "/api/status"), "options"), "writers");
}

TEST(refuses_foreign_hosts_and_origins)
{
    static const struct {
        const char *first, *second;
        int status;
    } requests[] = {
        {"Host: localhost:9", NULL, 200},
        {"Host: [::1]", NULL, 200},
        {"Host: localhost:9", "Origin: http://localhost:9", 200},
        {"Sec-Fetch-Site: cross-site", "Sec-Fetch-Mode: navigate", 200},
        {"Host:", NULL, 403},
        {"Host: other.test", NULL, 403},
        {"Host: other.test", "Origin: http://other.test", 403},
        {"Host: localhost.other.test", NULL, 403},
        {"Host: 127.0.0.1.other.test", NULL, 403},
        {"Host: localhost:9@other.test", NULL, 403},
        {"Host: 192.0.2.1", NULL, 403},
        {"Origin: http://other.test", NULL, 403},
        {"Origin: null", NULL, 403},
        {"Host: localhost:9", "Origin: http://localhost:90", 403},
        {"Sec-Fetch-Site: same-site", "Sec-Fetch-Mode: no-cors", 403},
    };
    struct dashboard *dashboard = DASHBOARD(prepared());
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        const char *first = requests[i].first, *second = requests[i].second;
        ck_assert_msg(GET(dashboard, "/metrics", first, second).status == requests[i].status,
                      "reading, row %zu", i);
        ck_assert_msg(POST(dashboard, "/api/pools?writers=2", dashboard->bearer, first, second).status ==
                          requests[i].status,
                      "changing, row %zu", i);
    }
    dashboard_stop(dashboard);
}

TEST(changes_need_the_token)
{
    struct dashboard *dashboard = DASHBOARD(prepared());
    const char *const *paths =
        ARGS("/api/pause", "/api/resume", "/api/stop", "/api/replace", "/api/token", "/api/pools?writers=2");
    for (; *paths; paths++) {
        ck_assert_int_eq(POST(dashboard, *paths).status, 401);
        ck_assert_int_eq(POST(dashboard, *paths, "Authorization: Bearer ").status, 401);
        ck_assert_int_eq(POST(dashboard, *paths, scratch_printf("%s0", dashboard->bearer)).status, 401);
        ck_assert_int_eq(POST(dashboard, *paths, scratch_printf("Authorization: Bearer %032d", 0)).status,
                         401);
        ck_assert_int_eq(GET(dashboard, *paths, dashboard->bearer).status, 405);
    }
    ck_assert_int_eq(writers(dashboard), 1);
    ck_assert_int_eq(POST(dashboard, "/api/pools?writers=3", dashboard->bearer).status, 200);
    ck_assert_int_eq(writers(dashboard), 3);
    dashboard_stop(dashboard);
}

static const char *const openings[] = {"--listen=0.0.0.0:0", "--host=crawler.test"};

TEST_ROWS(reading_from_elsewhere_needs_the_token, COUNT_OF(openings))
{
    struct dashboard *dashboard = DASHBOARD(prepared(), openings[_i]);
    const char *const *paths = ARGS("/", "/metrics", "/api/status", "/api/timeline", "/api/urls", "/api/why",
                                    "/api/hosts", "/api/broken", "/api/changes", "/api/summary");
    for (; *paths; paths++) {
        ck_assert_int_eq(GET(dashboard, *paths).status, 401);
        ck_assert_int_eq(GET(dashboard, *paths, dashboard->bearer).status, 200);
        ck_assert_int_eq(GET(dashboard, scratch_printf("%s?token=%s", *paths, dashboard->token)).status, 200);
    }
    ck_assert_int_eq(GET(dashboard, "/", dashboard->bearer, "Host: Crawler.test:80").status, _i ? 200 : 403);
    dashboard_stop(dashboard);
}

TEST(token_is_new_unless_a_file_has_it)
{
    struct test_crawl *crawl = prepared();
    ck_assert_str_ne(DASHBOARD(crawl)->token, DASHBOARD(crawl)->token);
    ck_assert_str_eq(
        DASHBOARD(crawl, "--token-file", scratch_write("token", STR("0123456789abcdef\n")))->token,
        "0123456789abcdef");
    ASSERT_CONTAINS(
        COMMAND(crawl, EXIT_USAGE, "serve", "--token-file", scratch_write("short", STR("\n")))->err,
        "--token-file");
}

TEST(explains_what_it_cannot_do)
{
    struct test_crawl *crawl = prepared();
    struct dashboard *dashboard = DASHBOARD(crawl);
    ASSERT_CONTAINS(
        COMMAND(crawl, EXIT_TROUBLE, "serve", "--listen", dashboard->origin + strlen("http://"))->err,
        "in use");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_USAGE, "serve", "--listen=127.0.0.1:99999")->err, "--listen");
    ASSERT_CONTAINS(COMMAND(crawl_new(), EXIT_TROUBLE, "serve", "--listen=127.0.0.1:0")->err, "no crawl");
    ck_assert_int_eq(POST(dashboard, "/api/pause", dashboard->bearer).status, 409);
    ck_assert_int_eq(POST(dashboard, "/api/pools?writers=0", dashboard->bearer).status, 400);
    ck_assert_int_eq(GET(dashboard, "/api/timeline?seconds=-1").status, 400);
    ck_assert_int_eq(GET(dashboard, "/api/urls?reason=whim").status, 400);
    ck_assert_int_eq(GET(dashboard, "/api/urls?status=teapot").status, 400);
    ck_assert_int_eq(GET(dashboard, "/api/broken?list=whim").status, 400);
    ck_assert_int_eq(GET(dashboard, "/api/changes?from=x").status, 400);
    ck_assert_int_eq(GET(dashboard, "/api/diff").status, 400);
    ck_assert_int_eq(GET(dashboard, "/api/diff?url=a.invalid").status, 409);
    ck_assert_int_eq(GET(dashboard, "/api/urls?=").status, 400);
    ck_assert_int_eq(GET(dashboard, "/../data.mdb").status, 404);
    dashboard_stop(dashboard);
}

TEST(serves_only_its_own_files)
{
    struct site *site = SITE({"/", .body = "<title>&lt;b></title><script>1</script>"});
    struct dashboard *dashboard = DASHBOARD(CRAWL(site_url(site, "/")));
    struct http_reply page = GET(dashboard, "/");
    ASSERT_CONTAINS(headers_get(page.head, STR("Content-Security-Policy")), "default-src 'none'");
    ASSERT_LACKS(page.body, "://");
    ASSERT_LACKS(page.body, dashboard->token);
    ASSERT_STR(GET(dashboard, "/main.js").body, scratch_read(run_source("cli/serve/page/main.js")).ptr);

    struct http_reply why = GET(dashboard, scratch_printf("/api/why?url=%s", site_url(site, "/")));
    ASSERT_CONTAINS(why.body, "\"title\":\"<b>\"");
    ASSERT_STR(headers_get(why.head, STR("Content-Type")), "application/json");
    ASSERT_STR(headers_get(why.head, STR("X-Content-Type-Options")), "nosniff");
    dashboard_stop(dashboard);
}

TEST(metrics_and_timeline_agree_with_the_crawl)
{
    struct site *site = site_start((struct site_plan){.pages = 30});
    struct test_crawl *crawl = CRAWL_START(crawl_new(), "--keep-running", site_url(site, "/"));
    WAIT_UNTIL(str_equal(field_text(crawl_status(crawl), "waiting_cause"), STR("add")));
    struct dashboard *dashboard = DASHBOARD(crawl);
    int fetched = (int)field_int(crawl_status(crawl), "fetched");
    struct str metrics = GET(dashboard, "/metrics").body;
    ASSERT_CONTAINS(metrics, "\nringcrawl_state{state=\"running\"} 1\n");
    ASSERT_CONTAINS(metrics, scratch_printf("\nringcrawl_urls{state=\"fetched\"} %d\n", fetched));
    ASSERT_CONTAINS(metrics, scratch_printf("\nringcrawl_requests_total %d\n", site_hits(site, "/*")));
    for (int counter = 0; counter < COUNTER_COUNT; counter++)
        ASSERT_CONTAINS(metrics, counter_table[counter].help);

    ck_assert_int_eq(POST(dashboard, "/api/stop", dashboard->bearer).status, 200);
    run_wait(crawl->run);
    json_t *timeline = dashboard_json(dashboard, "/api/timeline"), *bars = json_object_get(timeline, "bars");
    double pages = 0;
    for (size_t i = 0; i < json_array_size(bars); i++)
        pages += json_number_value(json_object_get(json_array_get(bars, i), "pages"));
    ck_assert_double_eq_tol(pages * (double)field_int(timeline, "step"), fetched, 0.5);
    dashboard_stop(dashboard);
}

TEST(search_goes_page_by_page)
{
    struct test_crawl *crawl = CRAWL(site_url(site_start((struct site_plan){.pages = 250}), "/"));
    struct dashboard *dashboard = DASHBOARD(crawl);
    size_t found = 0, requests = 0;
    for (int64_t after = 0; after >= 0; requests++) {
        json_t *answer =
            dashboard_json(dashboard, scratch_printf("/api/urls?text=HTTP&after=%d", (int)after));
        found += json_array_size(json_object_get(answer, "rows"));
        after = field_int(answer, "next");
    }
    ck_assert_uint_eq(found, json_array_size(ROWS(crawl, "ls", "--all", "--json")));
    ck_assert_uint_ge(requests, 3);
    ck_assert_uint_eq(
        json_array_size(json_object_get(dashboard_json(dashboard, "/api/urls?text=zebra"), "rows")), 0);
    dashboard_stop(dashboard);
}

TEST(lists_follow_the_crawl)
{
    struct site *site = site_start(
        (struct site_plan){ROUTES({"/", .body = "<a href=gone></a><img src={2}/a.png><img src={2}/b.png>"},
                                  {"/b.png", .reset = true}),
                           .hosts = 2});
    struct test_crawl *crawl = crawl_new();
    COMMAND(crawl, EXIT_DONE, "init", "--retries=0", site_url(site, "/"));
    struct dashboard *dashboard = DASHBOARD(crawl);
    ck_assert_int_eq(field_int(dashboard_report(dashboard, "/api/hosts"), "total"), 1);
    ck_assert_uint_eq(json_array_size(json_object_get(dashboard_report(dashboard, "/api/broken"), "rows")),
                      0);

    CRAWL_TO_END(crawl, EXIT_DONE, "--retries=0");
    json_t *worst = json_array_get(json_object_get(dashboard_report(dashboard, "/api/hosts"), "failed"), 0);
    ASSERT_STR(field_text(worst, "origin"), site_url(site, "{2}"));
    ck_assert_int_eq(field_int(worst, "failed"), 1);
    ASSERT_STR(field_text(worst, "last_error"),
               field_text(crawl_row(crawl, site_url(site, "{2}/b.png")), "reason").ptr);
    json_t *broken = json_object_get(dashboard_report(dashboard, "/api/broken"), "rows");
    ck_assert_uint_eq(json_array_size(broken), 3);
    ASSERT_STR(field_text(rows_find(broken, "url", site_url(site, "/gone")), "problem"), "404");
    dashboard_stop(dashboard);
}

TEST(long_lists_come_page_by_page)
{
    struct buf page = {0};
    for (int i = 0; i <= 1000; i++)
        buf_printf(&page, "<a href=#missing%d></a>", i);
    struct dashboard *dashboard = DASHBOARD(CRAWL(site_url(SITE({"/", .bytes = scratch_take(&page)}), "/")));
    json_t *broken = dashboard_report(dashboard, "/api/broken");
    ck_assert_uint_eq(json_array_size(json_object_get(broken, "rows")), 1000);
    ck_assert(json_is_true(json_object_get(broken, "more")));
    broken = dashboard_report(dashboard, "/api/broken?list=targets&from=990&count=50");
    ck_assert_uint_eq(json_array_size(json_object_get(broken, "rows")), 11);
    ck_assert_int_eq(field_int(broken, "total"), 1001);
    ck_assert(json_is_false(json_object_get(broken, "more")));
    dashboard_stop(dashboard);
}

TEST(answers_as_why_does)
{
    struct site *site = SITE({"/in/", .body = "<a href=/out></a>"});
    struct test_crawl *crawl = CRAWL(site_url(site, "/in/"));
    struct dashboard *dashboard = DASHBOARD(crawl);
    json_t *answer = dashboard_json(dashboard, site_expand(site, "/api/why?url={1}/out"));
    ck_assert(json_equal(json_object_get(answer, "known"),
                         json_array_get(ROWS(crawl, "why", "--json", site_url(site, "/out")), 0)));
    answer = dashboard_json(dashboard, site_expand(site, "/api/why?url={1}/never"));
    ASSERT_STR(field_text(json_object_get(answer, "unknown"), "reason"), "scope");
    ASSERT_STR(GET(dashboard, "/api/why?url=two+words").body, "{}");
    dashboard_stop(dashboard);
}

TEST(follows_a_directory_that_is_made_anew)
{
    struct test_crawl *crawl = prepared();
    struct dashboard *dashboard = DASHBOARD(crawl);
    RUN(0, "rm", "-r", crawl->dir);
    ck_assert_int_eq(writers(dashboard), 1);
    COMMAND(crawl, EXIT_DONE, "init", "--writers=2", site_url(SITE({"/", .body = ""}), "/"));
    ck_assert_int_eq(writers(dashboard), 2);
    dashboard_stop(dashboard);
}

TEST(answers_while_a_change_waits_for_the_store)
{
    struct test_crawl *crawl = prepared();
    struct dashboard *dashboard = DASHBOARD(crawl);
    int store = open(scratch_printf("%s/write.lock", crawl->dir), O_RDONLY | O_CLOEXEC);
    ck_assert_int_eq(flock(store, LOCK_EX), 0);
    pid_t client = fork();
    if (client == 0) {
        close(store);
        POST(dashboard, "/api/pools?writers=2", dashboard->bearer);
        _exit(0);
    }
    const char *children =
        scratch_printf("/proc/%d/task/%d/children", dashboard->run->pid, dashboard->run->pid);
    WAIT_UNTIL(scratch_read(children).len);
    kill(client, SIGKILL);
    ck_assert_int_eq(writers(dashboard), 1);
    close(store);
    WAIT_UNTIL(writers(dashboard) == 2);
    dashboard_stop(dashboard);
}
