/* Modules: each hook, each way in which one can fail to load, and the two examples. */
#include <unistd.h>

#include "tests/support/crawl.h"

#define PROBE "--module", of_tests("probe")
#define EXAMPLE(name) "--module", run_program("../modules/" name ".so")

static const char *of_tests(const char *name)
{
    return run_program(scratch_printf("../tests/modules/%s.so", name));
}

static struct str file_in(const struct test_crawl *crawl, const char *name)
{
    return scratch_read(scratch_printf("%s/%s", crawl->dir, name));
}

/* The probe's lines that begin so, each without that beginning and with a semicolon. */
static struct str heard(const struct test_crawl *crawl, const char *beginning)
{
    struct buf found = {0};
    for (struct str rest = file_in(crawl, "heard"); rest.len;) {
        struct str line = str_cut(&rest, '\n');
        if (str_starts(line, str_of(beginning)))
            buf_printf(&found, "%.*s;", STR_ARG(str_skip(line, strlen(beginning))));
    }
    return scratch_take(&found);
}

static json_t *exported(struct test_crawl *crawl, const char *url)
{
    json_t *row = rows_find(ROWS(crawl, "export", "--format=jsonl"), "url", url);
    ck_assert_ptr_nonnull(row);
    return row;
}

static void assert_one_line(const struct run *run, const char *part)
{
    ASSERT_CONTAINS(run->err, part);
    ck_assert_uint_eq(str_find_char(run->err, '\n'), run->err.len - 1);
}

static struct site *three_pages(void)
{
    return SITE({"/", .body = "<a href=old></a><a href=new></a>"}, {"/old", .body = "o"},
                {"/new", .body = "n"});
}

TEST(rejects_a_url_until_its_option_changes)
{
    struct site *site = SITE({"/", .body = "<a href=old></a><img src=a.png>"}, {"/old", .body = "o"});
    struct test_crawl *crawl = CRAWL(PROBE, "--module-option=reject=/old", site_url(site, "/"));
    ASSERT_STR(site_paths(site), "/ /a.png");
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "/old")), "skipped blocked");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "why", site_url(site, "/old"))->out,
                    "module probe: it is unwanted");
    ASSERT_CONTAINS(heard(crawl, "accept "), "/old 1 0;");
    ASSERT_CONTAINS(heard(crawl, "accept "), "/a.png 0 1;");
    ASSERT_CONTAINS(file_in(crawl, "crawl.log"), "the probe is up");
    CRAWL_TO_END(crawl, EXIT_DONE, "--module-option=reject=/other");
    ASSERT_STR(site_paths(site), "/ /a.png /old");
}

TEST(no_hook_runs_under_the_write_lock)
{
    struct site *site = three_pages();
    struct test_crawl *crawl = CRAWL(PROBE, "--module-option=lock=yes", site_url(site, "/"));
    size_t hooks = 0, passed = 0;
    for (struct str rest = file_in(crawl, "heard"); rest.len;) {
        struct str line = str_cut(&rest, '\n');
        passed += str_equal(line, STR("lock free"));
        hooks += str_starts(line, STR("accept ")) || str_starts(line, STR("stored ")) ||
                 str_starts(line, STR("state "));
    }
    ck_assert_uint_ge(hooks, 9);
    ck_assert_uint_ge(passed, hooks + 6); /* and a request and a parse for each page */
}

TEST(follows_set_while_running)
{
    struct site *site = SITE({"/", .body = "<a href=old></a><a href=new></a>", .held = true});
    struct test_crawl *crawl =
        CRAWL_START(crawl_new(), PROBE, "--module-option=reject=/new", site_url(site, "/"));
    WAIT_UNTIL(site_held(site) > 0);
    assert_one_line(COMMAND(crawl, EXIT_USAGE, "set", "module-option=refuse=ringcrawl"),
                    "it was told not to");
    COMMAND(crawl, EXIT_DONE, "set", "module-option=reject=/old");
    site_release(site);
    crawl_wait(crawl, EXIT_DONE);
    ASSERT_STR(site_paths(site), "/ /new");
}

