/* charset - the table of character sets, and how each is found by its labels. */
#include "web/charset/charset.h"

#include <pthread.h>
#include <stdatomic.h>

#include "base/log.h"
#include "base/utf8.h"
#include "web/charset/charset_private.h"

#define SET(kind_, name_, decode_as_, ...)                                                         \
    {                                                                                              \
        .name = (name_), .kind = CHARSET_##kind_, .decode_as = (decode_as_), .labels = __VA_ARGS__ \
    }

enum { UTF8, UTF16LE, UTF16BE, WINDOWS_1252, USER_DEFINED };

/* A set's name is one of its labels too. */
static const struct charset charsets[] = {
    [UTF8] = SET(UTF8, "UTF-8", NULL, "utf8 unicode-1-1-utf-8 unicode11utf8 unicode20utf8 x-unicode20utf8"),
    [UTF16LE] =
        SET(UTF16, "UTF-16LE", "UTF-16LE", "utf-16 csunicode iso-10646-ucs-2 ucs-2 unicode unicodefeff"),
    [UTF16BE] = SET(UTF16, "UTF-16BE", "UTF-16BE", "unicodefffe"),
    [WINDOWS_1252] =
        SET(SINGLE_BYTE, "windows-1252", "CP1252",
            "iso-8859-1 us-ascii ascii ansi_x3.4-1968 cp1252 cp819 csisolatin1 ibm819 iso-ir-100 "
            "iso8859-1 iso88591 iso_8859-1 iso_8859-1:1987 l1 latin1 x-cp1252"),
    [USER_DEFINED] = SET(SINGLE_BYTE, "x-user-defined", NULL, ""),
    SET(MULTI_BYTE, "GBK", "GB18030",
        "gb2312 chinese csgb2312 csiso58gb231280 gb_2312 gb_2312-80 iso-ir-58 x-gbk", .encode_as = "GBK"),
    SET(MULTI_BYTE, "gb18030", "GB18030", ""),
    SET(MULTI_BYTE, "Big5", "BIG5-HKSCS", "big5-hkscs cn-big5 csbig5 x-x-big5", .encode_as = "BIG5"),
    SET(MULTI_BYTE, "Shift_JIS", "CP932", "csshiftjis ms932 ms_kanji shift-jis sjis windows-31j x-sjis"),
    SET(MULTI_BYTE, "EUC-JP", "EUC-JP-MS", "cseucpkdfmtjapanese x-euc-jp"),
    SET(MULTI_BYTE, "ISO-2022-JP", "ISO-2022-JP-2", "csiso2022jp", .encode_as = "ISO-2022-JP"),
    SET(MULTI_BYTE, "EUC-KR", "CP949",
        "cseuckr csksc56011987 iso-ir-149 korean ks_c_5601-1987 ks_c_5601-1989 ksc5601 ksc_5601 windows-949"),
    SET(SINGLE_BYTE, "windows-874", "CP874", "dos-874 iso-8859-11 iso8859-11 iso885911 tis-620"),
    SET(SINGLE_BYTE, "windows-1250", "CP1250", "cp1250 x-cp1250"),
    SET(SINGLE_BYTE, "windows-1251", "CP1251", "cp1251 x-cp1251"),
    SET(SINGLE_BYTE, "windows-1253", "CP1253", "cp1253 x-cp1253"),
    SET(SINGLE_BYTE, "windows-1254", "CP1254",
        "cp1254 csisolatin5 iso-8859-9 iso-ir-148 iso8859-9 iso88599 iso_8859-9 iso_8859-9:1989 l5 latin5 "
        "x-cp1254"),
    SET(SINGLE_BYTE, "windows-1255", "CP1255", "cp1255 x-cp1255"),
    SET(SINGLE_BYTE, "windows-1256", "CP1256", "cp1256 x-cp1256"),
    SET(SINGLE_BYTE, "windows-1257", "CP1257", "cp1257 x-cp1257"),
    SET(SINGLE_BYTE, "windows-1258", "CP1258", "cp1258 x-cp1258"),
    SET(SINGLE_BYTE, "ISO-8859-2", "ISO-8859-2",
        "csisolatin2 iso-ir-101 iso8859-2 iso88592 iso_8859-2 iso_8859-2:1987 l2 latin2"),
    SET(SINGLE_BYTE, "ISO-8859-3", "ISO-8859-3",
        "csisolatin3 iso-ir-109 iso8859-3 iso88593 iso_8859-3 iso_8859-3:1988 l3 latin3"),
    SET(SINGLE_BYTE, "ISO-8859-4", "ISO-8859-4",
        "csisolatin4 iso-ir-110 iso8859-4 iso88594 iso_8859-4 iso_8859-4:1988 l4 latin4"),
    SET(SINGLE_BYTE, "ISO-8859-5", "ISO-8859-5",
        "csisolatincyrillic cyrillic iso-ir-144 iso8859-5 iso88595 iso_8859-5 iso_8859-5:1988"),
    SET(SINGLE_BYTE, "ISO-8859-6", "ISO-8859-6",
        "arabic asmo-708 csiso88596e csiso88596i csisolatinarabic ecma-114 iso-8859-6-e iso-8859-6-i "
        "iso-ir-127 iso8859-6 iso88596 iso_8859-6 iso_8859-6:1987"),
    SET(SINGLE_BYTE, "ISO-8859-7", "ISO-8859-7",
        "csisolatingreek ecma-118 elot_928 greek greek8 iso-ir-126 iso8859-7 iso88597 iso_8859-7 "
        "iso_8859-7:1987 sun_eu_greek"),
    SET(SINGLE_BYTE, "ISO-8859-8", "ISO-8859-8",
        "csiso88598e csisolatinhebrew hebrew iso-8859-8-e iso-ir-138 iso8859-8 iso88598 iso_8859-8 "
        "iso_8859-8:1988 visual"),
    SET(SINGLE_BYTE, "ISO-8859-8-I", "ISO-8859-8", "csiso88598i logical"),
    SET(SINGLE_BYTE, "ISO-8859-10", "ISO-8859-10", "csisolatin6 iso-ir-157 iso8859-10 iso885910 l6 latin6"),
    SET(SINGLE_BYTE, "ISO-8859-13", "ISO-8859-13", "iso8859-13 iso885913"),
    SET(SINGLE_BYTE, "ISO-8859-14", "ISO-8859-14", "iso8859-14 iso885914"),
    SET(SINGLE_BYTE, "ISO-8859-15", "ISO-8859-15", "csisolatin9 iso8859-15 iso885915 iso_8859-15 l9"),
    SET(SINGLE_BYTE, "ISO-8859-16", "ISO-8859-16", ""),
    SET(SINGLE_BYTE, "IBM866", "IBM866", "866 cp866 csibm866"),
    SET(SINGLE_BYTE, "KOI8-R", "KOI8-R", "cskoi8r koi koi8 koi8_r"),
    SET(SINGLE_BYTE, "KOI8-U", "KOI8-U", "koi8-ru"),
    SET(SINGLE_BYTE, "macintosh", "MACINTOSH", "csmacintosh mac x-mac-roman"),
    SET(SINGLE_BYTE, "x-mac-cyrillic", "MAC-CYRILLIC", "x-mac-ukrainian"),
    SET(REPLACEMENT, "replacement", NULL, "csiso2022kr hz-gb-2312 iso-2022-cn iso-2022-cn-ext iso-2022-kr"),
};

