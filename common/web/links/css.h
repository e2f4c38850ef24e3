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

/* `url` becomes a view of the next one as written, without its quotes or the space around it. */
bool css_next_url(struct css *css, struct str *url);

/* `text` itself if it has no escapes. Otherwise replaces what `scratch` holds with what it means. */
struct str css_unescape(struct buf *scratch, struct str text);

/* The label in the @charset rule that `bytes` begins with; empty if there is none. */
struct str css_charset_label(struct str bytes);
