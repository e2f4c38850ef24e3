#include "web/content/boxes.h"

#include <stdlib.h>

#include "base/buf.h"
#include "base/hash.h"
#include "base/set.h"
#include "web/text/cue.h"
#include "web/text/measure.h"
#include "web/text/table.h"
#include "web/text/words.h"

/* In bytes other than space. */
enum { SHORTEST_PARAGRAPH = 60, SHORTEST_COPY = 20, LONGEST_LABEL = 160 };

enum { TWIN_REACH = 8 }; /* the earlier siblings that a box is compared with */

struct reader {
    struct boxes *boxes;
    struct arena *arena;
    struct words title;
    struct set seen; /* the hashes of the leaves so far */
    struct buf text; /* of the leaf that is being read */
};

static void count_characters(uint32_t *counts, struct str text)
{
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if ((c >= 'a' && c <= 'z') || c == ' ')
            continue;
        struct str rest = str_skip(text, i);
        counts[BOXES_DIGITS] += ascii_is_digit(c);
        counts[BOXES_CAPITALS] += c >= 'A' && c <= 'Z';
        counts[BOXES_COMMAS] +=
            c == ',' || c == ';' || str_starts(rest, STR("，")) || str_starts(rest, STR("、"));
        counts[BOXES_STOPS] +=
            (c == '.' && (rest.len == 1 || rest.ptr[1] == ' ')) || str_starts(rest, STR("。"));
        counts[BOXES_SIGNS] += c == '|' || c == '@' || str_starts(rest, STR("©")) ||
                               str_starts(rest, STR("·")) || str_starts(rest, STR("•")) ||
                               str_starts(rest, STR("→"));
    }
}

static void count_element(uint32_t *counts, const struct tree_node *node)
{
    enum html_tag tag = node->tag;
    counts[BOXES_STRONG] += tag == HTML_B || tag == HTML_STRONG ? node->text : 0;
    counts[BOXES_SLANTED] += tag == HTML_I || tag == HTML_EM || tag == HTML_SMALL ? node->text : 0;
    counts[BOXES_CODE] += tag == HTML_CODE || tag == HTML_MATH || tree_is_preformatted(node) ? node->text : 0;
    counts[BOXES_LINES] += tag == HTML_BR || tag == HTML_LI || tag == HTML_TR;
    counts[BOXES_IMAGES] += tag == HTML_IMG;
    counts[BOXES_INPUTS] += tag == HTML_INPUT;
    counts[BOXES_TIMES] += tag == HTML_TIME;
    counts[BOXES_LINKS] += tag == HTML_A && node->links;
    counts[BOXES_ANCHORS] += tag == HTML_A && node->links && !(node->holds & HOLDS_EXIT);
}

static bool ends_with_any(struct str text, struct str endings)
{
    for (struct str ending; (ending = tree_next_name(&endings)).len;)
        if (str_ends(text, ending))
            return true;
    return false;
}

/* Pages repeat a part for small screens, or in a carousel. A text that its own siblings repeat is a refrain.
 */
static bool is_copy(struct reader *reader, const struct box *leaf)
{
    bool is_new_here = set_add(&reader->seen, leaf->hash + 1 + leaf->parent);
    return !set_add(&reader->seen, leaf->hash) && is_new_here;
}

static void read_text(struct reader *reader, struct box *leaf, struct str text)
{
    uint32_t *counts = leaf->counts, len = counts[BOXES_TEXT], prose = len - counts[BOXES_LINK_TEXT];
    count_characters(counts, text);
    counts[BOXES_LEAVES] = 1;
    counts[BOXES_PROSE] = prose >= SHORTEST_PARAGRAPH && !counts[BOXES_HEADINGS] ? prose : 0;
    counts[BOXES_ELLIPSES] = ends_with_any(text, STR("... … …] ...]"));
    counts[BOXES_SENTENCES] =
        !counts[BOXES_ELLIPSES] && ends_with_any(text, STR(". ! ? 。 .\" .” .“ .» .) ！ ？"));
    leaf->hash = hash_64(text, 0);
    counts[BOXES_COPIED] = len >= SHORTEST_COPY && is_copy(reader, leaf) ? len : 0;
    counts[BOXES_LINKED_HEADINGS] = counts[BOXES_HEADINGS] && prose < len / 2;
    if (len <= LONGEST_LABEL) {
        leaf->words = cue_of_text(text);
        leaf->title_share = words_share(&reader->title, text);
    }
    counts[BOXES_TITLES] =
        boxes_has_tag(leaf, HTML_H1) || (counts[BOXES_HEADINGS] && leaf->title_share > 0.9F);
}

static void read_leaf(struct reader *reader, struct box *leaf, const struct tree_node *element, bool in_link)
{
    reader->text.len = 0;
    for (const struct tree_node *node = element; (node = tree_following(node, element));) {
        if (node->is_text) {
            buf_add(&reader->text, node->source);
            continue;
        }
        count_element(leaf->counts, node);
        buf_add(&reader->text, tree_is_block(node) || node->tag == HTML_BR ? STR(" ") : STR(""));
        uint64_t cues = node->text && !(element->holds & HOLDS_LISTING) ? cue_of_element(node) : 0;
        leaf->inner_names |= cues;
        leaf->names |= node->text > element->text / 2 ? cues : 0;
    }
    leaf->counts[BOXES_TEXT] = element->text;
    leaf->counts[BOXES_LINK_TEXT] = in_link ? element->text : element->link_text;
    leaf->counts[BOXES_HEADINGS] = (leaf->node->holds & HOLDS_HEADING) != 0;
    read_text(reader, leaf, str_trim(buf_str(&reader->text)));
}

