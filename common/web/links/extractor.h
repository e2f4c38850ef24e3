/* extractor - the state of one search for links, which document.c shares with the readers of each syntax. */
#pragma once

#include "web/html/xml.h"
#include "web/links/document.h"

enum {
    EXTRACTOR_MAX_NESTING = 4,     /* a page, and the srcdoc frames within one another in it */
    EXTRACTOR_MAX_VALUE = 8 * MIB, /* of text that has to be decoded into memory */
    /* XML entities may expand to this size freely, and past it to EXTRACTOR_MAX_EXPANSION times the
     * document's length. */
    EXTRACTOR_FREE_EXPANSION = MIB,
    EXTRACTOR_MAX_EXPANSION = 10,
};

/* Which links can be used without transcoding the page first: those in ASCII, those in valid UTF-8, or
 * all. */
enum extractor_trust { EXTRACTOR_ONLY_ASCII, EXTRACTOR_WHERE_VALID, EXTRACTOR_ALL };

/* Kept from one search to the next. All zeros is empty. */
struct extractor_memory {
    struct buf values[EXTRACTOR_MAX_NESTING], bases[EXTRACTOR_MAX_NESTING], unescaped, scratch;
    struct url page_base;
    struct xml_entities entities;
    struct xml_spaces spaces;
};

struct extractor {
    struct document *document; /* takes the limit, the base and the robots flags */
    struct extractor_memory *memory;
    reference_callback *found;
    void *context;

    enum extractor_trust trust;
    const struct url *base;
    bool base_is_web;     /* if not, relative links lead nowhere */
    size_t count, repeat; /* links met, and how many of the first an earlier search has reported */
    bool is_xml;          /* the page is XML; an <iframe srcdoc> in it is still HTML */
    size_t fuel;          /* steps of entity expansion that are left */
    bool stopped;
    bool needs_text; /* a link needs transcoding: search again in document_text() */
};

/* An attribute's value or an element's text, with its character references decoded. It remembers the source,
 * so that a link in it can be traced back to the bytes that the offline copy must rewrite. */
struct extractor_value {
    struct str text;
    struct extractor_value *outer; /* the srcdoc that it is in, or NULL */
    unsigned escapes;
    bool decoded;
    enum entity_place place;
    struct str unmapped; /* the source of `text` from offset `mapped` on */
    size_t mapped;
};

/* A value just as it is written. */
static inline struct extractor_value extractor_value(struct str written, struct extractor_value *outer)
{
    return (struct extractor_value){.text = written, .outer = outer, .escapes = outer ? outer->escapes : 0};
}

/* Decodes its character references, into memory that lasts until the next value at that nesting.
 * False if it is too long for that. */
bool extractor_decode(struct extractor *extractor, struct extractor_value *value, enum entity_place place);

/* Whether `text` is known to be UTF-8 already. If not, the search stops and `needs_text` is set. */
bool extractor_trusts(struct extractor *extractor, struct str text);

/* These report links, and must be called in the order of the source. The first reports one reference, whose
 * text is a part of the value's. The others report each URL in a srcset or in CSS as an asset. `refuses`,
 * which may be NULL, filters the candidates of a srcset. */
void extractor_url(struct extractor *extractor, struct extractor_value *value, struct reference *reference);
void extractor_srcset(struct extractor *extractor, struct extractor_value *value,
                      bool (*refuses)(struct str url));
void extractor_css(struct extractor *extractor, struct extractor_value *value);

/* html_links.c. `outer` is the srcdoc whose text this is, or NULL. */
void extractor_html(struct extractor *extractor, struct str text, enum html_syntax syntax,
                    struct extractor_value *outer);

void extractor_memory_free(struct extractor_memory *memory);
