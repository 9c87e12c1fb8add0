/* Effects on files. */
#ifndef ASSEMBLE_SYSTEM_FILES_H
#define ASSEMBLE_SYSTEM_FILES_H

#include "assemble/system/state.h"

/* Returns the file if a watched process has opened it, and otherwise NULL. */
const struct handle *files_take_open(struct system *system, struct live_process *process,
                                     const struct event *event);

/* Takes CHDIR, and the actions from PROBE to CHROOT. */
void files_take(struct system *system, struct live_process *process, const struct event *event);

void files_take_control(struct system *system, struct live_process *process,
                        const struct event *event);

/*
 * Notes that an open file is read or written. That is an effect of its own if the file was opened
 * on another occasion, as a database or a log is. Returns the effect of a write, or NULL.
 */
struct pending_step *files_note_use(struct system *system, struct live_process *process,
                                    struct handle *handle, const struct event *event, bool written);

#endif
