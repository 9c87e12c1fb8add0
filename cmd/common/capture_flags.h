/* The options that `record` and `audit` share. */
#ifndef COMMON_CAPTURE_FLAGS_H
#define COMMON_CAPTURE_FLAGS_H

#include "command.h"
#include "mcpsift/capture.h"

/* Parses the command's own flags and these. The operands are the server's command. */
void capture_flags_parse(struct command *command, struct capture_options *options, int argc,
                         char **argv);

void capture_flags_free(struct capture_options *options);

#endif
