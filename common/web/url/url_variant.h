/* url_variant - URLs that are the same on the wire, and different to a crawl that renders. No I/O.
 *
 * A struct url has no fragment, with two exceptions, which the store keeps as URLs of their own:
 *
 *     https://example.com/#/guide             a hash route: one of the pages that an application shows there
 *     https://example.com/graphql#post-1f2e   a script's request with its own method, headers or body
 *
 * Whoever sends such a URL or resolves a link against it takes url_without_variant() first. */
#pragma once

#include "web/url/url.h"

/* Begins with '#', or is empty. */
static inline struct str url_variant(const struct url *url)
{
    return str_skip(url->text, str_find_char(url->text, '#'));
}

/* A view of the same text. */
static inline struct url url_without_variant(const struct url *url)
{
    struct url plain = *url;
    plain.text = str_head(url->text, str_find_char(url->text, '#'));
    plain.query = (uint32_t)MIN(plain.query, plain.text.len);
    return plain;
}

/* Whether a link or a URL's text has a fragment that begins "#/" or "#!". */
static inline bool url_names_route(struct str text)
{
    struct str fragment = str_skip(text, str_find_char(text, '#'));
    return str_starts(fragment, STR("#/")) || str_starts(fragment, STR("#!"));
}

/* If `link` names a hash route, appends `url` with that route and makes `route` a view of it. What only names
 * a place within the route is left out: docsify's "?id=heading" and a second '#'. "?id=7" stays. "#/" alone
 * is no route. */
bool url_add_route(struct buf *out, const struct url *url, struct str link, struct url *route);
