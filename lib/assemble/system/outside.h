/* Calls that act outside the server's family with no file or socket to name as their target. */
#ifndef ASSEMBLE_SYSTEM_OUTSIDE_H
#define ASSEMBLE_SYSTEM_OUTSIDE_H

#include "assemble/system/process.h"

/* Takes USE, REACH, SHARE and PIDFD, of a process that is watched. */
void outside_take(struct system *system, struct process *process, const struct event *event);

/* Admits a request to the kernel over netlink, unless it is a question. */
void netlink_take_bytes(struct system *system, struct process *process,
                        const struct bytes_event *bytes);

#endif
