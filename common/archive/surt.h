/* surt - the keys of a web archive's index: "https://www.Example.com/A?b&a" has "com,example)/a?a&b". No I/O.
 *
 * Replay tools disagree about these keys, and each finds a URL only under its own. So an index that serves
 * both has two lines for a URL whose keys differ. */
#pragma once

#include "web/url/url.h"

/* Appends the key that wabac.js and ReplayWeb.page look up: lower case, no "www.", and a sorted query. */
void surt_add_for_wabac(struct buf *out, const struct url *url);

/* Appends the key that pywb looks up. It also undoes needless escapes, merges slashes, and drops a last slash
 * and some session ids: "/A//b%2C/" gives "/a/b,". */
void surt_add_for_pywb(struct buf *out, const struct url *url);
