/* A run's causal graph in brief, as a report holds it. */
#ifndef JUDGE_GRAPH_SUMMARY_H
#define JUDGE_GRAPH_SUMMARY_H

#include "judge/graph/graph.h"

enum {
    SUMMARY_NODE_LIMIT = 80,
    SUMMARY_LIST_LIMIT = 10,
};

/*
 * Finishes the graph and returns a new object:
 *
 *   calls, linked, edges  counts: calls that do work, those with an edge, and edges between them
 *   sentences             the figures in words, or why they are withheld
 *   grade                 the weakest grade of any edge; absent, like the rest, if there is none
 *   nodes                 [{call, server, label, outcome, depth, critical, at}], chain by chain
 *   links                 [{from, to, grade, evidence}] among those nodes
 *   left_out              linked calls beyond SUMMARY_NODE_LIMIT
 */
json_t *graph_summary(struct graph *graph);

/* Appends a sentence or two on how much of the run the edges cover, or why there are none. */
void graph_describe(struct buffer *out, const struct graph *graph);

/* The weakest grade of any edge. */
enum grade graph_grade(const struct graph *graph);

#endif
