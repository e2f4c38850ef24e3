/* `ls` and `cat`. */
#include "tests/support/crawl.h"

static struct site *small_site(void)
{
    return SITE({"/", .type = "Text/HTML; charset=latin1", .gzip = true,
                 .body = "<h1>Caf\xe9</h1><p>Open <a href=old>daily</a><img src=a.png><a href=secret></a>"},
                {"/old", .location = "/missing"}, {"/a.png", .bytes = STR("\x89PNG\0\033")},
                {"/robots.txt", .body = "User-agent: *\nDisallow: /secret"});
}

TEST(ls_has_the_fields_of_each_url)
{
    struct site *site = small_site();
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    json_t *seed = crawl_row(crawl, site_url(site, "/"));
    ASSERT_STR(field_text(seed, "type"), "text/html");
    ck_assert_int_eq(field_int(seed, "bytes"), crawl_cat(crawl, site_url(site, "/")).len);
    ck_assert(json_is_null(json_object_get(seed, "via")) &&
              json_is_false(json_object_get(seed, "truncated")));

    json_t *missing = crawl_row(crawl, site_url(site, "/missing"));
    ck_assert_int_eq(field_int(missing, "status"), 404);
    ck_assert_int_eq(field_int(missing, "depth"), 1);
    ASSERT_STR(field_text(missing, "via"), site_url(site, "/old"));

    json_t *secret = crawl_row(crawl, site_url(site, "/secret"));
    ASSERT_STR(field_text(secret, "reason"), "robots");
    ck_assert(json_is_null(json_object_get(secret, "status")));
}

TEST(ls_filters)
{
    struct site *site = small_site();
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    ASSERT_LACKS(COMMAND(crawl, EXIT_DONE, "ls")->out, "/secret");
    ASSERT_STR(COMMAND(crawl, EXIT_DONE, "ls", "--all", "--match=ret$")->out,
               site_expand(site, "{1}/secret\n"));
    ASSERT_STR(COMMAND(crawl, EXIT_DONE, "ls", "--status=3xx")->out, site_expand(site, "{1}/old\n"));
    ASSERT_STR(COMMAND(crawl, EXIT_DONE, "ls", "--long", "--type=image/*")->out,
               site_expand(site, "200           6 B  image/png        {1}/a.png\n"));
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_USAGE, "ls", "--status=fine")->err, "status");
}

TEST(cat_prints_each_form)
{
    struct site *site = small_site();
    const char *seed = site_url(site, "/");
    struct test_crawl *crawl = CRAWL(seed);
    ASSERT_CONTAINS(crawl_cat(crawl, seed), "<h1>Caf\xe9</h1>");
    ck_assert(str_equal(crawl_cat(crawl, site_url(site, "/a.png")), STR("\x89PNG\0\033")));
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "cat", "--headers", seed)->out, "Content-Encoding: gzip");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "cat", "--text", seed)->out, "Café\n\nOpen daily");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "cat", "--markdown", seed)->out, "# Café\n");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "cat", site_url(site, "/old"))->err, "redirects to /missing");
    ASSERT_CONTAINS(crawl_cat(crawl, site_url(site, "127.0.0.1:{port}#top")), "daily");
}

TEST(cat_says_why_there_is_no_page)
{
    struct site *site = small_site();
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_TROUBLE, "cat", site_url(site, "/never"))->err, "unknown");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_TROUBLE, "cat", site_url(site, "/secret"))->err, "skipped (robots");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_TROUBLE, "cat", "--text", site_url(site, "/a.png"))->err,
                    "image/png");
    COMMAND(crawl, EXIT_USAGE, "cat", "--text", "--headers", site_url(site, "/"));
}

TEST(cat_finds_https_without_a_scheme)
{
    struct site *site = site_start((struct site_plan){ROUTES({"/", .body = "secure"}), .tls = true});
    struct test_crawl *crawl = CRAWL("--ca-certificate", site_certificate(), site_url(site, "/"));
    ASSERT_STR(crawl_cat(crawl, site_url(site, "/") + strlen("https://")), "secure");
}

TEST(cat_stops_at_max_page_size)
{
    struct site *site = SITE({"/", .type = "text/plain", .body = scratch_printf("%50000d", 1), .gzip = true});
    struct run *cat =
        COMMAND(CRAWL("--max-page-size=10000", site_url(site, "/")), EXIT_DONE, "cat", site_url(site, "/"));
    ck_assert_uint_eq(cat->out.len, 10000);
    ASSERT_CONTAINS(cat->err, "truncated");
}

TEST(cat_reads_earlier_passes)
{
    struct site *site = SITE({"/", .body = "one", .headers = "ETag: \"1\"\r\n", .gzip = true});
    const char *seed = site_url(site, "/");
    struct test_crawl *crawl = CRAWL(seed);
    site_set_routes(site, ROUTES({"/", .status = 304}));
    COMMAND(crawl, EXIT_DONE, "recrawl");
    site_set_routes(site, ROUTES({"/", .body = "<a href=new>"}));
    COMMAND(crawl, EXIT_DONE, "recrawl");
    ASSERT_STR(COMMAND(crawl, EXIT_DONE, "cat", "--pass=1", seed)->out, "one");
    ASSERT_STR(COMMAND(crawl, EXIT_DONE, "cat", "--pass=2", seed)->out, "one");
    ASSERT_STR(COMMAND(crawl, EXIT_DONE, "cat", "--pass=3", seed)->out, "<a href=new>");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_TROUBLE, "cat", "--pass=4", seed)->err, "the latest is 3");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_TROUBLE, "cat", "--pass=2", site_url(site, "/new"))->err,
                    "from pass 2");
}
