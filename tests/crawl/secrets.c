/* Where credentials go, and what a worker may do. */
#include <sys/stat.h>

#include "tests/support/crawl.h"

#define SECRETS "--user=ann", "--password=s3cret", "--header=X-Token: t0ken"
#define BASIC "Basic YW5uOnMzY3JldA=="

static void assert_sent(struct site *site, const char *path, bool wanted)
{
    ASSERT_STR(visit_header(site_visit(site, path, 0), "Authorization"), wanted ? BASIC : "");
    ASSERT_STR(visit_header(site_visit(site, path, 0), "X-Token"), wanted ? "t0ken" : "");
}

TEST(they_go_to_no_other_host_or_port_and_to_no_later_seed)
{
    struct site *port = SITE({"/", .body = ""});
    struct site *site = site_start((struct site_plan){
        ROUTES(
            {"/", .body = scratch_printf("<a href=go></a><img src={2}/i><img src=%s>", site_url(port, "/"))},
            {"/go", .location = "{2}/moved"}, {"/robots.txt", 1, .location = "{2}/rules"}),
        .hosts = 3});
    struct test_crawl *crawl = CRAWL(SECRETS, "--scope=any", site_url(site, "/"));
    CRAWL_TO_END(crawl, EXIT_DONE, site_url(site, "{3}/later"), site_url(site, "/again"));
    for (const char *const *path = ARGS("{1}/robots.txt", "/", "/go", "/again"); *path; path++)
        assert_sent(site, *path, true);
    for (const char *const *path = ARGS("{2}/rules", "{2}/i", "{2}/moved", "{3}/later"); *path; path++)
        assert_sent(site, *path, false);
    assert_sent(port, "/", false);
}

TEST(those_of_a_section_do_not_go_from_https_down_to_http)
{
    struct site *plain = SITE({"/", .body = "<a href=on></a>"});
    struct site *site =
        site_start((struct site_plan){ROUTES({"/", .location = site_url(plain, "/")}), .tls = true});
    const char *config = scratch_write(
        "conf", STR("[host 127.0.0.1]\nuser = ann\npassword = s3cret\nheader = X-Token: t0ken\n"));
    CRAWL("--config", config, "--insecure", site_url(site, "/"));
    assert_sent(site, "/", true);
    for (const char *const *path = ARGS("/robots.txt", "/", "/on"); *path; path++)
        assert_sent(plain, *path, false);
    ASSERT_STR(visit_header(site_visit(plain, "/", 0), "Referer"), "");
}

/* The first redirect is of the section's host, or of another. */
TEST_ROWS(nor_do_they_by_route_of_another_site, 2)
{
    struct site *plain = site_start((struct site_plan){ROUTES({"/bounce", .location = "{1}/x"}), .hosts = 2});
    struct site *site = site_start((struct site_plan){
        ROUTES({"/", .location = site_url(plain, "{2}/bounce")}), .hosts = 2, .tls = true});
    const char *config = scratch_write(
        "conf", STR("[host 127.0.0.1]\nuser = ann\npassword = s3cret\nheader = X-Token: t0ken\n"));
    CRAWL("--config", config, "--insecure", "--scope=any", site_url(site, _i ? "{2}/" : "/"));
    assert_sent(plain, "{1}/robots.txt", false);
    assert_sent(plain, "{1}/x", false);
}

TEST(a_section_with_an_https_seed_keeps_them_from_http_but_for_seeds)
{
    struct site *proxy =
        SITE({"http://open.shop.test/",
              .body = "<img src=//a.shop.test/><img src=//b.shop.test/><img src=//plain.test/>"});
    const char *config = scratch_write(
        "conf", STR("[host shop.test]\nuser = ann\npassword = s3cret\nheader = X-Token: t0ken\n"
                    "[host b.shop.test]\nretries = 1\n"
                    "[host plain.test]\nuser = ann\npassword = s3cret\nheader = X-Token: t0ken\n"));
    CRAWL("--config", config, "--delay=0", "--block=^https:", "--proxy", site_url(proxy, "/"),
          "https://www.shop.test/", "http://open.shop.test/");
    assert_sent(proxy, "http://open.shop.test/", true);
    assert_sent(proxy, "http://a.shop.test/", false);
    assert_sent(proxy, "http://b.shop.test/", false);
    assert_sent(proxy, "http://plain.test/", true);
}

