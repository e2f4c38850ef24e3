#include "web/html/quoted_html.h"

#include "tests/support/scratch.h"
#include "tests/support/test.h"

static const struct {
    enum quoted_html_in format;
    const char *file, *emptied; /* NULL if nothing changes */
} files[] = {
    {QUOTED_HTML_IN_JSON, "[\"<p id=\\\"x7\\\" data-k=\\\"a>b\\\">Hi=\\\"1\\\"\"]",
     "[\"<p id=\\\"\\\" data-k=\\\"\\\">Hi=\\\"1\\\"\"]"},
    {QUOTED_HTML_IN_JSON, "\"\\u003Ca href=\\u0022/a\\u0022 id=\\u0022x\\u0022\\u003E\"",
     "\"\\u003Ca href=\\u0022/a\\u0022 id=\\u0022\\u0022\\u003E\""},
    {QUOTED_HTML_IN_JSON, "\"if (a<b) c=\\\"d\\\"; 1 < e=\\\"f\\\"\"", NULL},
    {QUOTED_HTML_IN_JSON, "[\"<p id=\\\"never closed\\\\\",\"next \\\" string\"]", NULL},
    {QUOTED_HTML_IN_XML, "<a k=\"1\">&lt;p id=\"x\" b=&quot;y&quot;&gt;c=\"2\"</a>",
     "<a k=\"1\">&lt;p id=\"\" b=&quot;&quot;&gt;c=\"2\"</a>"},
    {QUOTED_HTML_IN_XML, "<a>&lt;p id=\"x</a><b k=\"1\"/>&lt;", NULL},
};

TEST_ROWS(empties_only_the_attributes_of_quoted_tags, COUNT_OF(files))
{
    struct buf out = {0};
    quoted_html_empty_attributes(&out, str_of(files[_i].file), files[_i].format);
    ASSERT_STR(scratch_take(&out), files[_i].emptied ? files[_i].emptied : files[_i].file);
}
