#include "web/text/streamed.h"

#include <stdlib.h>

#include "base/map.h"

enum { LONGEST_ATTRIBUTES = 48 }; /* React gives these elements little but an id */

struct assembly {
    struct str html;
    size_t budget;           /* of bytes that may still be searched, which keeps the cost linear */
    struct map placeholders; /* by their number */
};

/* The "1f" of an id such as "S:1f" or "app-S:1f", if its letter is one of `letters`. */
static struct str number_in(struct str id, struct str letters)
{
    size_t colon = str_find_last_char(id, ':');
    bool is_ours = colon != STR_NONE && colon && str_find_char(letters, id.ptr[colon - 1]) != STR_NONE;
    return is_ours ? str_skip(id, colon + 1) : STR("");
}

/* The offset in the page of what a node was made from, or STR_NONE if its text is a copy. */
static size_t offset_of(const struct assembly *assembly, const struct tree_node *node)
{
    size_t offset = (uintptr_t)node->source.ptr - (uintptr_t)assembly->html.ptr;
    return offset < assembly->html.len ? offset : STR_NONE;
}

/* The fallback is the placeholder's siblings up to a comment. The tree has no comments, so we ask the page.
 */
static void remove_fallback(struct assembly *assembly, struct tree_node *placeholder)
{
    size_t start = offset_of(assembly, placeholder);
    size_t len = str_find(str_head(str_skip(assembly->html, start), assembly->budget), STR("<!--/$-->"));
    assembly->budget -= MIN(len, assembly->budget);
    for (struct tree_node *node = placeholder->next; node && len != STR_NONE; node = node->next) {
        size_t offset = offset_of(assembly, node);
        if (offset == STR_NONE || offset > start + len)
            break;
        tree_remove(node);
        node->parent = NULL;
    }
}

static size_t height_of(const struct tree_node *parent)
{
    size_t height = 0;
    TREE_EACH(node, parent) {
        size_t own = 1 + height_of(node);
        height = MAX(height, own);
    }
    return height;
}

/* Whether the placeholder is still in the page, outside the piece, and the tree would not get too deep. */
static bool may_move(const struct tree_node *piece, const struct tree_node *placeholder)
{
    size_t depth = height_of(piece);
    const struct tree_node *above = placeholder;
    for (; above != piece && above->parent; above = above->parent)
        depth++;
    return above->tag == HTML_HTML && depth <= TREE_MAX_DEPTH;
}

static void move(struct assembly *assembly, struct tree_node *piece, struct tree_node *placeholder)
{
    if (number_in(tree_attribute(placeholder, STR("id")), STR("B")).len)
        remove_fallback(assembly, placeholder);
    for (struct tree_node *node; (node = piece->first);) {
        tree_remove(node);
        tree_insert(placeholder, node);
    }
    tree_remove(placeholder);
}

void streamed_assemble(struct tree *tree, struct str html)
{
    struct assembly assembly = {.html = html, .budget = 2 * html.len};
    struct move {
        struct tree_node *piece, *placeholder;
    } *moves = NULL;
    size_t count = 0, capacity = 0;
    for (struct tree_node *node = tree->root; node; node = tree_following(node, tree->root)) {
        if (node->source.len > LONGEST_ATTRIBUTES)
            continue;
        struct str id = tree_attribute(node, STR("id")), number = number_in(id, STR("S"));
        if (node->tag == HTML_TEMPLATE && number_in(id, STR("BP")).len)
            map_put(&assembly.placeholders, number_in(id, STR("BP")), node);
        if (!number.len)
            continue;
        moves = mem_grow(moves, count, &capacity, sizeof *moves);
        moves[count++] = (struct move){node, map_get(&assembly.placeholders, number)};
        map_remove(&assembly.placeholders, number);
    }
    for (size_t i = 0; i < count; i++) {
        if (moves[i].placeholder && may_move(moves[i].piece, moves[i].placeholder))
            move(&assembly, moves[i].piece, moves[i].placeholder);
        else
            moves[i].piece->source.len = 0; /* it is shown where it stands */
    }
    free(moves);
    map_free(&assembly.placeholders);
}
