#include "web/http/framing.h"

#include "web/http/headers.h"

static struct str take(struct str *input, uint64_t len)
{
    struct str taken = str_head(*input, MIN(len, input->len));
    *input = str_skip(*input, taken.len);
    return taken;
}

static struct str take_line(struct str *input)
{
    size_t end = str_find_char(*input, '\n');
    return take(input, end == STR_NONE ? input->len : end + 1);
}

static bool is_chunked(struct str head)
{
    if (str_starts_nocase(head, STR("HTTP/1.0")))
        return false;
    for (struct str value; headers_next_named(&head, STR("Transfer-Encoding"), &value);)
        while (value.len)
            if (str_equal_nocase(headers_cut_item(&value), STR("chunked")))
                return true;
    return false;
}

struct framing framing_after(struct str head)
{
    int status = headers_status(head);
    if (status == 204 || status == 304)
        return (struct framing){.state = FRAMING_DONE};
    if (is_chunked(head))
        return (struct framing){.state = FRAMING_CHUNK_SIZE};
    struct str lengths = headers_get(head, STR("Content-Length"));
    uint64_t length;
    if (!str_to_u64(headers_cut_item(&lengths), &length))
        return (struct framing){.state = FRAMING_UNTIL_CLOSE};
    return (struct framing){.state = length ? FRAMING_COUNTED : FRAMING_DONE, .left = length};
}

bool framing_may_be_misread(struct str line)
{
    static const struct str length = STR_INIT("Content-Length:"), coding = STR_INIT("Transfer-Encoding");
    uint64_t number;
    if (str_starts_nocase(line, length)) {
        struct str value = str_skip(line, length.len);
        return !str_to_u64(headers_cut_item(&value), &number);
    }
    if (!str_starts_nocase(line, coding))
        return false;
    struct str value = str_skip(line, coding.len), gap = str_cut(&value, ':');
    return !str_trim(gap).len && (gap.len || !str_trim(value).len); /* or else the value is folded */
}

static void find_start(struct framing *framing, struct buf *head, struct str *input)
{
    struct str name = STR("HTTP");
    buf_add(head, take(input, 1));
    if (head->len >= name.len && str_equal_nocase(str_skip(buf_str(head), head->len - name.len), name)) {
        head->len = 0;
        buf_add(head, name);
        framing->state = FRAMING_HEAD;
    } else if (head->len >= FRAMING_MAX_JUNK + name.len) {
        framing->state = FRAMING_NOT_HTTP;
    }
}

/* To a browser, a status line with no code means 200. */
static void mend_status(struct buf *head)
{
    if (headers_status(buf_str(head)) >= 100)
        return;
    head->len = 0;
    buf_add(head, STR("HTTP/1.0 200 OK\r\n"));
}

static void end_line(struct framing *framing, struct buf *head)
{
    if (!framing->lines++)
        mend_status(head);
    if (!str_ends(buf_str(head), STR("\n\n")) && !str_ends(buf_str(head), STR("\n\r\n")))
        return;
    if (headers_status(buf_str(head)) >= 200) {
        *framing = framing_after(buf_str(head));
        return;
    }
    head->len = 0;
    *framing = (struct framing){0};
}

static void read_head(struct framing *framing, struct buf *head, struct str *input)
{
    struct str line = take_line(input);
    if (head->len + line.len > FRAMING_MAX_HEAD) {
        framing->state = FRAMING_LONG_HEAD;
        return;
    }
    for (size_t i = 0; i < line.len; i++)
        buf_add_char(head, (char)(line.ptr[i] ? line.ptr[i] : ' '));
    if (str_ends(line, STR("\n")))
        end_line(framing, head);
}

static void read_chunk_size(struct framing *framing, struct str *input)
{
    int digit = ascii_hex(input->ptr[0]);
    if (digit < 0) {
        framing->state = framing->has_digit ? FRAMING_CHUNK_EXTENSION : FRAMING_BAD_CHUNK;
    } else if (framing->left > UINT64_MAX / 16) {
        framing->state = FRAMING_BAD_CHUNK;
    } else {
        framing->left = framing->left * 16 + (uint64_t)digit;
        framing->has_digit = true;
        take(input, 1);
    }
}

static struct str read_counted(struct framing *framing, struct str *input, enum framing_state next)
{
    struct str body = take(input, framing->left);
    framing->left -= body.len;
    if (!framing->left)
        *framing = (struct framing){.state = next};
    return body;
}

static void read_chunk_end(struct framing *framing, struct str *input)
{
    char next = take(input, 1).ptr[0];
    if (next != '\r')
        framing->state = next == '\n' ? FRAMING_CHUNK_SIZE : FRAMING_BAD_CHUNK;
}

struct str framing_take(struct framing *framing, struct buf *head, struct str *input)
{
    switch (input->len ? framing->state : FRAMING_DONE) {
    case FRAMING_START:
        find_start(framing, head, input);
        break;
    case FRAMING_HEAD:
        read_head(framing, head, input);
        break;
    case FRAMING_COUNTED:
        return read_counted(framing, input, FRAMING_DONE);
    case FRAMING_UNTIL_CLOSE:
        return take(input, input->len);
    case FRAMING_CHUNK_SIZE:
        read_chunk_size(framing, input);
        break;
    case FRAMING_CHUNK_EXTENSION: /* trailers are not awaited, since the connection is not used again */
        if (str_ends(take_line(input), STR("\n")))
            framing->state = framing->left ? FRAMING_CHUNK : FRAMING_DONE;
        break;
    case FRAMING_CHUNK:
        return read_counted(framing, input, FRAMING_CHUNK_END);
    case FRAMING_CHUNK_END:
        read_chunk_end(framing, input);
        break;
    default:
        break;
    }
    return (struct str){0};
}

void framing_close(struct framing *framing, struct buf *head)
{
    if (framing->state == FRAMING_UNTIL_CLOSE) {
        framing->state = FRAMING_DONE;
    } else if (framing->state == FRAMING_START && head->len) {
        framing->state = FRAMING_NOT_HTTP;
    } else if (framing->state == FRAMING_HEAD && framing->lines && headers_status(buf_str(head)) >= 200) {
        head->len = str_find_last_char(buf_str(head), '\n') +
                    1; /* a cut line, such as half a Location, would mislead */
        buf_add(head, STR("\r\n"));
        *framing = (struct framing){.state = FRAMING_COUNTED, .left = 1};
    }
}
