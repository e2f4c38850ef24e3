#include "web/charset/charset.h"

#include "tests/support/mix.h"
#include "tests/support/test.h"

static struct buf out;

static const struct charset *named(const char *label)
{
    const struct charset *charset = charset_by_label(str_of(label));
    ck_assert_msg(charset, "%s", label);
    return charset;
}

TEST(knows_labels_as_browsers_do)
{
    ck_assert_ptr_eq(named(" Latin1\n"), charset_windows_1252);
    ck_assert_ptr_eq(named("utf8"), charset_utf8);
    ck_assert_ptr_eq(named("utf-16"), charset_utf16le);
    ck_assert_str_eq(charset_name(named("GB2312")), "GBK");
    ck_assert_ptr_null(charset_by_label(STR("utf-7")));
    ck_assert_ptr_null(charset_by_label(STR("")));
    ck_assert(charset_is_ascii_safe(named("koi8-r")) && !charset_is_ascii_safe(named("sjis")));
}

TEST(takes_off_a_byte_order_mark)
{
    struct str bytes = STR("\xef\xbb\xbf\xfe\xff\xff\xfe\xef\xbb");
    ck_assert_ptr_eq(charset_take_bom(&bytes), charset_utf8);
    ck_assert_ptr_eq(charset_take_bom(&bytes), charset_utf16be);
    ck_assert_ptr_eq(charset_take_bom(&bytes), charset_utf16le);
    ck_assert_ptr_null(charset_take_bom(&bytes));
    ck_assert_uint_eq(bytes.len, 2);
}

TEST(finds_a_bad_byte_wherever_it_is)
{
    mix_repeat(&out, "a", 100);
    for (size_t i = 0; i < out.len; i++) {
        out.ptr[i] = '\x80';
        ck_assert(!charset_is_valid_utf8(buf_str(&out)));
        out.ptr[i] = 'a';
    }
    ck_assert(charset_is_valid_utf8(STR("aé\ufffd😀")));
    ck_assert(!charset_is_valid_utf8(STR("\xc0\xaf")) && !charset_is_valid_utf8(STR("\xed\xa0\x80")));
}

static const struct {
    const char *label;
    struct str bytes;
    const char *text;
} decodings[] = {
    {"utf-8", STR_INIT("é\xe2\x82<\xff\xf0\x9f"), "é\ufffd<\ufffd\ufffd"},
    {"utf-16le", STR_INIT("a\0\x3d\xd8\x00\xde\x3d\xd8<\0x"), "a😀\ufffd<\ufffd"},
    {"utf-16be", STR_INIT("\0a\x04\x4f"), "aя"},
    {"latin1", STR_INIT("\x80\x81\xe9"), "€\xc2\x81é"},
    {"windows-1258", STR_INIT("a\xec"), "a\u0301"},
    {"iso-8859-8", STR_INIT("\xe0\xff"), "\u05d0\ufffd"},
    {"koi8-u", STR_INIT("\xae"), "ў"},
    {"x-user-defined", STR_INIT("a\x80"), "a\uf780"},
    {"gbk", STR_INIT("\xd6\xd0\x80\x94\x39\xfc\x36\xd6<"), "中€😀\ufffd<"},
    {"big5", STR_INIT("\xa4\xa4\x88\x62"), "中Ê\u0304"},
    {"big5", STR_INIT("\xa1\x45\xa4\xa1\x45\xa1\xe3\xa3\xe1\xa1\xfe\xa1"), "‧丑E～€／\ufffd"},
    {"euc-jp", STR_INIT("\xfc\xe2\xb0\xf9\xa1\xa1\x8f\xb0\xa1\xf9\xa1"), "髙姻\u3000丂纊"},
    {"sjis", STR_INIT("\x95\x5c\\~\x87\x40\x95"), "表\\~①\ufffd"},
    {"euc-jp", STR_INIT("\xc9\xbd\xad\xa1"), "表①"},
    {"iso-2022-jp", STR_INIT("\x1b$BI=\x1b(I1\x1b(Ba"), "表ｱa"},
    {"euc-kr", STR_INIT("\xc7\xd1\x81\x41"), "한갂"},
    {"iso-2022-kr", STR_INIT("<a>"), "\ufffd"},
};

