/*
 * Where the client first had each value from: a result, the contract, or itself. This is what
 * inferred edges rest on. It keeps hashes and never the values, so evidence names only places and
 * cannot leak a secret. What has not been seen within the window is forgotten.
 */
#ifndef JUDGE_GRAPH_LEDGER_H
#define JUDGE_GRAPH_LEDGER_H

#include "judge/graph/cause.h"
#include "json/wire.h"

struct ledger;

/* The call that a payload belongs to. */
struct occasion {
    int64_t call;
    double time;            /* when the payload was sent, or 0 */
    struct bytes arguments; /* for a result: the JSON text of what the client sent */
};

/* `window` counts calls. */
struct ledger *ledger_new(int64_t window);
void ledger_free(struct ledger *ledger);

/* Each accepts NULL for a payload that is not there. */

/* Descriptions, schemas and instructions: what is in them links nothing. */
void ledger_take_contract(struct ledger *ledger, const struct wire *contract);

/* Something that the client sent. Adds the results that its values came from to `causes`. */
void ledger_take_use(struct ledger *ledger, struct occasion occasion, const struct wire *arguments,
                     struct causes *causes);

void ledger_take_result(struct ledger *ledger, struct occasion occasion, const struct wire *result);

/* Whether a limit or the window has made it miss or forget a value. */
bool ledger_is_partial(const struct ledger *ledger);

#endif
