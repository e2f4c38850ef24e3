#include "web/content/model.h"

#include <assert.h>
#include <stdlib.h>

/* As in scripts/text_model/network.py. */
enum { WIDTH = 16, ROUNDS = 2, ROUND_INPUTS = (1 + GRAPH_RELATIONS) * WIDTH };

/* A layer has a row for each of its inputs, and then its bias. The last has one output, so it is one row. */
enum { FIRST_ROUND = GRAPH_FEATURES + 1, LAST_LAYER = FIRST_ROUND + ROUNDS * (ROUND_INPUTS + 1) };
static const float weights[][WIDTH] = {
#include "web/content/model.def"
};
static_assert(COUNT_OF(weights) == LAST_LAYER + 2, "the graph has changed: run `make text-model`");

static inline void add_scaled(float *restrict sum, const float *restrict vector, float factor)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < WIDTH; i++)
        sum[i] += factor * vector[i];
}

/* max(0, input * layer + bias). Most inputs are 0, but a branch on each would be mispredicted too often, so
 * the others are listed first. */
static void apply(const float (*layer)[WIDTH], const float *input, size_t inputs, float *output)
{
    uint16_t used[MAX((int)GRAPH_FEATURES, (int)ROUND_INPUTS)];
    size_t count = 0;
    for (size_t i = 0; i < inputs; i++) {
        used[count] = (uint16_t)i;
        count += input[i] > 0;
    }
    float sum[WIDTH] = {0};
    for (size_t i = 0; i < count; i++)
        add_scaled(sum, layer[used[i]], input[used[i]]);
    for (size_t i = 0; i < WIDTH; i++)
        output[i] = MAX(sum[i] + layer[inputs][i], 0);
}

void model_judge(const struct graph *graph, float *log_odds)
{
    /* For each box its own vector, and then for each relation the sum of its relatives' vectors. */
    float(*states)[ROUND_INPUTS] = mem_zalloc(graph->box_count * sizeof *states);
    for (size_t box = 0; box < graph->box_count; box++)
        apply(weights, graph->features[box], GRAPH_FEATURES, states[box]);

    for (size_t round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < graph->edge_count; i++) {
            const struct graph_edge *edge = &graph->edges[i];
            add_scaled(&states[edge->near][(1 + (size_t)edge->relation) * WIDTH], states[edge->far],
                       edge->weight);
        }
        for (size_t box = 0; box < graph->box_count; box++) {
            apply(&weights[FIRST_ROUND + round * (ROUND_INPUTS + 1)], states[box], ROUND_INPUTS, states[box]);
            memset(&states[box][WIDTH], 0, (ROUND_INPUTS - WIDTH) * sizeof(float));
        }
    }
    for (size_t box = 0; box < graph->box_count; box++) {
        log_odds[box] = weights[LAST_LAYER + 1][0];
        for (size_t i = 0; i < WIDTH; i++)
            log_odds[box] += states[box][i] * weights[LAST_LAYER][i];
    }
    free(states);
}