TEST(changes_headers_and_stores_none_of_them)
{
    struct site *site = three_pages();
    struct test_crawl *crawl = CRAWL(PROBE, "--header=X-Users: theirs", site_url(site, "/"));
    const struct visit *visit = site_visit(site, "/new", 0);
    ASSERT_STR(visit_header(visit, "X-Key"), "opensesame");
    ASSERT_STR(visit_header(visit, "User-Agent"), "prober");
    ASSERT_STR(visit_header(visit, "Referer"), site_url(site, "/"));
    for (const char *const *part = ARGS("first", "ringcrawl", "Accept:", "X-Users", "X-Split", "X-Smuggled");
         *part; part++)
        ASSERT_LACKS(visit->head, *part);
    ASSERT_STR(heard(crawl, "allowed"), "");
    ASSERT_CONTAINS(file_in(crawl, "data.mdb"), "Referer: ");
    for (const char *const *part = ARGS("opensesame", "prober", "Accept:"); *part; part++)
        ASSERT_LACKS(file_in(crawl, "data.mdb"), *part);
}

TEST(adds_links_and_fields)
{
    struct site *site =
        SITE({"/", .type = "text/html; charset=latin1", .body = "<base href=/b/>\xe9", .gzip = true});
    struct test_crawl *crawl = CRAWL(PROBE, "--module-option=link=hidden", site_url(site, "/"));
    ASSERT_STR(site_paths(site), "/ /b/hidden");
    json_t *row = exported(crawl, site_url(site, "/"));
    ASSERT_STR(field_text(row, "source"), "<base href=/b/>é");
    ck_assert_int_eq(json_integer_value(json_array_get(json_object_get(row, "count"), 0)), 2);
    ASSERT_STR(heard(crawl, "allowed"), "");
}

TEST(gives_fields_to_a_page_that_is_read_again)
{
    struct site *site = SITE({"/", .body = "<a href=a>"}, {"/a", .body = "<a href=b>"}, {"/b", .body = "b"});
    struct test_crawl *crawl = CRAWL("--max-depth=1", site_url(site, "/"));
    CRAWL_TO_END(crawl, EXIT_DONE, PROBE, site_url(site, "/a"));
    ASSERT_STR(site_paths(site), "/ /a /b");
    ASSERT_STR(field_text(exported(crawl, site_url(site, "/a")), "source"), "<a href=b>");
}

TEST(hears_of_each_stored_page)
{
    struct site *site =
        SITE({"/", .body = "<a href=gone>", .gzip = true}, {"/gone", .status = 410, .body = "no"});
    struct test_crawl *crawl = CRAWL(PROBE, PROBE, "--robots=ignore", site_url(site, "/"));
    ASSERT_STR(heard(crawl, "stored / "), "200 text/html <a href=gone>;");
    ASSERT_STR(heard(crawl, "stored /gone "), "410 text/html no;");
    ASSERT_STR(heard(crawl, "stop spiderd"), ";");
}

TEST(hears_of_a_page_whose_writer_was_killed)
{
    struct site *site = three_pages();
    struct test_crawl *crawl = CRAWL(PROBE, "--module-option=kill-stored=/old", site_url(site, "/"));
    ASSERT_CONTAINS(file_in(crawl, "crawl.log"), "Killed");
    ASSERT_STR(heard(crawl, "stored /old "), "200 text/html o;");
    ck_assert_int_eq(site_repeats(site), 0);
}

TEST(hears_of_a_page_when_the_whole_crawl_was_killed)
{
    struct site *site = three_pages();
    struct test_crawl *crawl =
        CRAWL_TO_END(crawl_new(), 128 + SIGKILL, PROBE, "--module-option=kill-stored=/old",
                     "--module-option=kill-all=", site_url(site, "/"));
    ASSERT_STR(heard(crawl, "stored /old "), "");
    CRAWL_TO_END(crawl, EXIT_DONE);
    ASSERT_STR(heard(crawl, "stored /old "), "200 text/html o;");
    ck_assert_int_eq(site_hits(site, "/old"), 1);
    COMMAND(crawl, EXIT_DONE, "check");
}

