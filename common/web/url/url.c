/* url - resolve a link to its serialized form, in one pass from left to right. */
#include "web/url/url.h"

#include "web/charset/charset.h"
#include "web/url/url_private.h"

enum scheme { SCHEME_NONE, SCHEME_HTTP, SCHEME_HTTPS, SCHEME_OTHER };
enum { HTTP_PORT = 80, HTTPS_PORT = 443 };

/* A URL in the making. */
struct draft {
    struct buf *out;
    size_t start; /* where it begins in `out` */
    struct url url;
    const struct url *base;
    const struct charset *charset;
    enum scheme scheme;
};

static uint32_t position(const struct draft *draft)
{
    return (uint32_t)(draft->out->len - draft->start);
}

static size_t span_until(struct str s, unsigned sets)
{
    size_t len = 0;
    while (len < s.len && !url_in_set(s.ptr[len], sets))
        len++;
    return len;
}

static size_t count_slashes(struct str s)
{
    size_t count = 0;
    while (count < s.len && url_in_set(s.ptr[count], URL_SLASH))
        count++;
    return count;
}

static struct str trim_controls(struct str s)
{
    while (s.len && (unsigned char)s.ptr[0] <= ' ')
        s = str_skip(s, 1);
    while (s.len && (unsigned char)s.ptr[s.len - 1] <= ' ')
        s.len--;
    return s;
}

static bool is_scheme_char(char c)
{
    return ascii_is_alpha(c) || ascii_is_digit(c) || c == '+' || c == '-' || c == '.';
}

/* Takes the scheme and its colon, if there is one. */
static enum scheme take_scheme(struct str *input)
{
    static const char https[] = "https";
    if (!input->len || !ascii_is_alpha(input->ptr[0]))
        return SCHEME_NONE;
    size_t colon = 1;
    while (colon < input->len &&
           (is_scheme_char(input->ptr[colon]) || url_in_set(input->ptr[colon], URL_IGNORED)))
        colon++;
    if (colon == input->len || input->ptr[colon] != ':')
        return SCHEME_NONE;

    struct str name = str_head(*input, colon);
    *input = str_skip(*input, colon + 1);
    size_t matched = 0;
    for (size_t i = 0; i < name.len; i++)
        if (!url_in_set(name.ptr[i], URL_IGNORED) && ascii_lower(name.ptr[i]) != https[matched++])
            return SCHEME_OTHER;
    return matched == strlen("https") ? SCHEME_HTTPS : matched == strlen("http") ? SCHEME_HTTP : SCHEME_OTHER;
}

static void add_userinfo(struct buf *out, struct str userinfo)
{
    struct str password = userinfo, user = str_cut(&password, ':');
    url_percent_encode(out, user, URL_ESCAPE_IN_USERINFO);
    if (password.len) {
        buf_add_char(out, ':');
        url_percent_encode(out, password, URL_ESCAPE_IN_USERINFO);
    }
    if (user.len || password.len)
        buf_add_char(out, '@');
}

static bool add_port(struct draft *draft, struct str digits)
{
    if (!digits.len)
        return true;
    while (digits.len > 1 && digits.ptr[0] == '0')
        digits = str_skip(digits, 1);
    uint64_t port;
    if (!str_to_u64(digits, &port) || port > UINT16_MAX)
        return false;
    if (port != (draft->scheme == SCHEME_HTTPS ? HTTPS_PORT : HTTP_PORT)) {
        buf_add_char(draft->out, ':');
        buf_add(draft->out, digits);
    }
    return true;
}

/* Takes the slashes and the authority from `*rest`. */
static bool add_origin(struct draft *draft, struct str *rest)
{
    *rest = str_skip(*rest, count_slashes(*rest));
    struct str authority = str_head(*rest, span_until(*rest, URL_SLASH | URL_ENDS_PATH));
    *rest = str_skip(*rest, authority.len);

    buf_add(draft->out, draft->scheme == SCHEME_HTTPS ? STR("https://") : STR("http://"));
    size_t at = str_find_last_char(authority, '@');
    if (at != STR_NONE) {
        add_userinfo(draft->out, str_head(authority, at));
        authority = str_skip(authority, at + 1);
    }
    size_t bracket = str_starts(authority, STR("[")) ? str_find_char(authority, ']') : 0;
    struct str port = str_skip(authority, bracket);
    port = str_skip(port, str_find_char(port, ':'));

    draft->url.host = position(draft);
    if (!url_host_add(draft->out, str_head(authority, authority.len - port.len)))
        return false;
    draft->url.port = position(draft);
    if (!add_port(draft, str_skip(port, 1)))
        return false;
    draft->url.path = position(draft);
    return true;
}

