/* dump - print pages as the model of the main text sees them, for train.py.
 *
 * Standard input is pages in UTF-8, each ended by a NUL. For each, standard output gets five 32-bit counts
 * (of features, relations, boxes, edges and bytes of text), then the graph's features and its edges as they
 * are in memory, and then a line for each box: the text of a leaf after "-", or nothing for any other. */
#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "web/content/furniture.h"
#include "web/content/graph.h"
#include "web/text/plain.h"
#include "web/text/streamed.h"
#include "web/text/visible.h"

static void print(const void *items, size_t size, size_t count)
{
    if (count && fwrite(items, size, count, stdout) != count)
        log_fatal("cannot write to standard output");
}

static void dump(struct str html)
{
    struct arena arena = {0};
    struct buf title = {0}, lines = {0};
    struct boxes boxes = {0};
    struct graph graph = {0};
    struct tree tree = tree_parse(&arena, html, HTML_SYNTAX_HTML);
    streamed_assemble(&tree, html);
    if (tree.title)
        plain_add_element(&title, tree.title, SIZE_MAX);
    visible_keep(&arena, tree.root);
    if (boxes_read(&boxes, &arena, furniture_remove(tree.root), buf_str(&title)))
        graph_build(&graph, &boxes);
    for (size_t i = 0; i < graph.box_count; i++) {
        if (!boxes.all[i].children) {
            buf_add_char(&lines, '-');
            plain_add_element(&lines, boxes.all[i].node, SIZE_MAX);
        }
        buf_add_char(&lines, '\n');
    }

    const uint32_t counts[] = {GRAPH_FEATURES, GRAPH_RELATIONS, (uint32_t)graph.box_count,
                               (uint32_t)graph.edge_count, (uint32_t)lines.len};
    print(counts, sizeof counts, 1);
    print(graph.features, sizeof *graph.features, graph.box_count);
    print(graph.edges, sizeof *graph.edges, graph.edge_count);
    print(lines.ptr, 1, lines.len);
    graph_free(&graph);
    boxes_free(&boxes);
    buf_free(&title);
    buf_free(&lines);
    arena_free(&arena);
}

int main(void)
{
    char *page = NULL;
    size_t capacity = 0;
    for (ssize_t len; (len = getdelim(&page, &capacity, 0, stdin)) > 0;)
        dump((struct str){page, (size_t)len - 1});
    free(page);
    return fflush(stdout) ? EXIT_TROUBLE : EXIT_DONE;
}
