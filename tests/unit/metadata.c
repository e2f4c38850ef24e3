#include "tests/support/test.h"
#include "web/metadata/date.h"
#include "web/robots/opt_out.h"
#include "web/text/prose.h"

#define LD(json) "<script type=application/ld+json>" json "</script>"

static void read_page(struct prose *prose, const char *html)
{
    struct prose_input input = {.html = str_of(html), .wants_metadata = true, .agent = STR("ringcrawl")};
    struct url url;
    ck_assert(url_split(STR("http://a.test/d/p.html"), &url));
    input.url = &url;
    prose_read(prose, &input);
}

static const struct {
    enum metadata_field field;
    const char *html, *value;
} fields[] = {
    {METADATA_HEADLINE, "<title>Tides | Harbour Trust</title>", "Tides"},
    {METADATA_HEADLINE, "<title>Trust - On tides</title><meta property=og:site_name content=Trust>",
     "On tides"},
    {METADATA_HEADLINE, "<title>On tides</title><h1>Menu</h1><h1>On <i>tides</i><a href=#a>¶</a></h1>",
     "On tides"},
    {METADATA_HEADLINE, "<title>Log: Spring tides</title><h1><a href=/>Log</a></h1><h3>Spring tides</h3>",
     "Spring tides"},
    {METADATA_HEADLINE, "<title>Cheap berths</title><h1>Moor here</h1><h2>Fees</h2>", "Moor here"},
    {METADATA_AUTHOR, "<meta name=author content='By Ann &amp; Bo'>", "Ann & Bo"},
    {METADATA_AUTHOR, "<meta property=article:author content=https://a.test/ann>", ""},
    {METADATA_AUTHOR,
     LD("{\"@graph\": [{\"@type\": \"NewsArticle\", \"author\": [{\"@id\": \"#a\"}, \"Bo\"]},"
        "{\"@id\": \"#a\", \"name\": \"Ann\"}]}") "<meta name=author content=Trust>",
     "Ann, Bo"},
    {METADATA_AUTHOR, "<h1>A</h1><p class=byline>Posted by <a href=/ann>Ann Lee</a> in <a href=/n>News</a>",
     "Ann Lee"},
    {METADATA_AUTHOR, "<h1>A</h1><p>By Ann Lee | 9 March 2024", "Ann Lee"},
    {METADATA_AUTHOR, "<h1>A</h1><p>By the way<div id=comments><b class=author>Bo</b></div>", ""},
    {METADATA_PUBLISHED, "<meta property=article:published_time content=2024-03-09T10:00:00Z>",
     "2024-03-09T10:00:00Z"},
    {METADATA_PUBLISHED, LD("{\"@type\": [\"BlogPosting\"], \"datePublished\": \"March 9, 2024\"}"),
     "2024-03-09"},
    {METADATA_PUBLISHED, "<html lang=en-GB><h1>A</h1><span class=date>9/3/2024</span>", "2024-03-09"},
    {METADATA_PUBLISHED, "<time datetime=2024-03-09>Saturday</time><h1>A</h1>", "2024-03-09"},
    {METADATA_PUBLISHED, "<h1>A</h1><div class=related><time datetime=2024-03-09></time></div>", ""},
    {METADATA_LANGUAGE, "<html lang=DE><meta property=og:locale content=en_GB>", "de"},
    {METADATA_LANGUAGE, "<html lang='{{x}}'><meta property=og:locale content=en_GB>", "en-GB"},
    {METADATA_DESCRIPTION, "<meta property=og:description content=b><meta name=Description content=' a\n b'>",
     "a b"},
    {METADATA_CANONICAL, "<base href=/e/><link rel=canonical href='q?a&amp;b#c'>", "http://a.test/e/q?a&b"},
    {METADATA_CANONICAL, "<link rel=canonical href=mailto:a@a.test>", ""},
};

TEST_ROWS(takes_each_field_from_its_best_source, COUNT_OF(fields))
{
    struct prose prose = {0};
    read_page(&prose, fields[_i].html);
    ASSERT_STR(buf_str(&prose.metadata.fields[fields[_i].field]), fields[_i].value);
    prose_free(&prose);
}

static const char *const blocks[][2] = {
    {LD("{ \"a\": 4.70,\n \"b\": \"c\nd \\\" \", }") LD("[{}, {}]") LD("[]"),
     "[{\"a\":4.70,\"b\":\"c d \\\" \"},{},{}]"},
    {LD("//<![CDATA[\n{}\n//]]>") LD("{a}") LD(""), "[{}]"},
    {"<script>{}</script>", ""},
};

TEST_ROWS(keeps_json_ld_that_is_well_formed, COUNT_OF(blocks))
{
    struct prose prose = {0};
    read_page(&prose, blocks[_i][0]);
    ASSERT_STR(buf_str(&prose.metadata.json_ld), blocks[_i][1]);
    prose_free(&prose);
}

TEST(reports_opt_outs_that_apply_to_us)
{
    struct prose prose = {0};
    read_page(&prose, "<meta name=robots content='index, NoAI'><meta name=tdm-reservation content=1>"
                      "<meta http-equiv=Content-Signal content='search=no, ai-train=no, ai-input=yes'>");
    ck_assert_uint_eq(prose.metadata.opt_out, OPT_OUT_NOAI | OPT_OUT_TDM | OPT_OUT_AI_TRAIN);
    read_page(&prose, "<meta name=otherbot content=noai><meta name=tdm-reservation content=0>"
                      "<meta name=ringcrawl content=noimageai>");
    ck_assert_uint_eq(prose.metadata.opt_out, OPT_OUT_NOIMAGEAI);
    prose_free(&prose);
}

static const char *const dates[][2] = {
    {"2024-03-09T10:20:30.123-0800", "2024-03-09T10:20:30-08:00"},
    {"2024-03-09 01:20 pm", "2024-03-09T13:20:00"},
    {"/2024/3/9/tides", "2024-03-09"},
    {"2024年3月9日", "2024-03-09"},
    {"Sat, 09 Mar 2024 10:20:30 GMT", "2024-03-09"},
    {"12 comments, Sept. 3rd, 2024", "2024-09-03"},
    {"am 9. März 2024", "2024-03-09"},
    {"9 de marzo de 2024", "2024-03-09"},
    {"9.3.2024", "2024-03-09"},
    {"3/9/2024", "2024-03-09"},
    {"13/9/2024", "2024-09-13"},
    {"2023-02-29, 0001-01-01, 1970-01-01", ""},
    {"version 1.2.3, in May 2024", ""},
};

TEST_ROWS(reads_dates, COUNT_OF(dates))
{
    struct buf date = {0};
    ck_assert_int_eq(date_find(&date, str_of(dates[_i][0]), STR("en")), dates[_i][1][0] != 0);
    ASSERT_STR(buf_str(&date), dates[_i][1]);
    buf_free(&date);
}
