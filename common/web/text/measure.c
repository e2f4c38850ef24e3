#include "web/text/measure.h"

#include "web/text/purpose.h"

enum { NEAR_SIBLINGS = 6 };

/* No-break spaces are what "empty" cells and paragraphs are filled with. */
static uint32_t count_visible(struct str text)
{
    uint32_t count = 0;
    for (size_t i = 0; i < text.len; i++)
        count += (unsigned char)text.ptr[i] > ' ';
    while ((text = str_skip(text, str_find_char(text, '\xc2'))).len) {
        text = str_skip(text, 1);
        count -= str_starts(text, STR("\xa0")) ? 2 : 0;
    }
    return count;
}

static bool has_several_lines(const struct tree_node *listing)
{
    bool has_text = false, has_break = false;
    for (const struct tree_node *node = listing; node; node = tree_following(node, listing)) {
        has_break |= has_text && node->tag == HTML_BR;
        for (size_t i = 0; node->is_text && i < node->source.len; i++) {
            bool is_space = ascii_is_space(node->source.ptr[i]);
            if (has_break && !is_space)
                return true;
            has_text |= !is_space;
            has_break |= has_text && node->source.ptr[i] == '\n';
        }
    }
    return false;
}

static uint16_t holds_of(const struct tree_node *node, bool in_listing)
{
    static const uint8_t by_tag[HTML_TAG_COUNT] = {
        [HTML_H1] = HOLDS_TITLE,    [HTML_IMG] = HOLDS_IMAGE, [HTML_OBJECT] = HOLDS_IMAGE,
        [HTML_TABLE] = HOLDS_TABLE, [HTML_LI] = HOLDS_LIST,   [HTML_DD] = HOLDS_LIST,
    };
    return by_tag[node->tag] | (node->purpose == PURPOSE_MAIN ? HOLDS_MAIN : 0) |
           (tree_heading_level(node) ? HOLDS_HEADING : 0) |
           (!in_listing && tree_is_preformatted(node) && has_several_lines(node) ? HOLDS_LISTING : 0);
}

static void measure(struct tree_node *node, bool in_listing)
{
    node->text = node->link_text = node->links = 0;
    node->holds = holds_of(node, in_listing);
    TREE_EACH(child, node) {
        if (!child->is_text)
            measure(child, in_listing || tree_is_preformatted(node));
        else if (!child->is_counted)
            child->text = count_visible(child->source);
        child->is_counted = true;
        if (child->is_dropped)
            continue;
        node->text += child->text;
        node->link_text += child->link_text;
        node->links += child->links;
        node->holds |= child->holds | (tree_is_block(child) && child->text ? HOLDS_BLOCK : 0);
    }
    struct str href = node->tag == HTML_A ? tree_attribute(node, STR("href")) : STR("");
    if (href.len) {
        node->link_text = node->text;
        node->links++;
        node->holds |= href.ptr[0] == '#' ? 0 : HOLDS_EXIT;
    }
}

void measure_tree(struct tree_node *root)
{
    measure(root, false);
}

void measure_remove_dropped(struct tree_node *root)
{
    TREE_EACH(node, root) {
        if (!node->is_dropped) {
            measure_remove_dropped(node);
            continue;
        }
        node->first = node->last = NULL;
        if (tree_is_block(node) || node->holds & HOLDS_BLOCK) {
            node->tag = tree_is_cell(node) ? node->tag : HTML_DIV;
            node->text = node->link_text = node->links = node->holds = node->purpose = 0;
            node->is_dropped = node->is_selected = false;
        } else {
            tree_remove(node);
        }
    }
}

const struct tree_node *measure_neighbour(const struct tree_node *node, bool after)
{
    for (int i = 0; i < NEAR_SIBLINGS && (node = after ? node->next : node->previous); i++)
        if (node->text)
            return node;
    return NULL;
}
