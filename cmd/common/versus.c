#include "versus.h"

void versus_apply(struct command *command, size_t split)
{
    if (split == VERSUS_UNSET)
        return;

    if (split == 0 || split == command->operands.count)
        command_refuse(command, "--vs needs a recording on each side");

    command->options.input.right_from = split;
}
