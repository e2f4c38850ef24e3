/* The command, and every format but the archives. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/derived.h"
#include "store/urls.h"
#include "tests/support/crawl.h"

#define EXPORT(crawl, ...) COMMAND(crawl, EXIT_DONE, "export", __VA_ARGS__)

static const char *const misuses[][3] = {
    {"--match=a", "--out=a.zip", "needs --format warc|"},
    {"--format=wark", "--out=a", "warc"},
    {"--format=wacz", "--out=-", "add --out site.wacz"},
    {"--format=mirror", "--match=a", "add --out FOLDER"},
    {"--format=warc", "--split=1G", "--split needs"},
    {"--out=a.warc", "--split=big", "--split: \"big\""},
    {"--format=jsonl", "--base=a.test", "--base needs"},
    {"--format=warc", "--unique", "--unique needs --format jsonl, markdown or sqlite"},
    {"--out=a.sqlite", "--follow", "--follow needs --format jsonl"},
    {"--format=jsonl", "--title=A", "--title needs --format warc or wacz"},
    {"--format=jsonl", "--select=a:hover", "hover"},
    {"--format=jsonl", "--field=url=a@href", "have a member \"url\" already"},
    {"--format=jsonl", "--status=2", "--status"},
};

TEST_ROWS(wrong_usage_is_named, COUNT_OF(misuses))
{
    ASSERT_CONTAINS(COMMAND(crawl_new(), EXIT_USAGE, "export", misuses[_i][0], misuses[_i][1])->err,
                    misuses[_i][2]);
}

static const char *const formats[] = {"warc", "jsonl",  "crawl-log", "sitemap",
                                      "wacz", "mirror", "markdown",  "sqlite"};
enum { STREAM_FORMATS = 4 };

TEST_ROWS(works_while_the_crawl_runs, COUNT_OF(formats))
{
    struct site *site = SITE({"/", .body = "<a href=slow>"}, {"/slow", .held = true, .body = "late"});
    struct test_crawl *crawl = CRAWL_START(crawl_new(), site_url(site, "/"));
    WAIT_UNTIL(site_held(site) && str_equal(crawl_outcome(crawl, site_url(site, "/")), STR("fetched 200")));
    ASSERT_CONTAINS(
        COMMAND(crawl, EXIT_DONE, "export", "--format", formats[_i], "--status=200", "--out=result")->err,
        "exported 1 ");
    site_release(site);
    crawl_wait(crawl, EXIT_DONE);
    ASSERT_CONTAINS(
        COMMAND(crawl, EXIT_DONE, "export", "--format", formats[_i], "--match=none", "--out=empty")->err,
        "exported 0 ");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_TROUBLE, "export", "--format", formats[_i], "--out=/dev/null/a")->err,
                    "cannot write /dev/null/a");
}

TEST_ROWS(a_full_disk_is_an_error, STREAM_FORMATS)
{
    struct test_crawl *crawl = CRAWL(site_url(SITE({"/", .body = "hi"}), "/"));
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_TROUBLE, "export", "--format", formats[_i], "--out=/dev/full")->err,
                    "free some space");
}

static const char *const text_formats[] = {"jsonl", "crawl-log", "sitemap"};

TEST_ROWS(a_name_that_ends_in_gz_is_gzipped, COUNT_OF(text_formats))
{
    struct test_crawl *crawl = CRAWL(site_url(SITE({"/", .body = "hi"}), "/"));
    EXPORT(crawl, "--format", text_formats[_i], "--out=all.gz");
    ASSERT_STR(RUN(0, "gzip", "-dc", "all.gz")->out, EXPORT(crawl, "--format", text_formats[_i])->out.ptr);
    EXPORT(crawl, "--format", text_formats[_i], "--match=none", "--out=none.gz");
    RUN(0, "gzip", "-t", "none.gz");
}

TEST(the_store_is_not_replaced_by_its_export)
{
    const char *program = run_program("ringcrawl");
    RUN(EXIT_DONE, program, "init", "--dir=own", "http://a.invalid/");
    ASSERT_CONTAINS(
        RUN(EXIT_USAGE, program, "export", "--dir=own", "--format=jsonl", "--out=./own/data.mdb")->err,
        "would replace");
    RUN(EXIT_DONE, program, "check", "--dir=own");
}

TEST(corpus_has_a_row_for_each_page)
{
    struct site *site = SITE(
        {"/", .type = "text/html; charset=latin1", .gzip = true,
         .body =
             "<title>Caf\xe9</title><h1>Menu \"\x01</h1><a href=a#x>a</a><a href=a>again</a><img src=b.png>"
             "<a href=mailto:me></a><a href=lost></a>"},
        {"/a", .body = "<p>text"}, {"/b.png", .body = "PNG"},
        {"/robots.txt", .type = "text/html", .body = "<p>no"});
    json_t *rows = ROWS(CRAWL(site_url(site, "/")), "export", "--format=jsonl");
    ck_assert_uint_eq(json_array_size(rows), 2);
    json_t *row = rows_find(rows, "url", site_url(site, "/")), *links = json_object_get(row, "links");
    ck_assert_int_eq(field_int(row, "status"), 200);
    ck_assert(str_ends(field_text(row, "fetched_at"), STR("Z")));
    ASSERT_STR(field_text(row, "title"), "Café");
    ASSERT_CONTAINS(field_text(row, "text"), "Menu \"");
    ASSERT_CONTAINS(field_text(row, "markdown"), "# Menu");
    ck_assert_uint_eq(json_array_size(links), 2);
    ck_assert_str_eq(json_string_value(json_array_get(links, 0)), site_url(site, "/a"));
}

TEST(corpus_honours_noindex_unless_robots_are_ignored)
{
    struct site *site = SITE({"/", .body = "<a href=tag><a href=header>"},
                             {"/tag", .body = "<meta name=robots content=noindex>"},
                             {"/header", .headers = "X-Robots-Tag: ringcrawl: noindex\r\n", .body = "hi"});
    const char *url = site_url(site, "/");
    ck_assert_uint_eq(json_array_size(ROWS(CRAWL(url), "export", "--format=jsonl")), 1);
    ck_assert_uint_eq(json_array_size(ROWS(CRAWL("--robots=ignore", url), "export", "--format=jsonl")), 3);
}

TEST(corpus_takes_the_fields_of_modules_beside_its_own)
{
    const char *url = site_url(SITE({"/", .body = "<title>Ours</title>"}), "/");
    struct test_crawl *crawl = CRAWL(url);
    struct error error;
    struct store *store = store_open(crawl->dir, STORE_WRITE, &error);
    struct txn txn;
    struct url_entry seed = {0};
    store_write(store, &txn);
    ck_assert(urls_next_seed(&txn, &seed));
    derived_put(&txn, seed.row.page, DERIVED_FIELDS, STR("{\"title\":\"Theirs\",\n\"price\":12}"));
    store_end(&txn);
    store_close(store);

    json_t *row = rows_find(ROWS(crawl, "export", "--format=jsonl"), "title", "Ours");
    ck_assert_int_eq(field_int(row, "price"), 12);
}

static const char *copy_of(const struct site *site, const char *name)
{
    return scratch_path(scratch_printf("copy/%s/%s", site_expand(site, "127.0.0.1_{port}"), name));
}

TEST(mirror_links_lead_to_files_or_to_the_web)
{
    struct site *site = SITE(
        {"/", .body =
                  "<a href=a><a href=a.html><a href=old#kept><a href=jump#lost><a href=gone#x><a href=loop>"
                  "<a href=untyped><link rel=stylesheet href='s.css?v=1'>"},
        {"/a", .body = "bare"}, {"/a.html", .body = "natural"}, {"/old", .location = "/older"},
        {"/older", .location = "/d/"}, {"/jump", .location = "/d/#given"}, {"/loop", .location = "/loop"},
        {"/d/", .body = "<a href=/>"}, {"/untyped", .type = "", .body = "<html><a href=/d/>"},
        {"/s.css?v=1", .type = "text/css", .gzip = true, .body = "a{background:url(/d/i.png)}"},
        {"/d/i.png", .body = "PNG"});
    EXPORT(CRAWL(site_url(site, "/")), "--format=mirror", "--out=copy");
    ASSERT_CONTAINS(scratch_read(copy_of(site, "index.html")),
                    site_expand(site,
                                ".html><a href=a.html><a href=d/index.html#kept><a href=d/index.html#given>"
                                "<a href={1}/gone#x><a href={1}/loop><a href=untyped.html>"
                                "<link rel=stylesheet href='s@v%3D1.css'>"));
    ASSERT_CONTAINS(scratch_read(copy_of(site, "a.html")), "natural");
    ASSERT_CONTAINS(scratch_read(copy_of(site, "d/index.html")), "<a href=../index.html>");
    ASSERT_CONTAINS(scratch_read(copy_of(site, "untyped.html")), "<a href=d/index.html>");
    ASSERT_STR(scratch_read(copy_of(site, "s@v=1.css")), "a{background:url(d/i.png)}");
    ASSERT_STR(scratch_read(copy_of(site, "d/i.png")), "PNG");
    ASSERT_CONTAINS(scratch_read(scratch_path("copy/index.html")),
                    site_expand(site, "\"127.0.0.1_{port}/index.html\""));
}

TEST(mirror_writes_nothing_outside_its_folder)
{
    struct site *site =
        SITE({"/", .body = "<a href=d/a><a href=..%2F..%2F..%2Foutside%2Fb>"}, {"/*", .body = "hi"});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    ck_assert_int_eq(mkdir(scratch_path("outside"), 0700), 0);
    EXPORT(crawl, "--format=mirror", "--out=copy");

    RUN(0, "ln", "-sf", scratch_path("outside/index.html"), copy_of(site, "index.html"));
    EXPORT(crawl, "--format=mirror", "--out=copy");
    RUN(0, "rm", "-r", copy_of(site, "d"));
    RUN(0, "ln", "-s", scratch_path("outside"), copy_of(site, "d"));
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_TROUBLE, "export", "--format=mirror", "--out=copy")->err,
                    "/d is a file or a symbolic link");
    ASSERT_STR(RUN(0, "ls", "-A", "outside")->out, "");
}

TEST(mirror_names_and_dates_downloads)
{
    struct site *site = SITE({"/", .body = "<a href=get.php?id=7>"},
                             {"/get.php?id=7", .type = "application/octet-stream", .body = "PK",
                              .headers = "Content-Disposition: attachment; filename=\"maps.zip\"\r\n"
                                         "Last-Modified: Sun, 09 Sep 2001 01:46:40 GMT\r\n"});
    EXPORT(CRAWL(site_url(site, "/")), "--format=mirror", "--out=copy");
    struct stat file;
    ck_assert_int_eq(stat(copy_of(site, "get.php@id=7.zip"), &file), 0);
    ck_assert_int_eq(file.st_mtime, 1000000000);
    ASSERT_CONTAINS(scratch_read(copy_of(site, "index.html")), "get.php@id%3D7.zip");
}

TEST(sitemap_leaves_out_pages_that_only_forward)
{
    struct site *site =
        SITE({"/", .body = "<a href=stub><a href=soon><a href=slow><a href=itself><a href=full>"},
             {"/stub", .body = "<meta http-equiv=refresh content='0;url=/'>"},
             {"/soon", .headers = "Refresh: 3; url=/\r\n", .body = "<a href=/>We have moved</a>"},
             {"/slow", .body = "<meta http-equiv=refresh content='600;url=/'>"},
             {"/itself", .body = "<meta http-equiv=refresh content='5;url=/itself'>"},
             {"/full",
              .body = "<meta http-equiv=refresh content='0;url=/'><a href=stub><a href=soon><a href=slow>"});
    struct str xml = EXPORT(CRAWL(site_url(site, "/")), "--format=sitemap")->out;
    ASSERT_LACKS(xml, "/stub");
    ASSERT_LACKS(xml, "/soon");
    ASSERT_CONTAINS(xml, "/slow");
    ASSERT_CONTAINS(xml, "/itself");
    ASSERT_CONTAINS(xml, "/full");
}

TEST(sitemap_leaves_out_pages_whose_canonical_url_is_another)
{
    struct site *site = SITE(
        {"/", .body = "<link rel=canonical href=/><a href=copy><a href=a.pdf><a href=%74ea>"},
        {"/copy", .body = "<head><LINK REL=Canonical HREF=/></head>"},
        {"/a.pdf", .type = "application/pdf", .headers = "Link: </>; rel=\"canonical\"\r\n", .body = "%PDF-"},
        {"/%74ea", .body = "<link rel=canonical href=/tea#top>"});
    struct run *run = EXPORT(CRAWL(site_url(site, "/")), "--format=sitemap");
    struct str xml = run->out;
    ASSERT_CONTAINS(run->err, "2 pages named another URL as canonical");
    ASSERT_CONTAINS(xml, site_expand(site, "<loc>{1}/</loc>"));
    ASSERT_CONTAINS(xml, "ea</loc>");
    ASSERT_LACKS(xml, "/copy");
    ASSERT_LACKS(xml, "/a.pdf");
}

/* All that an export wrote, whether to a file or to a folder. */
static struct str contents_of(const char *path)
{
    return RUN(0, "find", path, "-type", "f", "-exec", "gzip", "-dcf", "{}", "+")->out;
}

