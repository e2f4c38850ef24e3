/* The tokenizer: by example, against gumbo on generated markup, and with vectors against without. */
#include "web/html/html.h"

#include <stdlib.h>

#include "tests/support/markup.h"
#include "tests/support/scratch.h"
#include "tests/support/test.h"

/* <name attribute=value>, with "/" if it is empty and a prefix if it is foreign; [text]; {literal text}. */
static void describe(struct buf *out, const struct html_token *token)
{
    static const char *const prefixes[] = {"", "svg:", "math:"};
    struct html_attribute attribute;
    if (token->type == HTML_TOKEN_TEXT) {
        buf_printf(out, token->literal ? "{%.*s}" : "[%.*s]", STR_ARG(token->text));
        return;
    }
    buf_printf(out, "<%s%.*s",
               token->type == HTML_TOKEN_END           ? "/"
               : token->type == HTML_TOKEN_INSTRUCTION ? "?"
                                                       : prefixes[token->space],
               STR_ARG(token->name));
    for (struct str rest = token->attributes; html_next_attribute(&rest, &attribute);)
        buf_printf(out, " %.*s=%.*s", STR_ARG(attribute.name), STR_ARG(attribute.value));
    buf_add(out, token->empty ? STR(" />") : STR(">"));
}

struct example {
    const char *markup, *tokens;
};

static void check(struct example example, enum html_syntax syntax)
{
    struct buf out = {0};
    struct html html;
    struct html_token token;
    for (html_start(&html, str_of(example.markup), syntax); html_next(&html, &token);)
        describe(&out, &token);
    ASSERT_STR(scratch_take(&out), example.tokens);
}

static const struct example html_examples[] = {
    {"", ""},
    {"a < b <1 <P>c</P >d<", "[a < b <1 ]<P>[c]</P>[d<]"},
    {"<a b c = 'd>'e=\"f\"/g =h=\"i j/>", "<a b= c=d> e=f g=h=\"i j=>"},
    {"<a =b c=/><br><div/>", "<a =b= c=/><br /><div>"},
    {"a<b c='d>", "[a]"},
    {"<!DOCTYPE html>a<!-->b<!--->c<!-- > --!>d<!--!>-->e<?x>f</ x>g</>h</", "[a][b][c][d][e][f][g][h</]"},
    {"<![CDATA[>a]]>", "[a]]>]"},
    {"<title><b>&amp;</titles></TITLE><style><!--</style>",
     "<title>[<b>&amp;</titles>]</TITLE><style>{<!--}</style>"},
    {"<script/><b></script/>", "<script>{<b>}</script>"},
    {"<script><!--<script></script>--></script>", "<script>{<!--<script></script>-->}</script>"},
    {"<script><!--><script></script>a", "<script>{<!--><script>}</script>[a]"},
    {"<script><!--</script>a", "<script>{<!--}</script>[a]"},
    {"<plaintext></plaintext>", "<plaintext>{</plaintext>}"},
    {"<svg><style><g/></style><![CDATA[<a>]]></svg><g/>",
     "<svg:svg><svg:style><svg:g /></style>{<a>}</svg><g>"},
    {"<svg/><a>", "<svg:svg /><a>"},
    {"<svg><a><title><a></a><xmp><g></xmp></title><g>",
     "<svg:svg><svg:a><svg:title><a></a><xmp>{<g>}</xmp></title><svg:g>"},
    {"<svg><font><font size=1><g>", "<svg:svg><svg:font><font size=1><g>"},
    {"<div><svg></path><g></div><g>", "<div><svg:svg></path><svg:g></div><g>"},
    {"<x-y><svg><g></x-y><g>", "<x-y><svg:svg><svg:g></x-y><g>"},
    {"<b></b><!--<b>--><g/><svg></b></g><g>", "<b></b><g><svg:svg></b></g><svg:g>"},
    {"<h1><script>'</h1>'</script><svg></h2><g>", "<h1><script>{'</h1>'}</script><svg:svg></h2><g>"},
    {"<table><td><svg></tr><g>", "<table><td><svg:svg></tr><g>"},
    {"<math><mi><mglyph/><a></a></mi><annotation-xml><svg>",
     "<math:math><math:mi><math:mglyph /><a></a></mi><math:annotation-xml><svg:svg>"},
};

TEST_ROWS(tokenizes_html, COUNT_OF(html_examples))
{
    check(html_examples[_i], HTML_SYNTAX_HTML);
}

static const struct example xml_examples[] = {
    {"<?xml-stylesheet href='a>b'?><script/><br></br>", "<?xml-stylesheet href=a>b><script /><br></br>"},
    {"<style><b/><![CDATA[<&]]></style>", "<style><b />{<&}</style>"},
    {"<!DOCTYPE a [<!-- ' --><!ENTITY b ']><c>'>]><_d/>", "<_d />"},
    {"<s:svg><p/><foreignObject><p/>", "<svg:s:svg><svg:p /><svg:foreignObject><p />"},
};

TEST_ROWS(tokenizes_xml, COUNT_OF(xml_examples))
{
    check(xml_examples[_i], HTML_SYNTAX_XML);
}

TEST(knows_every_element)
{
    for (enum html_tag tag = HTML_UNKNOWN; tag < HTML_TAG_COUNT; tag++)
        ck_assert_int_eq(html_tag_find(html_tag_name(tag)), tag);
    ck_assert_int_eq(html_tag_find(STR("BlockQuote")), HTML_BLOCKQUOTE);
    ck_assert_int_eq(html_tag_find(STR("h\x11")), HTML_UNKNOWN);
}

