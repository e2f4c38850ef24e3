/* What a crawl learns about shapes of URL: endless sites end, and no page of content is lost. */
#include <stdatomic.h>
#include <stdio.h>

#include "base/hash.h"
#include "tests/support/crawl.h"

#define NOINDEX "<meta name=robots content=noindex>"

enum { ARTICLES = 60 };

/* Writes the page at `path`. */
typedef void page_writer(struct buf *out, const char *path);

static void answer(struct exchange *exchange, const struct visit *visit)
{
    page_writer *write = *(page_writer **)exchange_context(exchange);
    struct buf body = {0};
    write(&body, visit->path);
    const char *type = strstr(visit->path, ".pdf") ? "application/pdf" : "text/html";
    exchange_reply(exchange, (struct site_route){.type = type, .body = buf_cstr(&body)});
    buf_free(&body);
}

static struct site *site_of(page_writer *write)
{
    static page_writer *current;
    current = write;
    return SITE({"/robots.txt", .status = 404}, {"/sitemap.xml", .status = 404},
                {"/*", .answer = answer, .context = &current});
}

static bool is_at(const char *path, const char *format, int *number)
{
    struct str rest = str_of(format), before = str_cut(&rest, '#'),
               digits = str_skip(str_of(path), before.len);
    uint64_t value;
    if (!str_starts(str_of(path), before) || !str_ends(digits, rest) ||
        !str_to_u64(str_head(digits, digits.len - rest.len), &value))
        return false;
    *number = (int)value;
    return true;
}

/* Twenty words that no other subject has. */
static void add_prose(struct buf *out, const char *subject)
{
    buf_add(out, STR("<p>"));
    for (uint64_t word = 0; word < 20; word++) {
        for (uint64_t bits = hash_64(str_of(subject), word) >> 40; bits; bits >>= 4)
            buf_add_char(out, "aeioulmnrstbdgkp"[bits & 15]);
        buf_add_char(out, ' ');
    }
}

static void add_links(struct buf *out, const char *before, int count)
{
    for (int i = 0; i < count; i++)
        buf_printf(out, "<a href='%s%d'>%d</a> ", before, i, i);
}

/* Each article has three views: one says noindex, one names it as canonical, and one has its very words. */
static void wiki(struct buf *out, const char *path)
{
    int n;
    char article[32];
    if (is_at(path, "/w?id=#&do=edit", &n)) {
        buf_add(out, STR(NOINDEX));
        add_prose(out, path);
    } else if (is_at(path, "/w?id=#&do=history", &n)) {
        buf_printf(out, "<link rel=canonical href='/w?id=%d'>", n);
        add_prose(out, path);
    } else if (is_at(path, "/w?id=#", &n) || is_at(path, "/w?id=#&do=print", &n)) {
        snprintf(article, sizeof article, "%d", n);
        add_prose(out, article);
        for (struct str views = STR("edit history print"); views.len;) {
            struct str view = str_cut(&views, ' ');
            buf_printf(out, "<a href='?id=%d&amp;do=%.*s'></a>", n, STR_ARG(view));
        }
    } else {
        add_links(out, "/w?id=", ARTICLES);
    }
}

static void assert_each_fetched(struct site *site, const char *before, int count)
{
    for (int i = 0; i < count; i++)
        ck_assert_msg(site_hits(site, scratch_printf("%s%d", before, i)) > 0, "%s%d is lost", before, i);
}

TEST(a_wikis_views_are_skipped_explained_and_brought_back)
{
    struct site *site = site_of(wiki);
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    assert_each_fetched(site, "/w?id=", ARTICLES);
    ck_assert_int_lt(site_hits(site, "/w*"), ARTICLES + 60);
    ASSERT_CONTAINS(crawl->run->err, "/w?id=*&do=history\n");
    COMMAND(crawl, EXIT_DONE, "check");

    json_t *shapes = ROWS(crawl, "shapes", "--json");
    json_t *edit = rows_find(shapes, "shape", site_url(site, "/w?id=*&do=edit"));
    ck_assert_uint_eq(rows_count(shapes, "verdict", "junk"), 3);
    ck_assert_int_eq(field_int(edit, "fetched") + field_int(edit, "skipped"), ARTICLES);
    ck_assert_int_eq(field_int(rows_find(shapes, "shape", site_url(site, "/w?id=*")), "new"), ARTICLES);
    ASSERT_CONTAINS(field_text(edit, "evidence"), "says noindex");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "shapes")->out, "/w\\?id=[^&]*&do=edit$'\n");

    json_t *skipped = rows_find(ROWS(crawl, "ls", "--all", "--json"), "reason", "junk");
    ASSERT_CONTAINS(field_text(skipped, "rule"), "/w?id=*&do=");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "why", field_text(skipped, "url").ptr)->out,
                    "fetched brought nothing new; for example, http");

    COMMAND(crawl, EXIT_DONE, "block", field_text(edit, "pattern").ptr);
    COMMAND(crawl, EXIT_DONE, "set", "junk=fetch");
    CRAWL_TO_END(crawl, EXIT_DONE, "--delay=0");
    ck_assert_int_eq(site_hits(site, "/w*"), ARTICLES * 3 + field_int(edit, "fetched"));
    ck_assert_int_eq(site_repeats(site), 0);
}

