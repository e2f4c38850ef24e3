#include "web/http/cookie.h"

#include "base/clock.h"
#include "tests/support/test.h"

#define NOW (1000000000 * SECOND) /* 9 September 2001 */
#define HTTP "http://www.example.com"
#define HTTPS "https://www.example.com"

static void set_all(struct cookie_jar *jar, const char *url, const char *lines)
{
    for (struct str rest = str_of(lines); rest.len;)
        cookie_set(jar, str_of(url), str_cut(&rest, '\n'), NOW);
}

static void expect_header(struct cookie_jar *jar, const char *url, int64_t now, const char *expected)
{
    struct buf header = {0};
    cookie_header(jar, str_of(url), now, &header);
    ASSERT_STR(buf_str(&header), expected);
    buf_free(&header);
}

static const struct {
    const char *from, *set, *to, *sent;
} stories[] = {
    {HTTP "/", " a = b c ; junk\nq=\"x=y\"\nempty=", HTTP ":8080/x", "a=b c; q=\"x=y\"; empty="},
    {HTTP "/", "a=1\nb=2\na=3\nA=4", HTTP "/", "a=3; b=2; A=4"},
    {HTTP "/", "first\nsecond\n=\n;", HTTP "/", "second"},
    {HTTP "/", "a=1\rX: y\nb\t=2\nc\td=3", HTTP "/", "b=2"},
    {HTTP "/a/b?c/d", "a=1", HTTP "/a", "a=1"},
    {HTTP "/a/b", "a=1\nb=2; Path=/a/\nc=3; path=/ab; Path=x", HTTP "/ab", ""},
    {HTTP "/", "a=1\na=2; Path=/x/y\nb=3; Path=/x", HTTP "/x/y/z", "a=2; b=3; a=1"},
    {HTTP "/", "a=1\nb=2; Domain=.EXAMPLE.com\nc=3; Domain=", "http://a.www.example.com/", "b=2"},
    {HTTP "/", "a=1\na=2; Domain=www.example.com", HTTP "/", "a=1; a=2"},
    {HTTP "/", "a=1; Domain=com\nb=2; Domain=ample.com\nc=3; Domain=x.example.com", "http://x.example.com/",
     ""},
    {"http://a.co.uk/", "a=1; Domain=co.uk", "http://a.co.uk/", ""},
    {"http://github.io/", "a=1; Domain=github.io", "http://github.io/", "a=1"},
    {"http://github.io/", "a=1; Domain=github.io", "http://a.github.io/", ""},
    {"http://10.0.0.1/", "a=1; Domain=10.0.0.1\nb=2; Domain=0.0.1", "http://10.0.0.1/", "a=1"},
    {"http://[::1]:81/", "a=1; HttpOnly", "http://[::1]/", "a=1"},
    {HTTP "/", "a=1; Secure", HTTPS "/", ""},
    {HTTPS "/", "a=1; secure\nb=2", HTTP "/", "b=2"},
    {"http://localhost/", "a=1; Secure", "http://localhost/", "a=1"},
    {HTTPS "/", "a=1; SameSite=None\nb=2; SameSite=None; Secure\nc=3; SameSite=Strict", HTTPS "/",
     "a=1; b=2; c=3"},
    {HTTPS "/", "__secure-a=1\n__Secure-b=2; Secure\n__Secure-c; Secure", HTTPS "/", "__Secure-b=2"},
    {HTTPS "/",
     "__Host-a=1; Secure\n__Host-b=2; Secure; Path=/\n__Host-c=3; Secure; Path=/; Domain=example.com",
     HTTPS "/", "__Host-b=2"},
    {HTTP "/", "a=1\nb=2\nc=3\na=; Max-Age=0\nb=; Max-Age=-5\nc=; Expires=Thu, 01 Jan 1970 00:00:00 GMT",
     HTTP "/", ""},
    {HTTP "/", "a=1; Max-Age=9; Expires=1 Jan 1990 0:0:0\nb=2; Max-Age=0x; Expires=never", HTTP "/",
     "a=1; b=2"},
};

TEST_ROWS(sends_what_a_browser_would_also_after_saving, COUNT_OF(stories))
{
    struct cookie_jar jar = {0}, loaded = {0};
    struct buf saved = {0}, again = {0};
    set_all(&jar, stories[_i].from, stories[_i].set);
    expect_header(&jar, stories[_i].to, NOW, stories[_i].sent);

    cookie_save(&jar, &saved);
    cookie_load(&loaded, buf_str(&saved), NOW);
    expect_header(&loaded, stories[_i].to, NOW, stories[_i].sent);
    cookie_save(&loaded, &again);
    ASSERT_STR(buf_str(&again), buf_cstr(&saved));

    buf_free(&saved);
    buf_free(&again);
    cookie_jar_free(&jar);
    cookie_jar_free(&loaded);
}

TEST(cookies_expire_within_400_days)
{
    struct cookie_jar jar = {0};
    set_all(&jar, HTTP "/",
            "a=1; Max-Age=60\nb=2; Max-Age=99999999999999999999999\nc=3; Expires=1 Jan 9999 0:0:0\nd=4");
    expect_header(&jar, HTTP "/", NOW + MINUTE - 1, "a=1; b=2; c=3; d=4");
    expect_header(&jar, HTTP "/", NOW + MINUTE, "b=2; c=3; d=4");
    expect_header(&jar, HTTP "/", NOW + 400 * DAY, "d=4");
    cookie_jar_free(&jar);
}

