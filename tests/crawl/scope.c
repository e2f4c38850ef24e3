/* Which URLs a crawl takes: scope, depth, embeds, traps and the address guard. */
#include "tests/support/crawl.h"

static const struct {
    const char *option, *paths;
} scopes[] = {
    {"--scope=folder", "/d/ /d/go /d/in {2}/i"},
    {"--scope=host", "/d/ /d/go /d/in /d2 /moved {2}/i"},
    {"--scope=any", "/d/ /d/go /d/in /d2 /moved {2}/ {2}/i"},
    {"--include=/in$", "/d/ /d/in"},
    {"--exclude=/i", "/d/ /d/go"},
    {"--max-depth=0", "/d/ {2}/i"},
};

TEST_ROWS(links_and_redirects_obey_the_scope, COUNT_OF(scopes))
{
    struct site *site = site_start((struct site_plan){
        ROUTES({"/d/", .body =
                           "<a href=in></a><a href=go></a><a href=/d2></a><a href={2}/></a><img src={2}/i>"
                           "<a href=ftp://127.0.0.1:{port}/d/ftp></a><img src=file:///d/file>"},
               {"/d/go", .location = "/moved"}),
        .hosts = 2});
    CRAWL(scopes[_i].option, site_url(site, "/d/"));
    ASSERT_STR(site_paths(site), scopes[_i].paths);
}

TEST(a_domain_has_its_subdomains)
{
    struct site *proxy =
        SITE({"http://www.shop.test/", .body = "<a href=//a.shop.test/></a><a href=//other.test/></a>"});
    struct test_crawl *crawl =
        CRAWL("--scope=domain", "--delay=0", "--proxy", site_url(proxy, "/"), "http://www.shop.test/");
    ASSERT_STR(crawl_outcome(crawl, "http://a.shop.test/"), "fetched 404");
    ASSERT_STR(crawl_outcome(crawl, "http://other.test/"), "skipped scope");
}

TEST(a_seeds_redirect_extends_the_scope_and_obeys_robots_txt)
{
    struct site *site = site_start((struct site_plan){
        ROUTES({"/", .location = "{2}/en/home"}, {"/robots.txt", .body = "User-agent: *\nDisallow: /en/no\n"},
               {"/en/home", .body = "<a href=go></a><a href=/fr/></a>"}, {"/en/go", .location = "no"}),
        .hosts = 2});
    ASSERT_STR(crawl_outcome(CRAWL(site_url(site, "/")), site_url(site, "{2}/en/no")), "skipped robots");
    ASSERT_STR(site_paths(site), "/ {2}/en/go {2}/en/home");
}

TEST_ROWS(a_refused_session_id_does_not_hide_the_url, 2)
{
    struct site *site = SITE({"/robots.txt", .body = "User-agent: *\nDisallow: /*PHPSESSID\n"},
                             {"/", .body = "<a href=a?PHPSESSID=1></a><a href=a></a><a href=b></a>"
                                           "<a href=b?PHPSESSID=1></a><a href=c?PHPSESSID=1></a>"});
    struct test_crawl *crawl = CRAWL(_i ? "--exclude=PHPSESSID" : "--robots=obey", site_url(site, "/"));
    ASSERT_STR(site_paths(site), "/ /a /b");
    COMMAND(crawl, EXIT_DONE, "add", site_url(site, "/c"));
    CRAWL_TO_END(crawl, EXIT_DONE, "--delay=0");
    ASSERT_STR(site_paths(site), "/ /a /b /c");
    COMMAND(crawl, EXIT_DONE, "check");
}

TEST(embeds_come_from_anywhere_four_deep_without_their_links)
{
    struct site *site = site_start((struct site_plan){
        ROUTES(
            {"/",
             .body =
                 "<p>A seed with text of its own, beside a frame from afar.<iframe src={2}/frame></iframe>"},
            {"/frame", .body = "<a href={1}/no></a><link rel=stylesheet href=moved>"},
            {"/moved", .location = "/2.css"}, {"/2.css", .body = "@import '3.css';"},
            {"/3.css", .body = "@import '4.css';"}, {"/4.css", .body = "@import '5.css';"}),
        .hosts = 2});
    CRAWL(site_url(site, "/"));
    ASSERT_STR(site_paths(site), "/ {2}/2.css {2}/3.css {2}/4.css {2}/frame {2}/moved");
}

