#include "archive/surt.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdlib.h>

/* Session ids that pywb drops. The text is in lower case by then, and the first group of a match is cut. */
struct session_id {
    const char *hint; /* text without this cannot match */
    const char *pattern;
    pcre2_code *code;
};

static struct session_id in_path[] = {
    {".aspx", .pattern = "^.*/(\\((?:[a-z]\\([0-9a-z]{24}\\))+\\)/)[^?]+\\.aspx"},
    {".aspx", .pattern = "^.*/(\\([0-9a-z]{24}\\)/)[^?]+\\.aspx"},
    {0},
};

static struct session_id in_query[] = {
    {"jsessionid=", .pattern = "^.*(jsessionid=[0-9a-z]{32}(?:&|$))"},
    {"phpsessid=", .pattern = "^.*(phpsessid=[0-9a-z]{32}(?:&|$))"},
    {"sid=", .pattern = "^.*(sid=[0-9a-z]{32}(?:&|$))"},
    {"aspsessionid", .pattern = "^.*(aspsessionid[a-z]{8}=[a-z]{24}(?:&|$))"},
    {"&cftoken=", .pattern = "^.*(cfid=[^&]++&cftoken=[^&]++&?)"},
    {0},
};

static void drop_session_ids(struct buf *text, struct session_id *id)
{
    for (; id->hint; id++) {
        if (str_find(buf_str(text), str_of(id->hint)) == STR_NONE)
            continue;
        if (!id->code)
            id->code = mem_check(pcre2_compile((PCRE2_SPTR)id->pattern, PCRE2_ZERO_TERMINATED, 0, &(int){0},
                                               &(size_t){0}, NULL));
        pcre2_match_data *match = mem_check(pcre2_match_data_create(2, NULL));
        if (pcre2_match(id->code, (PCRE2_SPTR)text->ptr, text->len, 0, 0, match, NULL) > 0) {
            size_t start = pcre2_get_ovector_pointer(match)[2], end = pcre2_get_ovector_pointer(match)[3];
            memmove(text->ptr + start, text->ptr + end, text->len - end);
            text->len -= end - start;
        }
        pcre2_match_data_free(match);
    }
}

static struct str without_www(struct str hostname)
{
    if (!str_starts(hostname, STR("www")))
        return hostname;
    struct str rest = str_skip(hostname, strlen("www"));
    while (rest.len && ascii_is_digit(rest.ptr[0]))
        rest = str_skip(rest, 1);
    return str_starts(rest, STR(".")) ? str_skip(rest, 1) : hostname;
}

static void add_host(struct buf *out, struct str hostname, const struct url *url)
{
    hostname = without_www(hostname);
    for (size_t dot; (dot = str_find_last_char(hostname, '.')) != STR_NONE; hostname.len = dot) {
        buf_add(out, str_skip(hostname, dot + 1));
        buf_add_char(out, ',');
    }
    buf_add(out, hostname);
    buf_add(out, str_skip(url_host(url), url_hostname(url).len));
    buf_add_char(out, ')');
}

static void add_sorted(struct buf *out, struct str query, int (*order)(const void *, const void *))
{
    if (!query.len)
        return;
    size_t count = 1;
    for (size_t i = 0; i < query.len; i++)
        count += query.ptr[i] == '&';
    struct str *arguments = mem_resize(NULL, count, sizeof *arguments);
    for (size_t i = 0; i < count; i++)
        arguments[i] = str_cut(&query, '&');
    qsort(arguments, count, sizeof *arguments, order);
    for (size_t i = 0; i < count; i++) {
        buf_add_char(out, i ? '&' : '?');
        buf_add(out, arguments[i]);
    }
    free(arguments);
}

static void add_lower(struct buf *out, struct str text)
{
    for (size_t i = 0; i < text.len; i++)
        buf_add_char(out, ascii_lower(text.ptr[i]));
}

void surt_add_for_wabac(struct buf *out, const struct url *url)
{
    struct buf query = {0};
    add_host(out, url_hostname(url), url);
    add_lower(out, url_path(url));
    add_lower(&query, str_skip(url_query(url), 1));
    add_sorted(out, buf_str(&query), str_order);
    buf_free(&query);
}

/* Undoes escapes until none is left, so "%2541" is "a", and then escapes only what must be. */
static void add_least_escaped(struct buf *out, struct str text)
{
    struct buf bytes = {0};
    for (size_t i = 0; i < text.len; i++) {
        buf_add_char(&bytes, text.ptr[i]);
        for (; bytes.len >= 3; bytes.len -= 2) {
            char *last = bytes.ptr + bytes.len - 3;
            if (last[0] != '%' || ascii_hex(last[1]) < 0 || ascii_hex(last[2]) < 0)
                break;
            last[0] = (char)(ascii_hex(last[1]) * 16 + ascii_hex(last[2]));
        }
    }
    for (size_t i = 0; i < bytes.len; i++) {
        uint8_t c = (uint8_t)bytes.ptr[i];
        if (c <= ' ' || c > '~' || c == '#' || c == '%')
            buf_printf(out, "%%%02x", c);
        else
            buf_add_char(out, ascii_lower((char)c));
    }
    buf_free(&bytes);
}

/* Resolves the "." and ".." that escapes had hidden, and then leaves out empty segments. */
static void normalise_path(struct buf *path)
{
    struct buf kept = {0};
    for (struct str rest = str_skip(buf_str(path), 1); rest.len;) {
        struct str segment = str_cut(&rest, '/');
        if (str_equal(segment, STR("..")) && kept.len)
            kept.len = str_find_last_char(buf_str(&kept), '/');
        else if (!str_equal(segment, STR(".")))
            buf_printf(&kept, "/%.*s", STR_ARG(segment));
    }
    path->len = 0;
    for (size_t i = 0; i < kept.len; i++)
        if (kept.ptr[i] != '/' || (i + 1 < kept.len && kept.ptr[i + 1] != '/'))
            buf_add_char(path, kept.ptr[i]);
    if (!path->len)
        buf_add_char(path, '/');
    buf_free(&kept);
}

/* So "a=1" comes before "a-b=1", although '=' sorts after '-'. */
static int by_name_then_value(const void *first, const void *second)
{
    struct str a = *(const struct str *)first, b = *(const struct str *)second;
    int by_name = str_compare(str_head(a, str_find_char(a, '=')), str_head(b, str_find_char(b, '=')));
    return by_name ? by_name : str_compare(a, b);
}

void surt_add_for_pywb(struct buf *out, const struct url *url)
{
    struct str hostname = url_hostname(url);
    hostname = str_skip(hostname, str_starts(hostname, STR("[")));
    hostname.len -= str_ends(hostname, STR("]")) || str_ends(hostname, STR("."));
    add_host(out, hostname, url);

    struct buf part = {0};
    add_least_escaped(&part, url_path(url));
    normalise_path(&part);
    drop_session_ids(&part, in_path);
    buf_add(out, buf_str(&part));

    part.len = 0;
    add_least_escaped(&part, str_skip(url_query(url), 1));
    drop_session_ids(&part, in_query);
    add_sorted(out, buf_str(&part), by_name_then_value);
    buf_free(&part);
}
