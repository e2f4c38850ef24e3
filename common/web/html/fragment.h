/* fragment - list a page's anchors, and check whether a link's #fragment names one. No I/O. */
#pragma once

#include "web/html/html.h"

enum fragment_result {
    FRAGMENT_FOUND,
    FRAGMENT_MISSING,
    /* No such anchor, but a script may handle it: a route that begins with "!" or "/", or lines like
       "L10-L20". */
    FRAGMENT_UNCHECKABLE,
};

/* `name` lasts for the call. */
typedef void fragment_callback(void *context, struct str name);
typedef bool fragment_lookup(void *context, struct str name);

/* Calls `offer` for each id, and each name of an <a>, in order and with any repeats. `html` is UTF-8.
 * What a <template> holds is not in the page, and so offers nothing. */
void fragment_each(struct str html, enum html_syntax syntax, fragment_callback *offer, void *context);

/* Looks as a browser does. A text directive (":~:" and what follows) is dropped; the rest is tried as it is
 * and then percent-decoded, also with the prefix that code forges give to ids; nothing and "top" are always
 * found. `fragment` is what url_fragment() gives, and `is_offered` says whether fragment_each() gave a name,
 * byte for byte. */
enum fragment_result fragment_find(struct str fragment, fragment_lookup *is_offered, void *context);