TEST(a_shorter_route_revives_what_depth_skipped_with_no_second_fetch)
{
    struct site *site = SITE({"/", .body = "<a href=late></a><a href=a></a>"},
                             {"/late", .held = true, .location = "/c"}, {"/a", .body = "<a href=b></a>"},
                             {"/b", .body = "<a href=c></a>"}, {"/c", .body = "<a href=d></a>"},
                             {"/d", .body = "<a href=e></a>"}, {"/e", .body = "<a href=f></a>"});
    struct test_crawl *crawl = CRAWL_START(crawl_new(), "--max-depth=3", "--timeout=1h", site_url(site, "/"));
    WAIT_UNTIL(site_hits(site, "/c") &&
               str_equal(crawl_outcome(crawl, site_url(site, "/d")), STR("skipped depth")));
    site_release(site);
    ASSERT_CONTAINS(crawl_wait(crawl, EXIT_DONE)->run->err, "max-depth was reached");
    ASSERT_STR(site_paths(site), "/ /a /b /c /d /e /late");
    ck_assert_int_eq(field_int(crawl_row(crawl, site_url(site, "/c")), "depth"), 1);

    CRAWL_TO_END(crawl, EXIT_DONE, "--max-depth=4");
    ASSERT_STR(site_paths(site), "/ /a /b /c /d /e /f /late");
}

TEST(a_shorter_route_to_a_host_lowers_its_sitemaps)
{
    struct site *site = site_start((struct site_plan){
        ROUTES({"/", 1, .body = "<a href=a></a>"}, {"/a", .body = "<a href={2}/deep></a>"},
               {"/robots.txt", 2, .body = "Sitemap: {2}/map.txt"}, {"/map.txt", .body = "{2}/orphan\n"}),
        .hosts = 2});
    struct test_crawl *crawl = CRAWL("--scope=any", "--max-depth=2", site_url(site, "/"));
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "{2}/orphan")), "skipped depth");
    CRAWL_TO_END(crawl, EXIT_DONE, site_url(site, "/a"));
    ASSERT_STR(site_paths(site), "/ /a {2}/deep {2}/map.txt {2}/orphan");
    ck_assert_int_eq(field_int(crawl_row(crawl, site_url(site, "{2}/orphan")), "depth"), 2);
    CRAWL_TO_END(crawl, EXIT_DONE, site_url(site, "{2}/"));
    ck_assert_int_eq(field_int(crawl_row(crawl, site_url(site, "{2}/orphan")), "depth"), 1);
    ck_assert_int_eq(site_hits(site, "{2}/robots.txt"), 1);
    ck_assert_int_eq(site_repeats(site), 0);
    COMMAND(crawl, EXIT_DONE, "check");
}

static void name_two_more_indexes(struct exchange *exchange, const struct visit *visit)
{
    struct buf index = {0};
    buf_printf(&index,
               "<sitemapindex><sitemap><loc>{1}%s0</loc></sitemap><sitemap><loc>{1}%s1</loc></sitemap>"
               "</sitemapindex>",
               visit->path, visit->path);
    exchange_reply(exchange, (struct site_route){.type = "text/xml", .body = buf_cstr(&index)});
    buf_free(&index);
}

TEST(endless_sitemap_indexes_are_a_trap_that_max_pages_ends_sooner)
{
    struct site *site = SITE({"/robots.txt", .body = "Sitemap: {1}/moved"}, {"/moved", .location = "/i"},
                             {"/i*", .answer = name_two_more_indexes}, {"/", .body = ""});
    struct test_crawl *crawl = CRAWL("--max-pages=1", site_url(site, "/"));
    ck_assert_int_eq(site_hits(site, "/i*"), 0);
    CRAWL_TO_END(crawl, EXIT_DONE, "--max-pages=2");
    ck_assert_int_eq(site_hits(site, "/i*"), 1 + 2 + 4 + 8 + 16 + 32);
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "/i000000")), "skipped trap");
    ASSERT_CONTAINS(crawl->run->err, "sitemap indexes in a row was reached by 64");
}

