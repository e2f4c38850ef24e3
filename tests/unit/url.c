#include "web/url/url.h"

#include "tests/support/mix.h"
#include "tests/support/test.h"
#include "web/charset/charset.h"

#define FOLDER "http://example.org/docs/guide/"

static struct buf out;

static struct url split(const char *text)
{
    struct url url;
    ck_assert(url_split(str_of(text), &url));
    return url;
}

static enum url_result resolve(struct str link, const struct charset *charset, struct url *url)
{
    struct url base = split(FOLDER "page.html?x=1");
    return url_resolve(&out, &base, link, charset, url);
}

static void assert_same(const struct url *a, const struct url *b)
{
    ck_assert_msg(str_equal(a->text, b->text), "%.*s became %.*s", STR_ARG(a->text), STR_ARG(b->text));
    ck_assert_msg(a->host == b->host && a->port == b->port && a->path == b->path && a->query == b->query,
                  "the parts of %.*s differ", STR_ARG(a->text));
}

static const char *const links[][2] = {
    {"", FOLDER "page.html?x=1"},
    {"#top", FOLDER "page.html?x=1"},
    {"?", FOLDER "page.html?"},
    {"?y=/../#z", FOLDER "page.html?y=/../"},
    {"next.html", FOLDER "next.html"},
    {" \x01ne\txt\r\n.html \n", FOLDER "next.html"},
    {".", FOLDER},
    {"a/..", FOLDER},
    {"a/.%2E/%2e/...", FOLDER "..."},
    {"a//../b", FOLDER "a/b"},
    {"../../../../up", "http://example.org/up"},
    {"/", "http://example.org/"},
    {"\\a\\b?c\\d", "http://example.org/a/b?c\\d"},
    {"http:next", FOLDER "next"},
    {"https:next", "https://next/"},
    {"1a:b", FOLDER "1a:b"},
    {"/\\/other.org//a", "http://other.org//a"},
    {"Ht\ntPs://Other.ORG:0443?q", "https://other.org/?q"},
    {"//other.org:443", "http://other.org:443/"},
    {"//other.org:/", "http://other.org/"},
    {"//a@b:c:d@other.org", "http://a%40b:c%3Ad@other.org/"},
    {"//:@other.org", "http://other.org/"},
    {"/a b\"<>^`{|}'é%zz%2f", "http://example.org/a%20b%22%3C%3E%5E%60%7B|%7D'%C3%A9%zz%2f"},
    {"/?a b\"<>^`{|}'é?", "http://example.org/?a%20b%22%3C%3E^`{|}%27%C3%A9?"},
    {"/caf\xe9", "http://example.org/caf%E9"},
    {"//0x7F.1", "http://127.0.0.1/"},
    {"//3232235777.", "http://192.168.1.1/"},
    {"//010.0.0x.255", "http://8.0.0.255/"},
    {"//1.2.3.4x", "http://1.2.3.4x/"},
    {"//[2001:DB8:0:0:1:0:0:0]:81", "http://[2001:db8:0:0:1::]:81/"},
    {"//[::ffff:1.2.3.4]", "http://[::ffff:102:304]/"},
    {"//[1:0:2:3:4:5:6:7]", "http://[1:0:2:3:4:5:6:7]/"},
    {"//BÜCHER。example.", "http://xn--bcher-kva.example./"},
    {"//b%C3%BCcher.%65xample", "http://xn--bcher-kva.example/"},
    {"//straße.example", "http://xn--strae-oqa.example/"},
    {"//r3---_x.ü.example", "http://r3---_x.xn--tda.example/"},
    {"//-é.é-.ab--é", "http://xn----bga.xn----9fa.xn--ab---epa/"},
    {"//é。r3---_x", "http://xn--9ca.r3---_x/"},
    {"//🫠.example", "http://xn--129h.example/"},
    {"//i❤.example", "http://xn--i-7iq.example/"},
    {"//１２７.1", "http://127.0.0.1/"},
};

TEST_ROWS(resolves_as_a_browser_does, COUNT_OF(links))
{
    struct url url;
    buf_add(&out, STR("earlier"));
    ck_assert_int_eq(resolve(str_of(links[_i][0]), NULL, &url), URL_OK);
    ASSERT_STR(url.text, links[_i][1]);
    ck_assert(str_starts(buf_str(&out), STR("earlierhttp")));
}

