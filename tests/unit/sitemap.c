#include "web/sitemap/sitemap.h"

#include <stdlib.h>

#include "tests/support/test.h"

#define HOME "http://a/map"
#define URL(loc) "<url><loc>" loc "</loc></url>"

static const struct sitemap_source home = {.url = STR_INIT(HOME), .max_size = SITEMAP_MAX_SIZE};

/* Writes "P:url ", with S or E for the other kinds, and "@base" if that is not the sitemap's own. */
static bool list_link(void *list, const struct sitemap_link *link)
{
    buf_printf(list, "%c:%.*s", "PSE"[link->kind], STR_ARG(link->url));
    if (!str_equal(link->base, STR(HOME)))
        buf_printf(list, "@%.*s", STR_ARG(link->base));
    buf_add_char(list, ' ');
    return true;
}

static void expect_links(struct str text, const char *links, enum sitemap_result expected)
{
    struct buf list = {0};
    enum sitemap_result result = sitemap_read(&home, text, list_link, &list);
    ASSERT_STR(str_trim(buf_str(&list)), links);
    ck_assert_int_eq(result, expected);
    buf_free(&list);
}

struct document {
    const char *text, *links;
};

static const struct document whole[] = {
    {"", ""},
    {"\xef\xbb\xbf\n <?xml version='1.0'?><?style a?><urlset xmlns='wrong'>" URL(
         "\n /1?a&amp;b&#61;\n") "</urlset>",
     "P:/1?a&b="},
    {"<s:sitemapindex><s:sitemap><s:loc>/1</s:loc><lastmod>2001</lastmod></s:sitemap></s:sitemapindex>",
     "S:/1"},
    {"<sitemapindex><sitemap> http://a/1 </sitemap>" URL("/2") "</sitemapindex>", "S:http://a/1 S:/2"},
    {"<URLSET><url><LOC>/1</LOC></url><sitemap><loc>/2</loc></sitemap>" URL("/3") "</URLSET>",
     "P:/1 S:/2 P:/3"},
    {"<urlset>" URL("/1<![CDATA[?a&amp;<b>]]>c") "<!-- -- " URL("/no") "--></urlset>", "P:/1?a&amp;<b>c"},
    {"<urlset>" URL("/1?a=1&b=2&c;d&") URL("/\x01two <3") URL("<![CDATA[/3") "</urlset>",
     "P:/1?a=1&b=2&c;d& P:/two <3 P:/3"},
    {"<urlset><url><i:image><i:loc>/i</i:loc></i:image><loc>/1</loc><xhtml:link rel='alternate' "
     "href='/de?a&b'/>"
     "<video:video><video:title>/no</video:title><video:content_loc>/v</video:content_loc></video:video></"
     "url></urlset>",
     "E:/i P:/1 P:/de?a&b E:/v"},
    {"<?xml version='1.0' encoding='windows-1251'?><urlset>" URL("/\xff") "</urlset>", "P:/\xd1\x8f"},
    {"<?xml version='1.0' encoding='UTF-16'?><urlset><x>\xff</x>" URL("/\xc3\xa9") "</urlset>",
     "P:/\xc3\xa9"},
    {"<!DOCTYPE urlset [<!ENTITY a 'http://a'><!ENTITY b SYSTEM 'other.xml'>]><urlset>" URL(
         "&a;/&b;1") "</urlset>",
     "P:http://a/1"},
    {"<rss><channel><link>/</link><atom:link rel='self' href='/no'/><atom:link rel='next' href='/2'/>"
     "<image><url>/logo</url></image><item><link>/a</link><guid isPermaLink='false'>http://a/no</guid>"
     "<enclosure "
     "url='/a.mp3'/></item><item><guid>http://a/b</guid></item><item><guid>17</guid></item></channel></rss>",
     "P:/ P:/2 E:/logo P:/a P:/a.mp3 P:http://a/b"},
    {"<feed xml:base='/x/'><id>http://a/no</id><entry xml:base='y/'><link href='1'/><link rel='edit' "
     "href='no'/></entry>"
     "<entry><link rel='enclosure' href='2'/></entry></feed>",
     "P:1@http://a/x/y/ P:2@http://a/x/"},
    {"<feed><link rel='previous' href='/1'/><link rel='http://www.iana.org/assignments/relation/next' "
     "href='/2'/>"
     "<entry><link rel='related' href='/3'/><link rel='replies' href='/4'/>"
     "<content type='xhtml'><div><a href='/5'><img src='/6'/></a></div></content></entry></feed>",
     "P:/1 P:/2 P:/3 P:/4 P:/5 E:/6"},
    {"<rss><item><comments>http://a/1</comments><slash:comments>7</slash:comments></item></rss>",
     "P:http://a/1"},
    {"<html><link href='/no'/></html>", ""},
    {"\xef\xbb\xbfhttp://a/1\r\n\r\n  HTTPS://a/2?b&amp;c \rhttp://a/3",
     "P:http://a/1 P:HTTPS://a/2?b&amp;c P:http://a/3"},
};

