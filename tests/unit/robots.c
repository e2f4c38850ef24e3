#include "web/robots/robots.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "tests/support/mix.h"
#include "tests/support/test.h"

#define ALL "User-agent: *\n"

static struct arena arena;
static struct buf file;

static struct robots *parse(struct str text)
{
    return robots_parse(&arena, text, STR("bot/1.0 (+https://example.org/)"));
}

static const struct {
    const char *text, *allowed, *disallowed;
} verdicts[] = {
    {ALL "Disallow: /a\nAllow: /a/b", "/a/bc /A /", "/a /ab /a/c"},
    {ALL "Disallow: /a\nAllow: /a\nDisallow:\nDisallow: b", "/a /b", ""},
    {ALL "Disallow: /", "/robots.txt", "/ /robots.txt2"},
    {ALL "Disallow: /*.pdf$\nDisallow: *?s=\nDisallow: /$", "/a.pdf?v /a?t=", "/a.pdf.pdf /a?s=1 /"},
    {ALL "Disallow: /%7ea\nDisallow: /é\nDisallow: /b%2fc\nDisallow: /d e", "/b/c",
     "/~a /%7Ea /%c3%a9 /b%2Fc /d%20e"},
    {ALL "Disallow: /a%2A\nDisallow: /b%24\nDisallow: /c$d", "/ax /b /c", "/a* /b$ /c$d"},
    {ALL "Disallow: /a\nUser-agent: BOT/2\nDisallow: /b\n" ALL "Disallow: /c\nUser-agent: bot\nDisallow: /d",
     "/a /c", "/b /d"},
    {ALL "Disallow: /\nUser-agent: bot", "/a", ""},
    {"Disallow: /a\nUser-agent: bo\nUser-agent: bot-news\nUser-agent: bot2\nDisallow: /b", "/a /b", ""},
    {"User-agent: bot\n\nSitemap: /s\nCrawl-delay: 1\nUser-agent: other\nDisallow: /a", "/b", "/a"},
    {"\xef\xbb\xbfUSER AGENT : * # all\rdissallow:/a#b\r\n\tDisallow /b\nDisallow /c is not a rule", "/c",
     "/a /b"},
    {"<html><body>Not found</body></html>", "/", ""},
};

static void assert_verdict(const struct robots *robots, const char *paths, bool allowed)
{
    for (struct str rest = str_of(paths); rest.len;) {
        struct str path = str_cut(&rest, ' ');
        ck_assert_msg(robots_allow(robots, path) == allowed, "wrong about %.*s", STR_ARG(path));
    }
}

TEST_ROWS(follows_rfc_9309, COUNT_OF(verdicts))
{
    struct robots *robots = parse(str_of(verdicts[_i].text));
    assert_verdict(robots, verdicts[_i].allowed, true);
    assert_verdict(robots, verdicts[_i].disallowed, false);
}

TEST(reads_utf16)
{
    buf_add(&file, STR("\xff\xfe"));
    for (const char *c = ALL "Disallow: /a"; *c; c++)
        buf_printf(&file, "%c%c", *c, 0);
    assert_verdict(parse(buf_str(&file)), "/a", false);
}

TEST(names_the_deciding_line_after_the_text_is_gone)
{
    buf_add(&file, STR("# hello\r\n" ALL "Allow: /b\r\r  Disallow: /%7ea # why\n"));
    struct robots *robots = robots_new(buf_str(&file), STR("bot"));
    buf_free(&file);
    const struct robots_rule *rule = robots_match(robots, STR("/~a"));
    ASSERT_STR(rule->text, "Disallow: /%7ea");
    ck_assert_uint_eq(rule->line, 5);
    ck_assert_uint_lt(robots_size(robots), 128);
    free(robots);
}

