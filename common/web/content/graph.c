#include "web/content/graph.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

enum { ANCESTOR_REACH = 16, SIBLING_REACH = 3 };

/* Where a box stands in its page. */
struct place {
    const struct box *all, *box;
    uint32_t index;
    uint32_t densest; /* the box with the most prose of its own */
    uint32_t title;
    uint32_t passed[BOXES_COUNTS]; /* in the leaves before this box */
    uint32_t prose_at_title;
};

static float share(uint32_t part, uint32_t whole)
{
    return whole ? (float)MIN(part, whole) / (float)whole : 0;
}

/* A logarithmic scale on which 0 is 0 and `large` is 1. */
static float size(uint32_t count, float large)
{
    return count ? logf(1 + (float)count) / logf(1 + large) : 0;
}

/* One feature for each row. */
static const enum html_tag tags[][4] = {
    {HTML_P},
    {HTML_H1},
    {HTML_H2},
    {HTML_H3},
    {HTML_H4, HTML_H5, HTML_H6},
    {HTML_UL, HTML_OL},
    {HTML_LI},
    {HTML_DL, HTML_DT, HTML_DD},
    {HTML_TABLE, HTML_TR, HTML_TD},
    {HTML_PRE},
    {HTML_BLOCKQUOTE},
    {HTML_FIGURE},
    {HTML_FIGCAPTION},
    {HTML_ARTICLE},
    {HTML_MAIN},
    {HTML_SECTION},
    {HTML_ASIDE},
    {HTML_HEADER},
    {HTML_FOOTER, HTML_ADDRESS},
    {HTML_FORM, HTML_FIELDSET},
    {HTML_DETAILS, HTML_SUMMARY},
    {HTML_SPAN},
};

static float *add_markup(float *row, const struct box *all, const struct box *box)
{
    for (size_t i = 0; i < COUNT_OF(tags); i++, row++)
        for (size_t j = 0; j < COUNT_OF(tags[i]) && tags[i][j]; j++)
            *row = boxes_has_tag(box, tags[i][j]) ? 1 : *row;
    /* A box goes by the words of the line that it begins with, such as "Related posts". */
    const struct box *first = box;
    while (first->children && first < box + SIBLING_REACH)
        first++;
    uint64_t words = box == all ? 0 : first->words;
    for (size_t cue = 0; cue < CUE_COUNT; cue++) {
        *row++ = box->names >> cue & 1 ? 1 : box->inner_names >> cue & 1 ? 0.5F : 0;
        *row++ = (float)(words >> cue & 1);
    }
    return row;
}

static float *add_contents(float *row, const struct box *box)
{
    const uint32_t *counts = box->counts;
    uint32_t text = counts[BOXES_TEXT], leaves = counts[BOXES_LEAVES];
    const float features[] = {
        !box->children,
        size(text, 5000),
        share(text, 100),
        size(text / leaves, 500),
        size(text / (leaves + counts[BOXES_LINES]), 500),
        size(box->children, 30),
        size(box->twins, 8),
        box->title_share,
        share(counts[BOXES_LINK_TEXT], text),
        counts[BOXES_LINK_TEXT] == text,
        share(counts[BOXES_PROSE], text),
        share(counts[BOXES_COPIED], text),
        share(counts[BOXES_STRONG], text),
        share(counts[BOXES_SLANTED], text),
        share(counts[BOXES_CODE], text),
        share(4 * counts[BOXES_DIGITS], text),
        share(2 * counts[BOXES_CAPITALS], text),
        share(30 * counts[BOXES_COMMAS], text),
        share(40 * counts[BOXES_STOPS], text),
        share(counts[BOXES_SIGNS], leaves),
        share(counts[BOXES_SENTENCES], leaves),
        share(3 * counts[BOXES_ELLIPSES], leaves),
        share(counts[BOXES_HEADINGS], leaves),
        share(counts[BOXES_LINKED_HEADINGS], counts[BOXES_HEADINGS]),
        share(counts[BOXES_TITLES], 1),
        size(counts[BOXES_LINKS], 50),
        share(counts[BOXES_ANCHORS], counts[BOXES_LINKS]),
        size(counts[BOXES_LINES], 50),
        share(counts[BOXES_IMAGES], leaves),
        share(counts[BOXES_IMAGES], 1),
        share(counts[BOXES_INPUTS], leaves),
        share(2 * counts[BOXES_TIMES], leaves),
    };
    return (float *)memcpy(row, features, sizeof features) + COUNT_OF(features);
}

