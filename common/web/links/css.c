/* css - as much of a CSS tokenizer as it takes to tell URLs from what looks like them. */
#include "web/links/css.h"

#include "base/scan.h"
#include "base/utf8.h"

enum { TRACKED_DEPTH = 64, LONGEST_KEYWORD = 32, CHARSET_RULE_SIZE = 1024 };

static const struct str string_functions[] = {
    STR_INIT("url"), STR_INIT("src"), STR_INIT("image"), STR_INIT("image-set"), STR_INIT("-webkit-image-set"),
};

static const struct str idle_rules[] = {
    STR_INIT("@namespace"), STR_INIT("@supports"),      STR_INIT("@container"),
    STR_INIT("@document"),  STR_INIT("@-moz-document"),
};

static bool is_one_of(struct str word, const struct str *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (str_equal(word, words[i]))
            return true;
    return false;
}

static bool is_newline(char c)
{
    return c == '\n' || c == '\r' || c == '\f';
}

static bool is_name_byte(char c)
{
    return ascii_is_alpha(c) || ascii_is_digit(c) || c == '-' || c == '_' || c == '\0' || (uint8_t)c >= 0x80;
}

static bool starts_escape(struct str text)
{
    return text.len && text.ptr[0] == '\\' && (text.len == 1 || !is_newline(text.ptr[1]));
}

static bool starts_quote(struct str text)
{
    return text.len && (text.ptr[0] == '"' || text.ptr[0] == '\'');
}

static struct str skip_one_space(struct str text)
{
    if (str_starts(text, STR("\r\n")))
        return str_skip(text, 2);
    return str_skip(text, text.len && ascii_is_space(text.ptr[0]));
}

static struct str skip_spaces(struct str text)
{
    while (text.len && ascii_is_space(text.ptr[0]))
        text = str_skip(text, 1);
    return text;
}

/* Takes a backslash and what it escapes. Returns the code point, or 0 for what stands for nothing: a newline,
 * the end, or a backslash before a character that is not ASCII, which is left to be read as itself. */
static uint32_t take_escape(struct str *rest)
{
    struct str text = str_skip(*rest, 1);
    uint32_t value = 0;
    size_t digits = 0;
    for (; digits < MIN(text.len, 6) && ascii_hex(text.ptr[digits]) >= 0; digits++)
        value = value << 4 | (uint32_t)ascii_hex(text.ptr[digits]);
    if (digits) {
        *rest = skip_one_space(str_skip(text, digits));
        return value == 0 || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff) ? UTF8_REPLACEMENT
                                                                                      : value;
    }
    if (text.len == 0 || is_newline(text.ptr[0]) || (uint8_t)text.ptr[0] >= 0x80) {
        *rest = skip_one_space(text);
        return 0;
    }
    *rest = str_skip(text, 1);
    return (uint8_t)text.ptr[0];
}

static void take_character(struct str *rest)
{
    if (rest->ptr[0] == '\\')
        take_escape(rest);
    else
        *rest = str_skip(*rest, 1);
}

/* Takes a name, a number, an @keyword or a #hash. Enough of it is decoded into `word` to compare it with
 * keywords such as "url" and "@import". */
static struct str take_word(struct str *rest, char word[LONGEST_KEYWORD])
{
    struct str left = *rest;
    size_t len = 0;
    do {
        char c = left.ptr[0];
        if (c == '\\') {
            uint32_t escaped = take_escape(&left);
            c = (char)(escaped < 0x80 && escaped != '@' ? escaped : '?');
        } else {
            left = str_skip(left, 1);
        }
        if (len < LONGEST_KEYWORD)
            word[len++] = ascii_lower(c);
    } while (left.len && (is_name_byte(left.ptr[0]) || starts_escape(left)));
    *rest = left;
    return (struct str){word, len};
}

/* Takes a quoted string. False if a newline comes before the closing quote; the end of the input closes
 * it. */
static bool take_string(struct str *rest, struct str *contents)
{
    char quote = rest->ptr[0];
    struct str left = str_skip(*rest, 1);
    while (left.len && left.ptr[0] != quote && !is_newline(left.ptr[0]))
        take_character(&left);
    bool whole = left.len == 0 || left.ptr[0] == quote;
    *contents = str_between(rest->ptr + 1, left.ptr);
    *rest = str_skip(left, 1);
    return whole;
}