TEST(a_repeating_path_is_a_trap_and_scattered_repeats_are_not)
{
    struct site *site = SITE({"/", .body = "<a href=a/b/></a><a href=x/1/x/2/x/3/x/4/x></a>"
                                           "<a href=s;jsessionid=1></a><a href=s;jsessionid=2></a>"},
                             {"/a/*", .body = "<a href=a/b/></a>"});
    ASSERT_STR(crawl_outcome(CRAWL(site_url(site, "/")), site_url(site, "/a/b/a/b/a/b/a/b/")),
               "skipped trap");
    ASSERT_STR(site_paths(site), "/ /a/b/ /a/b/a/b/ /a/b/a/b/a/b/ /s;jsessionid=1 /x/1/x/2/x/3/x/4/x");
}

/* Only loopback is tried. tests/unit/address.c covers the other ranges by classifying them. */
TEST(the_guard_sees_every_spelling_and_hop)
{
    struct site *site = site_start((struct site_plan){
        ROUTES({"/", 1,
                .body = "<a href={2}/link></a><img src=//0x7f000002:{port}/hex><a href=go></a>"
                        "<img src=//[::ffff:127.0.0.2]:{port}/mapped><img src={3}/i>"},
               {"/go", .location = "{2}/moved"}, {"/robots.txt", 3, .location = "{2}/rules"}),
        .hosts = 3});
    struct test_crawl *crawl =
        CRAWL("--scope=any", "--allow-net=127.0.0.0/8", "--deny-net=127.0.0.2", site_url(site, "/"));
    ck_assert_int_eq(site_hits(site, "{2}/*"), 0);
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "{2}/moved")), "skipped address");
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "{3}/i")), "skipped address");

    CRAWL_TO_END(crawl, EXIT_DONE, "--deny-net=");
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "{2}/moved")), "fetched 404");
}

TEST(loopback_is_closed_unless_a_seed_or_allow_net_opens_it)
{
    struct site *local = SITE({"/", .body = "private"});
    struct site *proxy = SITE({"http://public.test/", .location = site_url(local, "/")});
    const char *config =
        scratch_write("conf", str_of(site_expand(proxy, "[host public.test]\nproxy = {1}\ndelay = 0\n")));
    struct test_crawl *crawl = CRAWL("--config", config, "http://public.test/");
    ASSERT_STR(crawl_outcome(crawl, site_url(local, "/")), "skipped address");
    ck_assert_int_eq(site_connections(local), 0);
    CRAWL_TO_END(crawl, EXIT_DONE, "--allow-net=127.0.0.1");
    ASSERT_STR(crawl_cat(crawl, site_url(local, "/")), "private");
}

TEST(a_new_seed_revives_refused_addresses_only_if_it_opens_a_range)
{
    struct site *local = SITE({"/*", .body = "private"});
    struct site *proxy = SITE({"http://public.test/a", .location = site_url(local, "/a")},
                              {"http://public.test/b", .location = site_url(local, "/b")});
    const char *config =
        scratch_write("conf", str_of(site_expand(proxy, "[host public.test]\nproxy = {1}\ndelay = 0\n")));
    struct test_crawl *crawl = CRAWL("--config", config, "http://public.test/a", "http://public.test/b");
    COMMAND(crawl, EXIT_DONE, "add", "http://public.test/c");
    ASSERT_STR(crawl_outcome(crawl, site_url(local, "/b")), "skipped address");
    CRAWL_TO_END(crawl, EXIT_DONE, site_url(local, "/a"));
    ASSERT_STR(site_paths(local), "/a /b");
}
