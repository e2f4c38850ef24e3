/* phrase - the inside of one Markdown paragraph, heading or cell.
 *
 * Whether a character needs escaping, and whether a "*" can begin emphasis, depend on what follows. So pieces
 * are gathered first, with their white space collapsed, and written when the paragraph ends. All zeros is an
 * empty phrase. */
#pragma once

#include "base/buf.h"

enum phrase_style { PHRASE_EMPHASIS, PHRASE_STRONG, PHRASE_STRUCK, PHRASE_LINK, PHRASE_CODE, PHRASE_STYLES };

enum phrase_place { PHRASE_IN_PARAGRAPH, PHRASE_IN_HEADING, PHRASE_IN_CELL };

struct phrase {
    struct buf bytes; /* of the pieces */
    struct phrase_piece *pieces;
    size_t count, capacity;
    struct buf word;

    /* The styles in force, outermost first. The first `opened` of them have a piece in this paragraph. */
    enum phrase_style styles[PHRASE_STYLES];
    size_t openers[PHRASE_STYLES];
    size_t depth, opened;
    bool in_code;
    struct buf url; /* of the link in force */

    /* Owed before the next piece. */
    bool space, space_in_code, line_break;
};

void phrase_add_text(struct phrase *phrase, struct str text);
void phrase_add_image(struct phrase *phrase, struct str description, struct str url);

/* Written with no escapes, so it must be safe as it is: see formula.h. */
void phrase_add_formula(struct phrase *phrase, struct str formula);

void phrase_add_break(struct phrase *phrase);

/* False if it would make no difference, and then phrase_end() is not called. Styles nest, and last from one
 * paragraph into the next. `url` is for PHRASE_LINK. */
bool phrase_begin(struct phrase *phrase, enum phrase_style style, struct str url);
void phrase_end(struct phrase *phrase, enum phrase_style style);

/* Appends the Markdown, which has line feeds only in a paragraph and none at its end, and starts anew. */
void phrase_write(struct phrase *phrase, struct buf *out, enum phrase_place place);

void phrase_free(struct phrase *phrase);
