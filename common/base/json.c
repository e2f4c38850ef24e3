#include "base/json.h"

#include <inttypes.h>
#include <math.h>

#include "base/utf8.h"

static bool is_plain(char c)
{
    return (unsigned char)c >= ' ' && (unsigned char)c < 0x7f && c != '"' && c != '\\';
}

static void add_escaped(struct buf *out, struct str text)
{
    while (text.len) {
        size_t plain = 0;
        while (plain < text.len && is_plain(text.ptr[plain]))
            plain++;
        buf_add(out, str_head(text, plain));
        text = str_skip(text, plain);
        if (!text.len)
            break;
        uint32_t c = utf8_next(&text);
        if (c == '"' || c == '\\' || c == '\n' || c == '\t') {
            buf_add_char(out, '\\');
            buf_add_char(out, (char)(c == '\n' ? 'n' : c == '\t' ? 't' : c));
        } else if (c < 0xa0 || c == 0x2028 || c == 0x2029) { /* some readers end a line at these two */
            buf_printf(out, "\\u%04x", c);
        } else {
            utf8_add(out, c);
        }
    }
}

static void add_string(struct buf *out, struct str text)
{
    buf_add_char(out, '"');
    add_escaped(out, text);
    buf_add_char(out, '"');
}

void json_add_raw(struct buf *out, const char *name, struct str json)
{
    if (out->len && !strchr("{[\n", out->ptr[out->len - 1]))
        buf_add_char(out, ',');
    if (name) {
        add_string(out, str_of(name));
        buf_add_char(out, ':');
    }
    buf_add(out, json);
}

void json_open(struct buf *out, const char *name, char bracket)
{
    json_add_raw(out, name, (struct str){&bracket, 1});
}

void json_close(struct buf *out, char bracket)
{
    buf_add_char(out, bracket);
}

void json_add_text(struct buf *out, const char *name, struct str text)
{
    json_add_raw(out, name, STR(""));
    add_string(out, text);
}

void json_add_text_or_null(struct buf *out, const char *name, struct str text)
{
    if (text.len)
        json_add_text(out, name, text);
    else
        json_add_null(out, name);
}

void json_add_int(struct buf *out, const char *name, int64_t value)
{
    json_add_raw(out, name, STR(""));
    buf_printf(out, "%" PRId64, value);
}

void json_add_int_or_null(struct buf *out, const char *name, int64_t value)
{
    if (value)
        json_add_int(out, name, value);
    else
        json_add_null(out, name);
}

void json_add_real(struct buf *out, const char *name, double value)
{
    json_add_raw(out, name, STR(""));
    buf_printf(out, "%.3f", isfinite(value) ? value : 0);
}

void json_add_bool(struct buf *out, const char *name, bool value)
{
    json_add_raw(out, name, value ? STR("true") : STR("false"));
}

void json_add_null(struct buf *out, const char *name)
{
    json_add_raw(out, name, STR("null"));
}