TEST_ROWS(reads_every_format, COUNT_OF(whole))
{
    expect_links(str_of(whole[_i].text), whole[_i].links, SITEMAP_WHOLE);
}

static const struct document damaged[] = {
    {"# pages\nhttp://a/1\nftp://a/no\nhttp://a/2\n", "P:http://a/1 P:http://a/2"},
    {"<urlset>" URL("/1") "<url><loc>/cu", "P:/1"},
    {"<urlset><url><loc>/1</url><url><loc>/2</lo></url>" URL("/3") "</urlset>", "P:/1 P:/2 P:/3"},
    {"<urlset xmlns=bare><url a='1' a='2'><loc>/1</loc></url>" URL("/2") "</urlset>", "P:/1 P:/2"},
    {"Warning: x<br>\n<?xml version='1.0'?><urlset>" URL("/1") "</urlset>junk", "P:/1"},
    {"<urlset>" URL("/1") "</urlset><urlset>" URL("/2") "</urlset>", "P:/1 P:/2"},
    {"<rss><item><description>a<br>b<img "
     "src=c></description><link>/1</link></item><item><link>/2</link></item></rss>",
     "P:/1 P:/2"},
    {"<feed><entry xml:base='/x/'><p></entry><entry><link href='1'/></entry></feed>", "P:1"},
    {"<!DOCTYPE a [<!ENTITY a '&b;'><!ENTITY b '&a;'>]><urlset>" URL("&a;") URL("/1") "</urlset>", "P:/1"},
    {"<!DOCTYPE a [<!ATTLIST link href CDATA '/no'>]><feed><link/><link href='/1'/></feed>", "P:/1"},
};

TEST_ROWS(goes_on_after_damage, COUNT_OF(damaged))
{
    expect_links(str_of(damaged[_i].text), damaged[_i].links, SITEMAP_DAMAGED);
}

TEST(reads_utf16)
{
    struct buf text = {0};
    buf_add(&text, STR("\xff\xfe"));
    for (const char *c = "<urlset>" URL("/1") "</urlset>"; *c; c++)
        buf_add(&text, (struct str){(char[]){*c, 0}, 2});
    ck_assert_int_eq(sitemap_sniff(buf_str(&text)), SITEMAP_URLSET);
    expect_links(buf_str(&text), "P:/1", SITEMAP_WHOLE);
    buf_free(&text);
}

static void repeat(struct buf *text, const char *piece, size_t times)
{
    while (times--)
        buf_add(text, str_of(piece));
}

TEST(entities_cannot_blow_up)
{
    struct buf text = {0};
    buf_add(&text, STR("<!DOCTYPE urlset [<!ENTITY e0 'aaaaaaaaaaaaaaaa'>"));
    for (int i = 0; i < 60; i++)
        buf_printf(&text, "<!ENTITY e%d '&e%d;&e%d;'>", i + 1, i, i);
    buf_add(&text, STR("]><urlset>" URL("/1") URL("&e60;") "<a b='&e60;'/>" URL("/2") "</urlset>"));
    expect_links(buf_str(&text), "P:/1 P:/2", SITEMAP_DAMAGED);

    text.len = 0;
    buf_add(&text, STR("<!DOCTYPE urlset ["));
    for (int i = 0; i < 50000; i++)
        buf_printf(&text, "<!ENTITY e%d '&e%d;'>", i, i + 1);
    buf_add(&text, STR("]><urlset><a>&e0;</a>" URL("/1") "</urlset>"));
    expect_links(buf_str(&text), "P:/1", SITEMAP_DAMAGED);
    buf_free(&text);
}

static const struct {
    const char *start, *piece;
    size_t times;
    const char *end, *links;
    enum sitemap_result result;
} excesses[] = {
    {"<urlset>", "<a>", SITEMAP_MAX_DEPTH, URL("/1"), "", SITEMAP_OVER_LIMIT},
    {"<urlset>", "<url>", 500000, URL("/1"), "P:/1", SITEMAP_DAMAGED},
    {"<urlset><a b='", "x", MIB, "'/>" URL("/1") "</urlset>", "P:/1", SITEMAP_DAMAGED},
    {"<urlset><url><loc>", "x", MIB, "</loc></url>" URL("/1") "</urlset>", "P:/1", SITEMAP_DAMAGED},
    {"<urlset><!--", "x", MIB, "-->" URL("/1") "</urlset>", "P:/1", SITEMAP_WHOLE},
    {"", " ", MIB, "<urlset>" URL("/1") "</urlset>", "P:/1", SITEMAP_WHOLE},
    {"http://a/", "x", MIB, "\nhttp://a/1", "P:http://a/1", SITEMAP_DAMAGED},
};

TEST_ROWS(bounds_nesting_and_length, COUNT_OF(excesses))
{
    struct buf text = {0};
    buf_add(&text, str_of(excesses[_i].start));
    repeat(&text, excesses[_i].piece, excesses[_i].times);
    buf_add(&text, str_of(excesses[_i].end));
    expect_links(buf_str(&text), excesses[_i].links, excesses[_i].result);
    buf_free(&text);
}

