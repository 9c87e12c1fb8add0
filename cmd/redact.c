#include "common/command.h"
#include "mcpsift/pipeline.h"

int main(int argc, char **argv)
{
    struct command command = {
        .name = "redact",
        .usage = "[OPTION]... [RECORDING]...",
        .summary = "Write steps with placeholders for secrets, e-mail addresses and user names.",
        .shared = FLAGS_INPUT | FLAGS_CONTEXT | FLAGS_KEY,
    };

    command_parse(&command, argc, argv);

    struct sink *writer = writer_new(stdout, false, &command.error);

    return command_finish(&command,
                          pipeline_run(&command.options, &command.operands,
                                       STAGE_EFFECTS | STAGE_REDACT, writer, &command.error));
}