TEST(gives_up_a_page_that_crashes_writers_after_such_a_kill)
{
    struct site *site = three_pages();
    struct test_crawl *crawl =
        CRAWL_TO_END(crawl_new(), 128 + SIGKILL, PROBE, "--module-option=kill-stored=/old",
                     "--module-option=kill-all=", site_url(site, "/"));
    CRAWL_TO_END(crawl, EXIT_DONE, "--module-option=crash-stored=/old");
    ASSERT_CONTAINS(file_in(crawl, "crawl.log"), "/old, since writers keep dying on it");
    ASSERT_CONTAINS(heard(crawl, "stored "), "/new 200");
}

TEST_ROWS(blames_a_crash_on_the_page, 2)
{
    struct site *site = three_pages();
    struct test_crawl *crawl =
        CRAWL(PROBE, "--module-option", _i ? "crash-stored=/old" : "crash-parsed=/old", site_url(site, "/"));
    ASSERT_CONTAINS(file_in(crawl, "crawl.log"),
                    _i ? "/old fails: it crashed two writers" : "/old fails: it crashed two parsers");
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "/old")), _i ? "fetched 200" : "failed crash");
    ASSERT_CONTAINS(heard(crawl, "stored "), "/new 200");
    ASSERT_STR(crawl_cat(crawl, site_url(site, "/new")), "n");
}

TEST(hears_of_each_change_of_state_once)
{
    struct site *site = three_pages();
    struct test_crawl *crawl = CRAWL_START(crawl_new(), PROBE, "--keep-running", site_url(site, "/"));
    WAIT_UNTIL(site_hits(site, "/new") && str_equal(heard(crawl, "state "), STR("running;")));
    COMMAND(crawl, EXIT_DONE, "pause");
    COMMAND(crawl, EXIT_DONE, "resume");
    COMMAND(crawl, EXIT_DONE, "stop");
    run_wait(crawl->run);
    ASSERT_STR(heard(crawl, "state "), "running;paused;running;stopping;stopped;");
}

TEST_ROWS(hears_of_the_finish_once, 2)
{
    struct site *site = SITE({"/", .body = "", .held = true});
    struct test_crawl *crawl = crawl_new();
    COMMAND(crawl, EXIT_DONE, "init", PROBE, site_url(site, "/"));
    struct run *runs[3] = {_i ? CRAWL_SPAWN(crawl, "spiderd") : CRAWL_START(crawl)->run};
    runs[1] = CRAWL_SPAWN(crawl, "writerd");
    runs[2] = CRAWL_SPAWN(crawl, "parserd");
    WAIT_UNTIL(heard(crawl, "state ").len);
    site_release(site);
    for (size_t i = 0; i < COUNT_OF(runs); i++)
        run_expect(runs[i], EXIT_DONE);
    ASSERT_STR(heard(crawl, "state "), "running;finished;");
}

TEST(keeps_calling_a_module_from_an_older_header)
{
    struct site *site = three_pages();
    CRAWL("--module", of_tests("past"), site_url(site, "/"));
    ASSERT_STR(site_paths(site), "/ /new");
}

TEST_ROWS(refuses_a_bad_module_before_it_fetches, 10)
{
    const char *const rows[][2] = {
        {scratch_path("absent.so"), "No such file"},
        {scratch_write("text.so", STR("words")), "cannot load a module"},
        {of_tests("stranger"), "is not a module"},
        {of_tests("future"), "was built for version 2"},
        {of_tests("probe"), "cannot start: it was told not to"},
    };
    const char *const *row = rows[_i / 2];
    struct site *site = three_pages();
    struct test_crawl *crawl = crawl_new();
    struct run *run = COMMAND(crawl, EXIT_USAGE, _i % 2 ? "init" : "crawl", "--module", row[0],
                              "--module-option=refuse=ringcrawl", site_url(site, "/"));
    assert_one_line(run, row[1]);
    ASSERT_CONTAINS(run->err, row[0]);
    ck_assert_int_eq(site_connections(site), 0);
    CRAWL_TO_END(crawl, EXIT_DONE, site_url(site, "/"));
    ASSERT_STR(site_paths(site), "/ /new /old");
}

