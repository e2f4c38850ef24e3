/* url_key - the form in which URLs are compared. A page that is lost costs more than one that is fetched
 * twice, so a parameter is dropped only if it can hardly be anything but a session id. */
#include "web/url/url_private.h"

enum { ASP_SESSION_LEN = 24, MD5_HEX_LEN = 32 };

static const struct session_name {
    struct str name;
    struct str partner; /* for a name with other uses: a parameter that must come with it */
    uint8_t min_random; /* or how many random characters its value must have */
    bool needs_md5;     /* or that they are just 32 hexadecimal digits */
    bool needs_php;     /* and that the path ends in ".php" */
    bool is_prefix;
} session_names[] = {
    {.name = STR_INIT("jsessionid")},
    {.name = STR_INIT("phpsessid")},
    {.name = STR_INIT("aspsessionid"), .is_prefix = true},
    {.name = STR_INIT("asp.net_sessionid")},
    {.name = STR_INIT("cfid"), .partner = STR_INIT("cftoken=")},
    {.name = STR_INIT("cftoken")},
    {.name = STR_INIT("cgisessid")},
    {.name = STR_INIT("jservsessionid"), .is_prefix = true},
    {.name = STR_INIT("oscsid")},
    {.name = STR_INIT("zenid")},
    {.name = STR_INIT("sessid"), .min_random = 16},
    {.name = STR_INIT("sessionid"), .min_random = 16},
    {.name = STR_INIT("session_id"), .min_random = 16},
    {.name = STR_INIT("session-id"), .min_random = 16},
    {.name = STR_INIT("sess"), .needs_md5 = true},
    {.name = STR_INIT("_session_id"), .min_random = 16},
    {.name = STR_INIT("session"), .needs_md5 = true},              /* a UUID may name a conference session */
    {.name = STR_INIT("s"), .needs_md5 = true, .needs_php = true}, /* vBulletin and Invision */
    {.name = STR_INIT("sid"), .min_random = 26}, /* story and shop ids have up to 24 characters */
};

/* The path or the query of a key. Dropping only shortens it, so what is kept moves up in place. */
struct filter {
    char *to;
    unsigned partnered; /* a bit for each of session_names whose partner is there */
    bool is_php;
};

static void keep(struct filter *filter, struct str text)
{
    memmove(filter->to, text.ptr, text.len);
    filter->to += text.len;
}

/* Letters mixed with digits, or a UUID, but neither a number nor words with hyphens between them. */
static bool looks_random(struct str value, size_t min_len)
{
    size_t digits = 0, hyphens = 0, hex = 0;
    for (size_t i = 0; i < value.len; i++) {
        char c = value.ptr[i];
        if (!ascii_is_alpha(c) && !ascii_is_digit(c) && c != '-')
            return false;
        digits += ascii_is_digit(c);
        hyphens += c == '-';
        hex += ascii_hex(c) >= 0;
    }
    if (hex == MD5_HEX_LEN && hex + hyphens == value.len)
        return true;
    return value.len >= min_len && !hyphens && digits && digits < value.len;
}

static bool is_md5(struct str value)
{
    size_t hex = 0;
    while (hex < value.len && ascii_hex(value.ptr[hex]) >= 0)
        hex++;
    return hex == MD5_HEX_LEN && hex == value.len;
}

static bool is_session(const struct filter *filter, struct str parameter)
{
    struct str value = parameter, name = str_cut(&value, '=');
    if (name.len == parameter.len)
        return false;
    for (size_t i = 0; i < COUNT_OF(session_names); i++) {
        const struct session_name *known = &session_names[i];
        if ((name.len != known->name.len && !known->is_prefix) || !str_starts_nocase(name, known->name))
            continue;
        if (known->partner.len)
            return filter->partnered >> i & 1;
        if (known->needs_md5)
            return is_md5(value) && (filter->is_php || !known->needs_php);
        return !known->min_random || looks_random(value, known->min_random);
    }
    return false;
}

/* ASP.NET without cookies: "(S(id))", with other letters beside the S or not, or once just "(id)". */
static bool is_session_segment(struct str segment)
{
    if (segment.len < ASP_SESSION_LEN + 2 || segment.ptr[0] != '(' || !str_ends(segment, STR(")")))
        return false;
    struct str inside = str_skip(str_head(segment, segment.len - 1), 1);
    size_t at = str_find(inside, STR("S("));
    if (at == STR_NONE)
        return inside.len == ASP_SESSION_LEN && looks_random(inside, ASP_SESSION_LEN);
    inside = str_skip(inside, at + strlen("S("));
    return str_find_char(inside, ')') == ASP_SESSION_LEN;
}

/* Takes the separator that `*rest` begins with, and what follows it up to an `end` or a semicolon. */
static struct str take_piece(struct str *rest, char end)
{
    size_t len = 1;
    while (len < rest->len && rest->ptr[len] != end && rest->ptr[len] != ';')
        len++;
    struct str piece = str_head(*rest, len);
    *rest = str_skip(*rest, len);
    return piece;
}

static void filter_path(struct filter *filter, struct str path)
{
    bool after_dots = false; /* "/..;jsessionid=1" must not become "/.." */
    while (path.len) {
        struct str piece = take_piece(&path, '/'), text = str_skip(piece, 1);
        if (piece.ptr[0] == '/') {
            after_dots = url_count_dots(text);
            if (str_starts(path, STR("/")) && is_session_segment(text))
                continue;
        } else if (!after_dots && is_session(filter, text)) {
            continue;
        }
        keep(filter, piece);
    }
}

static void filter_query(struct filter *filter, struct str query)
{
    for (size_t i = 0; i < COUNT_OF(session_names); i++)
        if (session_names[i].partner.len && str_find_nocase(query, session_names[i].partner) != STR_NONE)
            filter->partnered |= 1U << i;
    char *start = filter->to;
    while (query.len) {
        struct str piece = take_piece(&query, '&');
        if (!is_session(filter, str_skip(piece, 1)))
            keep(filter, piece);
    }
    if (filter->to > start)
        *start = '?';
}

void url_key(struct buf *out, const struct url *url)
{
    buf_add(out, url_scheme_prefix(url));
    buf_add(out, url_host(url));
    size_t path = out->len;
    url_percent_normalise(out, url_path_and_query(url));

    struct str rest = str_skip(buf_str(out), path);
    if (str_find_char(rest, '=') == STR_NONE && str_find_char(rest, '(') == STR_NONE)
        return;
    size_t query = str_find_char(rest, '?');
    struct filter filter = {.to = out->ptr + path};
    filter_path(&filter, str_head(rest, query));
    filter.is_php = str_ends(str_between(rest.ptr, filter.to), STR(".php"));
    filter_query(&filter, str_skip(rest, query));
    out->len = (size_t)(filter.to - out->ptr);
}
