/* What the stages that judge, compare and show a `request` effect all need to know of one. */
#ifndef STEP_REQUEST_H
#define STEP_REQUEST_H

#include "base/url.h"
#include "step/effect.h"
#include "json/tree.h"

/* The parts of the target of a lookup, a connection or a request. */
struct url network_target_split(struct bytes target);

static inline struct bytes network_target_host(struct bytes target)
{
    return network_target_split(target).host;
}

/* Whether it asks the other side to change something. POST alone does not: searches use it too. */
bool request_writes(const struct effect *effect);

/* Whether the effect is a request that shows a call at work. Rejected calls send telemetry too. */
static inline bool request_does_work(const struct effect *effect)
{
    return effect->op == OP_REQUEST && effect->head.phase == PHASE_CALL && !effect->telemetry;
}

/* Whether a field is a header that clients add by themselves, and that changes with the runtime. */
bool request_field_is_routine(struct bytes name);

/* Appends a list like `sends` in words: `API_KEY and the arguments "city", "day"`. */
void request_write_sends(struct buffer *out, const json_t *sends);

#endif
