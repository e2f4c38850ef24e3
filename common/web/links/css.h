/* css - find the URLs in a style sheet or a style attribute, by the rules of CSS Syntax. No I/O and no
 * allocation; any input is accepted, in linear time.
 *
 * They are url(), and the strings in @import, src(), image() and image-set(). One that only names something,
 * as in @namespace or the condition of @supports, is left out, and so is a malformed url(). */
#pragma once

#include "base/buf.h"

/* All zeros but for `rest`, which starts as the text: UTF-8, or a character set that leaves ASCII alone. */
struct css {
    struct str rest;
    size_t depth;         /* of parentheses */
    uint64_t url_strings; /* a bit for each depth at which a string is a URL */
    bool importing;       /* just after @import */
    bool ignoring;        /* in the prelude of a rule that loads nothing, or nothing more */
};

/* Finds the next URL, and makes `url` a view of it as written, without quotes or surrounding space. False
 * when there are no more. */
bool css_next_url(struct css *css, struct str *url);

/* Decodes backslash escapes. The result is `text` itself if it has none, and otherwise a view of `scratch`,
 * whose contents it replaces. */
struct str css_unescape(struct buf *scratch, struct str text);

/* The label in the @charset rule that `bytes` begins with; empty if there is none. */
struct str css_charset_label(struct str bytes);