TEST_ROWS(decodes, COUNT_OF(decodings))
{
    ck_assert(charset_decode(named(decodings[_i].label), decodings[_i].bytes, sink_to_buf(&out)));
    ASSERT_STR(buf_str(&out), decodings[_i].text);
}

TEST_ROWS(where_the_input_is_cut_changes_nothing, COUNT_OF(decodings))
{
    const struct charset *charset = named(decodings[_i].label);
    struct buf bytes = {0}, whole = {0};
    uint64_t seed = 0;
    while (bytes.len < 50000) {
        buf_add(&bytes, str_skip(decodings[_i].bytes, mix_below(&seed, 3)));
        buf_add_char(&bytes, (char)mix_below(&seed, 256));
    }
    charset_decode(charset, buf_str(&bytes), sink_to_buf(&whole));
    ck_assert(charset_is_valid_utf8(buf_str(&whole)));

    struct charset_decoder *decoder = charset_decoder_begin(charset, sink_to_buf(&out));
    for (struct str rest = buf_str(&bytes); rest.len;) {
        size_t len = mix_below(&seed, 7);
        charset_decoder_add(decoder, str_head(rest, len));
        rest = str_skip(rest, len);
    }
    ck_assert(charset_decoder_end(decoder));
    ck_assert(str_equal(buf_str(&out), buf_str(&whole)));
    buf_free(&bytes);
    buf_free(&whole);
}

static bool count_and_refuse(void *calls, struct str bytes)
{
    *(int *)calls += bytes.len > 0;
    return false;
}

TEST(stops_when_the_sink_has_had_enough)
{
    int calls = 0;
    mix_repeat(&out, "\xe9", 100000);
    ck_assert(!charset_decode(charset_windows_1252, buf_str(&out), (struct sink){count_and_refuse, &calls}));
    ck_assert_int_eq(calls, 1);
}

static const char *const queries[][3] = {
    {"utf-16", "é", "é"},
    {"windows-1251", "a=яé", "a=\xff%26%23233%3B"},
    {"iso-8859-8", "\ufffd", "%26%2365533%3B"},
    {"gbk", "中😀", "\xd6\xd0%26%23128512%3B"},
    {"gb18030", "😀", "\x94\x39\xfc\x36"},
    {"big5", "‧～€／", "\xa1\x45\xa1\xe3\xa3\xe1\xa1\xfe"},
    {"euc-jp", "髙纊丂表", "\xfc\xe2\xf9\xa1%26%2319970%3B\xc9\xbd"},
    {"sjis", "表~", "\x95\x5c~"},
    {"iso-2022-jp", "表😀表", "\x1b$BI=\x1b(B%26%23128512%3B\x1b$BI=\x1b(B"},
};

TEST_ROWS(encodes_queries, COUNT_OF(queries))
{
    charset_encode_query(&out, named(queries[_i][0]), str_of(queries[_i][1]));
    ASSERT_STR(buf_str(&out), queries[_i][2]);
}

static const char *const prose[][2] = {
    {"UTF-8", "Grüße"},
    {"windows-1252", "crème"},
    {"windows-1251", "Сегодня в нашем городе открылась новая библиотека для детей и взрослых."},
    {"Shift_JIS", "これは日本語で書かれたページです。どうぞよろしくお願いします。"},
    {"gb18030", "这是一个中文网页，我们的新闻都在这里，欢迎大家来看。"},
    {"EUC-KR", "이것은 한국어로 작성된 웹 페이지입니다. 방문해 주셔서 감사합니다."},
};

TEST_ROWS(detects_text_after_much_markup, COUNT_OF(prose))
{
    mix_repeat(&out, "<div class=\"menu\">Home</div>", 5000);
    charset_encode_query(&out, named(prose[_i][0]), str_of(prose[_i][1]));
    ck_assert_str_eq(charset_name(charset_detect(buf_str(&out))), prose[_i][0]);
}

TEST(a_cut_last_character_is_still_utf8)
{
    ck_assert_ptr_eq(charset_detect(STR("é\xc3")), charset_utf8);
    ck_assert_ptr_eq(charset_detect(STR("caf\xe9")), charset_windows_1252);
}
