#include "archive/cdxj.h"

#include <stdlib.h>

#include "base/clock.h"

static struct str without_www(struct str hostname)
{
    if (!str_starts(hostname, STR("www")))
        return hostname;
    struct str rest = str_skip(hostname, strlen("www"));
    while (rest.len && ascii_is_digit(rest.ptr[0]))
        rest = str_skip(rest, 1);
    return str_starts(rest, STR(".")) ? str_skip(rest, 1) : hostname;
}

static void add_reversed(struct buf *out, struct str hostname)
{
    for (size_t dot; (dot = str_find_last_char(hostname, '.')) != STR_NONE;
         hostname = str_head(hostname, dot)) {
        buf_add(out, str_skip(hostname, dot + 1));
        buf_add_char(out, ',');
    }
    buf_add(out, hostname);
}

static void add_sorted(struct buf *out, struct str query)
{
    size_t count = 1;
    for (size_t i = 0; i < query.len; i++)
        count += query.ptr[i] == '&';
    struct str *arguments = mem_resize(NULL, count, sizeof *arguments);
    for (size_t i = 0; i < count; i++)
        arguments[i] = str_cut(&query, '&');
    qsort(arguments, count, sizeof *arguments, str_order);
    for (size_t i = 0; i < count; i++) {
        buf_add_char(out, i ? '&' : '?');
        buf_add(out, arguments[i]);
    }
    free(arguments);
}

void cdxj_add_surt(struct buf *out, const struct url *url)
{
    struct url lower = *url;
    char *text = str_dup(url->text);
    for (char *c = text; *c; c++)
        *c = ascii_lower(*c);
    lower.text.ptr = text;
    add_reversed(out, without_www(url_hostname(&lower)));
    buf_add(out, str_skip(url_host(&lower), url_hostname(&lower).len));
    buf_add_char(out, ')');
    buf_add(out, url_path(&lower));
    if (url_query(&lower).len > 1)
        add_sorted(out, str_skip(url_query(&lower), 1));
    free(text);
}

void cdxj_add_time(struct buf *out, int64_t wall, size_t digits)
{
    char date[CLOCK_TEXT_SIZE];
    size_t end = out->len + digits;
    for (const char *c = clock_iso(date, wall); *c && out->len < end; c++)
        if (ascii_is_digit(*c))
            buf_add_char(out, *c);
}
