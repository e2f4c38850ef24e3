#include "archive/warc_head.h"

#include "web/http/coding.h"
#include "web/http/headers.h"

static const struct str left_out[] = {
    STR_INIT("Authentication-Info"),
    STR_INIT("Authorization"),
    STR_INIT("Cookie"),
    STR_INIT("Proxy-Authentication-Info"),
    STR_INIT("Proxy-Authorization"),
    STR_INIT("Set-Cookie"),
    STR_INIT("Set-Cookie2"),
    STR_INIT("Transfer-Encoding"),
};

static bool is_left_out(struct str name)
{
    for (size_t i = 0; i < COUNT_OF(left_out); i++)
        if (str_equal_nocase(name, left_out[i]))
            return true;
    return false;
}

/* Folds and stray control characters become spaces. */
static void add_line(struct buf *out, struct str text)
{
    for (size_t i = 0; i < text.len; i++)
        buf_add_char(out, (uint8_t)text.ptr[i] < ' ' && text.ptr[i] != '\t' ? ' ' : text.ptr[i]);
    buf_add(out, STR("\r\n"));
}

static void add_field(struct buf *out, const char *prefix, const struct headers_field *field)
{
    buf_printf(out, "%s%.*s: ", prefix, STR_ARG(field->name));
    add_line(out, field->value);
}

static const char *version_for(struct str original)
{
    return str_starts_nocase(original, STR("HTTP/1.0")) ? "HTTP/1.0" : "HTTP/1.1";
}

void warc_head_request(struct buf *out, struct str head)
{
    struct str body = headers_body(head);
    struct str line = str_trim(str_head(head, str_find_char(head, '\n')));
    struct str method = str_cut(&line, ' '), target = str_cut(&line, ' ');
    buf_printf(out, "%.*s %.*s %s\r\n", STR_ARG(method), STR_ARG(target), version_for(line));
    for (struct headers_field field; headers_next(&head, &field);)
        if (!is_left_out(field.name))
            add_field(out, "", &field);
    if (body.len)
        buf_printf(out, "Content-Length: %zu\r\n", body.len);
    buf_add(out, STR("\r\n"));
    buf_add(out, body);
}

static void add_status_line(struct buf *out, struct str head)
{
    struct str phrase = str_head(head, str_find_char(head, '\n'));
    str_cut(&phrase, ' ');
    buf_printf(out, "%s %03d ", version_for(head), headers_status(head));
    add_line(out, str_trim(str_skip(str_trim(phrase), strlen("200"))));
}

static bool is_coding(const struct headers_field *field)
{
    return str_equal_nocase(field->name, STR("Content-Encoding"));
}

static bool is_false_gzip(struct str coding, struct str body)
{
    return (str_equal_nocase(coding, STR("gzip")) || str_equal_nocase(coding, STR("x-gzip"))) &&
           !coding_is_gzip(body);
}

static void add_codings(struct buf *out, struct str head, struct str body)
{
    for (struct headers_field field; headers_next(&head, &field);)
        if (is_coding(&field) && !is_false_gzip(field.value, body))
            add_field(out, "", &field);
}

void warc_head_response(struct buf *out, struct str head, struct str coding_head, struct str body)
{
    int status = headers_status(head);
    bool has_body = status >= 200 && status != 204 && status != 304, needs_length = has_body;
    bool is_recoded = has_body && !str_equal_nocase(headers_get(head, STR("Content-Encoding")),
                                                    headers_get(coding_head, STR("Content-Encoding")));
    add_status_line(out, head);
    for (struct headers_field field; headers_next(&head, &field);) {
        bool is_true = true;
        uint64_t length;
        if (has_body && is_coding(&field)) {
            is_true = !is_recoded && !is_false_gzip(field.value, body);
        } else if (has_body && str_equal_nocase(field.name, STR("Content-Length"))) {
            is_true = needs_length && str_to_u64(field.value, &length) && length == body.len;
            needs_length &= !is_true;
        }
        if (!is_left_out(field.name))
            add_field(out, is_true ? "" : "X-Crawler-", &field);
    }
    if (is_recoded)
        add_codings(out, coding_head, body);
    if (needs_length)
        buf_printf(out, "Content-Length: %zu\r\n", body.len);
    buf_add(out, STR("\r\n"));
}

const char *warc_head_protocol(struct str head)
{
    return str_starts_nocase(head, STR("HTTP/2"))   ? "h2"
           : str_starts_nocase(head, STR("HTTP/3")) ? "h3"
                                                    : NULL;
}