#define PICK(seed, list) str_of((list)[(size_t)rand_r(seed) % COUNT_OF(list)])

static const char *const crumbs[] = {
    "<a href=",    "<A HREF='",  "<img src=\"", "<p class=\"", "<b id=\"",    "<div ",      "<span",
    "</a>",        "</div ",     "<area href>", "<a>",         "<base>",      " href",      " title=",
    " title=\"",   " STYLE",     "=\"",         " class=",     ">",           ">",          ">",
    "\">",         "'>",         "/>",          "\"",          "'",           "=",          " ",
    "\n",          "/",          "<",           "</",          "x",           "é",          "&amp;",
    "&copy",       "&#x41",      "&",           "<!--",        "-->",         "--!>",       "-",
    "<!",          "<?",         "<![CDATA[",   "]]>",         "<script>",    "<script ",   "</script>",
    "</SCRIPT ",   "<style>",    "</style>",    "<textarea>",  "</textarea>", "<title>",    "</title>",
    "<xmp>",       "</xmp>",     "<iframe>",    "</iframe>",   "<noembed>",   "</noembed>", "<noframes>",
    "</noframes>", "<noscript>",
};

static const char *const dull[] = {
    "<span class=\"pre\">",       "</span>", "<i id=\"a\" class=\"\">", "some words of text ",
    "<span class=\"o\">=</span>",
};

static void add_soup(struct buf *page, unsigned *seed, int dullness)
{
    for (int pieces = rand_r(seed) % 200; pieces; pieces--)
        buf_add(page, rand_r(seed) % 10 < dullness ? PICK(seed, dull) : PICK(seed, crumbs));
}

/* Elements that nest properly, since only a whole tree could tell what a stray end tag does. */
static void add_tree(struct buf *page, unsigned *seed, int depth)
{
    static const char *const parents[] = {"svg",
                                          "svg",
                                          "math",
                                          "g",
                                          "foreignObject",
                                          "desc",
                                          "mi",
                                          "annotation-xml",
                                          "annotation-xml encoding=text/html"};
    static const char *const leaves[] = {
        "<a href=1></a>",
        "<image href=2 />",
        "<![CDATA[><a href=3></a>]]>",
        "<style><a href=4></a></style>",
        "<title><a href=5></a></title>",
        "<script/><a href=6></a></script>",
        "<textarea><g></g></textarea>",
        "text",
    };
    for (int children = rand_r(seed) % 5; children; children--) {
        if (depth == 0 || rand_r(seed) % 2) {
            buf_add(page, PICK(seed, leaves));
            continue;
        }
        struct str tag = PICK(seed, parents);
        buf_printf(page, "<%.*s>", STR_ARG(tag));
        add_tree(page, seed, depth - 1);
        buf_printf(page, "</%.*s>", STR_ARG(str_head(tag, str_find_char(tag, ' '))));
    }
}

TEST(agrees_with_gumbo_on_generated_markup)
{
    struct markup_totals totals = {0};
    for (unsigned round = 0; round < 4000; round++) {
        struct buf page = {0};
        unsigned seed = round;
        buf_add(&page, STR("<body>"));
        if (round % 4)
            add_soup(&page, &seed, 0);
        else
            add_tree(&page, &seed, 5);
        markup_compare_with_gumbo(buf_str(&page), scratch_printf("seed %u", round), &totals);
        buf_free(&page);
    }
    ck_assert_uint_gt(totals.links, 1000);
}

TEST(vectors_pass_over_nothing_notable)
{
    struct buf page = {0};
    for (unsigned round = 0; round < 20000; round++) {
        unsigned seed = round;
        page.len = 0;
        add_soup(&page, &seed, (int)(round % 10));
        add_tree(&page, &seed, 2);
        add_soup(&page, &seed, 9);
        markup_compare_with_portable(buf_str(&page), scratch_printf("seed %u", round));
    }
    buf_free(&page);
}

TEST(vectors_read_attributes_of_any_length_and_number)
{
    const char *letters = "abcdefghijklmnopqrstuvwxyz";
    struct buf page = {0};
    for (int len = 0; len < 140; len++) {
        page.len = 0;
        buf_printf(&page, "<p>%*s<i", len, "");
        for (int i = 0; i < len % (2 * HTML_KEPT_ATTRIBUTES); i++)
            buf_printf(&page, " %.*s=\"%*s\"", (len + i) % 20, letters, len, i % 2 ? "><a>" : "");
        buf_printf(&page, " src=\"x\">%70s<b c=\"%*s", "", len, "");
        markup_compare_with_portable(buf_str(&page), scratch_printf("length %d", len));
    }
    buf_free(&page);
}

TEST(vectors_stop_at_every_element_that_matters)
{
    for (enum html_tag tag = HTML_A; tag < HTML_TAG_COUNT; tag++)
        for (int gap = 0; gap < 70; gap++) {
            const char *page = scratch_printf("<p>%*s<%s><i class=\"%70s><a>\"><g>%70s", gap, "",
                                              html_tag_name(tag).ptr, "", "");
            markup_compare_with_portable(str_of(page), html_tag_name(tag).ptr);
        }
}