/* Where the standard and glibc disagree. */
static const struct {
    const char *name;
    uint8_t byte;
    uint16_t code_point;
} corrections[] = {
    {"KOI8-U", 0xae, 0x045e},    {"KOI8-U", 0xbe, 0x040e},    {"windows-1255", 0xca, 0x05ba},
    {"macintosh", 0xc6, 0x2206}, {"macintosh", 0xf0, 0xf8ff}, {"x-mac-cyrillic", 0xff, 0x20ac},
};

const struct charset *const charset_utf8 = &charsets[UTF8];
const struct charset *const charset_utf16le = &charsets[UTF16LE];
const struct charset *const charset_utf16be = &charsets[UTF16BE];
const struct charset *const charset_windows_1252 = &charsets[WINDOWS_1252];
const struct charset *const charset_user_defined = &charsets[USER_DEFINED];

const struct charset *charset_by_label(struct str label)
{
    label = str_trim(label);
    for (const struct charset *charset = charsets; charset < charsets + COUNT_OF(charsets); charset++) {
        if (str_equal_nocase(label, str_of(charset->name)))
            return charset;
        for (struct str rest = str_of(charset->labels); rest.len;)
            if (str_equal_nocase(label, str_cut(&rest, ' ')))
                return charset;
    }
    return NULL;
}

