/* url - http and https URLs as the WHATWG URL Standard has them. No I/O.
 *
 * Functions that take `out` append to it, and leave it as it was if they fail. No input may be a view of
 * `out`. Once `out` has grown they allocate nothing, except for a host or a query that is not ASCII. */
#pragma once

#include "base/buf.h"

struct charset;

/* The longest URL, without its fragment. */
enum { URL_MAX = 32 * KIB };

enum url_result {
    URL_OK,
    URL_NOT_WEB, /* another scheme, such as mailto: or javascript: */
    URL_INVALID,
    URL_TOO_LONG,
};

/* A view of a serialized URL, which is printable ASCII and has no fragment. It lasts as long as `text` does,
 * and after copying the bytes elsewhere it is enough to change `text.ptr`. The rest are offsets:
 *
 *     https://user:password@example.com:8080/a/b?c
 *                           ^host      ^port^path^query
 */
struct url {
    struct str text;
    uint32_t host;
    uint32_t port; /* equal to `path` if the port is the scheme's own */
    uint32_t path;
    uint32_t query; /* equal to `text.len` if there is no query */
};

/* Resolves a link against `base`, which may be NULL. `input` is UTF-8, and its query is encoded in `charset`,
 * which is the page's, or NULL for UTF-8. `url` becomes a view of what was appended; it may be `base`.
 * Bytes that are not UTF-8, as a Location header may have, are escaped as they are. */
enum url_result url_resolve(struct buf *out, const struct url *base, struct str input,
                            const struct charset *charset, struct url *url);

/* For what people type: "Example.com/a" and "localhost:8080" are taken as http. */
enum url_result url_from_user(struct buf *out, struct str input, struct url *url);

/* Finds the parts of text that this module has serialized, cheaply and without checking them.
 * False if it has not even the shape of one. */
bool url_split(struct str text, struct url *url);

/* Words that follow a URL in a message, such as "is not an http or https URL". */
const char *url_result_text(enum url_result result);

/* Appends the fragment of a link, serialized and without its '#'. False if `input` has no '#'. */
bool url_fragment(struct buf *out, struct str input);

/* Appends `url` without its user and password, and makes `bare`, which may be `url`, a view of that. */
void url_without_userinfo(struct buf *out, const struct url *url, struct url *bare);

/* Appends the URL of the robots.txt of `origin`, which is as url_origin() gives it, and returns a view of it.
 */
struct url url_of_robots(struct buf *out, struct str origin);

/* Appends the form in which URLs are compared, which is a serialized URL too, and no longer than `url`.
 * It has no userinfo and no session ids, and its percent-escapes are normalised. Nothing else is changed. */
void url_key(struct buf *out, const struct url *url);

/* Appends `text` with each %XX replaced by its byte. */
void url_percent_decode(struct buf *out, struct str text);

/* Appends `text` with the escapes of letters, digits and "-._~" decoded, and the others in upper case. */
void url_percent_normalise(struct buf *out, struct str text);

static inline bool url_is_https(const struct url *url)
{
    return url->text.ptr[4] == 's';
}

/* "http://" or "https://". */
static inline struct str url_scheme_prefix(const struct url *url)
{
    return str_head(url->text, url_is_https(url) ? sizeof "https://" - 1 : sizeof "http://" - 1);
}

/* "user" or "user:password", percent-encoded; empty if there is neither. */
static inline struct str url_userinfo(const struct url *url)
{
    return str_skip(str_head(url->text, url->host - 1), url_scheme_prefix(url).len);
}

/* In lower case and ASCII. An IPv6 address has its brackets. */
static inline struct str url_hostname(const struct url *url)
{
    return str_between(url->text.ptr + url->host, url->text.ptr + url->port);
}

/* "hostname" or "hostname:port", as in a Host header. */
static inline struct str url_host(const struct url *url)
{
    return str_between(url->text.ptr + url->host, url->text.ptr + url->path);
}

/* 80 or 443 if the URL names none. */
uint16_t url_port(const struct url *url);

/* "scheme://hostname[:port]". Being a view, it includes any userinfo: see url_without_userinfo(). */
static inline struct str url_origin(const struct url *url)
{
    return str_head(url->text, url->path);
}

/* Whether scheme, hostname and port agree, whatever the userinfo. */
static inline bool url_same_origin(const struct url *a, const struct url *b)
{
    return url_is_https(a) == url_is_https(b) && str_equal(url_host(a), url_host(b));
}

/* Begins with '/'. */
static inline struct str url_path(const struct url *url)
{
    return str_between(url->text.ptr + url->path, url->text.ptr + url->query);
}

/* Begins with '?', or is empty. */
static inline struct str url_query(const struct url *url)
{
    return str_skip(url->text, url->query);
}

/* What a request asks for, and what robots.txt is matched against. */
static inline struct str url_path_and_query(const struct url *url)
{
    return str_skip(url->text, url->path);
}
