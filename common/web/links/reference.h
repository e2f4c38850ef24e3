/* reference - a link as a document has it: not yet resolved, and tied to the text that it came from. */
#pragma once

#include "web/url/url.h"

enum reference_kind {
    REFERENCE_LINK,     /* a reader may go there */
    REFERENCE_EMBED,    /* a browser loads it as part of the page */
    REFERENCE_REDIRECT, /* the Location of a 301, 302, 303, 307 or 308 */
    REFERENCE_REFRESH,  /* a Refresh header or meta tag */
    REFERENCE_SITEMAP,  /* an entry of a sitemap index */
};

enum reference_syntax {
    REFERENCE_IN_ATTRIBUTE, /* all of an attribute's value, or the URL in a refresh */
    REFERENCE_IN_SRCSET,
    REFERENCE_IN_CSS, /* within url() or a string */
};

struct reference {
    struct str text; /* UTF-8 with references and escapes decoded; it may be empty, or have a fragment */
    const struct url *base;        /* one document may have several: compare their text, not the pointers */
    const struct charset *charset; /* of the query. NULL for UTF-8, or where it makes no difference */
    enum reference_kind kind;
    bool is_asset;        /* an embed that a browser never reads as HTML, such as an image or a script */
    bool is_for_programs; /* a <link> that no browser offers to its reader, such as rel=pingback */
    bool is_action;       /* a link whose markup says that it changes something: see session/action.h */
    bool is_canonical;    /* a link to the URL that the page names as its own */
    uint32_t delay;       /* of a refresh, in whole seconds */

    /* Where it is written, without any quotes. `source.ptr` is NULL if there is no place to rewrite: for
     * headers, sitemaps, feeds and <a href>. */
    struct str source;
    enum reference_syntax syntax;
    unsigned escapes; /* how often HTML escapes it: 0 in a style sheet, 1 in an attribute, more in a srcdoc */
};

/* The reference is valid only during the call. False stops the search. */
typedef bool reference_callback(void *context, const struct reference *reference);

static inline enum url_result reference_resolve(struct buf *out, const struct reference *reference,
                                                struct url *url)
{
    return url_resolve(out, reference->base, reference->text, reference->charset, url);
}

#define REFERENCE_ASSET ((struct reference){.kind = REFERENCE_EMBED, .is_asset = true})

/* Sets `kind`, `is_asset` and `is_canonical` for a <link> or a Link header with these relations. False if it
 * names nothing to fetch. */
bool reference_take_rel(struct reference *reference, struct str rel);

/* Sets `text`, `kind` and `delay` for a Refresh field or its meta tag. False if it names no URL. */
bool reference_take_refresh(struct reference *reference, struct str value);

/* Appends what to put in place of `reference->source` so that it leads to `target`, a URL that may be
 * relative. It is safe between either kind of quotes, or none. */
void reference_quote(struct buf *out, const struct reference *reference, struct str target);
