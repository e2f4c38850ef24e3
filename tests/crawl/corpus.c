/* The formats that are a corpus: their rows, and the flags that choose and shape them. */
#include <sqlite3.h>
#include <sys/stat.h>

#include "tests/support/crawl.h"
#include "tests/support/pdf.h"

#define EXPORT(crawl, ...) COMMAND(crawl, EXIT_DONE, "export", __VA_ARGS__)
#define CORPUS(crawl, ...) ROWS(crawl, "export", "--format=jsonl" __VA_OPT__(, ) __VA_ARGS__)

static json_t *row_of(json_t *rows, struct site *site, const char *path)
{
    json_t *row = rows_find(rows, "url", site_url(site, path));
    ck_assert_msg(row, "no row for %s", path);
    return row;
}

static struct str as_json(json_t *row, const char *name)
{
    char *text = json_dumps(json_object_get(row, name), JSON_COMPACT | JSON_ENCODE_ANY);
    struct str copy = scratch_copy(str_of(text));
    free(text);
    return copy;
}

/* In their order, joined by spaces. */
static struct str paths_of(json_t *rows, struct site *site)
{
    struct buf paths = {0};
    for (size_t i = 0; i < json_array_size(rows); i++) {
        struct str path =
            str_skip(field_text(json_array_get(rows, i), "url"), strlen(site_url(site, "/")) - 1);
        buf_printf(&paths, "%s%.*s", i ? " " : "", STR_ARG(path));
    }
    return scratch_take(&paths);
}

TEST(rows_have_metadata_from_tags_and_headers)
{
    struct site *site = SITE(
        {"/", .body = "<html lang=de><meta name=description content=When><meta name=author content='Ann Lee'>"
                      "<link rel=canonical href=/tides><script type=application/ld+json>"
                      "{\"@type\":\"Article\",\"datePublished\":\"2024-03-09\"}</script><h1>Tides</h1><a "
                      "href=bare></a>"},
        {"/bare", .headers = "Content-Language: fr, en\r\nLink: </whole>; rel=canonical\r\n",
         .body = "<h1>Tides</h1>"});
    json_t *rows = CORPUS(CRAWL(site_url(site, "/"))), *full = row_of(rows, site, "/"),
           *bare = row_of(rows, site, "/bare");
    const char *const expected[][2] = {{"type", "text/html"},
                                       {"headline", "Tides"},
                                       {"author", "Ann Lee"},
                                       {"published", "2024-03-09"},
                                       {"language", "de"},
                                       {"description", "When"},
                                       {"canonical", site_url(site, "/tides")}};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        ASSERT_STR(field_text(full, expected[i][0]), expected[i][1]);
    ASSERT_CONTAINS(as_json(full, "json_ld"), "[{\"@type\":\"Article\"");
    ASSERT_STR(as_json(bare, "author"), "null");
    ASSERT_STR(field_text(bare, "language"), "fr");
    ASSERT_STR(field_text(bare, "canonical"), site_url(site, "/whole"));
    ck_assert_uint_eq(field_text(bare, "text_hash").len, 32);
    ck_assert(str_equal(field_text(bare, "text_hash"), field_text(full, "text_hash")));
}

TEST(opt_out_comes_from_tags_headers_and_robots_txt)
{
    struct site *site = SITE(
        {"/robots.txt", .body = "User-agent: *\nContent-Signal: /blog/ search=yes, ai-train=no\nAllow: /\n"},
        {"/", .body = "<a href=tag><a href=header><a href=blog/a>"},
        {"/tag", .body = "<meta name=robots content=noai><meta name=tdm-reservation content=1>"},
        {"/header", .headers = "X-Robots-Tag: noimageai\r\nContent-Signal: ai-input=no\r\n", .body = "hi"},
        {"/blog/a", .headers = "TDM-Reservation: 1\r\n", .body = "hi"});
    json_t *rows = CORPUS(CRAWL(site_url(site, "/")));
    ck_assert_ptr_null(json_object_get(row_of(rows, site, "/"), "opt_out"));
    ASSERT_STR(as_json(row_of(rows, site, "/tag"), "opt_out"), "[\"noai\",\"tdm-reservation\"]");
    ASSERT_STR(as_json(row_of(rows, site, "/header"), "opt_out"), "[\"noimageai\",\"ai-input=no\"]");
    ASSERT_STR(as_json(row_of(rows, site, "/blog/a"), "opt_out"), "[\"tdm-reservation\",\"ai-train=no\"]");
}

