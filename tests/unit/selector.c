#include "web/html/selector.h"

#include "base/buf.h"
#include "tests/support/test.h"

static const char page[] = "<html lang=en-GB n=H><meta name=a n=M><body class=home n=B>"
                           "<div id=top class='a md:b' n=1><p n=2>x</p> <x-y n=3></x-y><p class=a title='A "
                           "&amp; b' n=4><b n=5></b></div>"
                           "<table id=1x n=6><tr n=7><td n=8><td n=9></table><template><p n=T></template>";

static bool note_match(void *context, struct tree_node *element)
{
    buf_add(context, tree_attribute(element, STR("n")));
    return true;
}

/* A selector, and the `n` of each element that it matches. */
static const char *const matches[][2] = {
    {"P", "24"},
    {"x-y, .a", "134"},
    {" div.a#top ", "1"},
    {".md\\:b, #\\31 x", "16"},
    {"div *", "2345"},
    {"div>b", ""},
    {"html > body > div:nth-child(1) > p:nth-child(3) > b", "5"},
    {"head > meta, body.home, :root", "HMB"},
    {"table > tbody > tr > td:last-child", "9"},
    {"p + *", "3"},
    {"p ~ *", "34"},
    {"[title]", "4"},
    {"[title='A & b']", "4"},
    {"[title='a & b']", ""},
    {"[ title = \"a & B\" i ]", "4"},
    {"[title^=A][title$=b][title*='&'][title~=b]", "4"},
    {"[title^=''], [title*='']", ""},
    {"[lang|=en]", "H"},
    {"div > :not(p)", "3"},
    {"p:not(.a, .b)", "2"},
    {"[n]:not(div *, table *):not(:not([id]))", "16"},
    {":is(div, tr) > :where(p, td):first-child", "28"},
    {"div > :nth-child(odd)", "24"},
    {"div > :nth-child(even)", "3"},
    {"div > :nth-child( -n + 2 )", "23"},
    {"div > :nth-child(3n-1)", "3"},
    {"div > :nth-child(n+2)", "34"},
    {"div > :nth-last-child(3)", "2"},
    {"p:nth-of-type(2)", "4"},
    {"div :only-of-type", "35"},
    {"div :only-child", "5"},
    {"div :empty", "35"},
};

TEST_ROWS(matches_as_a_browser_does, COUNT_OF(matches))
{
    struct arena arena = {0};
    struct buf found = {0};
    struct error error;
    struct tree tree = tree_parse(&arena, str_of(page), HTML_SYNTAX_HTML);
    struct selector *selector = selector_parse(str_of(matches[_i][0]), &error);
    ck_assert_msg(selector, "%s", error.text);
    selector_each(selector, &tree, note_match, &found);
    ASSERT_STR(buf_str(&found), matches[_i][1]);
    selector_free(selector);
    buf_free(&found);
    arena_free(&arena);
}

static const char *const refusals[][2] = {
    {"", "a selector such as p, .class or #id is missing at the end"},
    {"a,", "missing at the end"},
    {"a >> b", "at \"> b\""},
    {"//div", "at \"//div\""},
    {"a:hover", "\":hover\" is not supported"},
    {"a:has(b)", "\":has()\" is not supported"},
    {"p::first-line", "\"::first-line\" is not supported"},
    {"svg|a", "expected the end at \"|a\""},
    {"[a=/b]", "expected a value in quotes"},
    {"[a='b]", "the closing quote is missing"},
    {"[a!=b]", "expected \"]\""},
    {":nth-child(x)", "a position such as"},
    {":nth-child(2 of p)", "expected \")\" at \"of p)\""},
    {":not(a", "\")\" is missing"},
};

TEST_ROWS(says_what_it_cannot_read, COUNT_OF(refusals))
{
    struct error error;
    ck_assert_ptr_null(selector_parse(str_of(refusals[_i][0]), &error));
    ASSERT_CONTAINS(str_of(error.text), refusals[_i][1]);
}

static void repeat(struct buf *out, const char *piece, size_t count)
{
    while (count--)
        buf_add(out, str_of(piece));
}

TEST(refuses_what_is_too_large)
{
    struct buf text = {0};
    struct error error;
    repeat(&text, "a ", SELECTOR_MAX_COMPOUNDS + 1);
    ck_assert_ptr_null(selector_parse(buf_str(&text), &error));
    ASSERT_CONTAINS(str_of(error.text), "more than 256 parts");
    text.len = 0;
    repeat(&text, ":not(", 100000);
    ck_assert_ptr_null(selector_parse(buf_str(&text), &error));
    ASSERT_CONTAINS(str_of(error.text), "nested");
    buf_free(&text);
}

/* A matcher that backtracks would never finish this. */
TEST(does_not_backtrack)
{
    struct buf html = {0}, text = {0};
    struct arena arena = {0};
    repeat(&html, "<div>", 200);
    repeat(&text, "p ", 1);
    repeat(&text, "div ", 100);
    struct tree tree = tree_parse(&arena, buf_str(&html), HTML_SYNTAX_HTML);
    struct selector *selector = selector_parse(buf_str(&text), &(struct error){0});
    ck_assert_ptr_null(selector_first(selector, &tree));
    selector_free(selector);
    buf_free(&html);
    buf_free(&text);
    arena_free(&arena);
}
