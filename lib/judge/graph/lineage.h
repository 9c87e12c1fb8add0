/*
 * The parents that calls declare: a span in trace context, or a related task. A trace id that two
 * calls share only groups them.
 */
#ifndef JUDGE_GRAPH_LINEAGE_H
#define JUDGE_GRAPH_LINEAGE_H

#include "base/table.h"
#include "judge/graph/cause.h"
#include "step/step.h"

/* Zero it, then set `limit`. */
struct lineage {
    size_t limit; /* how many spans and tasks it remembers */
    struct table owners;
    struct buffer key;
    struct wire_scanner scanner;
};

/* Adds the parents that a request names to `causes`, and remembers the names that it goes by. */
void lineage_take_request(struct lineage *lineage, struct step *step, struct causes *causes);

/* Remembers the span or task that a call's result announces. */
void lineage_take_result(struct lineage *lineage, struct step *step, const struct wire *result);

void lineage_free(struct lineage *lineage);

#endif