TEST(a_seed_may_carry_the_login_and_a_link_may_not)
{
    struct site *site = site_start(
        (struct site_plan){ROUTES({"/", .body = "<img src=//bob:x@127.0.0.2:{port}/i>"}), .hosts = 2});
    struct test_crawl *crawl =
        CRAWL("--header=X-Token: t0ken", site_url(site, "http://ann:s3cr%65t@127.0.0.1:{port}/"));
    assert_sent(site, "/", true);
    assert_sent(site, "{2}/i", false);
    ASSERT_LACKS(COMMAND(crawl, EXIT_DONE, "ls", "--all", "--json")->out, "@");
}

TEST(a_cookie_file_serves_its_own_hosts)
{
    struct site *site = site_start((struct site_plan){ROUTES({"/", .body = "<img src={2}/i>"}), .hosts = 2});
    CRAWL("--cookies",
          scratch_write("jar",
                        STR("127.0.0.1\tFALSE\t/\tFALSE\t0\ta\t1\r\n127.0.0.1\tFALSE\t/\tTRUE\t0\tb\t2\r\n")),
          "--header=Cookie: c=3", site_url(site, "/"));
    ck_assert(str_starts(visit_header(site_visit(site, "/", 0), "Cookie"), STR("a=1; ")));
    ASSERT_CONTAINS(visit_header(site_visit(site, "/", 0), "Cookie"), "c=3");
    ASSERT_STR(visit_header(site_visit(site, "{2}/i", 0), "Cookie"), "");
}

static struct str about(pid_t pid, const char *file)
{
    return scratch_read(scratch_printf("/proc/%d/%s", pid, file));
}

static void assert_no_secret(struct str text)
{
    for (const char *const *secret = ARGS("s3cret", "t0ken", "YW5uOnMzY3JldA"); *secret; secret++)
        ASSERT_LACKS(text, *secret);
}

TEST_ROWS(they_show_in_no_log_and_no_list_of_processes, 2)
{
    struct site *site = SITE({"/", .held = true, .body = "<a href=bad></a>"}, {"/bad", .reset = true});
    struct test_crawl *crawl =
        _i ? CRAWL_START(crawl_new(), "--retries=0", SECRETS, site_url(site, "/"))
           : CRAWL_START(crawl_new(), "--retries=0", site_url(site, "http://ann:s3cret@127.0.0.1:{port}/"));
    WAIT_UNTIL(site_held(site));
    assert_no_secret(about(crawl->run->pid, "cmdline"));
    assert_no_secret(about(crawl_worker(crawl, "spider"), "cmdline"));
    assert_no_secret(COMMAND(crawl, EXIT_DONE, "set", "password=s3cret")->err);
    site_release(site);
    assert_no_secret(crawl_wait(crawl, EXIT_DONE)->run->err);
    assert_no_secret(COMMAND(crawl, EXIT_DONE, "export", "--format=crawl-log")->out);
    RUN(1, "grep", "-r", "--exclude=data.mdb", "-e", "s3cret", "-e", "t0ken", crawl->dir);

    struct stat directory;
    ck_assert_int_eq(stat(crawl->dir, &directory), 0);
    ck_assert_uint_eq(directory.st_mode & 0777, 0700);
}

/* A container may have put filters on all of us already. */
static bool has_own_filter(pid_t pid, pid_t parent)
{
    struct str name = STR("Seccomp_filters:"), ours = about(pid, "status"), theirs = about(parent, "status");
    if (str_find(ours, name) == STR_NONE)
        test_skip("this kernel does not count seccomp filters");
    ours = str_skip(ours, str_find(ours, name));
    theirs = str_skip(theirs, str_find(theirs, name));
    return !str_equal(str_cut(&ours, '\n'), str_cut(&theirs, '\n'));
}

TEST(writers_and_parsers_run_under_seccomp)
{
    struct site *site = SITE({"/", .held = true});
    struct test_crawl *crawl = CRAWL_START(crawl_new(), "--timeout=1h", site_url(site, "/"));
    WAIT_UNTIL(has_own_filter(crawl_worker(crawl, "writer"), crawl->run->pid));
    WAIT_UNTIL(has_own_filter(crawl_worker(crawl, "parser"), crawl->run->pid));
}