TEST(tells_how_to_drop_a_module_that_has_gone)
{
    struct site *site = three_pages();
    struct test_crawl *crawl = crawl_new();
    RUN(0, "cp", of_tests("probe"), "mine.so");
    COMMAND(crawl, EXIT_DONE, "init", "--module=mine.so", site_url(site, "/"));
    unlink(scratch_path("mine.so"));
    assert_one_line(COMMAND(crawl, EXIT_TROUBLE, "crawl"), "--module=");
    assert_one_line(run_expect(CRAWL_SPAWN(crawl, "parserd"), EXIT_TROUBLE), "mine.so");
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "/")), "queued");
    CRAWL_TO_END(crawl, EXIT_DONE, "--module=");
    ASSERT_STR(site_paths(site), "/ /new /old");
}

TEST(fails_the_run_if_only_a_daemon_cannot_start_it)
{
    struct site *site = three_pages();
    struct test_crawl *crawl =
        CRAWL_TO_END(crawl_new(), EXIT_TROUBLE, PROBE, "--module-option=refuse=spiderd", site_url(site, "/"));
    assert_one_line(crawl->run, "it was told not to");
    ASSERT_STR(heard(crawl, "state "), "failed;");
}

TEST(fields_takes_values_and_links)
{
    struct site *site = SITE({"/", .body = "<b>9 €</b><b>10 €</b> SKU-7 <script src=app.js></script>"},
                             {"/app.js", .type = "text/javascript", .body = "get('/api/a'); get('/api/b')"});
    struct test_crawl *crawl = CRAWL(EXAMPLE("fields"), "--module-option=field.price=<b>(.*?)</b>",
                                     "--module-option=field.sku=SKU-\\d+", "--module-option=field.none=<i>",
                                     "--module-option=follow.api='(/api/.*?)'", site_url(site, "/"));
    json_t *row = exported(crawl, site_url(site, "/"));
    ASSERT_STR(field_text(row, "price"), "9 €");
    ASSERT_STR(field_text(row, "sku"), "SKU-7");
    ck_assert_ptr_null(json_object_get(row, "none"));
    ASSERT_STR(site_paths(site), "/ /api/a /api/b /app.js");
    assert_one_line(COMMAND(crawl, EXIT_USAGE, "crawl", "--module-option=field.sku=("),
                    "field.sku: missing closing");
}

TEST(token_is_fresh_and_stays_on_its_host)
{
    struct site *site = site_start(
        (struct site_plan){ROUTES({"/", .body = "<a href=a></a><img src={2}/b>", .held = true}), .hosts = 2});
    struct test_crawl *crawl =
        CRAWL_START(crawl_new(), EXAMPLE("token"), "--module-option",
                    scratch_printf("token.file=%s", scratch_write("token", STR("one\n"))), "--module-option",
                    site_expand(site, "token.prefix={1}/"), site_url(site, "/"));
    WAIT_UNTIL(site_held(site) > 0);
    scratch_write("token", STR("two"));
    site_release(site);
    crawl_wait(crawl, EXIT_DONE);
    ASSERT_STR(visit_header(site_visit(site, "/", 0), "Authorization"), "Bearer one");
    ASSERT_STR(visit_header(site_visit(site, "/a", 0), "Authorization"), "Bearer two");
    ASSERT_LACKS(site_visit(site, "{2}/b", 0)->head, "Bearer");
    assert_one_line(COMMAND(crawl, EXIT_USAGE, "crawl", "--module-option=token.prefix=https://example.com"),
                    "a slash after the host");
}