static const char *const with_bodies[] = {"warc", "jsonl", "mirror", "markdown", "sqlite"};

TEST_ROWS(an_earlier_pass_is_exported_as_it_stood, COUNT_OF(with_bodies))
{
    struct site *site = SITE(
        {"/", .body = "<a href=news></a><a href=tagged></a>Oldfront", .times = 2},
        {"/", .body = "<a href=fresh></a>Newfront"}, {"/news", .body = "First", .times = 1},
        {"/news", .body = "Second", .times = 1}, {"/news", .status = 404}, {"/fresh", .body = "Fresh"},
        {"/tagged", .headers = "ETag: \"1\"\r\n", .body = "Tagged", .times = 1}, {"/tagged", .status = 304});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    COMMAND(crawl, EXIT_DONE, "recrawl");
    COMMAND(crawl, EXIT_DONE, "recrawl");
    EXPORT(crawl, "--format", with_bodies[_i], "--pass=2", "--out=result");
    struct str result = contents_of("result");
    for (const char *const *kept = ARGS("Oldfront", "Second", "Tagged"); *kept; kept++)
        ASSERT_CONTAINS(result, *kept);
    ASSERT_LACKS(result, "Newfront");
    ASSERT_LACKS(result, "/fresh");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_TROUBLE, "export", "--format=jsonl", "--pass=4")->err, "no pass 4");
}

