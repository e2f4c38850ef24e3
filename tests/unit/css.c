/* The URLs in style sheets. */
#include "web/links/css.h"

#include "tests/support/scratch.h"
#include "tests/support/test.h"

static const struct {
    const char *css, *urls;
} sheets[] = {
    {"a{b:url(1) URL( 2\n) url('3') Url( \"4\" )}", "1|2|3|4|"},
    {"@import '1';@IMPORT/**/\"2\" screen;@import url(3);@import url('4') supports(a:url(no));a{b:'no'}",
     "1|2|3|4|"},
    {"a{b:image-set('1' 1x, url(2) type('no'), \"3\" 2x) 'no'}", "1|2|3|"},
    {"a{b:-webkit-image-set('1' 1x);c:src('2');src:url(3) format('no'),local('no')}", "1|2|3|"},
    {"/* url(no) */a{content:'url(no)\\'url(no)';b:url(/*1*/)}/* url(no)", "/*1*/|"},
    {"a{b:myurl(no) -url(no) #url(no) 1url(no) url (no) \xc3\xa9url(no)}", ""},
    {"a{b:\\75 r\\l(1) url(a\\)\\20 b) url('c\\\r\nd\\e9\\0') url(\\\xc3\xa9)}",
     "1|a) b|cd\xc3\xa9\xef\xbf\xbd|\xc3\xa9|"},
    {"a{b:url(n o) url(n'o) url(n(o) url(n\\\no) url(n o\\) url(no) url(1)}", "1|"},
    {"a{b:url('no\n);c:url(1)}", "1|"},
    {"@namespace s url(no);@namespace 'no';@supports (a:url(no)){a{b:url(1)}}", "1|"},
    {"@-moz-document url(no){a{b:url(1)}}", "1|"},
    {"a{b:url(data:x;base64,AA==) url(1", "data:x;base64,AA==|1|"},
    {"@import '1", "1|"},
    {")))a\\", ""},
};

TEST_ROWS(finds_urls, COUNT_OF(sheets))
{
    struct buf out = {0}, scratch = {0};
    struct css css = {.rest = str_of(sheets[_i].css)};
    for (struct str url; css_next_url(&css, &url);) {
        buf_add(&out, css_unescape(&scratch, url));
        buf_add_char(&out, '|');
    }
    buf_free(&scratch);
    ASSERT_STR(scratch_take(&out), sheets[_i].urls);
}

TEST(reads_only_an_exact_charset_rule)
{
    ASSERT_STR(css_charset_label(STR("@charset \"gbk\"; a{}")), "gbk");
    ASSERT_STR(css_charset_label(STR(" @charset \"gbk\";")), "");
    ASSERT_STR(css_charset_label(STR("@charset \"gbk\"")), "");
}
