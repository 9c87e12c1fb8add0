/* What a driven client is to do. mcpsift-task(5) specifies it. */
#ifndef CAPTURE_TASK_TASK_H
#define CAPTURE_TASK_TASK_H

#include "mcpsift/options.h"
#include "step/vocabulary.h"
#include "json/tree.h"

/* A kind of step that sends a request. */
struct action {
    const char *key; /* in the step */
    const char *method;
    const char *parameter; /* where the key's value goes in the request */
    const char *noun;      /* and in the manifest */
};

/* The checked task, or NULL. The steps that it skips are left out. */
json_t *task_load(const char *path, struct error *error);

/* A task of tool calls, from each tool's name and then its arguments as JSON text. */
json_t *task_from_calls(const struct words *calls, struct error *error);

/* A step that nobody wrote may fail, and is then no failure of the run. */
bool task_is_made_up(const json_t *step);
bool task_has_made_up_steps(const json_t *task);

/* Whether that run, counted from 1, sends SIGTERM before it closes the server's input. */
bool task_ends_by_signal(const json_t *task, long run_number);

/* NULL for a step that only waits. */
const struct action *task_action(const json_t *step);

/* The outcomes that satisfy a step, as a new array of their names. */
json_t *task_expected(const json_t *step);
bool task_expects(const json_t *step, enum outcome outcome);

/* A number in a task or a step, or `otherwise`. */
double task_number(const json_t *object, const char *key, double otherwise);

#endif
