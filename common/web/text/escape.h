/* escape - put text into Markdown so that it stays text, with a backslash only where one may be needed. The
 * text is valid UTF-8, and on one line. */
#pragma once

#include "base/buf.h"

/* Where the text stands. */
enum {
    ESCAPE_LINE_START = 1 << 0,
    ESCAPE_IN_LINK = 1 << 1,
    ESCAPE_IN_HEADING = 1 << 2,
    ESCAPE_PAIRED_STAR = 1 << 3, /* the paragraph has another, so that the two could be delimiters */
    ESCAPE_PAIRED_TILDE = 1 << 4,
    ESCAPE_AFTER_BRACKET = 1 << 5, /* the paragraph begins as the definition of a link does */
    ESCAPE_PAIRED = ESCAPE_PAIRED_STAR | ESCAPE_PAIRED_TILDE,
};

/* What all the text of a paragraph implies for its parts. */
unsigned escape_context_of(struct str paragraph);

void escape_text(struct buf *out, struct str text, unsigned context);

/* With the backticks around it. */
void escape_code(struct buf *out, struct str code);

/* The length of the longest run of backticks. */
size_t escape_backticks_in(struct str code);

/* Markdown as a cell of a table, with the bar after it. */
void escape_cell(struct buf *out, struct str markdown);

/* With the parentheses around it. */
void escape_url(struct buf *out, struct str url);

/* Whether escape_url() would change nothing. */
bool escape_is_plain_url(struct str url);

/* The classes of character that decide whether a delimiter beside one opens or closes. */
enum escape_class { ESCAPE_SPACE, ESCAPE_PUNCTUATION, ESCAPE_WORD };

/* `text` is not empty. */
enum escape_class escape_class_of_first(struct str text);
enum escape_class escape_class_of_last(struct str text);
