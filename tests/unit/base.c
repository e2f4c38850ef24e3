/* The small modules of common/base: str, buf, arena, spill, json, utf8 and human. */
#include <jansson.h>
#include <math.h>
#include <stdalign.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/human.h"
#include "base/json.h"
#include "base/spill.h"
#include "base/utf8.h"
#include "tests/support/test.h"

TEST(str_cuts_trims_and_finds_past_a_nul)
{
    struct str rest = STR("a\0b,, c\t");
    ck_assert(str_equal(str_cut(&rest, ','), STR("a\0b")));
    ASSERT_STR(str_cut(&rest, ','), "");
    ASSERT_STR(str_trim(str_cut(&rest, ',')), "c");
    ck_assert_uint_eq(rest.len, 0);
    ck_assert_uint_eq(str_find(STR("a\0bab"), STR("ab")), 3);
    ck_assert_uint_eq(str_find_nocase(STR("a\0bAB"), STR("aB")), 3);
    ck_assert_uint_eq(str_find_last_char(STR("a/b/c"), '/'), 3);
    ck_assert(!str_equal_nocase(STR("[@"), STR("{`")));
    ck_assert(str_compare(STR("a"), STR("a\0")) < 0 && str_compare(STR("\xff"), STR("az")) > 0);
    char small[4];
    ck_assert_str_eq(str_copy_to(small, sizeof small, STR("abcdef")), "abc");
}

TEST(str_without_a_pointer_is_empty)
{
    struct str none = str_of(NULL);
    ck_assert(str_equal(none, STR("")) && str_starts(none, none) && str_ends(STR("a"), none));
    ck_assert(str_find(none, STR("a")) == STR_NONE && str_find_last_char(none, 'a') == STR_NONE);
    ck_assert(str_trim(none).len == 0 && str_skip(none, 5).len == 0 && str_cut(&none, ',').len == 0);
}

TEST(str_reads_only_whole_numbers_that_fit)
{
    uint64_t value;
    ck_assert(str_to_u64(STR("007"), &value) && value == 7);
    ck_assert(str_to_u64(STR("18446744073709551615"), &value) && value == UINT64_MAX);
    const char *const wrong[] = {"", "-1", "+1", " 1", "1k", "18446744073709551616", "99999999999999999999"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        ck_assert_msg(!str_to_u64(str_of(wrong[i]), &value), "took \"%s\"", wrong[i]);
}

TEST(buf_keeps_its_bytes_across_every_size)
{
    for (int size = 1; size < 600; size++) {
        struct buf buf = {0};
        buf_add_repeated(&buf, 'a', (size_t)size);
        buf_printf(&buf, "%*d", size, 7);
        buf_add_char(&buf, '!');
        ck_assert(buf.len == 2 * (size_t)size + 1 && strlen(buf_cstr(&buf)) == buf.len);
        ck_assert(strspn(buf.ptr, "a") == (size_t)size && str_ends(buf_str(&buf), STR("7!")));
        buf_free(&buf);
    }
}

TEST(arena_gives_aligned_memory_that_does_not_overlap_and_lets_huge_blocks_go)
{
    struct arena arena = {0};
    char *parts[200];
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        parts[i] = memset(arena_alloc(&arena, i * i + 1), (int)i, i * i + 1);
        ck_assert_uint_eq((uintptr_t)parts[i] % alignof(max_align_t), 0);
    }
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        ck_assert(parts[i][0] == (char)i && parts[i][i * i] == (char)i);
    arena_reset(&arena);
    ck_assert(arena.size > 0 && *(char *)arena_zalloc(&arena, 1) == 0);
    ck_assert_str_eq(arena_copy(&arena, str_head(STR("abc"), 2)).ptr, "ab");
    arena_alloc(&arena, 8 * (size_t)MIB);
    arena_reset(&arena);
    ck_assert_uint_le(arena.size, MIB);
    arena_free(&arena);
}

