#include "web/http/headers.h"

#include "base/clock.h"
#include "tests/support/test.h"

TEST(reads_the_status)
{
    ck_assert_int_eq(headers_status(STR("HTTP/1.1 404 Not Found\r\n")), 404);
    ck_assert_int_eq(headers_status(STR("HTTP/2 200 \r\n")), 200);
    ck_assert_int_eq(headers_status(STR("http/1.0  301\n")), 301);
    ck_assert_int_eq(headers_status(STR("HTTP/1.1 2000\r\n")), 0);
    ck_assert_int_eq(headers_status(STR("HTTP/1.1\r\n200")), 0);
    ck_assert_int_eq(headers_status(STR("")), 0);
}

TEST(walks_the_fields_up_to_the_empty_line)
{
    struct str rest =
        STR("HTTP/1.1 200 OK: fine\r\na:1\nnonsense\r\nB : 2\r\n\t3\r\nEmpty:\r\n\r\nBody: 4\r\n");
    struct headers_field field;
    ck_assert(headers_next(&rest, &field));
    ASSERT_STR(field.raw, "a:1\n");
    ck_assert(headers_next(&rest, &field));
    ASSERT_STR(field.name, "B");
    ASSERT_STR(field.value, "2\r\n\t3");
    ck_assert(headers_next(&rest, &field));
    ASSERT_STR(field.value, "");
    ck_assert(!headers_next(&rest, &field));
}

TEST(a_continuation_of_nothing_is_no_field)
{
    struct str rest = STR(" a: 1\r\n");
    struct headers_field field;
    ck_assert(!headers_next(&rest, &field));
}

TEST(finds_fields_by_name)
{
    struct str head = STR("HTTP/2 200\r\nx-ab: 0\r\n x-a: folded\r\nx-a: 1\r\nX-A: 2\r\nempty:"), value;
    ASSERT_STR(headers_get(head, STR("X-A")), "1");
    ck_assert_ptr_nonnull(headers_get(head, STR("Empty")).ptr);
    ck_assert_ptr_null(headers_get(head, STR("X")).ptr);
    ck_assert(headers_next_named(&head, STR("x-a"), &value) && headers_next_named(&head, STR("x-a"), &value));
    ASSERT_STR(value, "2");
    ck_assert(!headers_next_named(&head, STR("x-a"), &value));
}

static const struct {
    const char *head, *media, *charset;
} types[] = {
    {"Server: x", "", ""},
    {"content-type: Text/HTML;CHARSET=gbk", "Text/HTML", "gbk"},
    {"Content-Type: text/html;\r\n charset=\"koi8-r\"x; charset=gbk", "text/html", "koi8-r"},
    {"Content-Type: text/html; a=\"x\\\";charset=no,text/css\"; b; charset=yes", "text/html", "yes"},
    {"Content-Type: text/html; charset=; charset=gbk", "text/html", "gbk"},
    {"Content-Type: text/html; charset=\"gbk", "text/html", "gbk"},
    {"Content-Type: text/html charset=gbk", "text/html", ""},
    {"Content-Type: text/plain;charset=gbk, text/html", "text/html", ""},
    {"Content-Type: text/html;charset=gbk\nContent-Type: text/html", "text/html", "gbk"},
    {"Content-Type: text/html\nContent-Type: */*\nContent-Type: junk\nContent-Type:", "text/html", ""},
    {"Content-Type: charset=utf-8", "", ""},
};

TEST_ROWS(reads_the_content_type, COUNT_OF(types))
{
    struct headers_type type = headers_content_type(str_of(types[_i].head));
    ASSERT_STR(type.media, types[_i].media);
    ASSERT_STR(type.charset, types[_i].charset);
}

enum { INVALID = -1 };

static const struct {
    const char *text;
    int64_t seconds;
} dates[] = {
    {"Sun, 09 Sep 2001 01:46:40 GMT", 1000000000},
    {"Sunday, 09-Sep-01 01:46:40 GMT", 1000000000},
    {"Sun Sep  9 01:46:40 2001", 1000000000},
    {"1:46:40 9th september 2001", 1000000000},
    {"Thu, 01-Jan-70 00:00:00 GMT", 0},
    {"Tue, 29 Feb 2000 00:00:00 GMT", 951782400},
    {"Thu, 29 Feb 2001 00:00:00 GMT", INVALID},
    {"09 Sep 2001 24:00:00", INVALID},
    {"09 Sep 2001 01:46:60", INVALID},
    {"09 Sep 1600 01:46:40", INVALID},
    {"09 Sep 2001", INVALID},
    {"09 2001 01:46:40", INVALID},
    {"", INVALID},
};