TEST(finds_the_product_token)
{
    ASSERT_STR(robots_product_token(STR("My-bot2/1.0 (compatible; other)")), "My-bot2");
    ASSERT_STR(robots_product_token(STR("Mozilla/5.0 (compatible; bot/1.0)")), "bot");
    ASSERT_STR(robots_product_token(STR("Mozilla/5.0 (X11)")), "Mozilla");
    ASSERT_STR(robots_product_token(STR("Mozilla/5.0 (X11) ringcrawl/0.1")), "ringcrawl");
}

static const struct {
    const char *text;
    int64_t microseconds;
} delays[] = {
    {ALL "Crawl-delay: 2", 2000000},
    {ALL "Crawl-delay: .25s", 250000},
    {ALL "Crawl-delay: 1,5\nCrawl-delay: 1", 1500000},
    {ALL "Crawl-delay: 99999999999999999999999.9", 300000000},
    {ALL "Crawl-delay: -1\nCrawl-delay: soon", 0},
    {ALL "Crawl-delay: 1\nUser-agent: other\nCrawl-delay: 9", 1000000},
    {ALL "Crawl-delay: 9\nUser-agent: bot\nCrawl-delay: 1", 1000000},
};

TEST_ROWS(reads_crawl_delay, COUNT_OF(delays))
{
    ck_assert_int_eq(robots_crawl_delay(parse(str_of(delays[_i].text))), delays[_i].microseconds);
}

static void list_link(void *list, struct str link)
{
    buf_printf(list, "<%.*s>", STR_ARG(link));
}

TEST(lists_sitemaps_of_any_group)
{
    robots_each_sitemap(STR("Sitemap: http://a/1 # one\nUser-agent: other\nsitemap:/2\nSitemap:\n"),
                        list_link, &file);
    ASSERT_STR(buf_str(&file), "<http://a/1></2>");
}

TEST(reads_to_the_limit_but_no_cut_line)
{
    const struct str first = STR(ALL), last = STR("Disallow: /a\nAllow: /a");
    buf_add(&file, first);
    mix_repeat(&file, "\n", ROBOTS_MAX_SIZE - first.len - last.len);
    buf_add(&file, last);
    assert_verdict(parse(buf_str(&file)), "/a", true);
    buf_add(&file, STR("/public\n"));
    assert_verdict(parse(buf_str(&file)), "/a", false);
}

TEST(wildcards_agree_with_fnmatch)
{
    static const char *const pieces[] = {"a", "b", "ab", "*"};
    struct buf path = {0}, glob = {0};
    uint64_t seed = 0;
    for (int round = 0; round < 5000; round++) {
        file.len = path.len = glob.len = 0;
        buf_add_char(&path, '/');
        buf_add_char(&glob, '/');
        mix_pieces(&path, &seed, pieces, COUNT_OF(pieces) - 1, 5);
        mix_pieces(&glob, &seed, pieces, COUNT_OF(pieces), 5);
        buf_printf(&file, ALL "Disallow: %s%s", buf_cstr(&glob), round % 2 ? "$" : "");
        buf_add(&glob, round % 2 ? STR("") : STR("*"));
        bool matches = fnmatch(buf_cstr(&glob), buf_cstr(&path), 0) == 0;
        assert_verdict(parse(buf_str(&file)), path.ptr, !matches);
    }
    buf_free(&path);
    buf_free(&glob);
}

TEST(wildcards_cannot_blow_up)
{
    struct buf path = {0};
    mix_repeat(&path, "/a", 16000);
    buf_add(&file, STR(ALL "Disallow: "));
    mix_repeat(&file, "*a", 10000);
    buf_add(&file, STR("*b\n"));
    ck_assert(robots_allow(parse(buf_str(&file)), buf_str(&path)));

    mix_repeat(&file, "Disallow: /*b\n", 50000);
    struct robots *robots = parse(buf_str(&file));
    ck_assert(robots_allow(robots, str_head(buf_str(&path), 1000)));
    ck_assert(!robots_allow(robots, buf_str(&path)));
    buf_free(&path);
}