TEST(spill_reads_back_whole_from_a_file_that_has_no_name)
{
    spill_set_directory(scratch_path(""));
    struct spill spill = {0};
    char *chunk = scratch_alloc(MIB);
    for (size_t count = 1; count <= SPILL_MEMORY / MIB + 2; count++) {
        spill_add(&spill, (struct str){memset(chunk, (int)count, MIB), MIB});
        struct str view = spill_view(&spill);
        ck_assert(view.len == count * MIB && view.ptr[0] == 1 && str_ends(view, (struct str){chunk, MIB}));
        ck_assert_uint_lt(spill.memory.len, SPILL_MEMORY);
    }
    ck_assert(spill.on_disk);
    spill_reset(&spill);
    spill_add(&spill, STR("again"));
    ASSERT_STR(spill_view(&spill), "again");
    spill_free(&spill);

    char *zeros = spill_zalloc(SPILL_MEMORY);
    ck_assert_int_eq(++zeros[SPILL_MEMORY - 1], 1);
    ck_assert_int_eq(rmdir(scratch_path("")), 0);
    spill_release(zeros, SPILL_MEMORY);
}

TEST(json_places_its_commas)
{
    struct buf out = {0};
    json_open(&out, NULL, '{');
    json_add_text(&out, "a", STR("{\"\\\n\x7f\xe2\x80\xa8["));
    json_open(&out, "b", '[');
    json_add_int(&out, NULL, -1);
    json_add_real(&out, NULL, NAN);
    json_add_bool(&out, NULL, true);
    json_add_text_or_null(&out, NULL, STR(""));
    json_close(&out, ']');
    json_close(&out, '}');
    ASSERT_STR(scratch_take(&out), "{\"a\":\"{\\\"\\\\\\n\\u007f\\u2028[\",\"b\":[-1,0.000,true,null]}");
}

TEST(json_is_valid_for_any_two_bytes)
{
    struct buf out = {0};
    json_open(&out, NULL, '[');
    for (uint32_t pair = 0; pair <= UINT16_MAX; pair++)
        json_add_text(&out, NULL, (struct str){(char[]){(char)pair, (char)(pair >> 8)}, 2});
    json_close(&out, ']');
    json_t *parsed = json_loadb(out.ptr, out.len, JSON_ALLOW_NUL, NULL);
    ck_assert_uint_eq(json_array_size(parsed), UINT16_MAX + 1);
    json_decref(parsed);
    buf_free(&out);
}

TEST(utf8_reads_each_code_point_as_it_wrote_it)
{
    struct buf out = {0};
    for (uint32_t code_point = 0; code_point <= 0x10ffff; code_point += code_point == 0xd7ff ? 0x801 : 1) {
        out.len = 0;
        utf8_add(&out, code_point);
        struct str rest = buf_str(&out);
        if (utf8_next(&rest) != code_point || rest.len)
            ck_abort_msg("U+%04X", code_point);
    }
    buf_free(&out);
}

#define BAD "\xef\xbf\xbd"

static const char *const printable[][2] = {
    {"\xc0\xaf", BAD BAD},                 /* overlong */
    {"\xe0\x9f\xbf", BAD BAD BAD},         /* overlong */
    {"\xed\xa0\x80", BAD BAD BAD},         /* a surrogate */
    {"\xf4\x90\x80\x80", BAD BAD BAD BAD}, /* past U+10FFFF */
    {"\xf0\x9f\x98z\xe2\x82", BAD "z" BAD},
    {"\x1b[2J\xc2\x9b\x7f\n\xc3\xa9", "[2J\xc3\xa9"},
};

TEST_ROWS(utf8_replaces_bad_sequences_and_drops_controls, COUNT_OF(printable))
{
    struct buf out = {0};
    utf8_add_printable(&out, str_of(printable[_i][0]));
    ASSERT_STR(scratch_take(&out), printable[_i][1]);
}

#define ASSERT_HUMAN(human, expected) ck_assert_msg(strcmp((human).text, expected) == 0, "%s", (human).text)

TEST(human_numbers_change_their_unit_at_the_edges)
{
    ASSERT_HUMAN(human_count(999), "999");
    ASSERT_HUMAN(human_count(1000), "1,000");
    ASSERT_HUMAN(human_count(UINT64_MAX), "18,446,744,073,709,551,615");
    ASSERT_HUMAN(human_size(999), "999 B");
    ASSERT_HUMAN(human_size(999949), "999.9 kB");
    ASSERT_HUMAN(human_size(999951), "1.0 MB");
    ASSERT_HUMAN(human_size(UINT64_MAX), "18.4 EB");
    ASSERT_HUMAN(human_duration(SECOND - 1), "999 ms");
    ASSERT_HUMAN(human_duration(1500 * MILLISECOND), "1.5 s");
    ASSERT_HUMAN(human_duration(HOUR - 1), "59 min 59 s");
    ASSERT_HUMAN(human_duration(DAY + 5 * MINUTE), "24 h 5 min");
}
