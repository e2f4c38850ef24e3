/* model - the chance that each box of a page is main content, by a small graph neural network.
 *
 * A first layer turns each box's features into a short vector. In each of two rounds, a box then combines its
 * vector with those of its relatives, so a paragraph is judged by its container, its neighbours and its
 * heading as well as by itself. The weights are in model.def, which scripts/text_model/train.py writes. */
#pragma once

#include "web/content/graph.h"

/* Fills `log_odds`, which has a place for each box. Only those of leaves mean anything. */
void model_judge(const struct graph *graph, float *log_odds);
