/* links - the graph, the broken links, and crawls with check-links. */
#include "tests/support/crawl.h"

static void assert_broken(struct test_crawl *crawl, struct site *site, const char *rows)
{
    ASSERT_STR(COMMAND(crawl, *rows ? EXIT_FAULTS : EXIT_DONE, "links", "--broken")->out,
               site_expand(site, rows));
}

TEST(lists_each_link_once)
{
    struct site *site = SITE(
        {"/",
         .body =
             "<a href=a#1><a href=%61#2><img src=i.png><a href=mailto:x><a href=http://localhost:{port}/>"},
        {"/a", .location = "/b"}, {"/b", .body = "<a href=/ id=1><p id=2>", .gzip = true},
        {"/i.png", .body = "<a href=no>"});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    ASSERT_STR(COMMAND(crawl, EXIT_DONE, "links")->out,
               site_expand(site,
                           "{1}/\t{1}/a\tlink\n{1}/\t{1}/i.png\tembed\n{1}/\thttp://localhost:{port}/\tlink\n"
                           "{1}/a\t{1}/b\tredirect\n{1}/b\t{1}/\tlink\n"));
    ASSERT_STR(COMMAND(crawl, EXIT_DONE, "links", site_url(site, "/b"))->out,
               site_expand(site, "{1}/b\t{1}/\tlink\n{1}/a\t{1}/b\tredirect\n"));
    json_t *row = rows_find(ROWS(crawl, "links", "--json"), "kind", "embed");
    ASSERT_STR(field_text(row, "from"), site_url(site, "/"));
    ASSERT_STR(field_text(row, "url"), site_url(site, "/i.png"));
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_TROUBLE, "links", site_url(site, "/c"))->err, "unknown");
    assert_broken(crawl, site, "");
}

TEST(names_every_referrer_once)
{
    struct site *site = SITE(
        {"/",
         .body = "<a href=a><a href=gone#1><a href=gone#2><img src=gone><link rel=stylesheet href=s.css>"},
        {"/a", .body = "<a href=gone><a href=error>"}, {"/s.css", .body = "a { background: url(lost.png) }"},
        {"/error", .status = 500, .body = "<a href=gone>"});
    struct test_crawl *crawl = CRAWL("--retries=0", site_url(site, "/"));
    assert_broken(
        crawl, site,
        "{1}/\t{1}/gone\t404\n{1}/a\t{1}/gone\t404\n{1}/a\t{1}/error\t500\n{1}/s.css\t{1}/lost.png\t404\n");
    struct run *one = COMMAND(crawl, EXIT_FAULTS, "links", "--broken", site_url(site, "/error"));
    ASSERT_STR(one->out, site_expand(site, "{1}/a\t{1}/error\t500\n"));
    ASSERT_CONTAINS(one->err, "1 broken link on 1 page");
}

TEST(follows_redirects_to_their_end)
{
    struct site *site = SITE(
        {"/",
         .body = "<a href=fine><a href=moved><a href=ping><a href=self><a href=bad><a href=mail><a href=x/>"},
        {"/fine", .location = "/"}, {"/moved", .location = "/again"}, {"/again", .location = "/gone"},
        {"/ping", .location = "/pong"}, {"/pong", .location = "/ping"}, {"/self", .location = "/self"},
        {"/bad", .location = "http://["}, {"/mail", .location = "mailto:x"}, {"/x/*", .location = "x/"});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    assert_broken(crawl, site,
                  "{1}/\t{1}/moved\t404\n{1}/\t{1}/ping\ttrap\n{1}/\t{1}/self\ttrap\n{1}/\t{1}/bad\t302\n"
                  "{1}/\t{1}/x/\ttrap\n");
    json_t *rows = crawl_parse_rows(COMMAND(crawl, EXIT_FAULTS, "links", "--broken", "--json")->out);
    ASSERT_STR(field_text(rows_find(rows, "problem", "404"), "redirected_to"), site_url(site, "/gone"));
}

static const struct {
    const char *link, *reported;
} fragments[] = {
    {"a#id", NULL},           {"a#name", NULL},       {"a#", NULL},         {"a#TOP", NULL},
    {"a#caf%C3%A9", NULL},    {"a#:~:text=x", NULL},  {"a#!/route", NULL},  {"#here", NULL},
    {"moved#id", NULL},       {"pinned#none", NULL},  {"t.txt#none", NULL}, {"cut#none", NULL},
    {"a#ID", "a#ID"},         {"a#input", "a#input"}, {"#id", "#id"},       {"moved#none", "moved#none"},
    {"lost#id", "lost#none"},
};

