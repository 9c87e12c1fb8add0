/* Calls that act outside the server's family with no file or socket to name as their target. */
#ifndef ASSEMBLE_SYSTEM_OUTSIDE_H
#define ASSEMBLE_SYSTEM_OUTSIDE_H

#include "assemble/system/state.h"

/* Takes USE, REACH, SHARE and PIDFD, of a process that is watched. */
void outside_take(struct system *system, struct live_process *process, const struct event *event);

/* Admits what was sent to the kernel on a netlink socket, unless it is a question. */
void outside_take_netlink(struct system *system, const struct socket *socket,
                          const struct bytes_event *bytes);

#endif
