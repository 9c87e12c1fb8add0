/* Starting a program. */
#ifndef ASSEMBLE_SYSTEM_EXEC_H
#define ASSEMBLE_SYSTEM_EXEC_H

#include "assemble/system/state.h"

void exec_take(struct system *system, struct live_process *process, const struct event *event);

#endif