TEST(says_whether_the_jar_changed)
{
    struct cookie_jar jar = {0};
    ck_assert(!cookie_set(&jar, STR(HTTP "/"), STR("a=1; Max-Age=0"), NOW));
    ck_assert(cookie_set(&jar, STR(HTTP "/"), STR("a=1"), NOW));
    ck_assert(!cookie_set(&jar, STR(HTTP "/"), STR("a=1"), NOW + HOUR));
    ck_assert(cookie_set(&jar, STR(HTTP "/"), STR("a=2"), NOW));
    ck_assert(cookie_set(&jar, STR(HTTP "/"), STR("a=2; Max-Age=0"), NOW));
    cookie_jar_free(&jar);
}

TEST(http_cannot_shadow_a_secure_cookie)
{
    struct cookie_jar jar = {0};
    set_all(&jar, HTTPS "/", "a=1; Secure");
    set_all(&jar, HTTP "/", "a=2\na=3; Domain=example.com; Path=/x\na=; Max-Age=0");
    expect_header(&jar, HTTPS "/x", NOW, "a=1");
    cookie_jar_free(&jar);
}

TEST(limits_size_and_count)
{
    struct cookie_jar jar = {0};
    struct buf text = {0};
    buf_printf(&text, "a=%0*d", COOKIE_MAX_SIZE, 0);
    ck_assert(!cookie_set(&jar, STR(HTTP "/"), buf_str(&text), NOW));
    ck_assert(cookie_set(&jar, STR(HTTP "/"), str_head(buf_str(&text), text.len - 1), NOW));

    set_all(&jar, HTTP "/", "a=; Max-Age=0\nlogin=1");
    for (int i = 0; i < 10 * COOKIE_MAX_COUNT; i++) {
        text.len = 0;
        buf_printf(&text, "c%d=1; Path=/unused", i);
        ck_assert(cookie_set(&jar, STR(HTTP "/"), buf_str(&text), NOW));
        expect_header(&jar, HTTP "/", NOW, "login=1");
    }
    ck_assert_uint_eq(jar.count, COOKIE_MAX_COUNT);
    buf_free(&text);
    cookie_jar_free(&jar);
}

static const char *const lines[][2] = {
    {"#HttpOnly_.a.com\tTRUE\t/\tTRUE\t5\tn\tv w\r", "#HttpOnly_.a.com\tTRUE\t/\tTRUE\t5\tn\tv w\n"},
    {"  a.com:8080  false /p   false 17.25 n v w", "a.com\tFALSE\t/p\tFALSE\t17\tn\tv w\n"},
    {"a.com\t\tTrue\t/\tFalse\t-1\tn\t\tv", ".a.com\tTRUE\t/\tFALSE\t0\tn\tv\n"},
    {"a.com\tFALSE\t/a b\tFALSE\t\tn", "a.com\tFALSE\t/a b\tFALSE\t0\tn\t\n"},
    {"[::1]:80\tFALSE\t/\tFALSE\t0\t\tv", "[::1]\tFALSE\t/\tFALSE\t0\t\tv\n"},
    {"a.com FALSE / FALSE 13400000000000000 n v", "a.com\tFALSE\t/\tFALSE\t253402300799\tn\tv\n"},
};

TEST_ROWS(reads_lines_as_people_save_them, COUNT_OF(lines))
{
    struct cookie_fields fields;
    struct buf written = {0};
    ck_assert_int_eq(cookie_parse_line(str_of(lines[_i][0]), &fields), COOKIE_LINE_COOKIE);
    cookie_write_line(&fields, &written);
    ASSERT_STR(buf_str(&written), lines[_i][1]);
    buf_free(&written);
}

TEST(tells_comments_from_malformed_lines)
{
    struct cookie_fields fields;
    ck_assert_int_eq(cookie_parse_line(STR("# Netscape HTTP Cookie File"), &fields), COOKIE_LINE_BLANK);
    ck_assert_int_eq(cookie_parse_line(STR(" \r"), &fields), COOKIE_LINE_BLANK);
    ck_assert_int_eq(cookie_parse_line(STR("sid=1"), &fields), COOKIE_LINE_MALFORMED);
    ck_assert_int_eq(cookie_parse_line(STR("a.com TRUE / FALSE 0"), &fields), COOKIE_LINE_MALFORMED);
    ck_assert_int_eq(cookie_parse_line(STR("a.com TRUE / FALSE soon n v"), &fields), COOKIE_LINE_MALFORMED);
    ck_assert_int_eq(cookie_parse_line(STR("a.com TRUE / FALSE 2.000.000.000 n v"), &fields),
                     COOKIE_LINE_MALFORMED);
}

TEST(loading_passes_over_what_has_expired)
{
    struct cookie_jar jar = {0};
    cookie_load(&jar, STR("A.com FALSE / FALSE 0 a 1\r\njunk\r\na.com FALSE / FALSE 5 b 2"), NOW);
    expect_header(&jar, "http://a.com/", NOW, "a=1");
    ck_assert_uint_eq(jar.count, 1);
    cookie_jar_free(&jar);
}