static bool starts_bare_url_character(struct str text)
{
    char c = text.ptr[0];
    if (c == '\\')
        return starts_escape(text);
    return ((uint8_t)c > ' ' || c == '\0') && c != 0x7f && c != '(' && c != ')' && !starts_quote(text);
}

/* Takes what follows "url(", up to and with its ")". False if it is malformed. */
static bool take_bare_url(struct str *rest, struct str *url)
{
    struct str left = *rest;
    while (left.len && starts_bare_url_character(left))
        take_character(&left);
    *url = str_between(rest->ptr, left.ptr);
    left = skip_spaces(left);
    bool good = left.len == 0 || left.ptr[0] == ')';
    while (left.len && left.ptr[0] != ')')
        take_character(&left);
    *rest = str_skip(left, 1);
    return good;
}

static uint64_t depth_bit(const struct css *css)
{
    return css->depth < TRACKED_DEPTH ? UINT64_C(1) << css->depth : 0;
}

static void open_parenthesis(struct css *css, bool url_strings)
{
    css->depth++;
    css->url_strings = url_strings ? css->url_strings | depth_bit(css) : css->url_strings & ~depth_bit(css);
}

static bool read_word(struct css *css, struct str *url)
{
    char spelling[LONGEST_KEYWORD];
    struct str word = take_word(&css->rest, spelling);
    if (word.ptr[0] == '@') {
        css->importing = str_equal(word, STR("@import"));
        css->ignoring = is_one_of(word, idle_rules, COUNT_OF(idle_rules));
        return false;
    }
    if (!str_starts(css->rest, STR("(")))
        return false;
    css->rest = skip_spaces(str_skip(css->rest, 1));
    if (str_equal(word, STR("url")) && !starts_quote(css->rest))
        return take_bare_url(&css->rest, url);
    open_parenthesis(css, is_one_of(word, string_functions, COUNT_OF(string_functions)));
    return false;
}

static void read_punctuation(struct css *css)
{
    char c = css->rest.ptr[0];
    css->rest = str_skip(css->rest, 1);
    if (c == '(') {
        open_parenthesis(css, false);
    } else if (c == ')' && css->depth) {
        css->depth--;
    } else if (c == ';' || c == '{' || c == '}') {
        *css = (struct css){.rest = css->rest};
    } else if (c == '/' && str_starts(css->rest, STR("*"))) {
        struct str comment = str_skip(css->rest, 1);
        css->rest = str_skip(str_skip(comment, str_find(comment, STR("*/"))), 2);
    }
}

/* Reads one token, and returns whether it is a URL. */
static bool read_token(struct css *css, struct str *url)
{
    char c = css->rest.ptr[0];
    if (is_name_byte(c) || c == '@' || c == '#' || starts_escape(css->rest))
        return read_word(css, url);
    if (starts_quote(css->rest))
        return take_string(&css->rest, url) && (css->importing || css->url_strings & depth_bit(css));
    read_punctuation(css);
    return false;
}

/* A quick test that most style attributes fail: a URL needs the "u" of url(), an escape or a quoted
 * string. */
static bool may_hold_url(struct str text)
{
    return scan_has_any(text, STR("uU\\\"'"));
}

bool css_next_url(struct css *css, struct str *url)
{
    if (!may_hold_url(css->rest))
        return false;
    while (css->rest.len)
        if (read_token(css, url) && !css->ignoring) {
            css->ignoring = css->importing;
            return true;
        }
    return false;
}

struct str css_unescape(struct buf *scratch, struct str text)
{
    if (str_find_char(text, '\\') == STR_NONE)
        return text;
    scratch->len = 0;
    while (text.len) {
        struct str plain = str_head(text, str_find_char(text, '\\'));
        buf_add(scratch, plain);
        text = str_skip(text, plain.len);
        uint32_t escaped = text.len ? take_escape(&text) : 0;
        if (escaped)
            utf8_add(scratch, escaped);
    }
    return buf_str(scratch);
}

struct str css_charset_label(struct str bytes)
{
    struct str opener = STR("@charset \""), rest = str_skip(str_head(bytes, CHARSET_RULE_SIZE), opener.len);
    struct str label = str_cut(&rest, '"');
    return str_starts(bytes, opener) && str_starts(rest, STR(";")) ? label : STR("");
}
