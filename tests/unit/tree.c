#include "web/html/tree.h"

#include "base/buf.h"
#include "tests/support/test.h"

static void describe(struct buf *out, const struct tree_node *parent)
{
    TREE_EACH(node, parent) {
        ck_assert_ptr_eq(node->parent, parent);
        if (node->is_text) {
            buf_add(out, node->source);
            continue;
        }
        buf_printf(out, "(%.*s ", STR_ARG(html_tag_name(node->tag)));
        describe(out, node);
        buf_add_char(out, ')');
    }
}

static void assert_tree(const char *html, enum html_syntax syntax, const char *expected)
{
    struct arena arena = {0};
    struct buf out = {0};
    describe(&out, tree_parse(&arena, str_of(html), syntax).root);
    ASSERT_STR(buf_str(&out), expected);
    buf_free(&out);
    arena_free(&arena);
}

static const char *const trees[][2] = {
    {"<html><head></head><body>a&amp;b</body></html>c", "a&bc"},
    {"<title>a</title><meta> <noscript><img></noscript>b<meta>", "b(meta )"},
    {"<link><link><noscript>a<body>b", "b"},
    {"<noscript><iframe/></noscript><p>a", "(noscript (iframe ))(p a)"},
    {"<noscript>a</noscript>", "(noscript a)"},
    {"<p>a<p>b<div>c</div>", "(p a)(p b)(div c)"},
    {"a</p>b</br>c</div></span>", "a(p )b(br )c"},
    {"a<br>b<img>c<div/>d", "a(br )b(img )c(div d)"},
    {"<ul><li>a<ul><li>b<li><p>c</ul><li><b>d<li>e</ul>", "(ul (li a(ul (li b)(li (p c))))(li (b d))(li e))"},
    {"<dl><dt>a<dd>b<dd>c<dt>d</dl>", "(dl (dt a)(dd b)(dd c)(dt d))"},
    {"<h1>a<h2>b</h3>c", "(h1 a)(h2 b)c"},
    {"<select><option>a<option>b</select>c", "(select (option a)(option b))c"},
    {"<table><caption>a<td>b<th>c<tr><td>d</table>e",
     "(table (caption a)(tbody (tr (td b)(th c))(tr (td d))))e"},
    {"<table><thead><tr><td>a<tbody><tr><td>b", "(table (thead (tr (td a)))(tbody (tr (td b))))"},
    {"<table><td><table><td>a</table>b<td>c", "(table (tbody (tr (td (table (tbody (tr (td a))))b)(td c))))"},
    {"<div><table><td></div>a</table></div>", "(div (table (tbody (tr (td a)))))"},
    {"<tr><td>a</td></tr>", "a"},
    {"<b>a<p>b</b>c</p>", "(b a)(p (b b)c)"},
    {"<a>a<div><p>b</a>c</div>d", "(a a)(div (a )(p (a b)c))d"},
    {"<a>a<a>b", "(a a)(a b)"},
    {"<span><div>a</span>b</div>", "(span (div ab))"},
    {"<x-a><x-b>a</X-A>b", "( ( a))b"},
    {"<button><div>a</button>b", "(button (div a))b"},
    {"<svg><use/><g><p>a", "(svg (use )( ))(p a)"},
    {"<xmp>&amp;<b></xmp>", "(xmp &amp;<b>)"},
};

TEST_ROWS(mends_markup, COUNT_OF(trees))
{
    assert_tree(trees[_i][0], HTML_SYNTAX_HTML, trees[_i][1]);
}

TEST(lets_any_element_close_itself_in_xhtml)
{
    assert_tree("<a id='x'/><script/><p><![CDATA[&amp;]]></p>", HTML_SYNTAX_XML, "(a )(script )(p &amp;)");
}

static struct tree parse_repeated(struct arena *arena, struct str piece, size_t count)
{
    char *html = arena_alloc(arena, piece.len * count);
    for (size_t i = 0; i < count; i++)
        memcpy(html + i * piece.len, piece.ptr, piece.len);
    return tree_parse(arena, (struct str){html, piece.len * count}, HTML_SYNTAX_HTML);
}

static const char *const nestings[] = {"<div>x", "<table><td>x", "<b><div>x</b>", "<ul><li><i>x"};

TEST_ROWS(bounds_depth_and_loses_no_text, COUNT_OF(nestings))
{
    struct arena arena = {0};
    struct tree tree = parse_repeated(&arena, str_of(nestings[_i]), 5000);
    size_t texts = 0, deepest = 0;
    for (const struct tree_node *node = tree.root; node; node = tree_following(node, tree.root)) {
        size_t depth = 0;
        for (const struct tree_node *above = node; above != tree.root; above = above->parent)
            depth++;
        deepest = MAX(deepest, depth);
        texts += node->is_text;
    }
    ck_assert_uint_le(deepest, TREE_MAX_DEPTH);
    ck_assert_uint_eq(texts, 5000);
    ck_assert(!tree.truncated);
    arena_free(&arena);
}

TEST(says_when_it_stopped_short)
{
    struct arena arena = {0};
    ck_assert(parse_repeated(&arena, STR("<br>"), TREE_MAX_NODES + 1).truncated);
    ck_assert(parse_repeated(&arena, STR("</b>"), TREE_MAX_TOKENS + 1).truncated);
    ck_assert(parse_repeated(&arena, STR("sixty-four bytes of text, with no tag at all among them anywhere"),
                             TREE_MAX_INPUT / 64 + 1)
                  .truncated);
    arena_free(&arena);
}
