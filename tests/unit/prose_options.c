#include "tests/support/test.h"
#include "web/text/prose.h"

static const char page[] = "<title>T</title><nav>menu</nav><main><p>a <b class=x>b</b> <b class=x>c</b>"
                           "<p hidden id=h>d<ul><li><a href='/e?f&amp;g' title=@>e</a><li>f</ul></main>"
                           "<footer>foot<script>s</script></footer>";

static void read_page(struct prose *prose, const struct prose_options *options)
{
    struct url url;
    ck_assert(url_split(STR("http://a.test/"), &url));
    prose_read(prose, &(struct prose_input){.html = str_of(page), .url = &url, .options = options});
}

static struct selector *parse(const char *text)
{
    return text ? selector_parse(str_of(text), &(struct error){0}) : NULL;
}

static const struct {
    const char *select, *drop;
    bool whole;
    const char *text;
} choices[] = {
    {.text = "a b c\n\ne\nf\n"},
    {.whole = true, .text = "menu\n\na b c\n\ne\nf\n\nfoot\n"},
    {.drop = ".x, li + li", .text = "a\n\ne\n"},
    {.drop = "html", .text = ""},
    {.select = "footer, .x", .text = "b\n\nc\n\nfoot\n"},
    {.select = "main, .x", .drop = "ul", .text = "a b c\n"},
    {.select = ".x", .drop = "main", .text = ""},
    {.select = "#h, title", .text = "T\n\nd\n"},
};

TEST_ROWS(say_what_the_text_is, COUNT_OF(choices))
{
    struct prose prose = {0};
    struct prose_options options = {parse(choices[_i].select), parse(choices[_i].drop),
                                    .whole = choices[_i].whole};
    read_page(&prose, &options);
    ASSERT_STR(buf_str(&prose.text), choices[_i].text);
    ck_assert(!prose.selects_nothing);
    prose_options_free(&options);
    prose_free(&prose);
}

TEST(a_selector_that_matches_nothing_is_reported)
{
    struct prose prose = {0};
    struct prose_options options = {.select = parse("article")};
    read_page(&prose, &options);
    ck_assert(prose.selects_nothing && !prose.text.len);
    prose_options_free(&options);
    prose_free(&prose);
}

TEST(fields_come_from_the_whole_page)
{
    static const char *const fields[][2] = {
        {"a=.x", "b"},           {"b=ul", "e f"},      {"c=footer", "foot"},
        {"d=a @href", "/e?f&g"}, {"e=h1", NULL},       {"f=a@rel", NULL},
        {"g=a[title='@']", "e"}, {"h=p@hidden", NULL}, {"i=#h@hidden", ""},
    };
    struct prose prose = {0};
    struct prose_options options = {.drop = parse("ul")};
    struct error error;
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        ck_assert(prose_options_add_field(&options, str_of(fields[i][0]), &error));
    ck_assert(!prose_options_add_field(&options, STR("a=p"), &error));
    ck_assert(!prose_options_add_field(&options, STR("a[b=c]"), &error));
    read_page(&prose, &options);
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        ck_assert_int_eq(!prose.fields[i].ptr, !fields[i][1]);
        ASSERT_STR(prose.fields[i], fields[i][1]);
    }
    prose_options_free(&options);
    prose_free(&prose);
}
