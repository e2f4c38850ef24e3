/* prose - what a reader would keep of a page: its title, and its main content as text and as Markdown.
 * No I/O.
 *
 *     prose_read(&prose, &(struct prose_input){.html = document_text(&document), .url = &url});
 *     ... buf_str(&prose.markdown) ...
 *
 * All zeros is ready to read, and one prose can read page after page, keeping its memory. Any input is
 * accepted. What comes out is valid UTF-8 whose only control characters are tabs and line feeds. */
#pragma once

#include "web/metadata/metadata.h"
#include "web/text/prose_options.h"

/* Writing stops soon after the Markdown reaches this size. Links make it larger than its page. */
enum { PROSE_MAX_MARKDOWN = 64 * MIB };

struct prose_input {
    struct str html; /* UTF-8 */
    enum html_syntax syntax;
    const struct url *url;               /* of the page; its <base> is honoured */
    const struct charset *charset;       /* that the page came in, for the queries of links; NULL for UTF-8 */
    const struct prose_options *options; /* NULL for the main content and no fields */
    bool wants_metadata, wants_links;
    struct str agent; /* our product token, for the metadata's opt-out signals; may be empty */
};

struct prose {
    struct buf title; /* one line: the <title>, or else the first <h1> */
    struct buf text;  /* a blank line between paragraphs, a line for each item or row, tabs between cells */
    struct buf markdown; /* GitHub's dialect, with absolute URLs that have no userinfo */
    struct buf links; /* if they were wanted, a line for each link in the text that leads to another page */
    bool truncated;   /* the page passed the limit above, or one of tree.h, and this is only its start */
    bool selects_nothing;     /* the options have a `select`, and nothing in this page matches it */
    struct metadata metadata; /* only if it was wanted */

    /* A line for each field of the options. Its `ptr` is NULL if there is no such element or attribute. */
    const struct str *fields;

    struct arena arena; /* private */
};

/* Replaces what `prose` holds. The text and the Markdown end in a line feed, unless they are empty. */
void prose_read(struct prose *prose, const struct prose_input *input);

/* Leaves all zeros. */
void prose_free(struct prose *prose);