TEST_ROWS(finds_fragments_as_a_browser_does, COUNT_OF(fragments))
{
    struct site *site = SITE(
        {"/", .body = scratch_printf("<p id=here><a href='%s'>", fragments[_i].link)},
        {"/a", .type = "text/html; charset=latin1", .gzip = true,
         .body = "<p id=id><a name=name></a><input name=input><p id='caf\xe9'>"},
        {"/moved", .location = "/a"}, {"/pinned", .location = "/a#id"}, {"/lost", .location = "/a#none"},
        {"/t.txt", .body = "text"},
        {"/cut", .raw = STR("HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 99\r\n\r\n<p>")});
    struct test_crawl *crawl = CRAWL("--retries=0", site_url(site, "/"));
    const char *reported = fragments[_i].reported;
    assert_broken(crawl, site, reported ? scratch_printf("{1}/\t{1}/%s\tfragment\n", reported) : "");
}

TEST(keeps_fragments_apart_when_they_are_very_many)
{
    struct buf ids = {0};
    for (int i = 0; i < 150000; i++)
        buf_printf(&ids, "<p id=n%d>", i);
    buf_add(&ids, STR("<a href=p1#n7><a href=#n149999><a href=/#n7>"));
    struct site *site =
        SITE({"/", .body = "<a href=p1><a href=p2><a href=p3><a href=p4><a href=p5><a href=p6>"},
             {"/p*", .bytes = scratch_take(&ids)});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    json_t *rows = crawl_parse_rows(COMMAND(crawl, EXIT_FAULTS, "links", "--broken", "--json")->out);
    ck_assert_uint_eq(json_array_size(rows), 6);
    ck_assert_uint_eq(rows_count(rows, "url", site_url(site, "/#n7")), 6);
}

TEST(does_not_blame_what_is_skipped_or_queued)
{
    struct site *site =
        SITE({"/robots.txt", .body = "User-agent: *\nDisallow: /private"},
             {"/", .body = "<a href=private#x><a href=http://localhost:{port}/><a href=slow#x>"},
             {"/slow", .status = 404, .held = true});
    struct test_crawl *crawl = CRAWL_START(crawl_new(), site_url(site, "/"));
    WAIT_UNTIL(site_held(site) > 0 &&
               str_equal(crawl_outcome(crawl, site_url(site, "/")), STR("fetched 200")));
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "links", "--broken")->err, "not checked yet");
    site_release(site);
    assert_broken(crawl_wait(crawl, EXIT_DONE), site, "{1}/\t{1}/slow\t404\n");
}

TEST_ROWS(check_links_looks_outside_once_and_no_further, 2)
{
    struct site *dead = SITE({"/", .body = ""});
    site_stop(dead);
    const char *home =
        scratch_printf("<a href=a><a href={2}/fine#none><a href={2}/moved><a href=%s>", site_url(dead, "/"));
    struct site *site = site_start((struct site_plan){
        ROUTES({"/", .host = 1, .body = home}, {"/a", .body = "<a href={2}/fine><a href={2}/gone>"},
               {"/fine", .body = "<a href=further><img src=i.png><a href=gone>"},
               {"/moved", .location = "/gone"}),
        .hosts = 2});
    struct test_crawl *crawl = _i ? CRAWL(site_url(site, "/")) : crawl_new();
    if (_i)
        assert_broken(crawl, site, "");
    CRAWL_TO_END(crawl, EXIT_DONE, "--check-links", "--retries=0", site_url(site, "/"));
    ASSERT_STR(site_paths(site), "/ /a {2}/fine {2}/gone {2}/moved");
    assert_broken(crawl, site,
                  scratch_printf("{1}/\t{2}/fine#none\tfragment\n{1}/\t{2}/moved\t404\n{1}/\t%s\tconnect\n"
                                 "{1}/a\t{2}/gone\t404\n",
                                 site_url(dead, "/")));
}

TEST(ends_quietly_on_a_closed_pipe)
{
    struct buf page = {0};
    for (int i = 0; i < 20000; i++)
        buf_printf(&page, "<a href=../%d>", i);
    struct site *site = SITE({"/in/", .bytes = scratch_take(&page)});
    struct test_crawl *crawl = CRAWL(site_url(site, "/in/"));
    struct run *run = RUN(0, "bash", "-o", "pipefail", "-c", "\"$0\" links --dir \"$1\" | head -1",
                          run_program("ringcrawl"), crawl->dir);
    ASSERT_STR(run->out, site_expand(site, "{1}/in/\t{1}/0\tlink\n"));
    ASSERT_STR(run->err, "");
}

TEST(html_that_stands_in_for_an_asset_is_no_referrer)
{
    struct site *site = SITE({"/", .body = "<img src=logo><a href=gone></a>"},
                             {"/logo", .body = "<a href=gone></a><a href=/#none></a>"});
    json_t *rows = crawl_parse_rows(
        COMMAND(CRAWL(site_url(site, "/")), EXIT_FAULTS, "links", "--broken", "--json")->out);
    ck_assert_uint_eq(json_array_size(rows), 1);
    ASSERT_STR(field_text(json_array_get(rows, 0), "from"), site_url(site, "/"));
}
