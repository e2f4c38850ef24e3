/* anchor - the words that a reader sees for a link of an HTML page. No I/O.
 *
 *     anchor_begin(&anchors, document_text(document), document_syntax(document));
 *     document_links(document, found, ...);      in `found`: anchor_add_text(&anchors, reference, &out);
 */
#pragma once

#include "web/html/html.h"
#include "web/links/reference.h"

enum { ANCHOR_MAX_TEXT = 256 }; /* bytes; the text ends at the first character past this */

/* Private. It owns nothing. */
struct anchors {
    struct html html;
    struct html_token token;
    bool has_token;
};

void anchor_begin(struct anchors *anchors, struct str text, enum html_syntax syntax);

/* Appends one line: what an <a> holds, with each image as its `alt`, or the `alt` of an <img> or an <area>.
 * Other references have none. They must come in the order of the page, which is then read only once. */
void anchor_add_text(struct anchors *anchors, const struct reference *reference, struct buf *out);
