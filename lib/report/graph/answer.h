/* What `graph` has to say about one run, and the formats that it says it in. */
#ifndef REPORT_GRAPH_ANSWER_H
#define REPORT_GRAPH_ANSWER_H

#include "judge/graph/query.h"
#include "report/page.h"

enum question {
    QUESTION_OVERVIEW,
    QUESTION_ROOT_CAUSES,
    QUESTION_SLICE,
    QUESTION_CRITICAL_PATH,
};

struct answer {
    const struct graph *graph;
    enum question question;
    size_t subject; /* the call that was asked about, or GRAPH_NONE */

    /* With no edges there is no answer, and what follows is zero but for `included`. */
    bool withheld;

    struct visits visits;
    bool *included; /* for each call; all of them in an overview */

    struct failure_groups groups;
    struct diagnosis diagnosis;
    double path_seconds;
    double run_seconds;
};

/* Whether an edge belongs in a drawing or a listing of the answer. */
bool answer_has_edge(const struct answer *answer, const struct graph_edge *edge);

/* Appends a sentence or two on how much of the run the edges cover, or why there are none. */
void graph_describe(struct buffer *out, const struct graph *graph);

/* Each has a row in sink.c. */
void answer_as_text(struct page *page, const struct answer *answer);
void answer_as_json(struct page *page, const struct answer *answer);
void answer_as_dot(struct page *page, const struct answer *answer);

#endif
