/* The --vs that parts the operands into two sets of runs. */
#ifndef COMMON_VERSUS_H
#define COMMON_VERSUS_H

#include "command.h"

#define VERSUS_UNSET SIZE_MAX

/* Takes what the flag's `split` holds after parsing. Exits if either side has no operand. */
void versus_apply(struct command *command, size_t split);

#endif
