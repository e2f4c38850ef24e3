/* plain - a tree as plain text. */
#pragma once

#include "base/buf.h"
#include "web/html/tree.h"

/* Takes a run of white space from `*rest`, no-break spaces and the like included. False if there is none. */
bool plain_take_space(struct str *rest);

/* Takes all up to the next white space, and appends it as valid UTF-8 without controls or soft hyphens. */
void plain_take_word(struct buf *out, struct str *rest);

/* Appends `text` as one line, with its white space collapsed and trimmed. */
void plain_add_line(struct buf *out, struct str text);

/* Appends an element's text as one line, without scripts and styles. It reads at most about `limit` bytes and
 * nodes, and returns false if there were more. */
bool plain_add_element(struct buf *out, const struct tree_node *element, size_t limit);

/* Appends the lines of a preformatted block as they are, without the blank ones at its ends. */
void plain_add_listing(struct buf *out, const struct tree_node *listing);

/* Fills `out`, which is empty, with all that `root` holds. */
void plain_write(struct buf *out, const struct tree_node *root);
