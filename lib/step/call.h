/*
 * A `call` step as a struct. A `request` is a call that has not ended, and a `notify` one that
 * expects no reply. step.h says how a step and its struct stay the same.
 */
#ifndef STEP_CALL_H
#define STEP_CALL_H

#include "step/head.h"

struct call {
    struct step_head head;
    enum side from;
    struct bytes method;
    int64_t batch;
    int64_t in_flight;
    struct bytes content; /* absent if the payloads are as they were sent */

    /* JSON, for step_scan. */
    struct bytes id;
    struct bytes meta;
    struct bytes arguments;
    struct bytes argument_keys;
    struct bytes params;
    struct bytes result;
    struct bytes error;
    struct bytes audit;
    struct bytes span_links;
    struct bytes causes;

    struct bytes arguments_digest;
    struct bytes params_digest;
    struct bytes result_digest;
    struct bytes error_digest;
    struct bytes portable_digest;

    /* How it ended. A request has none of this. */
    enum outcome outcome;
    struct bytes error_type;
    struct bytes failure;
    int64_t result_size; /* or -1 */
    struct bytes reply_at;
    struct seconds reply_time;
    struct seconds duration;
    struct seconds cancelled_after;
    bool cancelled;

    /* Of a call that lists tools, prompts or resources. */
    int64_t listing;
    int64_t listed; /* or -1 */
    enum truth whole;

    struct bytes trace_id;
    struct bytes span_id;
    struct bytes parent_span_id;
};

extern const struct call blank_call;

static inline bool step_type_has_call(enum step_type type)
{
    return type == STEP_CALL || type == STEP_REQUEST || type == STEP_NOTIFY;
}

/* Its tool, or else its method. */
static inline struct bytes call_name(const struct call *call)
{
    return call->head.tool.size ? call->head.tool : call->method;
}

static inline int64_t call_id_number(const struct call *call, int64_t otherwise)
{
    bytes_to_integer(call->id, &otherwise);
    return otherwise;
}

/* The JSON of its arguments, or else of its params. */
static inline struct bytes call_input(const struct call *call)
{
    return call->arguments.data ? call->arguments : call->params;
}

#endif