/* One noindex page lists a diff of each article. */
static void recent_changes(struct buf *out, const char *path)
{
    bool is_list = strcmp(path, "/recent") == 0;
    buf_add(out, is_list || strstr(path, "diff") ? STR(NOINDEX) : STR(""));
    add_prose(out, path);
    for (int i = 0; is_list && i < ARTICLES; i++)
        buf_printf(out, "<a href='/w?id=%d&amp;do=diff'></a>", i);
    if (strcmp(path, "/") == 0) {
        add_links(out, "/w?id=", ARTICLES);
        buf_add(out, STR("<a href=/recent></a>"));
    }
}

TEST(a_view_is_known_by_its_url_whichever_page_links_to_it)
{
    struct site *site = site_of(recent_changes);
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    assert_each_fetched(site, "/w?id=", ARTICLES);
    ck_assert_uint_gt(rows_count(ROWS(crawl, "ls", "--all", "--json"), "reason", "junk"), 20);
}

TEST(what_is_learnt_survives_a_kill_and_a_recrawl)
{
    struct site *site = site_of(wiki);
    struct test_crawl *crawl = crawl_new();
    site_hold_after(site, ARTICLES + 12);
    CRAWL_START(crawl, site_url(site, "/"));
    WAIT_UNTIL(site_held(site) > 0);
    run_kill(crawl->run);
    site_release(site);
    CRAWL_TO_END(crawl, EXIT_DONE, "--delay=0");
    assert_each_fetched(site, "/w?id=", ARTICLES);
    COMMAND(crawl, EXIT_DONE, "recrawl");
    ck_assert_uint_gt(rows_count(ROWS(crawl, "ls", "--all", "--json"), "reason", "junk"), 100);
    COMMAND(crawl, EXIT_DONE, "check");
}

TEST(later_passes_find_nothing_new_among_the_junk)
{
    struct test_crawl *crawl = CRAWL(site_url(site_of(wiki), "/"));
    size_t pages = json_array_size(ROWS(crawl, "ls", "--json"));
    for (int pass = 2; pass <= 4; pass++)
        COMMAND(crawl, EXIT_DONE, "recrawl");
    ASSERT_STR(COMMAND(crawl, EXIT_DONE, "changes", "--content", "--since=1")->out, "");
    ck_assert_uint_eq(json_array_size(ROWS(crawl, "ls", "--json")), pages);
}

TEST(a_preferred_url_and_a_seed_are_never_junk)
{
    struct site *site = site_of(wiki);
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    const char *skipped =
        field_text(rows_find(ROWS(crawl, "ls", "--all", "--json"), "reason", "junk"), "url").ptr;
    CRAWL_TO_END(crawl, EXIT_DONE, "--prefer=id=5.&do=print", skipped);
    ASSERT_STR(crawl_outcome(crawl, skipped), "fetched 200");
    for (int i = 50; i < 60; i++)
        ck_assert_int_eq(site_hits(site, scratch_printf("/w?id=%d&do=print", i)), 1);
}

/* Events are in the months 60 to 71 after the first, far from where the crawl comes in. */
static void calendar(struct buf *out, int month, const char *next)
{
    buf_printf(out, "<h1>Month %d</h1><p>There are no concerts in this month, we are sorry to say.", month);
    buf_printf(out, "<a href='%s'>next</a>", next);
    if (month >= 60 && month < 72)
        buf_printf(out, "<a href=/event/%d>more</a>", month - 60);
}

static void calendar_by_query(struct buf *out, const char *path)
{
    int month = 0;
    char next[32];
    if (is_at(path, "/event/#", &month)) {
        add_prose(out, path);
        return;
    }
    is_at(path, "/c?m=#", &month);
    snprintf(next, sizeof next, "/c?m=%d", month + 1);
    calendar(out, month, next);
}

static void calendar_by_path(struct buf *out, const char *path)
{
    int year = 2000, month = 1;
    char next[32];
    if (is_at(path, "/event/#", &month)) {
        add_prose(out, path);
        return;
    }
    sscanf(path, "/c/%d/%d/", &year, &month); /* NOLINT(cert-err34-c): the test's own URLs */
    int count = (year - 2000) * 12 + month - 1;
    snprintf(next, sizeof next, "/c/%d/%02d/", 2000 + (count + 1) / 12, (count + 1) % 12 + 1);
    calendar(out, count, next);
}

static void filters(struct buf *out, const char *path, const char *first, const char *later)
{
    int n;
    if (is_at(path, "/event/#", &n)) {
        add_prose(out, path);
        return;
    }
    bool is_first = strcmp(path, "/") == 0;
    for (int name = 'a'; name < 'k'; name++)
        for (int value = 0; value < 2; value++)
            buf_printf(out, "<a href='%s%s%c=%d'>%c</a> ", is_first ? "" : path, is_first ? first : later,
                       name, value, name);
    add_links(out, "/event/", is_first ? 12 : 3);
}

