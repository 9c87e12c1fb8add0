#include "judge/causes.h"

#include "base/memory.h"
#include "judge/graph/inference.h"
#include "judge/graph/parents.h"
#include "step/step.h"

enum {
    PARENTS_LIMIT = 25000,
    WAITING_BYTES_LIMIT = 8 << 20,
    WAITING_ENTRY_BYTES = 128,
};

struct causes_stage {
    struct sink sink;
    int64_t window;
    struct buffer json;
    struct causes causes;

    /* Of the current block. */
    bool already_noted;
    bool partial;
    struct inference *inference;
    struct parents parents;
    struct table waiting; /* a request's number -> the JSON of its causes, or "" */
    size_t waiting_bytes;
};

static void begin_block(struct causes_stage *stage)
{
    stage->already_noted = false;
    stage->partial = false;
    stage->inference = inference_new(stage->window);
    stage->parents = (struct parents){.limit = PARENTS_LIMIT};
    stage->waiting_bytes = 0;
}

static void end_block(struct causes_stage *stage)
{
    inference_free(stage->inference);
    parents_free(&stage->parents);
    table_free(&stage->waiting, free);
}

static void take_contract(struct causes_stage *stage, const struct step *step)
{
    static const char *const fields[] = {
        "instructions", "description", "input_schema", "output_schema", "tool",
        "prompt",       "arguments",   "resource",     "uri",           "name",
    };

    for (size_t index = 0; index < COUNT_OF(fields); index++)
        inference_take_contract(stage->inference, step_wire(step, fields[index]));
}

/* The handshake and the lists are the contract, and an audit record only describes a call. */
static bool carries_data(const struct call *call)
{
    return (method_does_work(call->method) || bytes_starts(call->method, "tasks/")) &&
           !call->audit.data;
}

/* Leaves the JSON of the causes in `stage->json`, or nothing if there are none. */
static void find_causes(struct causes_stage *stage, struct step *step)
{
    const struct call *call = step_call(step);
    struct causes *causes = &stage->causes;

    causes->count = 0;
    causes->overflowed = false;
    parents_take_request(&stage->parents, step, causes);

    if (call->from != SIDE_SERVER && carries_data(call))
        inference_take_use(stage->inference,
                           (struct payload_context){.call = call->head.call,
                                                    .time = seconds_or(call->head.time, 0)},
                           step_scan(step, call_input(call)), causes);

    stage->partial |= causes->overflowed;
    buffer_clear(&stage->json);
    if (causes->count)
        causes_write(&stage->json, causes);
}

static void take_reply(struct causes_stage *stage, struct step *step)
{
    const struct call *call = step_call(step);
    bool from_server = call->from == SIDE_SERVER;

    if (!from_server && !carries_data(call))
        return;

    const struct wire *reply = step_scan(step, call->result.data ? call->result : call->error);
    struct payload_context context = {.call = call->head.call};

    parents_take_result(&stage->parents, step, reply);

    /* The client wrote this reply, such as its roots, so it knows what is in it. */
    if (from_server) {
        inference_take_use(stage->inference, (struct payload_context){0}, reply, &stage->causes);
        return;
    }

    /* A text block usually repeats the structured content, whose places read better. */
    const struct wire *structured = wire_get(reply, "structuredContent");

    context.time = seconds_or(call->reply_time, 0);
    context.arguments = call_input(call);
    inference_take_result(stage->inference, context, structured);
    inference_take_result(stage->inference, context,
                          structured ? wire_get(reply, "content") : reply);
}

/* Leaves the causes that a request had in `stage->json`. */
static void stop_waiting(struct causes_stage *stage, struct table_entry *entry)
{
    char *json = table_remove(&stage->waiting, entry);

    buffer_set(&stage->json, bytes_of(json));
    stage->waiting_bytes -= stage->json.size + WAITING_ENTRY_BYTES;
    free(json);
}

static void start_waiting(struct causes_stage *stage, int64_t call)
{
    table_put(&stage->waiting, TABLE_KEY(call))->value =
        bytes_duplicate(buffer_bytes(&stage->json));
    stage->waiting_bytes += stage->json.size + WAITING_ENTRY_BYTES;

    while (stage->waiting_bytes > WAITING_BYTES_LIMIT) {
        stop_waiting(stage, stage->waiting.oldest);
        stage->partial = true;
    }
}

static void take_call(struct causes_stage *stage, struct step *step)
{
    int64_t call = step_head(step)->call;

    if (call <= 0)
        return;

    struct table_entry *request = table_find(&stage->waiting, TABLE_KEY(call));

    if (request)
        stop_waiting(stage, request);
    else
        find_causes(stage, step);

    if (stage->json.size)
        step_set_json(step, "causes", buffer_bytes(&stage->json));

    if (step->type == STEP_REQUEST)
        start_waiting(stage, call);
    else
        take_reply(stage, step);
}

static void take_step(struct causes_stage *stage, struct step *step)
{
    switch (step->type) {
    case STEP_SERVER:
    case STEP_TOOL:
    case STEP_PROMPT:
    case STEP_RESOURCE:
        take_contract(stage, step);
        break;
    case STEP_REQUEST:
    case STEP_CALL:
        take_call(stage, step);
        break;
    case STEP_END:
        if (stage->partial || inference_is_partial(stage->inference))
            step_set_boolean(step, "causes_partial", true);
        break;
    default:
        break;
    }
}

static void put(struct sink *sink, struct step *step)
{
    struct causes_stage *stage = (struct causes_stage *)sink;

    if (step->type == STEP_RUN) {
        end_block(stage);
        begin_block(stage);
        stage->already_noted = step_boolean(step, "causes_noted", false);
        step_set_boolean(step, "causes_noted", true);
    } else if (!stage->already_noted) {
        take_step(stage, step);
    }

    sink_put(sink->next, step);
}

static void close_stage(struct sink *sink)
{
    struct causes_stage *stage = (struct causes_stage *)sink;

    end_block(stage);
    buffer_free(&stage->json);
    free(stage);
}

struct sink *causes_stage_new(const struct options *options, const struct policy *policy,
                              struct sink *next, struct error *error)
{
    struct causes_stage *stage = memory_new(sizeof *stage);

    (void)policy, (void)error;
    stage->sink = (struct sink){.put = put, .close = close_stage, .next = next};
    stage->window = options->window ? options->window : DEFAULT_WINDOW;
    begin_block(stage);
    return &stage->sink;
}