TEST_ROWS(reads_dates, COUNT_OF(dates))
{
    int64_t wall = INVALID * SECOND;
    ck_assert_int_eq(headers_parse_date(str_of(dates[_i].text), &wall), dates[_i].seconds != INVALID);
    ck_assert_int_eq(wall, dates[_i].seconds * SECOND);
}

static const struct {
    const char *head;
    int64_t wait;
} waits[] = {
    {"Retry-After: 120", 2 * MINUTE},
    {"Retry-After: 0", 0},
    {"Retry-After: 1.5", 2 * SECOND},
    {"Retry-After: 3, 3", 3 * SECOND},
    {"Retry-After: 99999999999999999999999", 365 * DAY},
    {"Retry-After: Sun, 09 Sep 2001 01:47:40 GMT", MINUTE},
    {"Retry-After: Sun, 09 Sep 2001 01:00:00 GMT", 0},
    {"Retry-After: Sun, 09 Sep 2001 01:00:05 GMT\nDate: Sun, 09 Sep 2001 01:00:00 GMT", 5 * SECOND},
    {"Retry-After: -1", INVALID},
    {"Retry-After: soon", INVALID},
    {"Server: x", INVALID},
};

TEST_ROWS(reads_retry_after, COUNT_OF(waits))
{
    int64_t wait = INVALID;
    ck_assert_int_eq(headers_retry_after(str_of(waits[_i].head), 1000000000 * SECOND, &wait),
                     waits[_i].wait != INVALID);
    ck_assert_int_eq(wait, waits[_i].wait);
}

TEST(reads_link_entries)
{
    static const char *const expected[][2] = {
        {"/a,b;c", "next"}, {"/d", "preload prefetch"}, {"/e", ""}, {"/f", "x"}};
    struct str rest =
        STR("</a,b;c>; rel=next, junk,, </d>;title=\"a, <b>; rel=no\";\r\n REL = \"preload prefetch\";"
            "rel=second,</e>, <open, </f>;rel=x, </cut");
    struct headers_link link;
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        ck_assert(headers_next_link(&rest, &link));
        ASSERT_STR(link.url, expected[i][0]);
        ASSERT_STR(link.rel, expected[i][1]);
    }
    ck_assert(!headers_next_link(&rest, &link));
}

static const char *const refreshes[][2] = {
    {"0; url=/a", "/a"},   {" 1.5 , URL = '/a b'c", "/a b"},
    {"0;\"/a", "/a"},      {".5 /a;b", "/a;b"},
    {"0; urlx", "urlx"},   {"0; url=\"/it's\"", "/it's"},
    {"0; url a", "url a"}, {"5", NULL},
    {"0; url=", NULL},     {"url=/a", NULL},
    {"-1; url=/a", NULL},  {"1x; url=/a", NULL},
};

TEST_ROWS(reads_refresh, COUNT_OF(refreshes))
{
    struct str url;
    ck_assert_int_eq(headers_parse_refresh(str_of(refreshes[_i][0]), &url), refreshes[_i][1] != NULL);
    if (refreshes[_i][1])
        ASSERT_STR(url, refreshes[_i][1]);
}

static const struct {
    const char *value;
    unsigned flags;
} directives[] = {
    {"index, follow", 0},
    {"NOINDEX,nofollow", HEADERS_NOINDEX | HEADERS_NOFOLLOW},
    {"noarchive nofollow", HEADERS_NOFOLLOW},
    {"none", HEADERS_NOINDEX | HEADERS_NOFOLLOW},
    {"nofollowing", 0},
    {"otherbot: noindex, nofollow", 0},
    {"otherbot: noindex, RingCrawl : nofollow", HEADERS_NOFOLLOW},
    {"noindex, ringcrawler: nofollow", HEADERS_NOINDEX},
    {"max-image-preview: none, noindex", HEADERS_NOINDEX},
    {"unavailable_after: Sunday, 09-Sep-01 01:46:40 GMT, nofollow", HEADERS_NOFOLLOW},
};

TEST_ROWS(reads_robots_directives, COUNT_OF(directives))
{
    ck_assert_uint_eq(headers_parse_robots(str_of(directives[_i].value), STR("ringcrawl")),
                      directives[_i].flags);
}

TEST(an_agent_prefix_ends_with_its_field)
{
    struct str head = STR("X-Robots-Tag: otherbot: noindex\r\nx-robots-tag: nofollow\r\n");
    ck_assert_uint_eq(headers_robots(head, STR("ringcrawl")), HEADERS_NOFOLLOW);
}
