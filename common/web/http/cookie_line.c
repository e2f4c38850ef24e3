/* The lines of a Netscape cookie file: domain, subdomains, path, secure, expiry, name and value. */
#include "web/http/cookie.h"

#include <inttypes.h>

#include "base/clock.h"

#define HTTP_ONLY "#HttpOnly_"
#define LAST_SECOND UINT64_C(253402300799) /* of the year 9999 */

static bool has_control(struct str s)
{
    for (size_t i = 0; i < s.len; i++)
        if ((unsigned char)s.ptr[i] < ' ' || s.ptr[i] == '\x7f')
            return true;
    return false;
}

bool cookie_is_well_formed(const struct cookie_fields *fields)
{
    size_t size = fields->name.len + fields->value.len;
    return size > 0 && size <= COOKIE_MAX_SIZE && fields->domain.len && str_starts(fields->path, STR("/")) &&
           !has_control(fields->domain) && !has_control(fields->path) && !has_control(fields->name) &&
           !has_control(fields->value);
}

void cookie_write_line(const struct cookie_fields *fields, struct buf *out)
{
    buf_printf(out, "%s%s%.*s\t%s\t%.*s\t%s\t%" PRId64 "\t%.*s\t%.*s\n", fields->http_only ? HTTP_ONLY : "",
               fields->subdomains ? "." : "", STR_ARG(fields->domain), fields->subdomains ? "TRUE" : "FALSE",
               STR_ARG(fields->path), fields->secure ? "TRUE" : "FALSE", fields->expires / SECOND,
               STR_ARG(fields->name), STR_ARG(fields->value));
}

/* Tabs part the columns exactly, so that one may be empty or hold spaces. */
static struct str cut_at_tab(struct str *rest)
{
    return str_trim(str_cut(rest, '\t'));
}

/* For a file in which an editor has replaced the tabs with spaces, or aligned the columns. */
static struct str cut_at_spaces(struct str *rest)
{
    struct str all = str_trim(*rest);
    size_t len = 0;
    while (len < all.len && !ascii_is_space(all.ptr[len]))
        len++;
    *rest = str_skip(all, len);
    return str_head(all, len);
}

static struct str bare_domain(struct str domain)
{
    size_t slashes = str_find(domain, STR("://"));
    if (slashes != STR_NONE)
        domain = str_skip(domain, slashes + strlen("://"));
    domain = str_head(domain, domain.len - str_ends(domain, STR("/")));
    domain = str_skip(domain, str_starts(domain, STR(".")));
    if (str_starts(domain, STR("[")) && str_find_char(domain, ']') != STR_NONE)
        return str_head(domain, str_find_char(domain, ']') + 1);
    return str_cut(&domain, ':');
}

static bool read_flag(struct str text, bool *flag)
{
    *flag = str_equal_nocase(text, STR("TRUE"));
    return *flag || str_equal_nocase(text, STR("FALSE"));
}

/* Whole seconds, and perhaps a fraction, which is dropped. */
static bool read_seconds(struct str text, uint64_t *seconds)
{
    struct str whole = str_cut(&text, '.');
    while (text.len && ascii_is_digit(text.ptr[0]))
        text = str_skip(text, 1);
    return !text.len && str_to_u64(whole, seconds);
}

/* Programs mark a session cookie with 0, with -1 or with nothing. */
static bool read_expiry(struct str text, int64_t *expires)
{
    uint64_t seconds = 0;
    if (text.len && !str_equal(text, STR("-1")) && !read_seconds(text, &seconds))
        return false;
    *expires = (int64_t)MIN(seconds, LAST_SECOND) * SECOND;
    return true;
}

static bool read_columns(struct str line, struct str (*cut)(struct str *), struct cookie_fields *fields)
{
    fields->domain = bare_domain(cut(&line));
    if (!read_flag(cut(&line), &fields->subdomains))
        return false;
    fields->path = cut(&line);
    if (!read_flag(cut(&line), &fields->secure) || !read_expiry(cut(&line), &fields->expires))
        return false;
    fields->name = cut(&line);
    fields->value = str_trim(line);
    return cookie_is_well_formed(fields);
}

enum cookie_line cookie_parse_line(struct str line, struct cookie_fields *fields)
{
    line = str_trim(line);
    fields->http_only = str_starts_nocase(line, STR(HTTP_ONLY));
    if (fields->http_only)
        line = str_skip(line, STR(HTTP_ONLY).len);
    else if (!line.len || line.ptr[0] == '#')
        return COOKIE_LINE_BLANK;
    bool is_read = read_columns(line, cut_at_tab, fields) || read_columns(line, cut_at_spaces, fields);
    return is_read ? COOKIE_LINE_COOKIE : COOKIE_LINE_MALFORMED;
}
