#include "web/url/url_variant.h"

enum { SHORTEST_HEX_KEY = 16 };

/* "id=7" or a UUID names a record. docsify's "id=getting-started" names a heading, and never begins with a
 * digit: it writes "1. Setup" as "_1-setup". */
static bool is_anchor(struct str parameter)
{
    if (!str_starts(parameter, STR("id=")))
        return false;
    struct str value = str_skip(parameter, strlen("id="));
    size_t hex = 0;
    while (hex < value.len && (ascii_hex(value.ptr[hex]) >= 0 || value.ptr[hex] == '-'))
        hex++;
    return !(value.len && ascii_is_digit(value.ptr[0])) && (hex < value.len || hex < SHORTEST_HEX_KEY);
}

/* Removes such a parameter from the route that begins at `start` and ends `out`. */
static void drop_anchor(struct buf *out, size_t start)
{
    struct str query = str_skip(buf_str(out), start);
    out->len = start + str_cut(&query, '?').len;
    for (char separator = '?'; query.len;) {
        struct str parameter = str_cut(&query, '&');
        if (!parameter.len || is_anchor(parameter))
            continue;
        out->ptr[out->len++] = separator;
        memmove(out->ptr + out->len, parameter.ptr, parameter.len);
        out->len += parameter.len;
        separator = '&';
    }
}

bool url_add_route(struct buf *out, const struct url *url, struct str link, struct url *route)
{
    if (!url_names_route(link))
        return false;
    size_t start = out->len;
    buf_add(out, url->text);
    buf_add_char(out, '#');
    size_t fragment = out->len;
    url_fragment(out, link);
    struct str name = str_skip(buf_str(out), fragment);
    out->len = fragment + str_cut(&name, '#').len;
    drop_anchor(out, fragment);

    name = str_skip(buf_str(out), fragment);
    if (name.len > 1 && !str_equal(name, STR("!/")) && out->len - start <= URL_MAX)
        return url_split(str_skip(buf_str(out), start), route);
    out->len = start;
    return false;
}
