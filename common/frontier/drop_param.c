#include "frontier/drop_param.h"

/* Each value of the option is a list with commas. A name that ends in * is a prefix. */
static bool is_dropped(const struct texts *lists, struct str parameter)
{
    struct str name = str_cut(&parameter, '=');
    for (size_t i = 0; i < lists->count; i++) {
        for (struct str rest = str_of(lists->items[i]); rest.len;) {
            struct str known = str_trim(str_cut(&rest, ','));
            if (str_ends(known, STR("*")) ? str_starts(name, str_head(known, known.len - 1))
                                          : known.len && str_equal(name, known))
                return true;
        }
    }
    return false;
}

bool drop_param_apply(struct buf *out, const struct conf *conf, const struct url *url, struct url *bare)
{
    const struct str query = str_skip(url_query(url), 1);
    if (!query.len)
        return false;
    const struct texts *lists = &conf_for_host(conf, url_hostname(url))->drop_param;
    bool has_any = false;
    for (struct str rest = query; rest.len && !has_any;)
        has_any = is_dropped(lists, str_cut(&rest, '&'));
    if (!has_any)
        return false;

    size_t start = out->len;
    char separator = '?';
    buf_add(out, str_head(url->text, url->query));
    for (struct str rest = query; rest.len;) {
        struct str parameter = str_cut(&rest, '&');
        if (is_dropped(lists, parameter))
            continue;
        buf_add_char(out, separator);
        buf_add(out, parameter);
        separator = '&';
    }
    return url_split(str_skip(buf_str(out), start), bare);
}
