#include "web/text/escape.h"

#include "base/utf8.h"

enum { LONGEST_ENTITY = 32, LONGEST_ORDINAL = 9 };

static bool is_alphanumeric(char c)
{
    return ascii_is_alpha(c) || ascii_is_digit(c);
}

static bool is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

/* NUL stands for what lies beyond the text, which may be any markup. */
static char char_at(struct str text, size_t index)
{
    return (char)(index < text.len ? text.ptr[index] : '\0');
}

static bool is_gap(char c)
{
    return !c || c == ' ';
}

static size_t run_length(struct str text, char c)
{
    size_t len = 0;
    while (len < text.len && text.ptr[len] == c)
        len++;
    return len;
}

enum escape_class escape_class_of_first(struct str text)
{
    /* The blocks where Unicode's punctuation and symbols mostly are. */
    static const uint32_t ranges[][2] = {
        {0xa1, 0xbf},     {0xd7, 0xd7},     {0xf7, 0xf7},     {0x2010, 0x2bff}, {0x3001, 0x3020},
        {0x30fb, 0x30fb}, {0xfe10, 0xfe6b}, {0xff01, 0xff0f}, {0xff1a, 0xff20}, {0xff5b, 0xff65},
    };
    uint32_t c = utf8_next(&text);
    if (c < 0x80)
        return c == ' ' ? ESCAPE_SPACE : is_alphanumeric((char)c) ? ESCAPE_WORD : ESCAPE_PUNCTUATION;
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        if (c >= ranges[i][0] && c <= ranges[i][1])
            return ESCAPE_PUNCTUATION;
    return ESCAPE_WORD;
}

enum escape_class escape_class_of_last(struct str text)
{
    size_t start = text.len - 1;
    while (start && (text.ptr[start] & 0xc0) == 0x80)
        start--;
    return escape_class_of_first(str_skip(text, start));
}

static bool has_two(struct str text, char c)
{
    return str_find_char(text, c) != str_find_last_char(text, c);
}

unsigned escape_context_of(struct str paragraph)
{
    return (has_two(paragraph, '*') ? ESCAPE_PAIRED_STAR : 0) |
           (has_two(paragraph, '~') ? ESCAPE_PAIRED_TILDE : 0) |
           (char_at(paragraph, 0) == '[' ? ESCAPE_AFTER_BRACKET : 0);
}

/* The offset of the character that would make a line the start of a block, or STR_NONE. */
static size_t find_block_marker(struct str line)
{
    char first = char_at(line, 0);
    size_t run = run_length(line, first), digits = 0;
    while (digits <= LONGEST_ORDINAL && ascii_is_digit(char_at(line, digits)))
        digits++;
    if (digits)
        return is_one_of(char_at(line, digits), ".)") && is_gap(char_at(line, digits + 1)) ? digits
                                                                                           : STR_NONE;

    char after = char_at(line, run);
    bool is_marker = first == '>' || first == '|' || (is_one_of(first, "#+-*_=") && is_gap(after)) ||
                     (first == '-' && is_one_of(after, "|:")) || (first == ':' && after == '-') ||
                     (first == '[' && char_at(line, 2) == ']' && is_one_of(char_at(line, 1), " xX"));
    return is_marker ? 0 : STR_NONE;
}

static bool starts_entity(struct str text)
{
    size_t len = char_at(text, 1) == '#' ? 2 : 1;
    while (len <= LONGEST_ENTITY && is_alphanumeric(char_at(text, len)))
        len++;
    return len > 1 && char_at(text, len) == ';';
}

/* A tag, a comment or an autolink, which may be an address such as <1@example.com>. */
static bool starts_markup(struct str text)
{
    char next = char_at(text, 1);
    if (!next || ascii_is_alpha(next) || is_one_of(next, "/!?"))
        return true;
    size_t len = 1;
    while (len < text.len && !is_one_of(text.ptr[len], " <>@"))
        len++;
    return char_at(text, len) == '@';
}

static bool has_balanced_brackets(struct str text)
{
    size_t depth = 0;
    for (size_t i = 0; i < text.len; i++) {
        depth += text.ptr[i] == '[';
        if (text.ptr[i] == ']' && (!depth-- || char_at(text, i + 1) == '('))
            return false;
    }
    return !depth;
}

