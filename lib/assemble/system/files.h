/* Effects on files. */
#ifndef ASSEMBLE_SYSTEM_FILES_H
#define ASSEMBLE_SYSTEM_FILES_H

#include "assemble/system/handle.h"

/* Takes the actions from CHDIR to CHROOT. */
void files_take(struct system *system, struct process *process, const struct event *event);

/*
 * Notes that an open file is read or written. That is an effect of its own if the file was opened
 * on another occasion, as a database or a log is. Returns the entry for a write, or NULL.
 */
struct entry *files_note_use(struct system *system, struct process *process, struct handle *handle,
                             const struct event *event, bool written);

#endif
