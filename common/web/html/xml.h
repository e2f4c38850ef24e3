/* xml - what XML adds to the tokens of html.h: declared entities, namespaces and style sheets. No I/O.
 * All zeros is a document that has declared nothing. Names and values are views of its text. */
#pragma once

#include "web/html/entity.h"
#include "web/html/html.h"

enum {
    XML_MAX_ENTITIES = 256,   /* later ones are not known */
    XML_MAX_ENTITY_DEPTH = 8, /* of one within another */
    XML_MAX_BINDINGS = 64,    /* namespaces in force at once; later ones are not known */
};

struct xml_entities {
    size_t count;
    struct xml_entity {
        struct str name, value;
    } sorted[XML_MAX_ENTITIES];
};

/* Replaces `entities` with those that the document type of `text` declares. None is ever fetched. */
void xml_entity_declare(struct xml_entities *entities, struct str text);

/* As entity_is_plain() and entity_take(), but with declared entities too, and in an attribute a line end or a
 * tab becomes a space. Each step within an entity costs one of `*fuel`. False if that runs out, or entities
 * nest too deep. */
bool xml_entity_is_plain(struct str text, enum entity_place place);
bool xml_entity_take(const struct xml_entities *entities, struct buf *out, struct str *rest,
                     enum entity_place place, size_t *fuel);

struct xml_spaces {
    size_t depth, count;
    struct xml_binding {
        struct str prefix;
        size_t depth;
        int space;
    } bindings[XML_MAX_BINDINGS];
};

/* Tracks xmlns declarations, so it must be given every token. Sets the `space` of a start tag; where no
 * namespace is declared, the tokenizer's guess stands. False for a start tag that is not XHTML, SVG or
 * MathML. */
bool xml_space_follow(struct xml_spaces *spaces, const struct xml_entities *entities,
                      struct html_token *token, struct buf *scratch);

static inline bool xml_names_style_sheet(const struct html_token *token, struct str *href)
{
    return token->type == HTML_TOKEN_INSTRUCTION && str_equal(token->name, STR("xml-stylesheet")) &&
           html_find_attribute(token, STR("href"), href);
}