static bool count_down(void *left, const struct sitemap_link *link)
{
    return link->url.len && --*(size_t *)left > 0;
}

TEST(reads_ten_times_the_usual_size_until_told_to_stop)
{
    size_t left = 500000;
    struct sitemap *sitemap = sitemap_begin(&home, count_down, &left);
    struct sink sink = sitemap_sink(sitemap);
    sink_write(sink, STR("<urlset>"));
    while (sink_write(sink, STR(URL("http://a/page"))))
        continue;
    ck_assert_int_eq(sitemap_end(sitemap), SITEMAP_STOPPED);
    ck_assert_uint_eq(left, 0);
}

TEST(ends_at_the_most_urls)
{
    struct buf lines = {0};
    repeat(&lines, "http://a\n", 1000);
    size_t left = SITEMAP_MAX_URLS + 1;
    struct sitemap *sitemap = sitemap_begin(&home, count_down, &left);
    while (sitemap_feed(sitemap, buf_str(&lines)))
        continue;
    ck_assert_int_eq(sitemap_end(sitemap), SITEMAP_OVER_LIMIT);
    ck_assert_uint_eq(left, 1);
    buf_free(&lines);
}

TEST(ends_at_the_most_bytes)
{
    struct str text = STR("<urlset>" URL("/1") URL("/2") "</urlset>");
    struct sitemap_source source = {.url = home.url, .max_size = text.len};
    struct buf list = {0};
    ck_assert_int_eq(sitemap_read(&source, text, list_link, &list), SITEMAP_WHOLE);

    struct str line = STR("http://a/1\n");
    size_t left = SIZE_MAX, lines = 0;
    source.max_size = 10000 * line.len;
    struct sitemap *sitemap = sitemap_begin(&source, count_down, &left);
    while (sitemap_feed(sitemap, line))
        lines++;
    ck_assert_int_eq(sitemap_end(sitemap), SITEMAP_OVER_LIMIT);
    ck_assert_uint_eq(lines, 10000);
    ck_assert_uint_eq(SIZE_MAX - left, lines);
    buf_free(&list);
}

TEST_ROWS(where_the_input_is_split_changes_nothing, 20)
{
    unsigned seed = _i;
    struct buf text = {0}, list = {0};
    while (text.len < 50 * KIB) {
        size_t i = rand_r(&seed);
        const char *part =
            i % 2 ? whole[i / 2 % COUNT_OF(whole)].text : damaged[i / 2 % COUNT_OF(damaged)].text;
        buf_printf(&text, "%.*s", rand_r(&seed) % 1000, part);
    }
    struct sitemap *sitemap = sitemap_begin(&home, list_link, &list);
    for (size_t at = 0, len; at < text.len; at += len) {
        len = 1 + rand_r(&seed) % (1 + _i * _i * _i);
        sitemap_feed(sitemap, str_head(str_skip(buf_str(&text), at), len));
    }
    enum sitemap_result result = sitemap_end(sitemap);
    ck_assert_uint_gt(list.len--, 0);
    expect_links(buf_str(&text), buf_cstr(&list), result);
    buf_free(&text);
    buf_free(&list);
}

TEST(damage_anywhere_in_a_block_costs_no_other_entry)
{
    struct buf text = {0};
    buf_add(&text, STR("<urlset>"));
    repeat(&text, "<url><a b=c><loc><![CDATA[/1]]>&amp;</loc><br></url>\n", 5000);
    size_t left = 5001;
    ck_assert_int_eq(sitemap_read(&home, buf_str(&text), count_down, &left), SITEMAP_DAMAGED);
    ck_assert_uint_eq(left, 1);
    buf_free(&text);
}

static const struct {
    const char *start;
    enum sitemap_format format;
} starts[] = {
    {"\xef\xbb\xbf <?xml version='1.0'?>\n<!-- <html> --><s:urlset", SITEMAP_URLSET},
    {"<!DOCTYPE x [<!ENTITY a 'b'>]><sitemapindex xmlns='x'>", SITEMAP_INDEX},
    {"<rss version='2.0'>", SITEMAP_FEED},
    {"<feed/>", SITEMAP_FEED},
    {"<rdf:RDF><channel>", SITEMAP_FEED},
    {"<rdf:RDF><rdf:Description>", SITEMAP_UNKNOWN},
    {"\nhttps://a/", SITEMAP_TEXT},
    {"<!DOCTYPE html><html><urlset>", SITEMAP_UNKNOWN},
    {"<feedback>", SITEMAP_UNKNOWN},
    {"<!-- <rss>", SITEMAP_UNKNOWN},
    {"", SITEMAP_UNKNOWN},
};

TEST_ROWS(sniffs_the_root, COUNT_OF(starts))
{
    ck_assert_int_eq(sitemap_sniff(str_of(starts[_i].start)), starts[_i].format);
}
