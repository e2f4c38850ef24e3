/* recrawl - later passes, their conditional requests and versions, and what `changes` makes of them. */
#include "store/table.h"
#include "tests/support/crawl.h"

#define MONDAY "Mon, 05 Jan 2026 00:00:00 GMT"
#define FRIDAY "Fri, 09 Jan 2026 00:00:00 GMT"
#define CUT STR_INIT("HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 99\r\n\r\non")

static void recrawl(struct test_crawl *crawl, struct site *site, const struct site_route *routes,
                    const char *changes)
{
    site_set_routes(site, routes);
    COMMAND(crawl, EXIT_DONE, "recrawl");
    ASSERT_STR(COMMAND(crawl, EXIT_DONE, "changes", "--all")->out, site_expand(site, changes));
    COMMAND(crawl, EXIT_DONE, "check");
}

static uint64_t stored_pieces(struct test_crawl *crawl)
{
    struct error error;
    struct txn txn;
    struct store *store = store_open(crawl->dir, STORE_READ, &error);
    store_read(store, &txn);
    uint64_t count = table_count(&txn, TABLE_BODIES);
    store_end(&txn);
    store_close(store);
    return count;
}

static struct str version(struct test_crawl *crawl, const char *url, const char *pass)
{
    return COMMAND(crawl, EXIT_DONE, "cat", "--pass", pass, url)->out;
}

TEST(finds_what_is_new_changed_and_gone)
{
    struct site_route home = {"/", .body = "<a href=a><a href=b><a href=c><a href=d>"};
    struct site_route robots = {"/robots.txt", .body = "Sitemap: {1}/map.txt"};
    struct site *site = SITE(home, robots, {"/map.txt", .body = "{1}/a"}, {"/a", .body = "a"},
                             {"/b", .body = "b"}, {"/c", .body = "c"});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    json_t *first = ROWS(crawl, "changes", "--json");
    ck_assert_uint_eq(json_array_size(first), 4);
    ck_assert_uint_eq(rows_count(first, "change", "new"), 4);

    const struct site_route *later =
        ROUTES(home, robots, {"/map.txt", .body = "{1}/a\n{1}/e"}, {"/a", .body = "a"}, {"/b", .body = "B"},
               {"/d", .body = "d"}, {"/e", .body = "e"});
    recrawl(crawl, site, later, "changed {1}/b\ngone    {1}/c\nnew     {1}/d\nnew     {1}/e\n");
    json_t *gone = rows_find(ROWS(crawl, "changes", "--json"), "change", "gone");
    ck_assert_int_eq(field_int(gone, "status"), 404);
    ck_assert_int_eq(field_int(gone, "previous_status"), 200);
    ASSERT_STR(COMMAND(crawl, EXIT_DONE, "changes", "--match=/b$")->out,
               site_expand(site, "changed {1}/b\n"));

    recrawl(crawl, site, later, "");
    ASSERT_STR(version(crawl, site_url(site, "/b"), "1"), "b");
    ASSERT_STR(version(crawl, site_url(site, "/b"), "2"), "B");
    ASSERT_STR(version(crawl, site_url(site, "/c"), "1"), "c");
    ASSERT_STR(crawl_cat(crawl, site_url(site, "/b")), "B");
}

static const struct {
    const char *validator, *condition, *value;
} validators[] = {
    {"ETag: W/\"1\"\r\n", "If-None-Match", "W/\"1\""},
    {"Last-Modified: " MONDAY "\r\n", "If-Modified-Since", MONDAY},
};

TEST_ROWS(a_304_keeps_the_page_and_its_links, COUNT_OF(validators))
{
    struct site *site = SITE({"/", .headers = validators[_i].validator, .body = "<a href=a>", .gzip = true},
                             {"/a", .body = "a"});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    ASSERT_STR(visit_header(site_visit(site, "/", 0), validators[_i].condition), "");
    recrawl(crawl, site, ROUTES({"/", .status = 304}, {"/a", .body = "A"}), "changed {1}/a\n");
    recrawl(crawl, site, ROUTES({"/", .status = 304}, {"/a", .status = 410}), "gone    {1}/a\n");
    for (int visit = 1; visit <= 2; visit++)
        ASSERT_STR(visit_header(site_visit(site, "/", visit), validators[_i].condition),
                   validators[_i].value);
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "/")), "fetched 200");
    ASSERT_STR(crawl_cat(crawl, site_url(site, "/")), "<a href=a>");
    ASSERT_STR(version(crawl, site_url(site, "/"), "2"), "<a href=a>");
    ASSERT_STR(COMMAND(crawl, EXIT_FAULTS, "links", "--broken")->out,
               site_expand(site, "{1}/\t{1}/a\t410\n"));
    recrawl(crawl, site, ROUTES({"/", .body = "<a href=a>"}), "");
}

TEST(a_new_date_or_coding_is_no_change_and_no_second_body)
{
    struct site *site = SITE({"/", .headers = "Last-Modified: " MONDAY "\r\n", .body = "same"});
    struct test_crawl *crawl = CRAWL("--robots=ignore", site_url(site, "/"));
    recrawl(crawl, site, ROUTES({"/", .headers = "Last-Modified: " FRIDAY "\r\n", .body = "same"}), "");
    recrawl(crawl, site, ROUTES({"/", .body = "same", .gzip = true}), "");
    ASSERT_STR(visit_header(site_visit(site, "/", 2), "If-Modified-Since"), FRIDAY);
    ASSERT_STR(crawl_cat(crawl, site_url(site, "/")), "same");
    ck_assert_uint_eq(stored_pieces(crawl), 1);
}

