/* The fields of a `call` step: first the request's half, then the reply's. */
#ifndef ASSEMBLE_PROTOCOL_CALL_H
#define ASSEMBLE_PROTOCOL_CALL_H

#include "input/event.h"
#include "step/outcome.h"
#include "step/step.h"

/* What may be kept of a payload. */
struct keeping {
    enum content content;
    bool digests_only;
};

/* `tool` and the arguments for tools/call, or else `params`; and `meta`. */
void call_set_params(struct step *call, bool is_tool_call, const struct wire *params,
                     struct keeping keeping);

void call_set_arguments(struct step *call, const struct wire *arguments, struct keeping keeping);

struct reply {
    const struct wire *result;
    const struct wire *error;
    enum outcome outcome; /* OUTCOME_UNKNOWN unless the log states it */
    struct bytes error_type;
    struct keeping keeping;
};

/* The step may borrow the reply's text. Returns the outcome. */
enum outcome call_set_reply(struct step *call, bool is_tool_call, const struct reply *reply,
                            struct outcome_scratch *scratch);

#endif