static struct site *site_of_files(void)
{
    return SITE(
        {"/", .body = "<a href=a.pdf><a href=bad.pdf><a href=get><a href=a.txt><a href=a.md><a href=a.png>"},
        {"/a.pdf", .type = "application/pdf", .bytes = pdf_with("Rules & fees", "No <fishing>"),
         .gzip = true},
        {"/bad.pdf", .type = "application/pdf", .body = "%PDF-1.4\n1 0 obj"},
        {"/get", .type = "application/octet-stream", .bytes = pdf_with("", "Download")},
        {"/a.txt", .type = "text/plain; charset=latin1", .body = "Caf\xe9\x01\r\n<b>notes"},
        {"/a.md", .type = "text/markdown", .body = "```\n# code\n```\n# Tides\n*High*"},
        {"/a.png", .body = "PNG"});
}

TEST(type_names_pdf_text_and_markdown)
{
    struct site *site = site_of_files();
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    ASSERT_STR(paths_of(CORPUS(crawl), site), "/");
    struct run *run = EXPORT(crawl, "--format=jsonl", "--type=*/*");
    json_t *rows = crawl_parse_rows(run->out);
    ASSERT_STR(paths_of(rows, site), "/ /a.pdf /get /a.txt /a.md");
    ASSERT_STR(field_text(row_of(rows, site, "/a.pdf"), "text"), "No <fishing>\n");
    ASSERT_STR(field_text(row_of(rows, site, "/a.pdf"), "title"), "Rules & fees");
    ASSERT_STR(field_text(row_of(rows, site, "/get"), "type"), "application/pdf");
    ASSERT_STR(field_text(row_of(rows, site, "/a.txt"), "text"), "Café\n<b>notes\n");
    ASSERT_STR(field_text(row_of(rows, site, "/a.md"), "title"), "Tides");
    ASSERT_CONTAINS(run->err, "/bad.pdf: pdftotext cannot read it");
    ASSERT_CONTAINS(run->err, "1 page had a type with no text");

    crawl->environment = ARGS("PATH=/nonexistent");
    run = EXPORT(crawl, "--format=jsonl", "--type=application/pdf");
    ASSERT_STR(run->out, "");
    ASSERT_CONTAINS(run->err, "/a.pdf: pdftotext is not installed");
}

TEST(selectors_shape_the_text_and_add_fields)
{
    struct site *site =
        SITE({"/", .body = "<nav><a href=other>Menu</a></nav><main><p>Berths<p class=price>12</main>"},
             {"/other", .body = "<meta name=author content=Ann><p>Nothing"});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    json_t *rows =
        CORPUS(crawl, "--whole", "--drop=.price", "--field=author=.price", "--field=next=nav a@href");
    ASSERT_STR(field_text(row_of(rows, site, "/"), "text"), "Menu\n\nBerths\n");
    ASSERT_STR(field_text(row_of(rows, site, "/"), "author"), "12");
    ASSERT_CONTAINS(field_text(row_of(rows, site, "/"), "next"), "other");
    ASSERT_STR(as_json(row_of(rows, site, "/other"), "author"), "null");
    struct run *run = EXPORT(crawl, "--format=jsonl", "--select=main > .price");
    ASSERT_STR(field_text(row_of(crawl_parse_rows(run->out), site, "/"), "text"), "12\n");
    ASSERT_CONTAINS(run->err, "1 page had nothing that --select matches");
}

static const char *essay(const char *head, const char *subject, const char *ending)
{
    struct buf html = {0};
    buf_printf(&html, "%s<p>", head);
    for (int i = 0; i < 40; i++)
        buf_printf(&html, "Point %d on %s is made here. ", i, subject);
    buf_printf(&html, "%s", ending);
    return scratch_take(&html).ptr;
}

TEST(unique_keeps_the_canonical_url_or_else_the_shortest)
{
    struct site *site =
        SITE({"/", .body = "<a href=t></a><a href=tides></a><a href=fees/print></a><a href=fees></a>Front"},
             {"/t", .body = essay("<link rel=canonical href=tides>", "tides", "")},
             {"/tides", .body = essay("", "tides", "")},
             {"/fees/print", .body = essay("", "fees", "Printed on Monday.")},
             {"/fees", .body = essay("", "fees", "")});
    struct run *run = EXPORT(CRAWL(site_url(site, "/")), "--format=jsonl", "--unique");
    ASSERT_STR(paths_of(crawl_parse_rows(run->out), site), "/ /tides /fees");
    ASSERT_CONTAINS(run->err, "2 pages repeated the text of another");
}

