/* document - what a response is, its character set, its text and its links. No I/O but a spill's.
 *
 *     document_open(&document, &(struct document_input){.url = &url, .head = head, .body = body});
 *     document_links(&document, found, context);
 *     if (document.nofollow) ...
 *
 * All zeros is a document that is ready to be opened, and it can be opened again and again, keeping its
 * memory. Nothing here can fail, and work is put off until it matters: a page whose links are all ASCII is
 * never validated or transcoded for them. */
#pragma once

#include "base/spill.h"
#include "web/html/html.h"
#include "web/http/referrer.h"
#include "web/links/reference.h"

enum { DOCUMENT_MAX_LINKS = 1000000 }; /* sitemap.h has the limits of sitemaps and feeds */

/* The head for a file that is known to be HTML. */
#define DOCUMENT_HTML_HEAD STR("HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n")

enum document_type {
    DOCUMENT_OTHER,
    DOCUMENT_HTML,
    DOCUMENT_XHTML,
    DOCUMENT_SVG,
    DOCUMENT_CSS,
    DOCUMENT_SITEMAP,
    DOCUMENT_FEED,
    DOCUMENT_PLAYLIST,
};

enum document_limit {
    DOCUMENT_LIMIT_NONE,
    DOCUMENT_LIMIT_LINKS,   /* the rest were not reported */
    DOCUMENT_LIMIT_VALUE,   /* a value was too long to decode or expand, and was passed over */
    DOCUMENT_LIMIT_NESTING, /* an <iframe srcdoc> was nested too deep, and was passed over */
    DOCUMENT_LIMIT_SITEMAP,
};

/* What these refer to must last until the document is opened again. */
struct document_input {
    const struct url *url;
    struct str head;  /* of the response; may be empty */
    struct str body;  /* without its content coding */
    struct str agent; /* our product token, for robots meta tags and X-Robots-Tag; may be empty */
    bool sitemap;     /* robots.txt or a sitemap index named it as one */
};

struct document {
    /* Set by document_open(). */
    struct document_input input;
    enum document_type type;
    bool is_rendered; /* false, until the caller says that it is a DOM, whose hash routes are pages */

    /* Set by document_links(). A meta tag can follow the links that it forbids, so they are reported all the
     * same, and it is for the caller to discard them. */
    bool nofollow, noindex;
    enum referrer_policy referrer_policy; /* for the links whose tags have none of their own */
    struct str attributes; /* of the HTML tag whose link is being reported, as they are written; or empty */
    enum document_limit limit;
    const struct url *base; /* of the page */
    struct str
        base_tag; /* the whole <base> tag that counts, or empty; both from the first link of the body on */

    /* Private. */
    const struct charset *charset; /* NULL until it is known */
    struct str text;               /* the body without its byte order mark, or else `utf8` */
    bool is_utf8;                  /* whether `text` is valid UTF-8 for certain */
    struct spill utf8;
    struct document_memory *memory;
};

/* False if no body with this head can hold a link, so that it need not be decoded: open it with an empty body
 * to have the links in its headers. Cheap. */
bool document_may_link(struct str head, bool sitemap);

/* Decides the type, from the head and the first bytes. Cheap. */
void document_open(struct document *document, const struct document_input *input);

/* Calls `found`, which may be NULL, for each link in the headers and then in the body, in order and with any
 * repeats. A redirect has only its Location. Links of any scheme are reported, and so is rel=nofollow.
 *
 * To rewrite links, call document_text() first: each `source`, and `base_tag`, is then a view of that text.
 * Sources do not overlap, and each follows the last. */
void document_links(struct document *document, reference_callback *found, void *context);

/* The character set, from the first of these that gives one: a byte order mark, Content-Type, a declaration
 * such as <meta charset>, being valid UTF-8, a guess from the bytes, windows-1252. Never NULL. */
const struct charset *document_charset(struct document *document);

/* The body as valid UTF-8 without a byte order mark, until the document is opened again. */
struct str document_text(struct document *document);

static inline bool document_is_html(const struct document *document)
{
    return document->type == DOCUMENT_HTML || document->type == DOCUMENT_XHTML;
}

/* For html_start(). */
static inline enum html_syntax document_syntax(const struct document *document)
{
    return document->type == DOCUMENT_XHTML || document->type == DOCUMENT_SVG ? HTML_SYNTAX_XML
                                                                              : HTML_SYNTAX_HTML;
}

/* Words for a message, such as "more than a million links". */
const char *document_limit_text(enum document_limit limit);

/* Leaves all zeros. */
void document_free(struct document *document);