static void filters_by_query(struct buf *out, const char *path)
{
    filters(out, path, "/shop?f", "&f");
}

/* Each combination of filters shows 300 lines of a catalogue of 3,000. */
static void filters_of_a_large_shop(struct buf *out, const char *path)
{
    filters_by_query(out, path);
    uint64_t first = hash_64(str_of(path), 0) % 10 * 300;
    for (uint64_t item = first; str_starts(str_of(path), STR("/shop")) && item < first + 300; item++) {
        char name[32];
        snprintf(name, sizeof name, "%d", (int)item);
        add_prose(out, name);
    }
}

static void filters_by_path(struct buf *out, const char *path)
{
    filters(out, path, "/shop/f", "/f");
}

/* Each month can also be had as a PDF. */
static void calendar_with_exports(struct buf *out, const char *path)
{
    int month;
    if (is_at(path, "/c?m=#", &month))
        buf_printf(out, "<a href='/c.pdf?m=%d'>PDF</a>", month);
    calendar_by_query(out, path);
}

static page_writer *const endless[] = {calendar_with_exports, filters_of_a_large_shop, calendar_by_query,
                                       calendar_by_path,      filters_by_query,        filters_by_path};

TEST_ROWS(an_endless_site_ends_with_all_its_pages, COUNT_OF(endless))
{
    struct site *site = site_of(endless[_i]);
    struct test_crawl *crawl = CRAWL("--max-pages=1500", site_url(site, "/"));
    assert_each_fetched(site, "/event/", 12);
    ck_assert_int_lt(site_hits(site, "/*"), 800);
    ASSERT_CONTAINS(crawl->run->err, "junk");
}

enum { MANY = 130 };

/* A paged list that disowns itself, and leads to posts that differ only in a number. */
static void archive(struct buf *out, const char *path)
{
    int n = 0;
    if (is_at(path, "/post?p=#", &n)) {
        buf_printf(out, "Post %d", n);
        return;
    }
    if (is_at(path, "/list?page=#", &n))
        buf_add(out, STR(NOINDEX "<link rel=canonical href=/>"));
    buf_printf(out, "<a href=/post?p=%d></a><a href=/list?page=%d></a>", n, MIN(n + 1, MANY));
}

static void book(struct buf *out, const char *path)
{
    int n = -1;
    is_at(path, "/post?p=#", &n);
    add_prose(out, path);
    buf_printf(out, "<a href=/post?p=%d></a>", MIN(n + 1, MANY));
}

/* Ten lists of posts, on a site where every page but the home page begins with `head`. */
static void lists(struct buf *out, const char *path, const char *head)
{
    int n;
    buf_add(out, strcmp(path, "/") ? str_of(head) : STR(""));
    if (is_at(path, "/post?p=#", &n))
        buf_printf(out, "Post %d", n);
    else if (is_at(path, "/list?of=#", &n))
        for (int post = n; post < MANY; post += 10)
            buf_printf(out, "<a href=/post?p=%d>Post %d</a>", post, post);
    else
        add_links(out, "/list?of=", 10);
}

static void noindex_everywhere(struct buf *out, const char *path)
{
    lists(out, path, NOINDEX);
}

static void one_canonical_everywhere(struct buf *out, const char *path)
{
    lists(out, path, "<link rel=canonical href=/>");
}

/* The first twenty are the same, as if they had been withdrawn. */
static void good_after_a_bad_start(struct buf *out, const char *path)
{
    int n;
    if (is_at(path, "/post?p=#", &n))
        add_prose(out, n < 20 ? "withdrawn" : path);
    else
        add_links(out, "/post?p=", MANY);
}

static page_writer *const lookalikes[] = {archive, book, noindex_everywhere, one_canonical_everywhere,
                                          good_after_a_bad_start};

TEST_ROWS(content_that_looks_like_junk_is_not_lost, COUNT_OF(lookalikes))
{
    struct site *site = site_of(lookalikes[_i]);
    CRAWL(site_url(site, "/"));
    assert_each_fetched(site, "/post?p=", MANY);
    ck_assert_int_eq(site_repeats(site), 0);
}

static void stamped(struct buf *out, const char *path)
{
    static atomic_int stamp = 1700000000;
    if (strcmp(path, "/") == 0)
        add_links(out, "/", 3);
    if (!strchr(path, '?'))
        buf_printf(out, "<img src='/pixel?t=%d'><img src='/logo?v=1'>", stamp++);
}

TEST(beacons_do_not_add_up_over_the_passes)
{
    struct site *site = site_of(stamped);
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    COMMAND(crawl, EXIT_DONE, "recrawl");
    COMMAND(crawl, EXIT_DONE, "recrawl");
    ck_assert_int_eq(site_hits(site, "/pixel*"), 3 * 4);
    ck_assert_int_eq(site_hits(site, "/logo*"), 3);
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "why", site_url(site, "/pixel?t=1700000000"))->out, "a beacon");
}
