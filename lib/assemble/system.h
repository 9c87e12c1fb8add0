/* The system half of a run: processes, descriptors, effects and flows. */
#ifndef ASSEMBLE_SYSTEM_H
#define ASSEMBLE_SYSTEM_H

#include "assemble/system/log.h"

struct system;

/* Borrows all of its arguments. */
struct system *system_new(struct block *block, struct conversation *conversation,
                          const struct system_options *options);

/* Takes an EVENT_SYSTEM, an EVENT_BYTES or an EVENT_HTTP. */
void system_take(struct system *system, const struct event *event);

/*
 * Writes all that is held back, lowers the block's ceiling where it must, adds its own fields to
 * the `end` step, which is begun, and frees the system. The conversation is finished afterwards.
 */
void system_finish(struct system *system, struct step *end);

#endif
