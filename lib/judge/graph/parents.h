/*
 * The parents that calls declare: a span in trace context, or a related task. A trace id that two
 * calls share only groups them.
 */
#ifndef JUDGE_GRAPH_PARENTS_H
#define JUDGE_GRAPH_PARENTS_H

#include "base/table.h"
#include "judge/graph/cause.h"
#include "step/step.h"

/* Zero it, then set `limit`. */
struct parents {
    size_t limit; /* how many spans and tasks it remembers */
    struct table owners;
    struct buffer key;
};

/* Adds the parents that a request names to `causes`, and remembers the names that it goes by. */
void parents_take_request(struct parents *parents, struct step *step, struct causes *causes);

/* Remembers the span or task that a call's result announces. */
void parents_take_result(struct parents *parents, struct step *step, const struct wire *result);

void parents_free(struct parents *parents);

#endif