TEST(changed_keeps_what_a_reader_would_notice)
{
    struct site *site =
        SITE({"/", .body = "<nav><a href=token></a><a href=fees></a></nav>Front", .times = 1},
             {"/", .body = "<nav><a href=token></a><a href=fees></a><a href=fresh></a></nav>Front"},
             {"/token", .body = "<input type=hidden value=1>Same", .times = 1},
             {"/token", .body = "<input type=hidden value=2>Same"},
             {"/fees", .body = "Fees are <b>4</b>", .times = 1}, {"/fees", .body = "Fees are <b>5</b>"},
             {"/fresh", .body = "Fresh"});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    COMMAND(crawl, EXIT_DONE, "recrawl");
    ASSERT_STR(paths_of(CORPUS(crawl, "--changed"), site), "/fees /fresh");
    ASSERT_STR(paths_of(CORPUS(crawl, "--changed", "--drop=b"), site), "/fresh");
    ASSERT_STR(paths_of(CORPUS(crawl, "--changed", "--follow"), site), "/fees /fresh");
    ASSERT_CONTAINS(EXPORT(crawl, "--changed", "--out=new.warc")->err, "exported 2 responses");
    COMMAND(crawl, EXIT_DONE, "recrawl");
    ASSERT_STR(paths_of(CORPUS(crawl, "--changed"), site), "");
    ASSERT_STR(paths_of(CORPUS(crawl, "--changed", "--pass=2"), site), "/fees /fresh");
    ASSERT_STR(paths_of(CORPUS(crawl, "--changed", "--pass=1"), site), "/ /token /fees");
}

TEST(follow_gives_each_page_once_as_it_comes)
{
    struct site *site = SITE({"/", .body = "<a href=slow>"}, {"/slow", .held = true, .body = "<a href=last>"},
                             {"/last", .body = "last"});
    struct test_crawl *crawl = CRAWL_START(crawl_new(), site_url(site, "/"));
    WAIT_UNTIL(site_held(site));
    struct run *follower = CRAWL_SPAWN(crawl, "ringcrawl", "export", "--format=jsonl", "--follow");
    WAIT_UNTIL(run_has_ended(follower) || str_ends(follower->out, STR("\n")));
    ck_assert(!run_has_ended(follower));
    ASSERT_STR(paths_of(crawl_parse_rows(follower->out), site), "/");
    site_release(site);
    crawl_wait(crawl, EXIT_DONE);
    ASSERT_STR(paths_of(crawl_parse_rows(run_expect(follower, EXIT_DONE)->out), site), "/ /slow /last");
}

TEST(follow_misses_nothing_of_a_busy_crawl)
{
    struct site *site = site_start((struct site_plan){.pages = 600, .hosts = 8});
    site_hold_after(site, 50);
    struct test_crawl *crawl = CRAWL_START(crawl_new(), "--scope=any", "--writers=3", site_url(site, "/"));
    WAIT_UNTIL(site_held(site));
    struct run *follower = CRAWL_SPAWN(crawl, "ringcrawl", "export", "--out=rows.jsonl", "--follow");
    WAIT_UNTIL(stat(scratch_path("rows.jsonl"), &(struct stat){0}) == 0);
    site_release(site);
    crawl_wait(crawl, EXIT_DONE);
    run_expect(follower, EXIT_DONE);
    EXPORT(crawl, "--out=all.jsonl");
    ck_assert(str_equal(RUN(0, "sort", "rows.jsonl")->out, RUN(0, "sort", "all.jsonl")->out));
}

static const char *const troubles[] = {"RINGCRAWL_POISON=ringcrawl:/bad", "RINGCRAWL_SPIN=ringcrawl:/bad"};

TEST_ROWS(a_page_that_crashes_extraction_costs_that_page_alone, COUNT_OF(troubles))
{
    struct buf front = {0}, expected = {0};
    buf_add_char(&expected, '/');
    for (int i = 0; i < 100; i++) {
        bool is_bad = i == 0 || i == 2 || i == 3 || i == 99;
        buf_printf(&front, "<a href=%s%d>", is_bad ? "bad" : "p", i);
        if (!is_bad)
            buf_printf(&expected, " /p%d", i);
    }
    struct site *site = SITE({"/", .bytes = scratch_take(&front)}, {"/*", .body = "hi"});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    crawl->environment = ARGS(troubles[_i]);
    struct str said = COMMAND(crawl, EXIT_FAULTS, "export", "--out=rows.jsonl")->err;
    ASSERT_STR(paths_of(crawl_parse_rows(scratch_read(scratch_path("rows.jsonl"))), site),
               scratch_take(&expected).ptr);
    ASSERT_CONTAINS(said, "/bad99 crashed");
    ASSERT_CONTAINS(said, "4 pages crashed");
}

