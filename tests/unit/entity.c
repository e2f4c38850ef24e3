/* Character references. */
#include "web/html/entity.h"

#include "base/utf8.h"
#include "tests/support/test.h"

static const struct {
    const char *written, *in_text, *in_attribute;
} references[] = {
    {"a&amp;b&lt;&AMP;", "a&b<&", "a&b<&"},
    {"&amp;amp;", "&amp;", "&amp;"},
    {"&copy=1&copy2&copy &copy", "©=1©2© ©", "&copy=1&copy2© ©"},
    {"&notin;&notit;", "∉¬it;", "∉&notit;"},
    {"&hellip &nope; &; & &", "&hellip &nope; &; & &", "&hellip &nope; &; & &"},
    {"&#65;&#x42&#X43;&#68a", "ABCDa", "ABCDa"},
    {"&#;&#x;&#xg&#", "&#;&#x;&#xg&#", "&#;&#x;&#xg&#"},
    {"&#128;&#x9f;&#x1F600;", "€Ÿ😀", "€Ÿ😀"},
    {"&#0;&#xd800;&#x110000;&#4294967361;", "\ufffd\ufffd\ufffd\ufffd", "\ufffd\ufffd\ufffd\ufffd"},
};

TEST_ROWS(decodes, COUNT_OF(references))
{
    struct buf scratch = {0};
    struct str written = str_of(references[_i].written);
    ASSERT_STR(entity_view(&scratch, written, ENTITY_IN_TEXT), references[_i].in_text);
    ASSERT_STR(entity_view(&scratch, written, ENTITY_IN_ATTRIBUTE), references[_i].in_attribute);
    buf_free(&scratch);
}

TEST(replaces_a_nul_only_in_an_attribute)
{
    struct buf scratch = {0};
    struct str written = STR("\0a&lt;\0");
    ASSERT_STR(entity_view(&scratch, written, ENTITY_IN_ATTRIBUTE), "\ufffda<\ufffd");
    ck_assert(str_equal(entity_view(&scratch, written, ENTITY_IN_TEXT), STR("\0a<\0")));
    buf_free(&scratch);
}

TEST(finds_every_name)
{
    static const struct {
        const char *name;
        uint32_t code_points[2];
    } all[] = {
#include "web/html/entities.def"
    };
    struct buf written = {0}, scratch = {0};
    ck_assert_uint_eq(COUNT_OF(all), 2231);
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        written.len = 0;
        buf_printf(&written, "&%s", all[i].name);
        struct str text = entity_view(&scratch, buf_str(&written), ENTITY_IN_ATTRIBUTE);
        ck_assert_uint_eq(utf8_next(&text), all[i].code_points[0]);
        ck_assert_uint_eq(text.len ? utf8_next(&text) : 0, all[i].code_points[1]);
    }
    buf_free(&written);
    buf_free(&scratch);
}

TEST(copies_nothing_without_need)
{
    struct buf scratch = {0};
    struct str plain = STR("plain");
    ck_assert_ptr_eq(entity_view(&scratch, plain, ENTITY_IN_TEXT).ptr, plain.ptr);
}
