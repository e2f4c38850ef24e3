#include "archive/cdxj.h"

#include <inttypes.h>

#include "archive/post_query.h"
#include "archive/surt.h"
#include "base/clock.h"
#include "base/json.h"
#include "web/http/headers.h"

enum { TIME_DIGITS = 14 };

static void add_number_as_text(struct buf *line, const char *name, uint64_t number)
{
    json_add_raw(line, name, STR(""));
    buf_printf(line, "\"%" PRIu64 "\"", number);
}

void cdxj_write(const struct warc *warc, const struct reader *reader, bool is_revisit, const char *filename,
                struct sink out)
{
    struct buf line = {0}, other = {0};
    struct buf query = {0}, with_query = {0};
    struct url url = reader->url;
    bool is_post = post_query_add(&query, reader->page.request);
    if (is_post) {
        buf_printf(&with_query, "%.*s%c__wb_method=POST&%.*s", STR_ARG(url.text),
                   url_query(&url).len ? '&' : '?', STR_ARG(buf_str(&query)));
        url_split(buf_str(&with_query), &url);
    }
    surt_add_for_wabac(&line, &url);
    surt_add_for_pywb(&other, &url);
    size_t key_len = line.len;
    bool keys_differ = !str_equal(buf_str(&line), buf_str(&other));

    struct str media = headers_content_type(reader->page.head).media;
    buf_add_char(&line, ' ');
    cdxj_add_time(&line, reader->page.row.time, TIME_DIGITS);
    buf_add(&line, STR(" {"));
    json_add_text(&line, "url", reader->url.text);
    json_add_text(&line, "mime", is_revisit ? STR("warc/revisit") : media.len ? media : STR("unk"));
    add_number_as_text(&line, "status", reader->page.row.status);
    json_add_text(&line, "digest", str_of(warc->payload_digest.text));
    add_number_as_text(&line, "length", warc->length);
    add_number_as_text(&line, "offset", warc->offset);
    json_add_text(&line, "filename", str_of(filename));
    if (is_post) {
        json_add_text(&line, "method", STR("POST"));
        json_add_text(&line, "requestBody", buf_str(&query));
    }
    buf_add(&line, STR("}\n"));
    sink_write(out, buf_str(&line));
    if (keys_differ) {
        buf_add(&other, str_skip(buf_str(&line), key_len));
        sink_write(out, buf_str(&other));
    }
    buf_free(&line);
    buf_free(&other);
    buf_free(&query);
    buf_free(&with_query);
}

void cdxj_add_time(struct buf *out, int64_t wall, size_t digits)
{
    char date[CLOCK_TEXT_SIZE];
    size_t end = out->len + digits;
    for (const char *c = clock_iso(date, wall); *c && out->len < end; c++)
        if (ascii_is_digit(*c))
            buf_add_char(out, *c);
}
