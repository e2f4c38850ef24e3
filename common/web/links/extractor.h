/* extractor - the state of one search for links, which document.c shares with the readers of each syntax. */
#pragma once

#include "web/html/xml.h"
#include "web/links/document.h"

enum {
    EXTRACTOR_MAX_NESTING = 4,      /* a page, and the srcdoc frames within one another in it */
    EXTRACTOR_MAX_VALUE = 8 * MIB,  /* of text that has to be decoded into memory */
    EXTRACTOR_FREE_EXPANSION = MIB, /* past which entities may add only so many times a document's length: */
    EXTRACTOR_MAX_EXPANSION = 10,
};

/* How far the text that is searched can be taken for UTF-8. */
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
    bool is_xml;          /* the page, that is: a srcdoc never is */
    size_t fuel;          /* for its entities */
    bool stopped;
    bool needs_text; /* it stopped at a link that cannot be trusted: search again in document_text() */
};

/* Text that HTML's escapes have been taken from, and the way back to where its parts were written. */
struct extractor_value {
    struct str text;
    struct extractor_value *outer; /* the srcdoc that it is in, or NULL */
    unsigned escapes;
    bool decoded;
    enum entity_place place;
    struct str unmapped; /* what is written from `mapped` bytes into `text` on */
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

/* Whether `text` can be used as it is. If not, the search stops. */
bool extractor_trusts(struct extractor *extractor, struct str text);

/* Report one reference, whose text is part of the value's, or all the URLs in a value, which are assets;
 * always in the order written. `refuses` may be NULL. */
void extractor_url(struct extractor *extractor, struct extractor_value *value, struct reference *reference);
void extractor_srcset(struct extractor *extractor, struct extractor_value *value,
                      bool (*refuses)(struct str url));
void extractor_css(struct extractor *extractor, struct extractor_value *value);

/* html_links.c. `outer` is the srcdoc whose text this is, or NULL. */
void extractor_html(struct extractor *extractor, struct str text, enum html_syntax syntax,
                    struct extractor_value *outer);

void extractor_memory_free(struct extractor_memory *memory);
