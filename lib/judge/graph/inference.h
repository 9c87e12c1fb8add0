/*
 * Where the client first had each value from: a result, the contract, or itself. This is what
 * inferred edges rest on. It keeps hashes and never the values, so evidence names only places and
 * cannot leak a secret. What has not been seen within the window is forgotten.
 */
#ifndef JUDGE_GRAPH_INFERENCE_H
#define JUDGE_GRAPH_INFERENCE_H

#include "judge/graph/cause.h"
#include "json/wire.h"

struct inference;

/* The call that a payload belongs to. */
struct payload_context {
    int64_t call;
    double time;            /* when the payload was sent, or 0 */
    struct bytes arguments; /* for a result: the JSON text of what the client sent */
};

/* `window` counts calls. */
struct inference *inference_new(int64_t window);
void inference_free(struct inference *inference);

/* Each accepts NULL for a payload that is not there. */

/* Descriptions, schemas and instructions: what is in them links nothing. */
void inference_take_contract(struct inference *inference, const struct wire *contract);

/* Something that the client sent. Adds the results that its values came from to `causes`. */
void inference_take_use(struct inference *inference, struct payload_context context,
                        const struct wire *arguments, struct causes *causes);

void inference_take_result(struct inference *inference, struct payload_context context,
                           const struct wire *result);

/* Whether a limit or the window has made it miss or forget a value. */
bool inference_is_partial(const struct inference *inference);

#endif