/* The start of the path segment before the one at `segment`, for "..". It never goes back past `first`. */
static char *previous_segment(const char *first, char *segment)
{
    if (segment > first)
        segment--;
    while (segment[-1] != '/')
        segment--;
    return segment;
}

/* Takes the segments from `*rest`, and adds them to a path that ends in a slash. */
static void add_segments(struct draft *draft, struct str *rest)
{
    char *to = buf_reserve(draft->out, 3 * rest->len), *segment = to;
    const char *first = draft->out->ptr + draft->start + draft->url.path + 1;
    const char *from = rest->ptr, *end = from + rest->len;
    for (;; from++) {
        while (from < end && !url_in_set(*from, URL_ESCAPE_IN_PATH | URL_SLASH))
            *to++ = *from++;
        bool last = from == end || *from == '?';
        if (!last && !url_in_set(*from, URL_SLASH)) {
            to = url_put_escape(to, *from);
            continue;
        }
        int dots = url_count_dots(str_between(segment, to));
        if (dots)
            to = dots == 2 ? previous_segment(first, segment) : segment;
        if (last)
            break;
        if (!dots)
            *to++ = '/';
        segment = to;
    }
    draft->out->len = (size_t)(to - draft->out->ptr);
    *rest = str_between(from, end);
}

static void add_query(struct draft *draft, struct str query)
{
    struct buf encoded = {0};
    if (draft->charset && draft->charset != charset_utf8 && !charset_is_ascii(query)) {
        charset_encode_query(&encoded, draft->charset, query);
        query = buf_str(&encoded);
    }
    url_percent_encode(draft->out, query, URL_ESCAPE_IN_QUERY);
    buf_free(&encoded);
}

/* Begins with the first `len` bytes of the base. */
static void inherit(struct draft *draft, size_t len)
{
    draft->url = *draft->base;
    buf_add(draft->out, str_head(draft->base->text, len));
}

/* `rest` follows the scheme, and has no fragment, tab or line break. */
static enum url_result build(struct draft *draft, struct str rest)
{
    const struct url *base = draft->base;
    size_t slashes = count_slashes(str_head(rest, 2));
    if (base && (!rest.len || rest.ptr[0] == '?')) {
        inherit(draft, rest.len ? base->query : base->text.len);
    } else {
        if (!base || slashes == 2) {
            if (!add_origin(draft, &rest))
                return URL_INVALID;
            buf_add_char(draft->out, '/');
        } else {
            inherit(draft, base->path + (slashes ? 0 : str_find_last_char(url_path(base), '/')) + 1);
        }
        rest = str_skip(rest, count_slashes(str_head(rest, 1)));
        if (rest.len)
            add_segments(draft, &rest);
        draft->url.query = position(draft);
    }
    if (rest.len)
        add_query(draft, rest);
    return position(draft) > URL_MAX ? URL_TOO_LONG : URL_OK;
}

/* Not inlined, so that ordinary links do not pay for its stack frame. */
__attribute__((noinline)) static enum url_result build_without_breaks(struct draft *draft, struct str rest)
{
    char kept[URL_MAX];
    size_t len = 0;
    for (size_t i = 0; i < rest.len; i++) {
        if (url_in_set(rest.ptr[i], URL_IGNORED))
            continue;
        if (len == sizeof kept)
            return URL_TOO_LONG;
        kept[len++] = rest.ptr[i];
    }
    return build(draft, (struct str){kept, len});
}

static enum url_result resolve(struct draft *draft, struct str rest, struct url *url)
{
    rest = str_head(rest, str_find_char(rest, '#'));
    bool plain = rest.len <= URL_MAX && span_until(rest, URL_IGNORED) == rest.len;
    draft->start = draft->out->len;
    enum url_result result = plain ? build(draft, rest) : build_without_breaks(draft, rest);
    if (result == URL_OK) {
        *url = draft->url;
        url->text = str_skip(buf_str(draft->out), draft->start);
    } else {
        draft->out->len = draft->start;
    }
    return result;
}

