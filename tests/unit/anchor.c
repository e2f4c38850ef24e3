/* The text of links. */
#include "web/links/anchor.h"

#include "tests/support/test.h"
#include "web/links/document.h"

struct gathering {
    struct anchors anchors;
    struct buf texts;
};

static bool gather(void *context, const struct reference *reference)
{
    struct gathering *gathering = context;
    anchor_add_text(&gathering->anchors, reference, &gathering->texts);
    buf_add_char(&gathering->texts, '|');
    return true;
}

static struct str texts_of(const char *html)
{
    struct url url;
    struct document document = {0};
    struct gathering gathering = {0};
    url_split(STR("http://a.test/"), &url);
    document_open(&document,
                  &(struct document_input){.url = &url, .head = DOCUMENT_HTML_HEAD, .body = str_of(html)});
    anchor_begin(&gathering.anchors, document_text(&document), document_syntax(&document));
    document_links(&document, gather, &gathering);
    document_free(&document);
    return scratch_take(&gathering.texts);
}

static const char *const pages[][2] = {
    {"<a href=a> Tea\n&amp; <b>ca</b>ke </a> not this", "Tea & cake|"},
    {"<a href=a>One<a href=b>Two", "One|Two|"},
    {"<a href=a><img src=i alt=Logo>Home</a><img src=j alt='A map'>", "Logo Home||A map|"},
    {"<a title='<a>' href=a><h3>Fees</h3><p>2024<script>x()</script></a>", "Fees 2024|"},
    {"<link rel=next href=a>Text<area href=b alt=North>", "|North|"},
};

TEST_ROWS(is_what_a_reader_sees, COUNT_OF(pages))
{
    ASSERT_STR(texts_of(pages[_i][0]), pages[_i][1]);
}

TEST(is_cut_at_its_limit)
{
    ck_assert_uint_eq(texts_of(scratch_printf("<a href=a>%01000d", 1)).len, ANCHOR_MAX_TEXT + 1);
}
