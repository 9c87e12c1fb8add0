/* How a call ended, read from its result or from a manifest. */
#ifndef STEP_OUTCOME_H
#define STEP_OUTCOME_H

#include "step/vocabulary.h"
#include "json/tree.h"
#include "json/wire.h"

/* Room to look at JSON inside a text block. A zeroed struct is ready. */
struct outcome_scratch {
    struct wire_scanner scanner;
    struct arena arena;
};

void outcome_scratch_free(struct outcome_scratch *scratch);

/* A tool result's data: `structuredContent`, or else the JSON that is its one text block. */
const struct wire *outcome_data(const struct wire *result, struct outcome_scratch *scratch);

/* The `error` of a result whose data is an error envelope, or NULL. */
const struct wire *outcome_refusal(const struct wire *result, struct outcome_scratch *scratch);

/* The id of the task that the result hands back in place of an answer, or NULL. */
const struct wire *outcome_task_id(const struct wire *result);

/* Whether it is the state of a task that has ended, with the call's `result` or `error` in it. */
bool outcome_task_holds_reply(const struct wire *task);

/* One of ok, tool_error, refused and input_required. */
enum outcome outcome_of_result(const struct wire *result, struct outcome_scratch *scratch);

/* Whether a step of a manifest's task succeeded though it had to fail, which is for review. */
bool task_step_passed_unexpectedly(const json_t *step);

/*
 * Whether it ended as expected, or got as far as a request that the stand-in answered. The manifest
 * counts any request meanwhile, so `sent_request` says whether one was the work of its call.
 */
bool task_step_exercised(const json_t *step, bool sent_request);

/* Writes the id of its last request, which decides, as JSON. False if it made none. */
bool task_step_write_id(struct buffer *out, const json_t *step);

/* Whether one of those steps got no reply, as it was meant to. */
bool task_expected_silence(const json_t *steps);

#endif