enum url_result url_resolve(struct buf *out, const struct url *base, struct str input,
                            const struct charset *charset, struct url *url)
{
    input = trim_controls(input);
    enum scheme inherited = !base ? SCHEME_NONE : url_is_https(base) ? SCHEME_HTTPS : SCHEME_HTTP;
    enum scheme scheme = take_scheme(&input);
    if (scheme == SCHEME_NONE)
        scheme = inherited;
    if (scheme == SCHEME_NONE || scheme == SCHEME_OTHER)
        return scheme == SCHEME_NONE ? URL_INVALID : URL_NOT_WEB;
    struct draft draft = {
        .out = out, .base = scheme == inherited ? base : NULL, .charset = charset, .scheme = scheme};
    return resolve(&draft, input, url);
}

static bool starts_with_port(struct str s)
{
    uint64_t port;
    return str_to_u64(str_head(s, span_until(s, URL_SLASH | URL_ENDS_PATH)), &port) && port <= UINT16_MAX;
}

/* Whether the input is a file's path or a mistyped scheme. With "http://" put before it, it would parse as a
 * URL that the user did not mean. */
static bool is_file_or_slip(struct str input)
{
    return count_slashes(input) == 1 || str_starts(input, STR(".")) || str_starts(input, STR("~")) ||
           str_starts_nocase(input, STR("http//")) || str_starts_nocase(input, STR("https//"));
}

enum url_result url_from_user(struct buf *out, struct str input, struct url *url)
{
    input = trim_controls(input);
    struct str rest = input;
    enum scheme scheme = take_scheme(&rest);
    if (scheme != SCHEME_NONE && !(scheme == SCHEME_OTHER && starts_with_port(rest)))
        return url_resolve(out, NULL, input, NULL, url);
    if (is_file_or_slip(input))
        return URL_INVALID;
    return resolve(&(struct draft){.out = out, .scheme = SCHEME_HTTP}, input, url);
}

bool url_fragment(struct buf *out, struct str input)
{
    input = trim_controls(input);
    size_t hash = str_find_char(input, '#');
    if (hash == STR_NONE)
        return false;
    for (struct str rest = str_skip(input, hash + 1); rest.len;) {
        size_t len = span_until(rest, URL_IGNORED);
        url_percent_encode(out, str_head(rest, len), URL_ESCAPE_IN_FRAGMENT);
        rest = str_skip(rest, len + 1);
    }
    return true;
}

bool url_split(struct str text, struct url *url)
{
    size_t host = str_starts(text, STR("https://")) ? strlen("https://") : strlen("http://");
    if (text.len > URL_MAX || (host == strlen("http://") && !str_starts(text, STR("http://"))))
        return false;
    size_t path = host, port = 0;
    for (; path < text.len && text.ptr[path] != '/'; path++) {
        char c = text.ptr[path];
        if (c == '@')
            host = path + 1;
        if (c == ':' || c == '@' || c == ']')
            port = c == ':' ? path : 0;
    }
    port = port ? port : path;
    if (path == text.len || port == host)
        return false;
    size_t query = path + str_head(str_skip(text, path), str_find_char(str_skip(text, path), '?')).len;
    *url = (struct url){text, (uint32_t)host, (uint32_t)port, (uint32_t)path, (uint32_t)query};
    return true;
}

uint16_t url_port(const struct url *url)
{
    uint64_t port;
    if (str_to_u64(str_skip(url_origin(url), url->port + 1), &port))
        return (uint16_t)port;
    return url_is_https(url) ? HTTPS_PORT : HTTP_PORT;
}

void url_without_userinfo(struct buf *out, const struct url *url, struct url *bare)
{
    size_t start = out->len;
    uint32_t cut = url->host - (uint32_t)url_scheme_prefix(url).len;
    buf_add(out, url_scheme_prefix(url));
    buf_add(out, str_skip(url->text, url->host));
    *bare = (struct url){str_skip(buf_str(out), start), url->host - cut, url->port - cut, url->path - cut,
                         url->query - cut};
}

const char *url_result_text(enum url_result result)
{
    static const char *const texts[] = {
        [URL_OK] = "is a valid URL",
        [URL_NOT_WEB] = "is not an http or https URL",
        [URL_INVALID] = "is not a valid URL",
        [URL_TOO_LONG] = "is too long for a URL",
    };
    return texts[result];
}

struct url url_of_robots(struct buf *out, struct str origin)
{
    size_t start = out->len;
    buf_add(out, origin);
    buf_add(out, STR("/robots.txt"));
    struct url url = {0};
    url_split(str_skip(buf_str(out), start), &url);
    return url;
}
