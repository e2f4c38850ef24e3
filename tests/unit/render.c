/* The parts of rendering that need no browser. */
#include "archive/post_query.h"
#include "renderd/choice.h"
#include "tests/support/scripted.h"
#include "web/html/scripts.h"
#include "web/http/graphql.h"
#include "web/url/url_variant.h"

static const struct {
    const char *html;
    bool is_shell;
} shells[] = {
    {"<div id=app></div><script src=app.js></script>", true},
    {"<script type=module>go()</script><noscript>" PROSE "</noscript>", true},
    {"<title>" PROSE "</title><style>" PROSE "</style><script>/*" PROSE "*/</script>", true},
    {"<header><nav>" PROSE "</nav>" PROSE "</header><script>go()</script><footer>" PROSE "</footer>", true},
    {"<header><nav></nav></header><script>go()</script>" PROSE "<footer></footer>", false},
    {"<script>go()</script>" PROSE, false},
    {"<script>go()</script>日本語の文章には単語の間に空白がないので文字を一つずつ数えることにしています",
     false},
    {"<p>Short, with no script.", false},
    {"<script type=application/ld+json>{}</script>", false},
    {"<!-- <script>go()</script> -->", false},
};

TEST_ROWS(tells_a_shell, COUNT_OF(shells))
{
    ck_assert(scripts_is_shell(str_of(shells[_i].html), HTML_SYNTAX_HTML) == shells[_i].is_shell);
}

static const struct {
    const char *first, *second;
    bool is_same;
} scripts[] = {
    {"<script src=../js/a.js?v=1></script>", "<script src=js/a.js?v=2></script>", true},
    {"<script>show('Ada', 1)</script>", "<script>show(\"it's \\\" Bob\", 22)</script>", true},
    {"<script>push(1)</script><script>push(2)</script>", "<script>push(3)</script>", true},
    {"<script src=a.js></script>", "<script src=a.js></script><script src=b.js></script>", false},
    {"<script>show()</script>", "<script>load()</script>", false},
    {"<body onload=show()>", "<body>", false},
};

TEST_ROWS(pages_with_the_same_code_share_a_fingerprint, COUNT_OF(scripts))
{
    ck_assert((scripts_fingerprint(str_of(scripts[_i].first), HTML_SYNTAX_HTML) ==
               scripts_fingerprint(str_of(scripts[_i].second), HTML_SYNTAX_HTML)) == scripts[_i].is_same);
}

TEST(words_count_the_same_however_they_are_escaped)
{
    struct str source =
        STR("<p>&quot;one&quot; &#39;two&#39; &#8220;three&#8221; &#8212; &nbsp; &eacute;t&eacute; &gt;&gt;");
    struct str dom = STR("<p>\"one\" 'two' “three” — \xc2\xa0 été &gt;&gt;");
    ck_assert_uint_eq(scripts_count_words(source, HTML_SYNTAX_HTML, SIZE_MAX), 4);
    ck_assert_uint_eq(scripts_count_words(dom, HTML_SYNTAX_HTML, SIZE_MAX), 4);
}

TEST(samples_grow_rarer_until_one_gains)
{
    struct group_row group = {0};
    struct buf samples = {0};
    for (int page = 1; page <= 300; page++)
        if (choice_by_group(&group, 1) == RENDERING_SAMPLE)
            buf_printf(&samples, "%d ", page);
    ASSERT_STR(scratch_take(&samples), "1 4 16 64 256 ");
    ck_assert(choice_by_group(&group, 2) == RENDERING_SAMPLE);
    group.gains = true;
    ck_assert(choice_by_group(&group, 2) == RENDERING_GROUP_GAINS);
}

static const struct {
    const char *added;
    bool is_gain;
} gains[] = {
    {"<a href=/new></a>", true},
    {"<a href=#/route></a>", true},
    {"one two three four five six seven eight nine ten", true},
    {"one two three four five six seven eight nine &gt;&gt; | -", false},
    {"<a href=/old#part></a><a href=#top></a><a href=http://other.test/></a><img src=/new.png>", false},
};