/* Whether no item has more than one block, so that the list is not one of posts or of cards. */
static bool is_simple_list(const struct tree_node *list)
{
    TREE_EACH(item, list) {
        size_t blocks = 0;
        TREE_EACH(node, item)
            if (node->text && node->tag != HTML_UL && node->tag != HTML_OL)
                blocks += node->holds & (HOLDS_BLOCK | HOLDS_HEADING) ? 2 : tree_is_block(node);
        if (blocks > 1)
            return false;
    }
    return true;
}

static bool is_leaf(const struct tree_node *element)
{
    if (!(element->holds & HOLDS_BLOCK) || tree_is_preformatted(element))
        return true;
    if (element->tag == HTML_TABLE)
        return table_kind_of(element) == TABLE_GRID;
    return (element->tag == HTML_UL || element->tag == HTML_OL) && is_simple_list(element);
}

static bool is_inline(const struct tree_node *node)
{
    return !tree_is_block(node) && !(node->holds & HOLDS_BLOCK);
}

/* Puts the inline nodes from `first` on into one <span>, if they have any text. Returns the last node taken.
 */
static struct tree_node *wrap_run(struct arena *arena, struct tree_node *first)
{
    struct tree_node *last = first;
    uint32_t text = first->text;
    for (; last->next && is_inline(last->next); last = last->next)
        text += last->next->text;
    if (!text)
        return last;
    struct tree_node *span = tree_new_element(arena, HTML_SPAN);
    tree_insert(first, span);
    while (span->last != last) {
        struct tree_node *node = span->next;
        tree_remove(node);
        tree_append(span, node);
    }
    measure_tree(span);
    return span;
}

/* Wraps the runs of text among an element's blocks. Returns the child that has all of an element's text, or
 * NULL if several have some. */
static struct tree_node *prepare_children(struct arena *arena, struct tree_node *element, uint32_t *counts)
{
    struct tree_node *only = NULL;
    TREE_EACH(node, element) {
        counts[BOXES_IMAGES] += !node->text && node->holds & HOLDS_IMAGE && !is_inline(node);
        counts[BOXES_INPUTS] += node->tag == HTML_INPUT;
        if (is_inline(node))
            node = wrap_run(arena, node);
        only = node->text == element->text ? node : only;
    }
    return only;
}

static struct str first_class_of(const struct box *box)
{
    struct str classes = str_head(tree_attribute(box->node, STR("class")), CUE_MAX_TEXT);
    return tree_next_name(&classes);
}

/* Adds a finished box to its parent. */
static void attach(struct box *all, uint32_t index, uint32_t previous)
{
    struct box *box = &all[index], *parent = &all[box->parent];
    for (size_t i = 0; i < BOXES_COUNTS; i++)
        parent->counts[i] += box->counts[i];
    parent->children++;
    if (!box->children) {
        parent->own_prose += box->counts[BOXES_PROSE];
        all[parent->parent].own_prose += box->parent ? box->counts[BOXES_PROSE] / 2 : 0;
    }
    box->previous = previous;
    all[previous].next = previous ? index : 0;
    struct str class = box->children ? first_class_of(box) : STR("");
    for (int i = 0; previous && box->children && i < TWIN_REACH; i++, previous = all[previous].previous) {
        struct box *other = &all[previous];
        bool is_twin =
            other->children && other->node->tag == box->node->tag && str_equal(first_class_of(other), class);
        other->twins += is_twin;
        box->twins += is_twin;
    }
}

static bool read_box(struct reader *reader, struct tree_node *element, uint32_t parent, bool in_link)
{
    struct boxes *boxes = reader->boxes;
    if (boxes->count == BOXES_MAX)
        return false;
    struct box box = {.node = element, .parent = parent};
    bool has_children = true;
    for (struct tree_node *inner = element; inner && has_children;) {
        element = inner;
        box.tags[element->tag / 64] |= UINT64_C(1) << element->tag % 64;
        box.names |= element->tag == HTML_BODY ? 0 : cue_of_element(element);
        count_element(box.counts, element);
        in_link |= element->tag == HTML_A && element->holds & HOLDS_EXIT;
        has_children = !is_leaf(element);
        inner = has_children ? prepare_children(reader->arena, element, box.counts) : NULL;
    }
    if (!has_children)
        read_leaf(reader, &box, element, in_link);
    uint32_t index = boxes->count++, previous = 0;
    boxes->all = mem_grow(boxes->all, index, &boxes->capacity, sizeof box);
    boxes->all[index] = box;

    for (struct tree_node *node = has_children ? element->first : NULL; node; node = node->next) {
        uint32_t child = boxes->count;
        if (!node->text)
            continue;
        if (!read_box(reader, node, index, in_link))
            return false;
        attach(boxes->all, child, previous);
        previous = child;
    }
    boxes->all[index].end = boxes->count;
    return true;
}

static float worth_as_title(const struct box *box)
{
    if (!boxes_is_heading(box) || !box->counts[BOXES_TITLES])
        return 0;
    return (boxes_has_tag(box, HTML_H1) ? 20.0F : 0) + box->title_share * (float)box->counts[BOXES_TEXT];
}

bool boxes_read(struct boxes *boxes, struct arena *arena, struct tree_node *root, struct str title)
{
    struct reader reader = {.boxes = boxes, .arena = arena};
    words_add(&reader.title, title);
    bool is_whole = root->text && read_box(&reader, root, 0, false);
    for (uint32_t i = 0; i < boxes->count; i++)
        if (worth_as_title(&boxes->all[i]) > worth_as_title(&boxes->all[boxes->title]))
            boxes->title = i;
    set_free(&reader.seen);
    buf_free(&reader.text);
    return is_whole;
}

void boxes_free(struct boxes *boxes)
{
    free(boxes->all);
    *boxes = (struct boxes){0};
}
