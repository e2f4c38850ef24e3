#include "web/url/url_variant.h"

/* Removes the parameter "id" from the route that begins at `start` and ends `out`. */
static void drop_anchor(struct buf *out, size_t start)
{
    struct str query = str_skip(buf_str(out), start);
    out->len = start + str_cut(&query, '?').len;
    for (char separator = '?'; query.len;) {
        struct str parameter = str_cut(&query, '&');
        if (!parameter.len || str_starts(parameter, STR("id=")))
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