static float *add_place(float *row, const struct place *place)
{
    const struct box *all = place->all, *box = place->box, *densest = &all[place->densest];
    uint32_t index = place->index, prose = box->counts[BOXES_PROSE], page_prose = all->counts[BOXES_PROSE];
    uint32_t passed = place->passed[BOXES_PROSE];
    const float features[] = {
        share(box->counts[BOXES_TEXT], all->counts[BOXES_TEXT]),
        share(box->counts[BOXES_TEXT], all[box->parent].counts[BOXES_TEXT]),
        share(prose, page_prose),
        share(box->own_prose, densest->own_prose),
        share(all[box->parent].own_prose, densest->own_prose),
        share(densest->own_prose, page_prose),
        share(page_prose, all->counts[BOXES_TEXT]),
        index >= place->densest && index < densest->end,
        index <= place->densest && box->end >= densest->end,
        index >= densest->end,
        share(place->passed[BOXES_TEXT], all->counts[BOXES_TEXT]),
        size(passed, 5000),
        size(page_prose - passed - prose, 5000),
        box->end <= place->title,
        index <= place->title && box->end > place->title,
        index > place->title ? 1 - share(passed - place->prose_at_title, 1000) : 0,
        !box->previous,
        !box->next,
    };
    return (float *)memcpy(row, features, sizeof features) + COUNT_OF(features);
}

static void add_features(struct graph *graph, const struct boxes *boxes)
{
    const struct box *all = boxes->all;
    struct place place = {.all = all, .title = boxes->title};
    for (uint32_t i = 0; i < boxes->count; i++)
        place.densest = all[i].own_prose > all[place.densest].own_prose ? i : place.densest;
    for (place.box = all; place.index < boxes->count; place.index++, place.box++) {
        float *row = graph->features[place.index];
        if (place.index == place.title)
            place.prose_at_title = place.passed[BOXES_PROSE];
        float *end = add_place(add_contents(add_markup(row, all, place.box), place.box), &place);
        assert(end == row + GRAPH_FEATURES);
        for (size_t i = 0; !place.box->children && i < BOXES_COUNTS; i++)
            place.passed[i] += place.box->counts[i];
    }
}

static void add_edge(struct graph *graph, enum graph_relation relation, uint32_t near, uint32_t far,
                     float weight)
{
    graph->edges = mem_grow(graph->edges, graph->edge_count, &graph->edge_capacity, sizeof *graph->edges);
    graph->edges[graph->edge_count++] = (struct graph_edge){relation, near, far, weight};
}

static void add_edges(struct graph *graph, const struct box *all, uint32_t index)
{
    const struct box *box = &all[index];
    add_edge(graph, GRAPH_PARENT, index, box->parent, 1);
    for (uint32_t above = index, steps = 0; above && steps < ANCESTOR_REACH; steps++) {
        above = all[above].parent;
        add_edge(graph, GRAPH_ANCESTOR, index, above, 0.25F);
        if (!box->children)
            add_edge(graph, GRAPH_LEAF, above, index,
                     share(box->counts[BOXES_TEXT], all[above].counts[BOXES_TEXT]));
    }
    float weight = 0.5F;
    for (uint32_t other = box->previous, steps = 0; other && steps < SIBLING_REACH; steps++, weight /= 2) {
        add_edge(graph, GRAPH_EARLIER_SIBLING, index, other, weight);
        add_edge(graph, GRAPH_LATER_SIBLING, other, index, weight);
        other = all[other].previous;
    }
}

void graph_build(struct graph *graph, const struct boxes *boxes)
{
    graph->box_count = boxes->count;
    graph->features = mem_zalloc(boxes->count * sizeof *graph->features);
    add_features(graph, boxes);
    for (uint32_t i = 0, heading = 0; i < boxes->count; i++) {
        add_edges(graph, boxes->all, i);
        heading = boxes_is_heading(&boxes->all[i]) ? i : heading;
        if (heading)
            add_edge(graph, GRAPH_HEADING, i, heading, 1);
    }
}

void graph_free(struct graph *graph)
{
    free(graph->features);
    free(graph->edges);
    *graph = (struct graph){0};
}
