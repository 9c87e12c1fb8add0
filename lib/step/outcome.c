#include "step/outcome.h"

/* An error object says what went wrong under one of these. */
static const char *const explanation_keys[] = {
    "message", "code", "hint", "reason", "detail", "retry_with", NULL,
};

/* What stands beside `error` in an envelope. Any other member is data. */
static const char *const envelope_keys[] = {
    "error",
    "ok",
    "success",
    "status",
    "code",
    "message",
    "detail",
    "details",
    "hint",
    "reason",
    "retry_with",
    "request_id",
    "correlation_id",
    "error_code",
    "error_type",
    "error_description",
    NULL,
};

void outcome_scratch_free(struct outcome_scratch *scratch)
{
    wire_scanner_free(&scratch->scanner);
    arena_free(&scratch->arena);
}

static const struct wire *only_text_block(const struct wire *result)
{
    const struct wire *content = wire_get(result, "content");
    const struct wire *block = wire_first(content, WIRE_ARRAY);
    const struct wire *text = block && content->count == 1 ? wire_get(block, "text") : NULL;

    return wire_type_of(text) == WIRE_STRING ? text : NULL;
}

/* The byte that a string starts with, after any white space, escaped or not. */
static char first_mark(const struct wire *string)
{
    struct bytes rest = bytes_from(wire_source(string), 1);

    while (bytes_skip(&rest, " ") || bytes_skip(&rest, "\\n") || bytes_skip(&rest, "\\r") ||
           bytes_skip(&rest, "\\t"))
        continue;
    return rest.data[0];
}

const struct wire *outcome_data(const struct wire *result, struct outcome_scratch *scratch)
{
    const struct wire *structured = wire_get(result, "structuredContent");

    if (wire_is_set(structured))
        return structured;

    const struct wire *text = only_text_block(result);

    if (!text || (first_mark(text) != '{' && first_mark(text) != '['))
        return NULL;

    arena_reset(&scratch->arena);
    return wire_parse(&scratch->scanner, wire_text(text, &scratch->arena));
}

static bool is_bare_envelope(const struct wire *data)
{
    WIRE_EACH_MEMBER (key, data) {
        const char *const *name = envelope_keys;

        while (*name && !wire_is(key, *name))
            name++;
        if (!*name && wire_is_set(key + 1))
            return false;
    }
    return true;
}

static bool has_flag(const struct wire *data, enum wire_type flag)
{
    return wire_type_of(wire_get(data, "ok")) == flag ||
           wire_type_of(wire_get(data, "success")) == flag;
}

const struct wire *outcome_refusal(const struct wire *result, struct outcome_scratch *scratch)
{
    const struct wire *text = only_text_block(result);

    /* Most text blocks are large and are no envelope, so spare them the second scan. */
    if (text && !wire_is_set(wire_get(result, "structuredContent")) &&
        (first_mark(text) != '{' || !bytes_contains(wire_source(text), "\"error\\")))
        return NULL;

    const struct wire *data = outcome_data(result, scratch);
    const struct wire *error = wire_get(data, "error");

    if (!error || has_flag(data, WIRE_TRUE))
        return NULL;
    if (wire_get_any(error, explanation_keys))
        return error;

    /* A bare string could be a field of some record, such as a failed job's. */
    bool has_text = error->type == WIRE_STRING && error->size > 2;

    return has_text && (has_flag(data, WIRE_FALSE) || is_bare_envelope(data)) ? error : NULL;
}

enum outcome outcome_of_result(const struct wire *result, struct outcome_scratch *scratch)
{
    if (wire_is(wire_get(result, "resultType"), "input_required"))
        return OUTCOME_INPUT_REQUIRED;
    if (wire_type_of(wire_get(result, "isError")) == WIRE_TRUE)
        return OUTCOME_TOOL_ERROR;
    return outcome_refusal(result, scratch) ? OUTCOME_REFUSED : OUTCOME_OK;
}

bool task_step_passed_unexpectedly(const json_t *step)
{
    const json_t *expected = json_object_get(step, "expected");

    for (size_t index = 0; index < json_array_size(expected); index++) {
        if (bytes_is(tree_text(json_array_get(expected, index)), "ok"))
            return false;
    }
    return json_is_false(json_object_get(step, "met")) &&
           bytes_is(tree_get_text(step, "outcome"), "ok");
}

bool task_step_exercised(const json_t *step, bool sent_request)
{
    return json_is_true(json_object_get(step, "met")) ||
           (sent_request && json_integer_value(json_object_get(step, "requests")) > 0 &&
            !task_step_passed_unexpectedly(step));
}

bool task_step_write_id(struct buffer *out, const json_t *step)
{
    const json_t *ids = json_object_get(step, "ids");

    if (!json_array_size(ids))
        return false;

    tree_write(out, json_array_get(ids, json_array_size(ids) - 1), 0);
    return true;
}

bool task_expected_silence(const json_t *steps)
{
    TREE_EACH (step, steps) {
        if (json_is_true(json_object_get(step, "met")) &&
            bytes_is(tree_get_text(step, "outcome"), "unanswered"))
            return true;
    }
    return false;
}

/* 2025-11-25 nests the task, and the extension to 2026-07-28 marks the result itself. */
const struct wire *outcome_task_id(const struct wire *result)
{
    if (wire_get(result, "content"))
        return NULL;

    bool is_task = wire_is(wire_get(result, "resultType"), "task");
    const struct wire *id = wire_get(is_task ? result : wire_get(result, "task"), "taskId");

    return wire_type_of(id) == WIRE_STRING ? id : NULL;
}

bool outcome_task_holds_reply(const struct wire *task)
{
    const struct wire *status = wire_get(task, "status");

    return wire_get(task, "taskId") &&
           ((wire_is(status, "completed") && wire_get(task, "result")) ||
            (wire_is(status, "failed") && wire_get(task, "error")));
}
