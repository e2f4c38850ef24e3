#include "base/diff.h"

#include <stdlib.h>

#include "tests/support/test.h"

static struct str letters_as_lines(struct buf *out, const char *letters)
{
    for (; *letters; letters++)
        buf_printf(out, "%c\n", *letters);
    return buf_str(out);
}

static const char *const diffs[][3] = {
    {"", "", ""},
    {"aab", "aab", ""},
    {"", "a", "@@ -0,0 +1,1 @@\n+a\n"},
    {"a", "", "@@ -1,1 +0,0 @@\n-a\n"},
    {"abcdefghi", "abcdXfghi", "@@ -2,7 +2,7 @@\n b\n c\n d\n-e\n+X\n f\n g\n h\n"},
    {"abc", "bca", "@@ -1,3 +1,3 @@\n-a\n b\n c\n+a\n"},
    {"aaa", "aaaa", "@@ -1,3 +1,4 @@\n a\n a\n a\n+a\n"},
    {"XabcdefY", "abcdef", "@@ -1,8 +1,6 @@\n-X\n a\n b\n c\n d\n e\n f\n-Y\n"},
    {"XabcdefgY", "abcdefg", "@@ -1,4 +1,3 @@\n-X\n a\n b\n c\n@@ -6,4 +5,3 @@\n e\n f\n g\n-Y\n"},
};

TEST_ROWS(writes_hunks_as_diff_does, COUNT_OF(diffs))
{
    struct buf old = {0}, new = {0}, out = {0};
    diff_write(&out, letters_as_lines(&old, diffs[_i][0]), letters_as_lines(&new, diffs[_i][1]));
    ASSERT_STR(buf_str(&out), diffs[_i][2]);
    buf_free(&old);
    buf_free(&new);
    buf_free(&out);
}

/* Applies a diff of lines that are one letter each. */
static void patch(struct buf *out, struct str old, struct str diff)
{
    size_t done = 0;
    while (diff.len) {
        struct str line = str_cut(&diff, '\n');
        if (line.ptr[0] == '@') {
            size_t start = strtoul(line.ptr + sizeof "@@ -" - 1, NULL, 10);
            for (; done + 1 < start; done++)
                buf_add(out, str_head(str_skip(old, 2 * done), 2));
            continue;
        }
        if (line.ptr[0] != '+')
            ck_assert_int_eq(old.ptr[2 * done++], line.ptr[1]);
        if (line.ptr[0] != '-')
            buf_printf(out, "%c\n", line.ptr[1]);
    }
    buf_add(out, str_skip(old, 2 * done));
}

TEST(turns_the_old_text_into_the_new)
{
    struct buf old = {0}, new = {0}, diff = {0}, patched = {0};
    unsigned seed = 1;
    for (int round = 0; round < 300; round++) {
        old.len = new.len = diff.len = patched.len = 0;
        for (int i = 0; i < 40; i++) {
            int letter = 'a' + rand_r(&seed) % (2 + round % 25), fate = rand_r(&seed) % 12;
            if (fate != 0)
                buf_printf(&old, "%c\n", letter);
            if (fate != 1)
                buf_printf(&new, "%c\n", letter);
        }
        diff_write(&diff, buf_str(&old), buf_str(&new));
        patch(&patched, buf_str(&old), buf_str(&diff));
        ASSERT_STR(buf_str(&patched), buf_cstr(&new));
    }
    buf_free(&old);
    buf_free(&new);
    buf_free(&diff);
    buf_free(&patched);
}
