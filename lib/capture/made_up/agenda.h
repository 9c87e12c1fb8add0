/*
 * Makes up the steps that a task lacks, one at a time, each in the light of the replies so far.
 * mcpsift-audit(1) says which and in what order.
 */
#ifndef CAPTURE_MADE_UP_AGENDA_H
#define CAPTURE_MADE_UP_AGENDA_H

#include <jansson.h>

#include "capture/made_up/project.h"

struct agenda;

/* What the task's steps ask for is left to them. It borrows the project. */
struct agenda *agenda_new(const json_t *task, struct project *project);
void agenda_free(struct agenda *agenda);

/* A new step, which may only wait, or NULL at the end. Steps that it uses get names in `names`. */
json_t *agenda_next(struct agenda *agenda, const json_t *contract, json_t *names);

enum step_fate {
    FATE_SUCCEEDED,
    FATE_SENT_REQUEST, /* and failed, perhaps only for the made-up reply */
    FATE_REJECTED,
    FATE_BROKE_SERVER,
};

/* What became of a step, made up or not. `reply` is as placeholders.h has it. */
void agenda_take(struct agenda *agenda, json_t *step, enum step_fate fate, json_t *reply);

/* The server was started afresh, and has lost its timers and what it held in memory. */
void agenda_note_restart(struct agenda *agenda);

/* Why no step was made for a tool, or NULL. */
const char *agenda_excuse(const struct agenda *agenda, struct bytes tool);

#endif
