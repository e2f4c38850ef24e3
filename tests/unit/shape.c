#include "frontier/junk/shape.h"

#include "conf/pattern.h"
#include "frontier/junk/label.h"
#include "frontier/junk/novelty.h"
#include "tests/support/test.h"

/* The shape of the last of these paths, each of which links to the next. */
static struct shape_guess walk(const char *paths)
{
    struct shape_guess guess = {0};
    struct url url, referrer;
    uint32_t depth = 0;
    for (struct str rest = str_of(paths); rest.len; referrer = url, depth++) {
        struct str path = str_cut(&rest, ' ');
        url_split(str_of(scratch_printf("http://a.test%.*s", STR_ARG(path))), &url);
        guess =
            shape_guess(&url, &(struct shape_source){depth ? &referrer : NULL, guess.kin, .depth = depth});
    }
    return guess;
}

static const struct {
    const char *first, *second;
    bool is_same;
} pairs[] = {
    {"/ /w?id=1", "/ /w?id=2", true},
    {"/ /docs/intro", "/ /docs/setup", true},
    {"/ /docs/intro", "/ /blog/intro", false},
    {"/w?id=tea /w?id=tea&do=edit", "/w?id=milk /w?id=milk&do=edit", true},
    {"/w?id=tea /w?id=tea&do=edit", "/w?id=tea /w?id=tea&do=show", false},
    {"/wiki/Tea /x?title=Tea&action=edit", "/wiki/A:b /x?title=A%3Ab&action=edit", true},
    {"/tea/ /tea/?reply=1", "/milk/ /milk/?reply=2", true},
    {"/wiki/Tea /wiki/Tea/print", "/wiki/Milk /wiki/Milk/print", true},
    {"/wiki/Tea /wiki/Tea/print", "/wiki/Tea /wiki/Tea/talk", false},
    {"/s /s?a=1 /s?a=1&b=2", "/s /s?c=1 /s?c=1&d=2 /s?c=1&d=2&e=3 /s?c=1&d=2&e=4", true},
};

TEST_ROWS(urls_of_one_kind_have_one_shape, COUNT_OF(pairs))
{
    ck_assert_int_eq(walk(pairs[_i].first).fine == walk(pairs[_i].second).fine, pairs[_i].is_same);
}

static const struct {
    const char *paths;
    enum shape_kind kind;
} kinds[] = {
    {"/w?id=start /w?id=list /w?id=page", SHAPE_LISTED},
    {"/c?m=1 /c?m=2 /c?m=3 /c?m=4", SHAPE_CHAIN},
    {"/c?m=1 /c?m=2 /c?m=3 /c?m=4 /c?m=4&do=edit", SHAPE_LISTED},
    {"/c/2024/05/ /c/2024/06/ /day/2024-06-01 /day/2024-06-02", SHAPE_CHAIN},
    {"/2024/05/a/ /2024/05/b/ /2024/06/c/ /2024/06/d/", SHAPE_LISTED},
    {"/p/1 /p/2 /p/3 /p/4 /p/5", SHAPE_LISTED},
    {"/s /s?f=a /s?f=a,b", SHAPE_FILTERS},
    {"/s/ /s/red/ /s/red/big/", SHAPE_FILTERS},
    {"/blog/ /blog/tea/ /blog/tea/?reply=1", SHAPE_LISTED},
};

TEST_ROWS(a_shape_feeds_itself_only_after_several_steps, COUNT_OF(kinds))
{
    ck_assert_int_eq(walk(kinds[_i].paths).kind, kinds[_i].kind);
}

static const struct {
    const char *paths, *label, *other;
} labels[] = {
    {"/a/b.c?x=1", "/a/b.c?x=1", "/a/bxc?x=1"},
    {"/w?id=a/b&do=edit /w?id=&do=edit /w?id=c&do=edit", "/w?id=*&do=edit", "/w?id=a&do=editor"},
    {"/a/1/x /a/2/x /b/2/x", "/*/*/x", "/a/1/2/x"},
    {"/s?a=1&b=2 /s?a=2&c=1 /s?c=1&d=1&e=1", "/s?**", "/s"},
    {"/s/a/b /s/a/b/c /s/b/c", "/s/*/**", "/t/a/b"},
    {"/s/a/b /s/a/c /s/a/c/d /s/a", "/s/a**", "/s/b"},
    {"/it's", "/it's", "/its"},
};

TEST_ROWS(a_label_and_its_pattern_cover_all_its_urls_and_little_else, COUNT_OF(labels))
{
    struct str label = {0};
    struct buf out = {0};
    for (struct str rest = str_of(labels[_i].paths); rest.len;)
        if (label_widen(&out, label, str_cut(&rest, ' ')))
            label = scratch_take(&out);
    ASSERT_STR(label, labels[_i].label);

    struct patterns patterns = {0};
    struct error error;
    label_add_pattern(&out, STR("http://a.test"), label);
    ck_assert(patterns_add(&patterns, scratch_take(&out), &error));
    for (struct str rest = str_of(labels[_i].paths); rest.len;) {
        struct str path = str_cut(&rest, ' ');
        ck_assert(patterns_match(&patterns, str_of(scratch_printf("http://a.test%.*s", STR_ARG(path)))));
    }
    ck_assert(!patterns_match(&patterns, str_of(scratch_printf("http://a.test%s", labels[_i].other))));
    patterns_free(&patterns);
}

static const struct {
    const char *text, *referrer;
    bool is_same, is_new;
} texts[] = {
    {"tea milk\nbread", "bread, milk, tea", true, false},
    {"tea", "bread, milk, tea", false, false},
    {"June 2024, day 17\nNo events", "May 2024\nNo events", false, false},
    {"June 2024\nConcert in town", "May 2024\nNo events", false, true},
    {"1.5 2.25 3.75 4.125", "0", false, true},
    {"\u4eca\u65e5\u306f\u5929\u6c17\u304c\u3068\u3066\u3082\u826f\u3044\u3067\u3059", "", false, true},
};

TEST_ROWS(text_is_new_by_its_words_in_any_order, COUNT_OF(texts))
{
    struct buf lines = {0};
    struct novelty novelty = novelty_compare(str_of(texts[_i].text), str_of(texts[_i].referrer), &lines);
    uint64_t worth = 0;
    for (size_t i = 0; i < novelty.line_count; i++)
        worth += ((const struct novelty_line *)(const void *)lines.ptr)[i].worth;
    ck_assert_int_eq(novelty.is_same, texts[_i].is_same);
    ck_assert_int_eq(worth >= NOVELTY_ENOUGH, texts[_i].is_new);
    buf_free(&lines);
}
