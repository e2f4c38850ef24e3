/* url_percent - which bytes a URL escapes where, and the escapes themselves. */
#include "web/url/url_private.h"

enum {
    FROM_USERINFO = URL_ESCAPE_IN_USERINFO,
    FROM_PATH = FROM_USERINFO | URL_ESCAPE_IN_PATH,
    EVERYWHERE = FROM_PATH | URL_ESCAPE_IN_QUERY | URL_ESCAPE_IN_FRAGMENT,
    UNPRINTABLE = EVERYWHERE | URL_FORBIDDEN_IN_HOST,
};

const uint8_t url_sets[256] = {
    [0x00 ... 0x08] = UNPRINTABLE,
    ['\t'] = UNPRINTABLE | URL_IGNORED,
    ['\n'] = UNPRINTABLE | URL_IGNORED,
    [0x0b ... 0x0c] = UNPRINTABLE,
    ['\r'] = UNPRINTABLE | URL_IGNORED,
    [0x0e ... ' '] = UNPRINTABLE,
    ['"'] = EVERYWHERE,
    ['#'] = FROM_PATH | URL_ESCAPE_IN_QUERY | URL_FORBIDDEN_IN_HOST | URL_ENDS_PATH,
    ['%'] = URL_FORBIDDEN_IN_HOST,
    ['\''] = URL_ESCAPE_IN_QUERY,
    ['/'] = FROM_USERINFO | URL_FORBIDDEN_IN_HOST | URL_SLASH,
    [':'] = FROM_USERINFO | URL_FORBIDDEN_IN_HOST,
    [';'] = FROM_USERINFO,
    ['<'] = EVERYWHERE | URL_FORBIDDEN_IN_HOST,
    ['='] = FROM_USERINFO,
    ['>'] = EVERYWHERE | URL_FORBIDDEN_IN_HOST,
    ['?'] = FROM_PATH | URL_FORBIDDEN_IN_HOST | URL_ENDS_PATH,
    ['@'] = FROM_USERINFO | URL_FORBIDDEN_IN_HOST,
    ['['] = FROM_USERINFO | URL_FORBIDDEN_IN_HOST,
    ['\\'] = FROM_USERINFO | URL_FORBIDDEN_IN_HOST | URL_SLASH,
    [']'] = FROM_USERINFO | URL_FORBIDDEN_IN_HOST,
    ['^'] = FROM_PATH | URL_FORBIDDEN_IN_HOST,
    ['`'] = FROM_PATH | URL_ESCAPE_IN_FRAGMENT,
    ['{'] = FROM_PATH,
    ['|'] = FROM_USERINFO | URL_FORBIDDEN_IN_HOST,
    ['}'] = FROM_PATH,
    [0x7f ... 0xff] = UNPRINTABLE,
};

void url_percent_encode(struct buf *out, struct str text, enum url_set set)
{
    char *to = buf_reserve(out, 3 * text.len);
    for (size_t i = 0; i < text.len; i++) {
        if (url_in_set(text.ptr[i], set))
            to = url_put_escape(to, text.ptr[i]);
        else
            *to++ = text.ptr[i];
    }
    out->len = (size_t)(to - out->ptr);
}

/* Moves what precedes the next valid escape to `out`, and takes the escape. Returns its byte, or -1 at the
 * end. */
static int next_escape(struct buf *out, struct str *rest)
{
    for (;;) {
        size_t at = str_find_char(*rest, '%');
        buf_add(out, str_head(*rest, at));
        *rest = str_skip(*rest, at);
        if (!rest->len)
            return -1;
        int high = rest->len >= 3 ? ascii_hex(rest->ptr[1]) : -1;
        int low = high >= 0 ? ascii_hex(rest->ptr[2]) : -1;
        *rest = str_skip(*rest, low >= 0 ? 3 : 1);
        if (low >= 0)
            return high * 16 + low;
        buf_add_char(out, '%');
    }
}

void url_percent_decode(struct buf *out, struct str text)
{
    for (int byte; (byte = next_escape(out, &text)) >= 0;)
        buf_add_char(out, (char)byte);
}

static bool is_unreserved(char c)
{
    return ascii_is_alpha(c) || ascii_is_digit(c) || c == '-' || c == '.' || c == '_' || c == '~';
}

/* After a stray '%', a decoded digit could make an escape that was not there: "%%32F" is not "%2F". */
static bool could_complete_escape(struct str before, char c)
{
    return ascii_hex(c) >= 0 && str_find_char(str_skip(before, MAX(before.len, 2) - 2), '%') != STR_NONE;
}

void url_percent_normalise(struct buf *out, struct str text)
{
    size_t start = out->len;
    for (int byte; (byte = next_escape(out, &text)) >= 0;) {
        char c = (char)byte;
        if (is_unreserved(c) && !could_complete_escape(str_skip(buf_str(out), start), c)) {
            buf_add_char(out, c);
        } else {
            url_put_escape(buf_reserve(out, 3), c);
            out->len += 3;
        }
    }
}

int url_count_dots(struct str segment)
{
    int dots = 0;
    for (; segment.len && dots < 2; dots++) {
        if (segment.ptr[0] == '.')
            segment = str_skip(segment, 1);
        else if (segment.ptr[0] == '%' && str_starts_nocase(segment, STR("%2e")))
            segment = str_skip(segment, 3);
        else
            return 0;
    }
    return segment.len ? 0 : dots;
}
