#include "web/http/framing.h"

#include "tests/support/test.h"
#include "web/http/headers.h"

#define OK "HTTP/1.1 200 OK\r\n"
#define CHUNKED OK "Transfer-Encoding: gzip, Chunked\r\nContent-Length: 1\r\n\r\n"

static const struct {
    struct str input;
    enum framing_state state; /* once the connection has closed */
    int status;
    const char *body;
} responses[] = {
    {STR_INIT(OK "Content-Length : 2, 2\r\n\r\nhijunk"), FRAMING_DONE, 200, "hi"},
    {STR_INIT(OK "Content-Length: 3\r\n\r\nhi"), FRAMING_COUNTED, 200, "hi"},
    {STR_INIT(OK "Content-Length: 99999999999999999999\r\nA: \0\r\n\r\nhi"), FRAMING_DONE, 200, "hi"},
    {STR_INIT("\xef\xbb\xbf\r\nhttp/1.2 404\njunk\n\nhi"), FRAMING_DONE, 404, "hi"},
    {STR_INIT("HTTP/1.1\r\n\r\nhi"), FRAMING_DONE, 200, "hi"},
    {STR_INIT("HTTP/1.1 100 Go\r\n\r\nHTTP/1.1 304 Same\r\nContent-Length: 2\r\n\r\nhi"), FRAMING_DONE, 304,
     ""},
    {STR_INIT("HTTP/1.0 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nhi"), FRAMING_DONE, 200, "hi"},
    {STR_INIT(CHUNKED "1 ;a\r\nh\r\n00A\n0123456789\n0\r\n"), FRAMING_DONE, 200, "h0123456789"},
    {STR_INIT(CHUNKED "2\r\nhi\r\n"), FRAMING_CHUNK_SIZE, 200, "hi"},
    {STR_INIT(CHUNKED "1\r\nhi\r\n"), FRAMING_BAD_CHUNK, 200, "h"},
    {STR_INIT(CHUNKED "10000000000000000\r\nhi"), FRAMING_BAD_CHUNK, 200, ""},
    {STR_INIT("HTTP/1.0 302 Found\r\nLocation: /ha"), FRAMING_COUNTED, 302, ""},
    {STR_INIT("HTTP/1.1 30"), FRAMING_HEAD, 0, ""},
    {STR_INIT("<p>a page with no head, about HTTP"), FRAMING_NOT_HTTP, 0, ""},
    {STR_INIT(""), FRAMING_START, 0, ""},
};

static const struct {
    const char *line;
    bool may_be_misread;
} lines[] = {
    {"Content-Length: 5\r\n", false},          {"content-length:5, 5\n", false},
    {"Content-Length: 5 kB\r\n", true},        {"Content-Length:\r\n", true},
    {"Transfer-Encoding: chunked\r\n", false}, {"Transfer-Encoding\t: chunked\r\n", true},
    {"Transfer-Encoding: \r\n", true},         {"Transfer-Encodings : chunked\r\n", false},
};

TEST_ROWS(knows_the_lines_that_readers_differ_on, COUNT_OF(lines))
{
    ck_assert_int_eq(framing_may_be_misread(str_of(lines[_i].line)), lines[_i].may_be_misread);
}

TEST_ROWS(reads_the_same_in_pieces_of_any_size, COUNT_OF(responses))
{
    for (size_t size = 1; size <= responses[_i].input.len + 1; size++) {
        struct framing framing = {0};
        struct buf head = {0}, body = {0};
        for (struct str rest = responses[_i].input; rest.len; rest = str_skip(rest, size))
            for (struct str piece = str_head(rest, size); piece.len && !framing_is_over(&framing);)
                buf_add(&body, framing_take(&framing, &head, &piece));
        framing_close(&framing, &head);
        ck_assert_int_eq(framing.state, responses[_i].state);
        ck_assert_int_eq(framing_has_head(&framing) ? headers_status(buf_str(&head)) : 0,
                         responses[_i].status);
        ASSERT_LACKS(scratch_take(&head), "/ha");
        ASSERT_STR(scratch_take(&body), responses[_i].body);
    }
}
