/* The second half of graph_finish. */
#ifndef JUDGE_GRAPH_ARRANGE_H
#define JUDGE_GRAPH_ARRANGE_H

#include "judge/graph/graph.h"

/* Sorts and indexes the lists, and drops edges that repeat, lead nowhere or close a cycle. */
void graph_arrange(struct graph *graph);

#endif
