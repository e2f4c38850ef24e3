/* links --broken as the guard of a build: no false alarm, and no silent miss. */
#include "tests/support/crawl.h"

static const struct site_route refusals[] = {
    {"/x", .status = 999},
    {"/x", .status = 429},
    {"/x", .status = 403, .headers = "cf-mitigated: challenge\r\n"},
    {"/x", .status = 503, .body = "<title>Just a moment...</title>"},
    {"/x", .status = 200, .headers = "x-amzn-waf-action: challenge\r\n", .body = "<p>wait"},
};

TEST_ROWS(a_site_that_refuses_robots_is_unknown, COUNT_OF(refusals))
{
    struct site *site = SITE({"/", .body = "<a href=x#part>"}, refusals[_i]);
    struct test_crawl *crawl = CRAWL("--retries=0", "--retry-delay=0", site_url(site, "/"));
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "links", "--broken")->err,
                    "1 link not checked: the site refuses robots");
}

TEST(a_challenge_needs_no_error_and_an_error_is_no_challenge)
{
    struct site *site = SITE({"/", .body = "<a href=x></a><a href=y></a>"},
                             {"/x", .status = 202, .headers = "x-amzn-waf-action: challenge\r\n", .body = ""},
                             {"/y", .status = 403, .body = "Forbidden<div class=g-recaptcha></div>"});
    struct run *run = COMMAND(CRAWL(site_url(site, "/")), EXIT_FAULTS, "links", "--broken");
    ASSERT_STR(run->out, site_expand(site, "{1}/\t{1}/y\t403\n"));
    ASSERT_CONTAINS(run->err, "1 link not checked: the site refuses robots");
}

TEST(links_that_nobody_can_follow_are_no_alarm)
{
    struct site *site = SITE(
        {"/", .headers = "Link: </hook>; rel=webmention\r\n",
         .body = "<link rev=made href=docs@example.com><link rel=pingback href=rpc><link rel=next href=gone>"
                 "<link rel=EditURI href=both><a href=both></a><a href=/cdn-cgi/l/email-protection#1071></a>"
                 "<a href=readme#Usage></a><a href=readme#L10-L20></a><a href=readme#absent></a>"},
        {"/readme", .body = "<a id=user-content-usage>"});
    struct run *run = COMMAND(CRAWL(site_url(site, "/")), EXIT_FAULTS, "links", "--broken");
    ASSERT_STR(
        run->out,
        site_expand(site, "{1}/\t{1}/gone\t404\n{1}/\t{1}/both\t404\n{1}/\t{1}/readme#absent\tfragment\n"));
    ASSERT_CONTAINS(run->err, "5 links not checked: meant for programs");
}

TEST(names_invalid_links_with_their_text_and_line)
{
    struct site *site =
        SITE({"/", .body = "<p>\n<a href='http://localhost:port/\x1b'>The <b>admin</b></a>\n\n"
                           "<img src=lost.png alt=Map><a href=irc://chat.test/></a>"});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    ASSERT_STR(
        COMMAND(crawl, EXIT_FAULTS, "links", "--broken", "--long")->out,
        site_expand(
            site,
            "{1}/\thttp://localhost:port/%1B\tinvalid\t2\tThe admin\n{1}/\t{1}/lost.png\t404\t4\tMap\n"));
    json_t *row =
        json_array_get(crawl_parse_rows(COMMAND(crawl, EXIT_FAULTS, "links", "--broken", "--json")->out), 1);
    ASSERT_STR(field_text(row, "text"), "Map");
    ck_assert_int_eq(field_int(row, "line"), 4);
}

TEST(a_redirect_to_nowhere_and_a_missing_robots_txt_are_broken)
{
    struct site *site =
        SITE({"/", .body = "<a href=nowhere></a><a href=choices></a><a href=robots.txt></a>"},
             {"/nowhere", .status = 302, .body = ""}, {"/choices", .status = 300, .body = "a, b"});
    ASSERT_STR(COMMAND(CRAWL(site_url(site, "/")), EXIT_FAULTS, "links", "--broken")->out,
               site_expand(site, "{1}/\t{1}/nowhere\t302\n{1}/\t{1}/robots.txt\t404\n"));
}

TEST(says_which_links_were_not_checked)
{
    struct site *site = SITE({"/robots.txt", .body = "User-agent: *\nDisallow: /private"},
                             {"/", .body = "<a href=private><a href=http://localhost:{port}/><a href=shy>"},
                             {"/shy", .body = "<meta name=robots content=nofollow><a href=a><a href=b>"});
    struct str said = COMMAND(CRAWL(site_url(site, "/")), EXIT_DONE, "links", "--broken")->err;
    ASSERT_CONTAINS(said, "no broken links among those that were checked");
    ASSERT_CONTAINS(said, "1 link not checked: forbidden by robots.txt");
    ASSERT_CONTAINS(said, "1 link not checked: outside the scope");
    ASSERT_CONTAINS(said, "2 links not checked: on a page that says nofollow");
}

