/* The dashboard says what the command line says. tests/system looks at the same in a browser. */
#include "tests/support/dashboard.h"
#include "tests/support/running.h"

static json_t *rows_at(struct dashboard *dashboard, const char *path)
{
    return json_object_get(dashboard_report(dashboard, path), "rows");
}

/* Returns how many there are. */
static size_t assert_all_printed(const json_t *remarks, struct str printed)
{
    for (size_t i = 0; i < json_array_size(remarks); i++)
        ASSERT_CONTAINS(printed, scratch_printf(" %s\n", field_text(json_array_get(remarks, i), "text").ptr));
    return json_array_size(remarks);
}

static size_t count_lines(struct str text)
{
    size_t count = 0;
    for (; text.len; count++)
        str_cut(&text, '\n');
    return count;
}

TEST(summary_has_the_lines_that_crawl_prints)
{
    struct site *site =
        SITE({"/", .body = "<a href=gone></a><a href=shy></a><a href=zip></a><a href=big></a>"},
             {"/shy", .body = "<meta name=robots content=nofollow><a href=new></a>"},
             {"/big", .bytes = {scratch_printf("%9000s", ""), 9000}});
    struct test_crawl *crawl = crawl_new();
    crawl->dir = scratch_path("it's here");
    struct str printed =
        CRAWL_TO_END(crawl, EXIT_DONE, "--exclude=zip", "--max-page-size=4k", site_url(site, "/"))->run->err;
    ASSERT_CONTAINS(printed, "it'\\''s here'");
    struct dashboard *dashboard = DASHBOARD(crawl);
    json_t *summary = dashboard_report(dashboard, "/api/summary"),
           *remarks = json_object_get(summary, "remarks");
    for (const char *const *label = ARGS("error", "nofollow", "exclude", "limit"); *label; label++)
        ck_assert_msg(rows_find(remarks, "label", *label), "no %s", *label);
    size_t shown =
        assert_all_printed(remarks, printed) + assert_all_printed(json_object_get(summary, "next"), printed);
    ck_assert_uint_eq(shown + 3, count_lines(printed)); /* "Finished", "fetched" and "Next:" */
    dashboard_stop(dashboard);
}

TEST(broken_links_are_those_of_links)
{
    struct site *site =
        SITE({"/", .body = "<a href=a>A</a><a href=gone>Gone</a><a href=http://a.invalid/></a>"},
             {"/a", .body = "<a href=gone></a><a href=#lost></a>"});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"), site_url(site, "/no-such-seed"));
    struct dashboard *dashboard = DASHBOARD(crawl);
    struct run *links = COMMAND(crawl, EXIT_FAULTS, "links", "--broken", "--by-target", "--json");
    ck_assert(json_equal(rows_at(dashboard, "/api/broken?list=targets"), crawl_parse_rows(links->out)));
    ASSERT_CONTAINS(links->err, "1 seed gave an error");
    json_t *remarks = json_object_get(dashboard_report(dashboard, "/api/broken"), "remarks");
    ck_assert_uint_eq(assert_all_printed(remarks, links->err), count_lines(links->err));
    dashboard_stop(dashboard);
}

TEST(changes_are_those_of_changes)
{
    const struct site_route root = {
        "/", .body = "<a href=text></a><a href=token></a><a href=down></a><a href=long></a>"};
    struct site *site =
        SITE(root, {"/text", .body = "old"}, {"/token", .body = "<p id=1>same"}, {"/*", .body = "up"});
    struct test_crawl *crawl = CRAWL("--retries=0", "--robots=ignore", site_url(site, "/"));
    site_set_routes(site, ROUTES(root, {"/text", .body = "new"}, {"/token", .body = "<p id=2>same"},
                                 {"/long", .body = scratch_printf("%05000d", 1)}, {"/down", .status = 500}));
    COMMAND(crawl, EXIT_DONE, "recrawl");
    struct dashboard *dashboard = DASHBOARD(crawl);
    json_t *listed = rows_at(dashboard, "/api/changes?list=content");
    json_t *printed = ROWS(crawl, "changes", "--content", "--diff", "--json");
    const char *text = site_url(site, "/text"), *lengthy = site_url(site, "/long");
    ck_assert_uint_eq(json_array_size(listed), 2);
    ck_assert(json_equal(rows_find(listed, "url", text), rows_find(printed, "url", text)));
    ck_assert(!str_ends(field_text(rows_find(listed, "url", lengthy), "diff"), STR("\n")));
    ASSERT_STR(field_text(dashboard_json(dashboard, scratch_printf("/api/diff?url=%s", lengthy)), "diff"),
               field_text(rows_find(printed, "url", lengthy), "diff").ptr);
    ck_assert_uint_eq(rows_count(rows_at(dashboard, "/api/changes"), "what", "markup"), 1);
    ck_assert(rows_find(rows_at(dashboard, "/api/changes?list=unknown"), "url", site_url(site, "/down")));
    dashboard_stop(dashboard);
}

TEST(search_takes_urls_as_people_write_them)
{
    static const struct {
        const char *query;
        size_t found;
    } searches[] = {
        {"text=caf%C3%A9", 1},
        {"text=caf%25c3%25a9", 1},
        {"text=CAF", 1},
        {"text=au+lait", 1},
        {"text=/about%23team", 1},
        {"text={1}/x/../about", 1},
        {"text=b%C3%BCcher.invalid", 1},
        {"text=%23team", 0},
        {"status=404", 2},
        {"status=4xx&text=about", 1},
    };
    struct site *site = SITE({"/", .body = "<a href='caf%C3%A9?q=au+lait'></a><a href=about#team></a>"
                                           "<a href=http://xn--bcher-kva.invalid/a></a>"});
    struct dashboard *dashboard = DASHBOARD(CRAWL(site_url(site, "/")));
    for (size_t i = 0; i < COUNT_OF(searches); i++) {
        json_t *answer =
            dashboard_json(dashboard, scratch_printf("/api/urls?%s", site_expand(site, searches[i].query)));
        ck_assert_msg(json_array_size(json_object_get(answer, "rows")) == searches[i].found, "%s",
                      searches[i].query);
    }
    dashboard_stop(dashboard);
}

TEST(a_killed_run_is_told_from_a_stopped_one)
{
    struct site *site = running_site();
    struct test_crawl *crawl = RUNNING_START(crawl_new(), site);
    ASSERT_STR(field_text(crawl_status(crawl), "failure"), "");
    run_kill(crawl->run);
    ASSERT_CONTAINS(field_text(crawl_status(crawl), "failure"), "killed");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "status")->out, "killed");

    site_release(site);
    CRAWL_START(crawl, "--keep-running");
    running_await_cause(crawl, "add");
    COMMAND(crawl, EXIT_DONE, "stop");
    run_wait(crawl->run);
    ck_assert(crawl_is(crawl, "stopped"));
    ASSERT_STR(field_text(crawl_status(crawl), "failure"), "");
}
