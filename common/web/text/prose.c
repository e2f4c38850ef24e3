#include "web/text/prose.h"

#include "web/content/content.h"
#include "web/content/furniture.h"
#include "web/html/entity.h"
#include "web/metadata/headline.h"
#include "web/text/markdown.h"
#include "web/text/measure.h"
#include "web/text/notation.h"
#include "web/text/plain.h"
#include "web/text/streamed.h"
#include "web/text/visible.h"
#include "web/text/words.h"

static void read_title(struct buf *title, const struct tree_node *element)
{
    if (element)
        plain_add_element(title, element, SIZE_MAX);
}

static const struct tree_node *first_h1(const struct tree_node *root)
{
    const struct tree_node *node = root;
    while (node && (node->tag != HTML_H1 || !node->text))
        node = tree_following(node, root);
    return node;
}

static struct str read_field(struct arena *arena, const struct prose_field *field, const struct tree *tree)
{
    const struct tree_node *element = selector_first(field->selector, tree);
    struct str attribute = str_of(field->attribute);
    if (!element || (attribute.len && !tree_has_attribute(element, attribute)))
        return (struct str){0};
    struct buf line = {0}, scratch = {0};
    if (attribute.len)
        plain_add_line(&line, entity_view(&scratch, tree_attribute(element, attribute), ENTITY_IN_ATTRIBUTE));
    else
        plain_add_element(&line, element, SIZE_MAX);
    struct str value = arena_copy(arena, buf_str(&line));
    buf_free(&line);
    buf_free(&scratch);
    return value;
}

static void read_fields(struct prose *prose, const struct prose_options *options, const struct tree *tree)
{
    struct str *fields = arena_alloc(&prose->arena, options->field_count * sizeof *fields);
    for (size_t i = 0; i < options->field_count; i++)
        fields[i] = read_field(&prose->arena, &options->fields[i], tree);
    prose->fields = fields;
}

static bool mark_selected(void *context, struct tree_node *element)
{
    element->is_selected = true;
    *(bool *)context = false;
    return true;
}

static bool mark_dropped(void *context, struct tree_node *element)
{
    (void)context;
    element->is_dropped = true;
    return true;
}

/* Moves each selected element into a block of its own below `selection`. */
static void gather_selected(struct arena *arena, struct tree_node *selection, struct tree_node *node)
{
    if (node->is_selected) {
        tree_append(selection, tree_new_element(arena, HTML_DIV));
        tree_append(selection->last, node);
        return;
    }
    for (struct tree_node *child = node->first, *next; child; child = next) {
        next = child->next;
        gather_selected(arena, selection, child);
    }
}

/* The headline often stands in a header, outside the element that holds the content. It is then put back. */
static struct tree_node *choose_main(struct arena *arena, const struct tree *tree, struct str title)
{
    struct buf headline = {0};
    const struct tree_node *heading = headline_choose(&headline, tree, STR(""));
    struct words title_words = {0};
    words_add(&title_words, title);
    bool is_sure = heading && heading->tag == HTML_H1 && words_share(&title_words, buf_str(&headline)) > 0.9F;

    struct tree_node *content = furniture_remove(tree->root);
    if (!content_trim(arena, content, title) && is_sure && content->text) {
        struct tree_node *restored = tree_new_element(arena, HTML_H1);
        tree_append(restored, tree_new_text(arena, arena_copy(arena, buf_str(&headline))));
        tree_insert(content->first, restored);
        measure_tree(restored);
    }
    buf_free(&headline);
    return content;
}

/* Cuts the tree down to what counts as the text, and returns the element that holds it. */
static struct tree_node *choose(struct prose *prose, const struct prose_options *options, struct tree *tree)
{
    prose->selects_nothing = options->select;
    if (options->select)
        selector_each(options->select, tree, mark_selected, &prose->selects_nothing);
    if (options->drop) {
        selector_each(options->drop, tree, mark_dropped, NULL);
        tree->root->is_dropped |= tree->html->is_dropped;
        measure_remove_dropped(tree->html);
    }
    if (options->select) {
        tree->root = tree_new_element(&prose->arena, HTML_BODY);
        gather_selected(&prose->arena, tree->root, tree->html);
    }
    visible_keep(&prose->arena, tree->root);
    if (options->select || options->whole)
        return tree->root;
    return choose_main(&prose->arena, tree, buf_str(&prose->title));
}

static bool write_links(struct buf *out, const struct tree_node *root, struct target *target)
{
    for (const struct tree_node *node = root; node && out->len < PROSE_MAX_MARKDOWN;
         node = tree_following(node, root)) {
        struct str url = node->tag == HTML_A ? target_of_link(target, node) : STR("");
        if (url.len && !target_is_here(target, url)) {
            plain_add_line(out, url);
            buf_add_char(out, '\n');
        }
    }
    return out->len < PROSE_MAX_MARKDOWN;
}

void prose_read(struct prose *prose, const struct prose_input *input)
{
    static const struct prose_options defaults;
    const struct prose_options *options = input->options ? input->options : &defaults;
    prose->title.len = prose->text.len = prose->markdown.len = prose->links.len = 0;
    arena_reset(&prose->arena);
    struct tree tree = tree_parse(&prose->arena, input->html, input->syntax);
    streamed_assemble(&tree, input->html);
    struct target target;
    target_start(&target, input->url, tree.base, input->charset);
    read_title(&prose->title, tree.title);
    read_fields(prose, options, &tree);
    if (input->wants_metadata)
        metadata_read(&prose->metadata, &tree, &target, input->agent);

    struct tree_node *content = choose(prose, options, &tree);
    notation_spell_out(&prose->arena, content);
    if (!prose->title.len)
        read_title(&prose->title, first_h1(content));
    plain_write(&prose->text, content);
    bool is_whole = markdown_write(&prose->markdown, content, &target, PROSE_MAX_MARKDOWN);
    if (input->wants_links)
        is_whole &= write_links(&prose->links, content, &target);
    prose->truncated = tree.truncated || !is_whole;
    target_free(&target);
}

void prose_free(struct prose *prose)
{
    buf_free(&prose->title);
    buf_free(&prose->text);
    buf_free(&prose->markdown);
    buf_free(&prose->links);
    metadata_free(&prose->metadata);
    arena_free(&prose->arena);
    *prose = (struct prose){0};
}