TEST(it_cannot_pass_if_no_seed_gave_a_page)
{
    struct site *site = SITE({"/closed", .status = 403, .body = "no"}, {"/", .body = "home"});
    struct test_crawl *crawl = CRAWL(site_url(site, "/closed"));
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_TROUBLE, "links", "--broken")->err, "1 seed gave an error");
    CRAWL_TO_END(crawl, EXIT_DONE, site_url(site, "/"));
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "links", "--broken")->err, "1 seed gave an error");
}

static const char *const unread_seeds[] = {"/private", "/waits", "/to-private", "/to-waits", "/to-refusal"};

TEST_ROWS(nor_if_the_seed_was_never_read, COUNT_OF(unread_seeds))
{
    struct site *site =
        SITE({"/robots.txt", .body = "User-agent: *\nDisallow: /private"},
             {"/waits", .status = 202, .headers = "x-amzn-waf-action: challenge\r\n", .body = ""},
             {"/refusal", .status = 403, .headers = "cf-mitigated: challenge\r\n"},
             {"/to-private", .location = "/private"}, {"/to-waits", .location = "/waits"},
             {"/to-refusal", .location = "/refusal"});
    struct test_crawl *crawl =
        CRAWL_TO_END(crawl_new(), _i ? EXIT_DONE : EXIT_TROUBLE, site_url(site, unread_seeds[_i]));
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_TROUBLE, "links", "--broken")->err, "1 seed gave an error");
}

TEST(says_when_a_page_looks_built_by_scripts)
{
    struct site *site = SITE({"/", .body = "<div id=app></div><script>start()</script>"});
    struct str said = COMMAND(CRAWL(site_url(site, "/")), EXIT_DONE, "links", "--broken")->err;
    ASSERT_CONTAINS(said, "no broken links among those that were checked");
    ASSERT_CONTAINS(said, "1 page looks built by scripts");
}

TEST(says_when_a_page_was_cut_before_its_links)
{
    struct site *site = SITE({"/", .body = scratch_printf("<a href=a.txt></a>%2000s<a href=gone></a>", "")},
                             {"/a.txt", .body = scratch_printf("%2000s", "a file with no links")});
    struct test_crawl *crawl = CRAWL("--max-page-size=1k", site_url(site, "/"));
    struct str said = COMMAND(crawl, EXIT_DONE, "links", "--broken")->err;
    ASSERT_CONTAINS(said, "no broken links among those that were checked");
    ASSERT_CONTAINS(said, "1 page was cut short");
}

TEST(ignores_accepts_and_groups)
{
    struct site *site = SITE({"/", .body = "<a href=a><a href=closed><a href=footer><a href=a#old>"},
                             {"/a", .body = "<a href=footer>"}, {"/closed", .status = 403, .body = "no"});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    ASSERT_STR(COMMAND(crawl, EXIT_FAULTS, "links", "--broken", "--by-target", "--ignore=#old$")->out,
               site_expand(site, "2\t{1}/footer\t404\t{1}/\n1\t{1}/closed\t403\t{1}/\n"));
    struct str said =
        COMMAND(crawl, EXIT_DONE, "links", "--broken", "--ignore=footer", "--ignore=#old", "--accept=401-403")
            ->err;
    ASSERT_CONTAINS(said, "3 links not checked: matched by --ignore");
    ASSERT_CONTAINS(said, "1 link not checked: answered with a status of --accept");
    COMMAND(crawl, EXIT_USAGE, "links", "--broken", "--accept=soon");
    COMMAND(crawl, EXIT_USAGE, "links", "--by-target");
}

TEST(the_parts_of_a_playlist_are_embeds)
{
    struct site *site =
        SITE({"/", .body = "<iframe src=player></iframe><audio src=radio.m3u></audio>We play music, and "
                           "these are some of our latest concerts."},
             {"/player", .body = "<video src=all.m3u8></video>"},
             {"/all.m3u8", .type = "application/vnd.apple.mpegurl",
              .body = "#EXTM3U\r\n#EXT-X-STREAM-INF:BANDWIDTH=1\r\nlow/list.m3u8\r\n"},
             {"/low/list.m3u8", .type = "text/plain",
              .body = "#EXTM3U\n#EXT-X-KEY:METHOD=AES-128,URI=\"key\"\n# URI=\"no\"\n#EXTINF:6,\n0.ts\n"},
             {"/radio.m3u", .type = "audio/x-mpegurl", .body = "#EXTM3U\nlive\n"});
    CRAWL("--max-depth=0", site_url(site, "/"));
    ASSERT_CONTAINS(site_paths(site), "/all.m3u8 /low/0.ts /low/key /low/list.m3u8 /player /radio.m3u");
    ck_assert_int_eq(site_hits(site, "/live"), 0);
}
