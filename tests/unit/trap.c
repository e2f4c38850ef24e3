#include "frontier/trap.h"

#include "tests/support/mix.h"
#include "tests/support/test.h"

static const struct {
    const char *path;
    bool trap;
} paths[] = {
    {"", false},
    {"/", false},
    {"/a/a/a/", false},
    {"/a/a/a/a", true},
    {"/a/a/a/a.html", false},
    {"/x/a/b/a/b/a/b/a/b/y", true},
    {"/x/a/b/a/b/a/b/a/y", false},
    {"/en/a/en/b/en/c/en/d/en", false},
    {"/a/////b", true},
};

TEST_ROWS(needs_four_in_a_row, COUNT_OF(paths))
{
    ck_assert_int_eq(trap_in_path(str_of(paths[_i].path)), paths[_i].trap);
}

static const struct {
    const char *query;
    bool trap;
} queries[] = {
    {"p=1&l=a&l=a&l=a&l=a&l=a&l=a&l=a", false},  {"p=1&l=a&l=a&l=a&l=a&l=a&l=a&l=a&l=a", true},
    {"a&b&a&b&a&b&a&b&a&b&a&b&a&b&a&b&c", true}, {"a=1&&&&&&&&&&b=2", false},
    {"next=%2Fa%3Fn%3D%2525252F", false},        {"next=%2Fa%3Fn%3D%252525252F", true},
};

TEST_ROWS(a_query_may_grow_too, COUNT_OF(queries))
{
    ck_assert_int_eq(trap_in_query(str_of(queries[_i].query)), queries[_i].trap);
}

/* For segments of one letter. */
static bool plainly_repeats(struct str path)
{
    for (; path.len; path = str_skip(path, 2))
        for (size_t run = 2; 4 * run <= path.len; run += 2)
            if (memcmp(path.ptr, path.ptr + run, 3 * run) == 0)
                return true;
    return false;
}

TEST(agrees_with_a_plain_search)
{
    static const char *const pieces[] = {"/a/b", "/b/a", "/c", "/a/b/c"};
    struct buf path = {0};
    uint64_t seed = 0;
    for (int round = 0; round < 3000; round++) {
        path.len = 0;
        mix_pieces(&path, &seed, pieces, COUNT_OF(pieces), 50);
        ck_assert_msg(trap_in_path(buf_str(&path)) == plainly_repeats(buf_str(&path)), "%s", buf_cstr(&path));
    }
    buf_free(&path);
}

/* The Thue-Morse sequence is full of doubles, but has nothing three times in a row. */
TEST(passes_a_huge_path_of_near_repeats)
{
    struct buf path = {0};
    for (unsigned i = 0; i < 200000; i++)
        buf_add(&path, __builtin_parity(i) ? STR("/a") : STR("/b"));
    ck_assert(!trap_in_path(buf_str(&path)));
    mix_repeat(&path, "/x/y/z", 4);
    ck_assert(trap_in_path(buf_str(&path)));
    buf_free(&path);
}
