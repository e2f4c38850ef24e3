/* icon - the characters that small pictures stand for. */
#pragma once

#include "web/html/tree.h"

/* The emoji that an <img> shows, from its alt, or else empty. It lasts as long as `arena`. */
struct str icon_emoji_of(struct arena *arena, const struct tree_node *image);

/* "✓" or "✗" if a small element holds what its class calls a tick or a cross, or else empty. */
struct str icon_mark_in(const struct tree_node *element);
