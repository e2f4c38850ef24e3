/* `get`, and the flags for the text that it shares with `cat`. */
#include <sys/stat.h>

#include "tests/support/crawl.h"
#include "tests/support/pdf.h"

/* Its temporary directory is in "tmp". */
static struct test_crawl *place(void)
{
    struct test_crawl *crawl = crawl_new();
    const char **environment = scratch_alloc(2 * sizeof *environment);
    environment[0] = scratch_printf("TMPDIR=%s", scratch_path("tmp"));
    crawl->environment = environment;
    mkdir(scratch_path("tmp"), 0700);
    return crawl;
}

static void assert_nothing_is_left(struct test_crawl *crawl)
{
    ASSERT_STR(RUN(0, "ls", "-A", "tmp")->out, "");
    ck_assert_int_ne(stat(crawl->dir, &(struct stat){0}), 0);
}

TEST(fetches_only_the_page_and_what_leads_to_it)
{
    struct site *site = site_start((struct site_plan){
        ROUTES({"/robots.txt", .body = "Sitemap: {1}/map.xml"}, {"/old", .location = "{2}/stub"},
               {"/stub", .body = "<meta http-equiv=refresh content='0; url=new'>"},
               {"/new", .body = "<h1>Tides</h1><img src=a.png><a href=next></a>"}),
        .hosts = 2});
    struct test_crawl *crawl = place();
    struct run *run =
        COMMAND(crawl, EXIT_DONE, "get", "--markdown", "--header=X-Key: 7", site_url(site, "/old"));
    ASSERT_CONTAINS(run->out, "# Tides\n");
    ASSERT_STR(run->err, "");
    ASSERT_STR(site_paths(site), "/old {2}/new {2}/stub");
    ASSERT_STR(visit_header(site_visit(site, "/old", 0), "X-Key"), "7");
    ASSERT_STR(visit_header(site_visit(site, "/new", 0), "X-Key"), "");
    assert_nothing_is_left(crawl);
}

static const char *const failures[][3] = {
    {"/lost", "/lost answers 404", "Sorry"},
    {"/hidden", "--robots ignore", ""},
    {"/loop", "in a loop", ""},
};

TEST_ROWS(no_page_is_exit_1, COUNT_OF(failures))
{
    struct site *site = SITE({"/robots.txt", .body = "User-agent: *\nDisallow: /private"},
                             {"/lost", .status = 404, .body = "Sorry"}, {"/hidden", .location = "/private"},
                             {"/loop", .location = "/loop"});
    struct test_crawl *crawl = place();
    struct run *run = COMMAND(crawl, EXIT_TROUBLE, "get", site_url(site, failures[_i][0]));
    ASSERT_CONTAINS(run->err, failures[_i][1]);
    ASSERT_STR(run->out, failures[_i][2]);
    assert_nothing_is_left(crawl);
}

TEST(a_signal_or_a_bad_url_leaves_nothing_behind)
{
    struct site *site = SITE({"/", .held = true, .body = "late"});
    struct test_crawl *crawl = place();
    struct run *run = CRAWL_SPAWN(crawl, "ringcrawl", "get", site_url(site, "/"));
    WAIT_UNTIL(site_held(site));
    WAIT_UNTIL(run_has_ended(run) || kill(run->pid, SIGTERM) != 0);
    run_expect(run, EXIT_STOPPED);
    COMMAND(crawl, EXIT_USAGE, "get", "ftp://a.test/");
    assert_nothing_is_left(crawl);
}

TEST(cat_takes_selectors_and_reads_pdf)
{
    struct site *site =
        SITE({"/", .body = "<nav><a href=a.pdf>Menu</a></nav><main><p>Berths<p class=price>12</main>"},
             {"/a.pdf", .type = "application/pdf", .bytes = pdf_with("", "No fishing")});
    const char *url = site_url(site, "/");
    struct test_crawl *crawl = CRAWL(url);
    ASSERT_STR(COMMAND(crawl, EXIT_DONE, "cat", "--select=.price", url)->out, "12\n");
    ASSERT_STR(COMMAND(crawl, EXIT_DONE, "cat", "--text", "--whole", "--drop=.price", url)->out,
               "Menu\n\nBerths\n");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "cat", "--select=table", url)->err, "matches nothing");
    ASSERT_STR(COMMAND(crawl, EXIT_DONE, "cat", "--field=price=.price", url)->out,
               COMMAND(crawl, EXIT_DONE, "export", "--format=jsonl", "--field=price=.price")->out.ptr);
    ASSERT_STR(COMMAND(crawl, EXIT_DONE, "cat", "--text", site_url(site, "/a.pdf"))->out, "No fishing\n");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_USAGE, "cat", "--markdown", "--field=a=b", url)->err,
                    "leave out --markdown");
}