TEST_ROWS(a_truncated_page_is_named, COUNT_OF(with_bodies))
{
    struct site *site = SITE({"/", .body = "<a href=long>"}, {"/long", .body = scratch_printf("%09000d", 1)});
    struct str said =
        EXPORT(CRAWL("--max-page-size=1k", site_url(site, "/")), "--format", with_bodies[_i], "--out=result")
            ->err;
    ASSERT_CONTAINS(said, site_expand(site, "{1}/long is truncated"));
    ASSERT_CONTAINS(said, "1 page came out truncated");
}

/* Changes a byte wherever the store has this text. */
static void spoil(struct test_crawl *crawl, struct str text)
{
    const char *path = scratch_printf("%s/data.mdb", crawl->dir);
    struct str file = scratch_read(path), rest = file;
    int fd = open(path, O_WRONLY);
    ck_assert_uint_ne(str_find(file, text), STR_NONE);
    for (size_t at; (at = str_find(rest, text)) != STR_NONE; rest = str_skip(rest, at + 1))
        ck_assert_int_eq(pwrite(fd, "?", 1, rest.ptr + at - file.ptr), 1);
    close(fd);
}

TEST_ROWS(damaged_pages_are_named_and_passed_over, COUNT_OF(formats))
{
    struct str packed = site_gzip(STR("<p>A body that the store keeps as it came"));
    struct site *site =
        SITE({"/", .body = "<a href=body><a href=head><a href=last>"},
             {"/body", .headers = "Content-Encoding: gzip\r\n", .bytes = packed},
             {"/head", .headers = "X-Mark: spoil me\r\n", .body = "hi"}, {"/last", .body = "last"});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    spoil(crawl, str_skip(packed, packed.len / 2));
    spoil(crawl, STR("spoil me"));
    struct str said =
        COMMAND(crawl, EXIT_FAULTS, "export", "--format", formats[_i], "--status=200", "--out=result")->err;
    ASSERT_CONTAINS(said, site_url(site, "/body"));
    ASSERT_CONTAINS(said, site_url(site, "/head"));
    ASSERT_CONTAINS(said, "exported 2 ");
    ASSERT_CONTAINS(said, "2 pages had to be left out for damage");
}

