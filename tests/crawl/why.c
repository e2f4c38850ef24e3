/* why - the state of a URL, what decided it, and the way there. */
#include "store/urls.h"
#include "tests/support/crawl.h"

static struct str why(struct test_crawl *crawl, struct site *site, const char *path)
{
    return COMMAND(crawl, EXIT_DONE, "why", site_url(site, path))->out;
}

static const struct {
    const char *path, *words;
} explanations[] = {
    {"/", "rule:    it is a seed\n"},
    {"/private/b", "state:   skipped (robots): forbidden by robots.txt\n"
                   "cause:   robots.txt line 2: Disallow: /private/\n"},
    {"/private/b", "at depth 2\n\nThe way from a seed:\n{1}/\n{1}/old\n{1}/a\n{1}/private/b\n"},
    {"/private/open", "robots:  robots.txt line 3: Allow: /private/open\n"},
    {"/a", "found:   by a redirect, at depth 1\n"},
    {"/old", ", to /a\n"},
    {"http://localhost:{port}/", "rule:    it is outside the scope of every seed\n"},
    {"/x.zip", "rule:    it matches a pattern of exclude\npattern: \\.zip$\n"},
    {"/deep", "rule:    it is deeper than max-depth\n"},
    {"/long", "limit:   truncated at max-page-size\n"},
    {"/shy", "limit:   nofollow"},
    {"/reset", "state:   failed ("},
    {"/reset", "\ncause:   "},
    {"/robots.txt", "found:   as a robots.txt"},
};

TEST(names_what_decided)
{
    struct site *site =
        SITE({"/robots.txt", .body = "User-agent: *\nDisallow: /private/\nAllow: /private/open"},
             {"/", .body = "<a href=old><a href=http://localhost:{port}/><a href=x.zip><a href=long><a "
                           "href=shy><a href=reset>"},
             {"/old", .location = "/a"}, {"/a", .body = "<a href=private/b><a href=private/open>"},
             {"/private/open", .body = "<a href=/deep>"}, {"/long", .body = scratch_printf("%5000s", "")},
             {"/shy", .headers = "X-Robots-Tag: nofollow\r\n", .body = "<a href=never>"},
             {"/reset", .reset = true});
    struct test_crawl *crawl =
        CRAWL("--exclude=\\.zip$", "--max-depth=2", "--max-page-size=4k", "--retries=0", site_url(site, "/"));
    for (size_t i = 0; i < COUNT_OF(explanations); i++)
        ASSERT_CONTAINS(why(crawl, site, explanations[i].path), site_expand(site, explanations[i].words));

    ASSERT_CONTAINS(COMMAND(crawl, EXIT_TROUBLE, "why", site_url(site, "/never"))->err,
                    "/shy links to it, but says nofollow");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_TROUBLE, "why", site_url(site, "/unlinked"))->err,
                    "would be followed, since it is in the scope");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_TROUBLE, "why", site_url(site, "/y.zip"))->err,
                    "would be skipped, since it matches a pattern of exclude, \\.zip$");
}

TEST(lists_the_attempts_of_all_passes_in_order)
{
    struct site *site = SITE({"/", .status = 503, .times = 2}, {"/", .body = "at last"});
    struct test_crawl *crawl = CRAWL("--retry-delay=1ms", site_url(site, "/"));
    COMMAND(crawl, EXIT_DONE, "recrawl");
    json_t *row = json_array_get(ROWS(crawl, "why", "--json", site_url(site, "/")), 0);
    struct buf story = {0};
    size_t i;
    json_t *attempt;
    json_array_foreach(json_object_get(row, "attempts"), i, attempt) {
        buf_printf(&story, "%d:%d%s ", (int)field_int(attempt, "pass"), (int)field_int(attempt, "status"),
                   json_is_true(json_object_get(attempt, "retried")) ? "," : "");
    }
    ASSERT_STR(scratch_take(&story), "1:503, 1:503, 1:200 2:200 ");
    ASSERT_STR(field_text(row, "state"), "fetched");
    ASSERT_STR(field_text(json_array_get(json_object_get(row, "way"), 0), "step"), "seed");
}

TEST(keeps_control_characters_from_the_terminal)
{
    struct site *site = SITE({"/", .body = "<a href=old><a href=%1B>"}, {"/old", .location = "/\033[2J"},
                             {"/robots.txt", .body = "User-agent: *\nDisallow: /\033"});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    ASSERT_CONTAINS(why(crawl, site, "/%1B"), "Disallow: /");
    ASSERT_LACKS(why(crawl, site, "/%1B"), "\033");
    ASSERT_LACKS(why(crawl, site, "/old"), "\033");
}

TEST(ends_a_route_that_runs_in_a_circle)
{
    struct site *site = SITE({"/", .body = "<a href=a>"}, {"/a", .body = "a"});
    struct test_crawl *crawl = CRAWL("--robots=ignore", site_url(site, "/"));
    struct error error;
    struct txn txn;
    struct url_entry seed;
    struct store *store = store_open(crawl->dir, STORE_WRITE, &error);
    store_write(store, &txn);
    urls_need(&txn, 1, &seed);
    seed.row.route = (struct route){.via = 2, .step = ROUTE_LINK};
    urls_save(&txn, &seed);
    store_end(&txn);
    store_close(store);
    ASSERT_CONTAINS(why(crawl, site, "/a"), site_expand(site, "The end of the way:\n{1}/\n{1}/a\n"));
}
