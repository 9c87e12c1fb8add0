/* Effects on files. */
#ifndef ASSEMBLE_SYSTEM_FILES_H
#define ASSEMBLE_SYSTEM_FILES_H

#include "assemble/system/docket.h"
#include "assemble/system/handle.h"
#include "assemble/system/paths.h"

void files_take_open(struct system *system, struct process *process, const struct event *event);

/* Takes CHDIR, and the actions from PROBE to CHROOT. */
void files_take(struct system *system, struct process *process, const struct event *event);

/*
 * Notes that an open file is read or written. That is an effect of its own if the file was opened
 * on another occasion, as a database or a log is. Returns the entry for a write, or NULL.
 */
struct entry *files_note_use(struct system *system, struct process *process, struct handle *handle,
                             const struct event *event, bool written);

/* The effect of an event on a path. */
struct effect files_effect(const struct actor *actor, const struct event *event,
                           enum operation operation, const struct resolved *path);

/* Gives an effect that makes a file the mode that was asked for, if the log shows it. */
void files_set_mode(struct system *system, const struct process *process,
                    const struct system_event *event, struct effect *effect);

/* Takes CONTROL. */
void files_take_control(struct system *system, struct process *process, const struct event *event);

/* Whether the actor has just looked for the path in vain. */
bool files_was_absent(struct docket *docket, const struct actor *actor, struct bytes path);

#endif