TEST(markdown_is_a_folder_with_front_matter)
{
    struct site *site = SITE({"/", .body = "<title>A: \"b\"</title><h1>Front</h1><a href=docs/a.html></a>"},
                             {"/docs/a.html", .body = "<meta name=robots content=noai><p>---"});
    EXPORT(CRAWL(site_url(site, "/")), "--format=markdown", "--out=md", "--field=Top line=h1");
    struct str front = scratch_read(scratch_path(site_expand(site, "md/127.0.0.1_{port}/index.md")));
    ck_assert(str_starts(front, str_of(site_expand(site, "---\nurl: \"{1}/\"\n"))));
    ASSERT_CONTAINS(front, "\ntitle: \"A: \\\"b\\\"\"\n");
    ASSERT_CONTAINS(front, "\n\"Top line\": \"Front\"\n---\n\n# Front\n");
    ASSERT_LACKS(front, "author");
    ASSERT_CONTAINS(scratch_read(scratch_path(site_expand(site, "md/127.0.0.1_{port}/docs/a.html.md"))),
                    "\nopt_out: [\"noai\"]\n");
}

static int add_answer(void *answer, int count, char **values, char **names)
{
    (void)names;
    for (int i = 0; i < count; i++)
        buf_printf(answer, "%s%c", values[i] ? values[i] : "NULL", i + 1 < count ? '|' : '\n');
    return 0;
}

static struct str ask(const char *sql)
{
    sqlite3 *db;
    struct buf answer = {0};
    ck_assert_int_eq(sqlite3_open_v2(scratch_path("site.sqlite"), &db, SQLITE_OPEN_READONLY, NULL),
                     SQLITE_OK);
    ck_assert_msg(sqlite3_exec(db, sql, add_answer, &answer, NULL) == SQLITE_OK, "%s", sqlite3_errmsg(db));
    sqlite3_close(db);
    return scratch_take(&answer);
}

static struct site *site_to_audit(void)
{
    return SITE({"/robots.txt", .body = "Sitemap: {1}/map.xml\nUser-agent: *\nDisallow: /private"},
                {"/map.xml", .type = "text/xml",
                 .body = "<urlset><url><loc>{1}/</loc></url><url><loc>{1}/new</loc></url>"
                         "<url><loc>{1}/orphan</loc></url></urlset>"},
                {"/", .body = "<title>Front</title><a href=old>Old <b>fees</b></a><a href=private></a>"},
                {"/old", .location = "/older"}, {"/older", .location = "/new"},
                {"/new", .body = "<title>Same</title><p>Mooring fees'); DROP TABLE pages"},
                {"/orphan", .body = "<title>Same</title><p>Alone"});
}

TEST(sqlite_has_urls_pages_links_and_a_search)
{
    struct site *site = site_to_audit();
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    EXPORT(crawl, "--out=site.sqlite", "--field=Title=p", "--field=a\"b=title");
    ASSERT_STR(ask("PRAGMA integrity_check"), "ok\n");
    ASSERT_STR(ask("SELECT url FROM search WHERE search MATCH 'mooring'"), site_expand(site, "{1}/new\n"));
    ASSERT_STR(
        ask("SELECT status + 1, truncated, Title_, \"a\"\"b\", author FROM pages WHERE url LIKE '%/orphan'"),
        "201|NULL|Alone|Same|NULL\n");
    ASSERT_STR(ask("SELECT state, status, reason FROM urls WHERE url LIKE '%/private'"),
               "skipped|NULL|robots\n");
    ASSERT_STR(ask("SELECT text, kind, status FROM links JOIN urls ON target = url WHERE url LIKE '%/old'"),
               "Old fees|link|302\n");
    json_t *listed = ROWS(crawl, "ls", "--all", "--json");
    ASSERT_STR(ask("SELECT count(*) FROM urls"), scratch_printf("%zu\n", json_array_size(listed)));
    for (void *at = json_object_iter(json_array_get(listed, 0)); at;
         at = json_object_iter_next(json_array_get(listed, 0), at))
        ask(scratch_printf("SELECT urls.%s FROM urls", json_object_iter_key(at)));
}

/* The query that follows this comment in the manual. */
static const char *recipe(const char *comment)
{
    struct str manual = scratch_read(run_source("docs/recipes.md"));
    struct str rest = str_skip(manual, str_find(manual, str_of(comment)));
    ck_assert_uint_gt(rest.len, 0);
    return scratch_copy(str_cut(&rest, ';')).ptr;
}

TEST(the_queries_of_the_recipes_work)
{
    struct site *site = site_to_audit();
    EXPORT(CRAWL(site_url(site, "/")), "--out=site.sqlite");
    ASSERT_CONTAINS(ask(recipe("-- Search")), "[Mooring] [fees]");
    ASSERT_STR(ask(recipe("-- Chains")), site_expand(site, "{1}/old|2|{1}/new\n"));
    ASSERT_CONTAINS(ask(recipe("-- Titles")), "Same|2|");
    ASSERT_STR(ask(recipe("-- Pages that only")), site_expand(site, "{1}/orphan\n"));
}