TEST_ROWS(a_gain_is_a_link_on_the_site_or_ten_words, COUNT_OF(gains))
{
    static struct document page, rendered;
    struct url url;
    url_split(STR("http://a.test/"), &url);
    struct document_input input = {&url, DOCUMENT_HTML_HEAD, .body = STR(PROSE "<a href=old></a>")};
    document_open(&page, &input);
    input.body = str_of(scratch_printf("%s%s", input.body.ptr, gains[_i].added));
    document_open(&rendered, &input);
    ck_assert(choice_has_gained(&page, &rendered) == gains[_i].is_gain);
}

static const char *const routes[][2] = {
    {"#/guide", "#/guide"},
    {"x#!b c", "#!b%20c"},
    {"#/guide?id=part", "#/guide"},
    {"#/list?a=1&id=b&page=3#top", "#/list?a=1&page=3"},
    {"#/list?a=1&&id=", "#/list?a=1"},
    {"#/guide?id=_1-setup", "#/guide"},
    {"#/guide?id=facade", "#/guide"},
    {"#/detail?id=2", "#/detail?id=2"},
    {"#/?id=f47ac10b-58cc-4372-a567-0e02b2c3d479", "#/?id=f47ac10b-58cc-4372-a567-0e02b2c3d479"},
    {"#/?id=intro", ""},
    {"#!/", ""},
    {"#section", ""},
    {"/plain", ""},
};

TEST_ROWS(finds_the_hash_route_of_a_link, COUNT_OF(routes))
{
    struct buf text = {0};
    struct url url;
    url_split(STR("http://a.test/app"), &url);
    ck_assert(url_add_route(&text, &url, str_of(routes[_i][0]), &url) == (*routes[_i][1] != '\0'));
    ASSERT_STR(url_variant(&url), routes[_i][1]);
    struct url plain = url_without_variant(&url);
    ASSERT_STR(url_path(&plain), "/app");
    ASSERT_STR(url_query(&plain), "");
    buf_free(&text);
}

static const struct {
    const char *body;
    bool only_reads;
} posts[] = {
    {"{\"query\": \"{ a { b } }\"}", true},
    {"{\"query\": \"# mutation\\nquery Q($a: In = {b: 1}) @c { mutation(d: \\\"} mutation {\\\") } fragment "
     "F on T { e }\"}",
     true},
    {"[{\"query\": \"{a}\"}, {\"query\": \"query {b}\"}]", true},
    {"[{\"query\": \"{a}\"}, {\"query\": \"mutation {b}\"}]", false},
    {"{\"query\": \"query A {a} mutation B {b}\", \"operationName\": \"B\"}", false},
    {"{\"query\": \"{a(b: \\\"\\\"\\\"\\\\\\\\ \\\"\\\"\\\")} mutation {c}\"}", false},
    {"{\"query\": \"mutation {a}\", \"query\": \"{a}\"}", false},
    {"{\"query\": \"subscription {a}\"}", false},
    {"{\"query\": \"DELETE FROM users\"}", false},
    {"{\"query\": \"{a\"}", false},
    {"{\"extensions\": {\"persistedQuery\": {\"sha256Hash\": \"1f\"}}}", false},
    {"[]", false},
    {"", false},
};

TEST_ROWS(knows_a_graphql_query_from_what_may_write, COUNT_OF(posts))
{
    ck_assert(graphql_only_reads(STR("application/json"), str_of(posts[_i].body)) == posts[_i].only_reads);
}

TEST(a_posted_body_becomes_a_query)
{
    struct buf query = {0};
    ck_assert(!post_query_add(&query, STR("GET / HTTP/1.1\r\n\r\n")));
    ck_assert(post_query_add(
        &query,
        STR("POST / HTTP/1.1\r\n\r\n{\"a\": {\"b\": \"x {y}\"}, \"b\": [2, null, \"\"], \"c\": true}")));
    ASSERT_STR(scratch_take(&query), "b=x+%7By%7D&b.2_=2&b.3_=null&c=true");
}
