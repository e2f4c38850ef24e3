/* harvest - the state of one search for links, which document.c shares with the readers of each syntax. */
#pragma once

#include "web/html/xml.h"
#include "web/links/document.h"

enum {
    HARVEST_MAX_NESTING = 4,      /* a page, and the srcdoc frames within one another in it */
    HARVEST_MAX_VALUE = 8 * MIB,  /* of text that has to be decoded into memory */
    HARVEST_FREE_EXPANSION = MIB, /* past which entities may add only so many times a document's length: */
    HARVEST_MAX_EXPANSION = 10,
};

/* How far the text that is searched can be taken for UTF-8. */
enum harvest_trust { HARVEST_ONLY_ASCII, HARVEST_WHERE_VALID, HARVEST_ALL };

/* Kept from one search to the next. All zeros is empty. */
struct harvest_memory {
    struct buf values[HARVEST_MAX_NESTING], bases[HARVEST_MAX_NESTING], unescaped, scratch;
    struct url page_base;
    struct xml_entities entities;
    struct xml_spaces spaces;
};

struct harvest {
    struct document *document; /* takes the limit, the base and the robots flags */
    struct harvest_memory *memory;
    reference_callback *found;
    void *context;

    enum harvest_trust trust;
    const struct url *base;
    bool base_is_web;     /* if not, relative links lead nowhere */
    size_t count, repeat; /* links met, and how many of the first an earlier search has reported */
    bool is_xml;          /* the page, that is: a srcdoc never is */
    size_t fuel;          /* for its entities */
    bool stopped;
    bool needs_text; /* it stopped at a link that cannot be trusted: search again in document_text() */
};

/* Text that HTML's escapes have been taken from, and the way back to where its parts were written. */
struct harvest_value {
    struct str text;
    struct harvest_value *outer; /* the srcdoc that it is in, or NULL */
    unsigned escapes;
    bool decoded;
    enum entity_place place;
    struct str unmapped; /* what is written from `mapped` bytes into `text` on */
    size_t mapped;
};

/* A value just as it is written. */
static inline struct harvest_value harvest_value(struct str written, struct harvest_value *outer)
{
    return (struct harvest_value){.text = written, .outer = outer, .escapes = outer ? outer->escapes : 0};
}

/* Decodes its character references, into memory that lasts until the next value at that nesting.
 * False if it is too long for that. */
bool harvest_decode(struct harvest *harvest, struct harvest_value *value, enum entity_place place);

/* Whether `text` can be used as it is. If not, the search stops. */
bool harvest_trusts(struct harvest *harvest, struct str text);

/* Report one reference, whose text is part of the value's, or all the URLs in a value, which are assets;
 * always in the order written. `refuses` may be NULL. */
void harvest_url(struct harvest *harvest, struct harvest_value *value, struct reference *reference);
void harvest_srcset(struct harvest *harvest, struct harvest_value *value, bool (*refuses)(struct str url));
void harvest_css(struct harvest *harvest, struct harvest_value *value);

/* html_links.c. `outer` is the srcdoc whose text this is, or NULL. */
void harvest_html(struct harvest *harvest, struct str text, enum html_syntax syntax,
                  struct harvest_value *outer);

void harvest_memory_free(struct harvest_memory *memory);