static const struct {
    struct site_route passes[3];
    const char *second, *third;
} stories[] = {
    {{{.body = ""}, {.body = ""}, {.body = "one"}}, NULL, "changed"},
    {{{.body = "one"}, {.body = "two"}, {.body = "one"}}, "changed", "changed"},
    {{{.body = "one"}, {.status = 404}, {.body = "one"}}, "gone   ", "new    "},
    {{{.body = "one"}, {.status = 404}, {.status = 410}}, "gone   ", NULL},
    {{{.body = "one"}, {.status = 500, .body = "oh"}, {.body = "one", .gzip = true}}, "unknown", NULL},
    {{{.body = "one"}, {.status = 403}, {.body = "two"}}, "unknown", "changed"},
    {{{.body = "one"}, {.reset = true}, {.status = 404}}, "unknown", "gone   "},
    {{{.body = "one"}, {.raw = CUT}, {.body = "one"}}, "unknown", NULL},
    {{{.status = 500}, {.status = 404}, {.body = "one"}}, NULL, "new    "},
    {{{.body = "one"}, {.location = "/"}, {.location = "{1}/", .body = "moved"}}, "changed", NULL},
    {{{.location = "/"}, {.location = "/none"}, {.location = "/none", .status = 301}}, "changed", "changed"},
};

TEST_ROWS(tells_a_change_from_an_accident, COUNT_OF(stories))
{
    struct site_route routes[] = {{"/", .body = "<a href=p>"}, stories[_i].passes[0], {0}};
    routes[1].path = "/p";
    struct site *site = site_start((struct site_plan){.routes = routes});
    struct test_crawl *crawl = CRAWL("--retries=0", site_url(site, "/"));
    for (int pass = 1; pass <= 2; pass++) {
        const char *change = pass == 1 ? stories[_i].second : stories[_i].third;
        routes[1] = stories[_i].passes[pass];
        routes[1].path = "/p";
        recrawl(crawl, site, routes, change ? scratch_printf("%s {1}/p\n", change) : "");
    }
}

TEST(a_dead_host_has_not_lost_its_pages)
{
    const struct site_route *routes = ROUTES({"/", .body = "<a href=a>"}, {"/a", .body = "a"});
    struct site *site = site_start((struct site_plan){.routes = routes});
    struct test_crawl *crawl = CRAWL("--retries=0", "--retry-delay=1ms", site_url(site, "/"));
    site_stop(site);
    run_wait(CRAWL_SPAWN(crawl, "ringcrawl", "recrawl"));
    struct run *changes = COMMAND(crawl, EXIT_DONE, "changes");
    ASSERT_STR(changes->out, "");
    ASSERT_CONTAINS(changes->err, "(2) could not be compared");
    ASSERT_STR(crawl_cat(crawl, site_url(site, "/a")), "a");
    site_restart(site);
    recrawl(crawl, site, routes, "");
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "/a")), "fetched 200");
}

TEST(obeys_the_new_robots_txt)
{
    struct site_route home = {"/", .body = "<a href=a><a href=b>"}, a = {"/a", .body = "a"},
                      b = {"/b", .body = "b"};
    struct site *site = SITE({"/robots.txt", .body = "User-agent: *\nDisallow: /a"}, home, a, b);
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    recrawl(crawl, site, ROUTES({"/robots.txt", .body = "User-agent: *\nDisallow: /b"}, home, a, b),
            "new     {1}/a\n");
    ASSERT_STR(site_paths(site), "/ / /a /b");
}

TEST_ROWS(resumes_the_same_pass_after_a_kill, 2)
{
    enum { PAGES = 200, IN_FLIGHT = 4 + 16 };
    struct site *site = site_start((struct site_plan){.pages = PAGES});
    struct test_crawl *crawl = CRAWL("--connections=4", "--slots=16", site_url(site, "/"));
    const char *early = site_page_url(site, 1), *late = site_page_url(site, PAGES - 1);
    size_t origin = strlen(site_url(site, "/")) - 1;
    site_set_routes(site, ROUTES({early + origin, .body = "edited"}, {late + origin, .status = 404}));
    site_hold_after(site, site_hits(site, "*") + PAGES / 2);
    struct run *killed = CRAWL_SPAWN(crawl, "ringcrawl", "recrawl");
    WAIT_UNTIL(site_held(site) > 0);
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "changes")->err, "there may be more changes");
    run_kill(killed);
    COMMAND(crawl, EXIT_DONE, "check");

    site_release(site);
    COMMAND(crawl, EXIT_DONE, _i ? "crawl" : "recrawl");
    json_t *rows = ROWS(crawl, "changes", "--json");
    ck_assert_uint_eq(json_array_size(rows), 2);
    ASSERT_STR(field_text(rows_find(rows, "change", "changed"), "url"), early);
    ASSERT_STR(field_text(rows_find(rows, "change", "gone"), "url"), late);
    ck_assert_int_ge(site_repeats(site), PAGES);
    ck_assert_int_le(site_repeats(site), PAGES + IN_FLIGHT);
    COMMAND(crawl, EXIT_DONE, "check");
}
