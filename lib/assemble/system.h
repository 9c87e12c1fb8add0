/* The system half of a run: processes, descriptors, effects and flows. */
#ifndef ASSEMBLE_SYSTEM_H
#define ASSEMBLE_SYSTEM_H

#include "assemble/conversation.h"
#include "mcpsift/options.h"

struct system;

struct system_options {
    const struct input_options *input;

    /* The log is of a set-up command, or a transcript lies beside it: no descriptor has protocol.
     */
    bool protocol_elsewhere;

    /* The log holds other processes than the server's family. */
    bool whole_machine;

    /* The log is of a set-up command, so every effect is in the `install` phase. */
    bool install;

    /* Whether any log of the run could hold protocol. If not, the phase is `unknown`. */
    bool protocol_possible;

    /* The run directory and its manifest, or NULL. */
    const char *directory;
    const json_t *manifest;
};

/* Borrows all of its arguments. */
struct system *system_new(struct block *block, struct conversation *conversation,
                          const struct system_options *options);

/* Takes an EVENT_SYSTEM or an EVENT_BYTES. */
void system_take(struct system *system, const struct event *event);

/*
 * Writes all that is held back, lowers the block's ceiling where it must, adds its own fields to
 * the `end` step, which is begun, and frees the system. The conversation is finished afterwards.
 */
void system_finish(struct system *system, struct step *end);

#endif
