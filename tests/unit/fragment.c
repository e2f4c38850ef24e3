#include "web/html/fragment.h"

#include "base/buf.h"
#include "tests/support/test.h"

static void collect(void *names, struct str name)
{
    buf_printf(names, "[%.*s]", STR_ARG(name));
}

static const struct {
    const char *html, *names;
} pages[] = {
    {"<h1 id=here>a</h1><A NAME='old'></A>", "[here][old]"},
    {"<a id=one name=two>", "[one][two]"},
    {"<input name=q><meta name=robots><svg><a name=x id=y></a></svg>", "[y]"},
    {"<p id=first id=second><p id=''>", "[first]"},
    {"<p id='a&amp;b &eacute;'>", "[a&b é]"},
    {"<!-- <p id=a> --><script>'<p id=b>'</script><textarea><p id=c></textarea>", ""},
    {"<template id=t><p id=a><template></template><p id=b></template></template><p id=c>", "[t][c]"},
};

TEST_ROWS(offers_ids_and_names_of_anchors, COUNT_OF(pages))
{
    struct buf names = {0};
    fragment_each(str_of(pages[_i].html), HTML_SYNTAX_HTML, collect, &names);
    ASSERT_STR(buf_str(&names), pages[_i].names);
    buf_free(&names);
}

TEST(reads_past_what_closes_itself_in_xhtml)
{
    struct buf names = {0};
    fragment_each(STR("<script src='a'/><template/><p id='a'/>"), HTML_SYNTAX_XML, collect, &names);
    ASSERT_STR(buf_str(&names), "[a]");
    buf_free(&names);
}

static bool is_only_name(void *only, struct str name)
{
    return str_equal(name, *(const struct str *)only);
}

static const struct {
    const char *offered, *fragment;
    enum fragment_result result;
} searches[] = {
    {"here", "here", FRAGMENT_FOUND},
    {"here", "Here", FRAGMENT_MISSING},
    {"café", "caf%C3%A9", FRAGMENT_FOUND},
    {"a%20b", "a%20b", FRAGMENT_FOUND},
    {"a b", "a%2520b", FRAGMENT_MISSING},
    {"a b", "a+b", FRAGMENT_MISSING},
    {"x", "", FRAGMENT_FOUND},
    {"x", "TOP", FRAGMENT_FOUND},
    {"x", "t%6Fp", FRAGMENT_FOUND},
    {"x", ":~:text=any", FRAGMENT_FOUND},
    {"x", "x:~:text=any", FRAGMENT_FOUND},
    {"x", "y:~:text=any", FRAGMENT_MISSING},
    {"x", "!/inbox", FRAGMENT_UNCHECKABLE},
    {"x", "/inbox", FRAGMENT_UNCHECKABLE},
    {"/inbox", "/inbox", FRAGMENT_FOUND},
};

TEST_ROWS(finds_as_a_browser_does, COUNT_OF(searches))
{
    struct str offered = str_of(searches[_i].offered);
    ck_assert_int_eq(fragment_find(str_of(searches[_i].fragment), is_only_name, &offered),
                     searches[_i].result);
}
