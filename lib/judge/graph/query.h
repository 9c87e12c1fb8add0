/* The questions that a finished graph answers. Each takes time in proportion to its size. */
#ifndef JUDGE_GRAPH_QUERY_H
#define JUDGE_GRAPH_QUERY_H

#include "judge/graph/graph.h"

/* One call of an answer. */
struct graph_visit {
    const struct graph_edge *edge; /* by which it was reached; NULL where the answer starts */
    uint32_t call;
    uint32_t depth;
    enum grade grade; /* the weakest on the way there */
    bool last;        /* among the calls that were reached from the same one */
};

/* A zeroed struct is empty. The caller frees `items`. */
struct visits {
    struct graph_visit *items;
    size_t count;
    size_t capacity;
};

/* These three list trees, depth first, with each call once. */

/* Every call that has an edge, under its most convincing cause. */
struct visits graph_chains(const struct graph *graph);

/* A call and all that depends on it, or all that it depends on, by the strongest edges. */
struct visits graph_downstream(const struct graph *graph, size_t call);
struct visits graph_upstream(const struct graph *graph, size_t call);

/*
 * The chain whose calls were in flight for longest, from its start. Empty if no call has a
 * duration. `seconds` counts once the time in which calls overlap.
 */
struct visits graph_critical_path(const struct graph *graph, double *seconds);

/* From the first request to the last reply, or the sum of durations if there are no times. */
double graph_length(const struct graph *graph);

/* The weakest grade of any edge, and that any of the visits rests on. */
enum grade graph_grade(const struct graph *graph);
enum grade visits_grade(const struct visits *visits);

/* The failed calls that one call is the root of. */
struct failure_group {
    size_t root;
    struct graph_range failures; /* in the list below */
    enum grade grade;
};

struct failure_groups {
    struct failure_group *items;
    size_t count;
    size_t capacity;
    struct visits failures; /* each with its main cause, if any */
    size_t unexplained;     /* failures that have no cause and led to no other */
};

/* `chains` is what graph_chains gave. */
struct failure_groups graph_failure_groups(const struct graph *graph, const struct visits *chains);
void failure_groups_free(struct failure_groups *groups);

/* How other calls ended. An example is a call's number. */
struct outcome_counts {
    size_t succeeded;
    size_t failed;
    int64_t example_success;
    int64_t example_failure;
};

/* What a failure points to, in a word and in a sentence. */
struct blame {
    const char *name;
    const char *sentence;
};

struct diagnosis {
    struct outcome_counts same_call;  /* the same tool with the same arguments */
    struct outcome_counts same_value; /* any other call that was given a value that this one was */
    struct outcome_counts same_tool;  /* the same tool with other input */
    struct blame blame;
};

struct diagnosis graph_diagnose(const struct graph *graph, size_t call);

#endif