TEST(a_damaged_robots_txt_leaves_opt_outs_unknown)
{
    struct str packed = site_gzip(STR("User-agent: *\nContent-Signal: ai-train=no\n"));
    struct site *site =
        SITE({"/robots.txt", .headers = "Content-Encoding: gzip\r\n", .bytes = packed}, {"/", .body = "hi"});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    spoil(crawl, str_skip(packed, packed.len / 2));
    struct run *run = COMMAND(crawl, EXIT_FAULTS, "export", "--format=jsonl");
    ASSERT_CONTAINS(run->out, "\"opt_out\":[\"unknown\"]");
    ASSERT_CONTAINS(run->err, "/robots.txt");
}

/* The columns of the URL's line that do not change from run to run. */
static struct str logged(const char *log, const char *url)
{
    const char *program = "NF == 12 && $4 == url { print $2, $3, $5, $6, $7, $12 }";
    return str_trim(RUN(0, "awk", "-v", scratch_printf("url=%s", url), program, log)->out);
}

TEST(crawl_log_has_responses_failures_and_skips)
{
    struct site *site =
        SITE({"/", .body = "<a href=old><a href=private><a href=cut><a href=http://a.invalid/>"},
             {"/old", .location = "/new"}, {"/new", .body = "<img src=a.png>"},
             {"/a.png", .status = 503, .times = 1}, {"/a.png", .body = "PNG"}, {"/cut", .raw = STR("junk")},
             {"/robots.txt", .body = "User-agent: *\nDisallow: /private\n"});
    EXPORT(CRAWL("--retries=1", "--retry-delay=1ms", site_url(site, "/")), "--out=crawl.log");
    RUN(0, "env", "LC_ALL=C", "sort", "-c", "crawl.log");
    ASSERT_STR(logged("crawl.log", site_url(site, "/")), "200 66 - - text/html -");
    ASSERT_STR(logged("crawl.log", site_url(site, "/a.png")),
               site_expand(site, "200 3 LRE {1}/new image/png 2t"));
    ASSERT_STR(logged("crawl.log", site_url(site, "/private")),
               site_expand(site, "-9998 - L {1}/ unknown robots"));
    ASSERT_STR(logged("crawl.log", "http://a.invalid/"), site_expand(site, "-5000 - L {1}/ unknown scope"));
    ASSERT_CONTAINS(logged("crawl.log", site_url(site, "/cut")), site_expand(site, "-3 - L {1}/ unknown "));
}

TEST(sitemap_lists_the_pages_in_scope)
{
    struct site *site = SITE(
        {"/d/", .body = "<a href='a?b=[1]&c'><a href=hidden><a href=lost><img src=i.png><iframe src=/ad>"},
        {"/d/a*", .headers = "Last-Modified: Sun, 06 Nov 1994 08:49:37 GMT\r\n", .body = "hi"},
        {"/d/hidden", .body = "<meta name=robots content=noindex>"}, {"/d/i.png", .body = "PNG"},
        {"/ad", .body = "ad"});
    ASSERT_CONTAINS(
        EXPORT(CRAWL(site_url(site, "/d/")), "--format=sitemap")->out,
        site_expand(site,
                    "0.9\">\n<url><loc>{1}/d/</loc></url>\n"
                    "<url><loc>{1}/d/a?b=%5B1%5D&amp;c</loc><lastmod>1994-11-06T08:49:37Z</lastmod></url>\n"
                    "</urlset>\n"));
}
