/* graph - a page's boxes as the model sees them: a row of numbers for each, and edges between related ones.
 * Training reads the same graphs, so after any change here the model must be trained again. */
#pragma once

#include "web/content/boxes.h"
#include "web/text/cue.h"

enum { GRAPH_FEATURES = 72 + 2 * CUE_COUNT };

/* What the box at the far end of an edge is to the box at its near end. */
enum graph_relation {
    GRAPH_PARENT,
    GRAPH_ANCESTOR,
    GRAPH_LEAF, /* within it */
    GRAPH_EARLIER_SIBLING,
    GRAPH_LATER_SIBLING,
    GRAPH_HEADING, /* the last one before it */
    GRAPH_RELATIONS
};

struct graph_edge {
    uint32_t relation, near, far;
    float weight;
};

/* All zeros is empty. */
struct graph {
    float (*features)[GRAPH_FEATURES]; /* by box; none is negative, and most are at most 1 */
    struct graph_edge *edges;
    size_t box_count, edge_count, edge_capacity;
};

void graph_build(struct graph *graph, const struct boxes *boxes);
void graph_free(struct graph *graph);