const char *charset_name(const struct charset *charset)
{
    return charset->name;
}

bool charset_is_ascii_safe(const struct charset *charset)
{
    return charset->kind == CHARSET_UTF8 || charset->kind == CHARSET_SINGLE_BYTE;
}

const struct charset *charset_take_bom(struct str *bytes)
{
    static const struct str marks[] = {
        [UTF8] = STR_INIT("\xef\xbb\xbf"),
        [UTF16LE] = STR_INIT("\xff\xfe"),
        [UTF16BE] = STR_INIT("\xfe\xff"),
    };
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (str_starts(*bytes, marks[i])) {
            *bytes = str_skip(*bytes, marks[i].len);
            return &charsets[i];
        }
    }
    return NULL;
}

iconv_t charset_open_iconv(const char *to, const char *from)
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    iconv_t converter = iconv_open(to, from);
    if ((intptr_t)converter != -1)
        return converter;
    if (!atomic_flag_test_and_set(&warned))
        log_warn("cannot convert %s to %s, so some text is lost; install the C library's iconv modules", from,
                 to);
    return NULL;
}

/* Converts one byte at a time. Given more, glibc composes a letter and its accent, which browsers do not. */
static uint16_t decode_byte(iconv_t converter, uint8_t byte)
{
    enum { C1_END = 0xa0 };
    uint8_t unit[2];
    char *from = (char *)&byte, *to = (char *)unit;
    size_t left = 1, room = sizeof unit;
    if (converter) {
        iconv(converter, &from, &left, &to, &room);
        iconv(converter, NULL, NULL, &to, &room);
    }
    if (room)
        return byte < C1_END ? byte : UTF8_REPLACEMENT;
    return (uint16_t)(unit[0] << 8 | unit[1]);
}

static void fill_upper_half(const struct charset *charset, uint16_t half[CHARSET_ASCII_COUNT])
{
    enum { USER_DEFINED_FIRST = 0xf780 };
    iconv_t converter = charset->decode_as ? charset_open_iconv("UTF-16BE", charset->decode_as) : NULL;
    for (int i = 0; i < CHARSET_ASCII_COUNT; i++)
        half[i] = charset == charset_user_defined
                      ? (uint16_t)(USER_DEFINED_FIRST + i)
                      : decode_byte(converter, (uint8_t)(CHARSET_ASCII_COUNT + i));
    if (converter)
        iconv_close(converter);
    for (size_t i = 0; i < COUNT_OF(corrections); i++)
        if (strcmp(corrections[i].name, charset->name) == 0)
            half[corrections[i].byte - CHARSET_ASCII_COUNT] = corrections[i].code_point;
}

const uint16_t *charset_upper_half(const struct charset *charset)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static uint16_t halves[COUNT_OF(charsets)][CHARSET_ASCII_COUNT];
    uint16_t *half = halves[charset - charsets];
    pthread_mutex_lock(&mutex);
    if (!half[0])
        fill_upper_half(charset, half);
    pthread_mutex_unlock(&mutex);
    return half;
}
