/*
 * The causal graph of one run: its calls, the edges between them, and what each call did. Steps go
 * in, graph_finish arranges them, and then the fields may be read. Payloads are not kept.
 *
 * Most edges are the `causes` of the steps. Two kinds need the whole run and are found here: a span
 * whose parent was logged after it, and a file that one call wrote and another read.
 */
#ifndef JUDGE_GRAPH_GRAPH_H
#define JUDGE_GRAPH_GRAPH_H

#include "base/table.h"
#include "judge/graph/cause.h"
#include "step/step.h"
#include "step/vocabulary.h"

#define GRAPH_NONE SIZE_MAX

enum {
    /* Calls, edges and effects together. It is what lets a place in their lists be 32 bits. */
    GRAPH_SIZE_LIMIT = 10000000,
};

/* A part of a list. */
struct graph_range {
    uint32_t first;
    uint32_t count;
};

/* Text is never NULL, and times are NAN where they are unknown. */
struct graph_call {
    int64_t number;
    const char *server;
    const char *label;
    const char *input;
    const char *failure; /* its first line */
    const char *at;
    uint64_t input_hash; /* equal for equal arguments; 0 if they are unknown */
    double start;
    double duration;
    enum outcome outcome;

    struct graph_range causes;     /* in `edges`, the most convincing first */
    struct graph_range dependents; /* in `outgoing` */
    struct graph_range effects;
};

struct graph_edge {
    int64_t from_number;
    int64_t to_number;
    uint32_t from; /* in `calls` */
    uint32_t to;
    uint32_t serial;
    enum grade grade;
    int64_t value; /* as in struct cause */
    const char *evidence;
};

/* A process that a call started, or an effect of the call that is not folded. */
struct graph_effect {
    int64_t call;
    int64_t pid;
    int64_t parent; /* of a process */
    uint32_t serial;
    bool is_process;
    bool ok;
    enum operation op;
    enum verdict verdict;
    const char *target; /* or the process's program */
    const char *at;
};

struct graph {
    enum grade floor; /* weaker edges are left out */
    const char *run;
    size_t server_count;
    size_t weak_edges;   /* those that were left out */
    size_t linked_calls; /* those with an edge */
    bool has_payloads;   /* when the causes were noted */
    bool partial;        /* a limit may have hidden an edge */
    bool picked;         /* steps were left out on the way here */

    /* By number. */
    struct {
        struct graph_call *items;
        size_t count;
        size_t capacity;
    } calls;

    /* By the call that they lead to. No two join the same calls, and they form no cycle. */
    struct {
        struct graph_edge *items;
        size_t count;
        size_t capacity;
    } edges;

    struct {
        struct graph_effect *items;
        size_t count;
        size_t capacity;
    } effects;

    uint32_t *outgoing; /* places in `edges`, by the call that they start from */
    uint32_t *order;    /* places in `calls`, each after all its causes */

    struct graph_intake *intake;
};

struct graph *graph_new(enum grade floor);
void graph_free(struct graph *graph);

/* Takes a step that has passed the causes stage. False, and does not, once the graph is full. */
bool graph_take(struct graph *graph, struct step *step);

/* No step may follow. A second call does nothing. */
void graph_finish(struct graph *graph);

/* The place in `calls`, or GRAPH_NONE. */
size_t graph_find(const struct graph *graph, int64_t number);

/* The most convincing edge into a call, or NULL. */
static inline const struct graph_edge *graph_main_cause(const struct graph *graph, size_t call)
{
    struct graph_range causes = graph->calls.items[call].causes;

    return causes.count ? &graph->edges.items[causes.first] : NULL;
}

static inline const struct graph_edge *graph_dependent(const struct graph *graph, size_t call,
                                                       size_t index)
{
    return &graph->edges.items[graph->outgoing[graph->calls.items[call].dependents.first + index]];
}

/* Failed, or never got its answer. */
static inline bool graph_call_failed(const struct graph_call *call)
{
    return outcome_is_failure(call->outcome) || call->outcome == OUTCOME_UNANSWERED;
}

#endif