static const struct {
    struct str link;
    enum url_result result;
} refusals[] = {
    {STR_INIT("mailto:a@example.org"), URL_NOT_WEB},
    {STR_INIT(" java\nscript:go()"), URL_NOT_WEB},
    {STR_INIT("httpss://a/"), URL_NOT_WEB},
    {STR_INIT("htt://a/"), URL_NOT_WEB},
    {STR_INIT("//"), URL_INVALID},
    {STR_INIT("//user@/"), URL_INVALID},
    {STR_INIT("//a b/"), URL_INVALID},
    {STR_INIT("//a%2Fb/"), URL_INVALID},
    {STR_INIT("//ü\0b/"), URL_INVALID},
    {STR_INIT("//a\xff/"), URL_INVALID},
    {STR_INIT("//a:65536/"), URL_INVALID},
    {STR_INIT("//a:8o/"), URL_INVALID},
    {STR_INIT("//1.2.3.256/"), URL_INVALID},
    {STR_INIT("//1.2.3.4.5/"), URL_INVALID},
    {STR_INIT("//a.09/"), URL_INVALID},
    {STR_INIT("//0x10000000000000001/"), URL_INVALID},
    {STR_INIT("//[::1/"), URL_INVALID},
    {STR_INIT("//[::1]x/"), URL_INVALID},
    {STR_INIT("//[::1\0]/"), URL_INVALID},
};

TEST_ROWS(refuses_and_appends_nothing, COUNT_OF(refusals))
{
    struct url url;
    buf_add(&out, STR("earlier"));
    ck_assert_int_eq(resolve(refusals[_i].link, NULL, &url), refusals[_i].result);
    ASSERT_STR(buf_str(&out), "earlier");
}

TEST(needs_a_base_for_a_relative_link)
{
    struct url url;
    ck_assert_int_eq(url_resolve(&out, NULL, STR("//example.org/"), NULL, &url), URL_INVALID);
}

TEST(limits_the_length_without_the_fragment)
{
    struct url url;
    struct buf link = {0};
    mix_repeat(&link, "a", URL_MAX - strlen(FOLDER));
    mix_repeat(&link, "#", URL_MAX);
    ck_assert_int_eq(resolve(buf_str(&link), NULL, &url), URL_OK);
    ck_assert_uint_eq(url.text.len, URL_MAX);
    link.ptr[0] = '"';
    ck_assert_int_eq(resolve(buf_str(&link), NULL, &url), URL_TOO_LONG);
    memset(link.ptr, 'a', link.len);
    ck_assert_int_eq(resolve(buf_str(&link), NULL, &url), URL_TOO_LONG);
    link.ptr[1] = ':';
    ck_assert_int_eq(resolve(buf_str(&link), NULL, &url), URL_NOT_WEB);
    buf_free(&link);
}

TEST(encodes_only_the_query_in_the_character_set_of_the_page)
{
    struct url url;
    ck_assert_int_eq(resolve(STR("/é?é=€я"), charset_windows_1252, &url), URL_OK);
    ASSERT_STR(url_path_and_query(&url), "/%C3%A9?%E9=%80%26%231103%3B");
}

TEST(has_parts)
{
    struct url url = split("https://me:secret@[::1]:8443/a/b?c?d"), bare;
    ck_assert(url_is_https(&url));
    ASSERT_STR(url_userinfo(&url), "me:secret");
    ASSERT_STR(url_hostname(&url), "[::1]");
    ASSERT_STR(url_host(&url), "[::1]:8443");
    ck_assert_uint_eq(url_port(&url), 8443);
    ASSERT_STR(url_path(&url), "/a/b");
    ASSERT_STR(url_query(&url), "?c?d");

    url_without_userinfo(&out, &url, &bare);
    struct url wanted = split("https://[::1]:8443/a/b?c?d"), plain = split("http://a/");
    assert_same(&bare, &wanted);
    ASSERT_STR(url_origin(&bare), "https://[::1]:8443");
    ASSERT_STR(url_userinfo(&bare), "");
    ck_assert(url_same_origin(&url, &bare) && !url_same_origin(&url, &plain));
    ck_assert_uint_eq(url_port(&plain), 80);
}

TEST(does_not_split_other_text)
{
    static const char *const texts[] = {"", "http://", "http://a", "http:///", "ftp://a/", "http://a@:1/"};
    struct url url;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        ck_assert_msg(!url_split(str_of(texts[i]), &url), "%s", texts[i]);
}

TEST(finds_the_fragment)
{
    ck_assert(!url_fragment(&out, STR("/a")));
    ck_assert(url_fragment(&out, STR("/a#b\n c#é ")));
    ASSERT_STR(buf_str(&out), "b%20c#%C3%A9");
}

TEST(decodes_escapes_once)
{
    url_percent_decode(&out, STR("%41%2541+%zz%4"));
    ASSERT_STR(buf_str(&out), "A%41+%zz%4");
}

static const char *const typed[][2] = {
    {" Example.ORG ", "http://example.org/"},
    {"HTTPS://Example.org/A#b", "https://example.org/A"},
    {"localhost:8080/a", "http://localhost:8080/a"},
    {"127.0.0.1:81", "http://127.0.0.1:81/"},
    {"[::1]:81", "http://[::1]:81/"},
    {"//example.org", "http://example.org/"},
    {"example.org/?to=http://a", "http://example.org/?to=http://a"},
    {"ftp://example.org", ""},
    {"mailto:me@example.org", ""},
    {"http//example.org", ""},
    {"/etc/seeds", ""},
    {"./seeds", ""},
    {"two words", ""},
    {"", ""},
};