/* Of a whole run of one character, from `start` to `end`. */
static bool may_delimit(struct str text, size_t start, size_t end, unsigned context)
{
    char c = text.ptr[start];
    if (char_at(text, start - 1) == ' ' && char_at(text, end) == ' ')
        return false;
    if (c != '_')
        return context & (c == '*' ? ESCAPE_PAIRED_STAR : ESCAPE_PAIRED_TILDE);
    return !start || end == text.len || escape_class_of_last(str_head(text, start)) != ESCAPE_WORD ||
           escape_class_of_first(str_skip(text, end)) != ESCAPE_WORD;
}

static bool is_special(struct str text, size_t index, unsigned context)
{
    char previous = char_at(text, index - 1), next = char_at(text, index + 1);
    switch (text.ptr[index]) {
    case '`':
        return true;
    case '\\':
        return !is_alphanumeric(next) && next != ' ';
    case '&':
        return starts_entity(str_skip(text, index));
    case '<':
        return starts_markup(str_skip(text, index));
    case '[':
        return context & ESCAPE_IN_LINK;
    case ']':
        return context & ESCAPE_IN_LINK || next == '(' || (next == ':' && context & ESCAPE_AFTER_BRACKET);
    case '#':
        return context & ESCAPE_IN_HEADING && !next && (is_gap(previous) || previous == '#');
    default:
        return false;
    }
}

void escape_text(struct buf *out, struct str text, unsigned context)
{
    size_t marker = context & ESCAPE_LINE_START ? find_block_marker(text) : STR_NONE;
    if (context & ESCAPE_IN_LINK && has_balanced_brackets(text))
        context &= ~(ESCAPE_IN_LINK | ESCAPE_AFTER_BRACKET);
    for (size_t i = 0; i < text.len;) {
        size_t plain = i;
        while (plain < text.len && plain != marker &&
               (ascii_is_alpha(text.ptr[plain]) || text.ptr[plain] == ' '))
            plain++;
        buf_add(out, str_between(text.ptr + i, text.ptr + plain));
        if ((i = plain) == text.len)
            break;
        char c = text.ptr[i];
        bool is_run = c == '*' || c == '_' || c == '~';
        size_t end = i + (is_run ? run_length(str_skip(text, i), c) : 1);
        bool escaped =
            i == marker || (is_run ? may_delimit(text, i, end, context) : is_special(text, i, context));
        for (; i < end; i++) {
            if (escaped)
                buf_add_char(out, '\\');
            buf_add_char(out, c);
        }
    }
}

size_t escape_backticks_in(struct str code)
{
    size_t longest = 0;
    while ((code = str_skip(code, str_find_char(code, '`'))).len) {
        size_t run = run_length(code, '`');
        longest = MAX(longest, run);
        code = str_skip(code, run);
    }
    return longest;
}

void escape_code(struct buf *out, struct str code)
{
    size_t ticks = escape_backticks_in(code) + 1;
    struct str padding = str_starts(code, STR("`")) || str_ends(code, STR("`")) ? STR(" ") : STR("");
    buf_add_repeated(out, '`', ticks);
    buf_add(out, padding);
    buf_add(out, code);
    buf_add(out, padding);
    buf_add_repeated(out, '`', ticks);
}

void escape_cell(struct buf *out, struct str markdown)
{
    buf_add_char(out, ' ');
    for (size_t i = 0; i < markdown.len; i++) {
        if (markdown.ptr[i] == '|')
            buf_add_char(out, '\\');
        buf_add_char(out, markdown.ptr[i]);
    }
    buf_add(out, markdown.len ? STR(" |") : STR("|"));
}

static bool needs_percent(char c)
{
    return (unsigned char)c <= ' ' || (unsigned char)c >= 0x7f || c == '<' || c == '>' || c == '`';
}

static bool needs_backslash(char c)
{
    return c == '(' || c == ')' || c == '\\';
}

void escape_url(struct buf *out, struct str url)
{
    buf_add_char(out, '(');
    for (; url.len; url = str_skip(url, 1)) {
        char c = url.ptr[0];
        if (needs_backslash(c))
            buf_add_char(out, '\\');
        if (needs_percent(c))
            buf_printf(out, "%%%02X", (unsigned char)c);
        else if (c == '&' && starts_entity(url))
            buf_add(out, STR("&amp;"));
        else
            buf_add_char(out, c);
    }
    buf_add_char(out, ')');
}

bool escape_is_plain_url(struct str url)
{
    for (; url.len; url = str_skip(url, 1))
        if (needs_percent(url.ptr[0]) || needs_backslash(url.ptr[0]) ||
            (url.ptr[0] == '&' && starts_entity(url)))
            return false;
    return true;
}
