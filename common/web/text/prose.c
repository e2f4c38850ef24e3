#include "web/text/prose.h"

#include "web/text/content.h"
#include "web/text/markdown.h"
#include "web/text/plain.h"

static void read_title(struct buf *title, const struct tree_node *element)
{
    struct buf text = {0};
    for (const struct tree_node *node = element; node; node = tree_following(node, element))
        buf_add(&text, node->is_text ? node->source : node->tag == HTML_BR ? STR(" ") : STR(""));
    plain_add_line(title, buf_str(&text));
    buf_free(&text);
}

static const struct tree_node *first_h1(const struct tree_node *root)
{
    const struct tree_node *node = root;
    while (node && (node->tag != HTML_H1 || !node->text))
        node = tree_following(node, root);
    return node;
}

void prose_read(struct prose *prose, const struct prose_input *input)
{
    prose->title.len = prose->text.len = prose->markdown.len = 0;
    struct tree tree = tree_parse(&prose->arena, input->html, input->syntax);
    read_title(&prose->title, tree.title);
    const struct tree_node *content = content_choose(tree.root);
    if (!prose->title.len)
        read_title(&prose->title, first_h1(content));

    struct target target;
    target_start(&target, input->url, tree.base, input->charset);
    plain_write(&prose->text, content);
    bool is_whole = markdown_write(&prose->markdown, content, &target, PROSE_MAX_MARKDOWN);
    prose->truncated = tree.truncated || !is_whole;
    target_free(&target);
    arena_reset(&prose->arena);
}

void prose_free(struct prose *prose)
{
    buf_free(&prose->title);
    buf_free(&prose->text);
    buf_free(&prose->markdown);
    arena_free(&prose->arena);
    *prose = (struct prose){0};
}