TEST_ROWS(takes_what_people_type, COUNT_OF(typed))
{
    struct url url;
    ck_assert_int_eq(url_from_user(&out, str_of(typed[_i][0]), &url) == URL_OK, *typed[_i][1] != '\0');
    ASSERT_STR(buf_str(&out), typed[_i][1]);
}

#define MD5 "0123456789abcdef0123456789abcdef"
#define ASP "k3v0qz55m1xw2r45hdy4tn55"

/* Paths and their keys, or NULL for one that is its own. */
static const char *const keys[][2] = {
    {"/%7euser/%2f%c3%a9?%41=%3d", "/~user/%2F%C3%A9?A=%3D"},
    {"/a;JSESSIONID=1.node;v=2/b;jsessionid=2?c", "/a;v=2/b?c"},
    {"/?PHPSESSID=1&b=2&a=1", "/?b=2&a=1"},
    {"/?b=2&ASPSESSIONIDQQGG=1&&a", "/?b=2&&a"},
    {"/?b=2;jsessionid=1", "/?b=2"},
    {"/?CFID=1&CFTOKEN=2", "/"},
    {"/?t=1&sid=" MD5, "/?t=1"},
    {"/showthread.php?s=" MD5 "&t=1", "/showthread.php?t=1"},
    {"/?sess=" MD5 "&Session-ID=" MD5 "&JServSessionIdroot=x1", "/"},
    {"/?session=" MD5 "&_session_id=" MD5, "/"},
    {"/?SessionId=01234567-89ab-cdef-0123-456789abcdef", "/"},
    {"/app/(S(" ASP "))/a.aspx", "/app/a.aspx"},
    {"/(X(1)S(" ASP "))/", "/"},
    {"/(" ASP ")/a.aspx", "/a.aspx"},
    {"/?", NULL},
    {"/%252F%%32F%", NULL},
    {"/?cfid=10010", NULL},
    {"/share?s=" MD5, NULL},
    {"/index.php?s=word&s=" MD5 "0&session=01234567-89ab-cdef-0123-456789abcdef", NULL},
    {"/?sid=42&sessionid=keynote&id=" MD5, NULL},
    {"/?sid=507f1f77bcf86cd799439011", NULL},
    {"/?sid=the-10-best-stories-of-the-whole-year", NULL},
    {"/jsessionid=1?phpsessid&myphpsessid=1&q=phpsessid=1", NULL},
    {"/(disambiguationofsomewords)/a", NULL},
    {"/a/..;jsessionid=1", NULL},
};

TEST_ROWS(key_drops_session_ids_and_nothing_else, COUNT_OF(keys))
{
    struct buf text = {0};
    buf_printf(&text, "http://me:secret@a:81%s", keys[_i][0]);
    struct url url = split(buf_cstr(&text));
    url_key(&out, &url);
    ASSERT_STR(str_head(buf_str(&out), strlen("http://a:81")), "http://a:81");
    ASSERT_STR(str_skip(buf_str(&out), strlen("http://a:81")), keys[_i][keys[_i][1] != NULL]);
    buf_free(&text);
}

static void assert_settled(const struct url *url)
{
    struct buf text = {0};
    struct url again;
    ck_assert(url_resolve(&text, NULL, url->text, NULL, &again) == URL_OK);
    assert_same(url, &again);
    ck_assert(url_split(url->text, &again));
    assert_same(url, &again);
    buf_free(&text);
}

TEST_ROWS(resolving_and_keys_are_idempotent, 4)
{
    static const char *const pieces[] = {
        "http:",
        "https://",
        "//",
        "/",
        "/",
        "\\",
        ".",
        "..",
        "%2e",
        "%",
        "%34",
        "%7E",
        "?",
        "#",
        "@",
        ":",
        "80",
        "0x",
        "a",
        "B",
        "é",
        "\xff",
        " ",
        "\t",
        "[::1]",
        "&",
        ";",
        "phpsessid=",
        "(S(k3v0qz55m1xw2r45hdy4tn55))",
    };
    struct buf link = {0}, key = {0}, second_key = {0};
    uint64_t seed = (uint64_t)_i << 32;
    for (int round = 0; round < 2000; round++) {
        link.len = key.len = second_key.len = out.len = 0;
        mix_pieces(&link, &seed, pieces, COUNT_OF(pieces), 12);
        struct url url;
        if (resolve(buf_str(&link), NULL, &url) != URL_OK)
            continue;
        assert_settled(&url);
        url_key(&key, &url);
        url = split(buf_cstr(&key));
        assert_settled(&url);
        url_key(&second_key, &url);
        ASSERT_STR(buf_str(&second_key), key.ptr);
    }
    buf_free(&link);
    buf_free(&key);
    buf_free(&second_key);
}
