#include "common/command.h"
#include "mcpsift/pipeline.h"

int main(int argc, char **argv)
{
    struct command command = {
        .name = "effects",
        .usage = "[OPTION]... [RECORDING]...",
        .summary = "Write steps in which each effect has a class, a verdict and a reason.",
        .shared = FLAGS_INPUT | FLAGS_CONTEXT,
    };
    const struct flag flags[] = {
        {"explain", .help = "add the facts of each effect, and the row that took it",
         .on = &command.options.explain},
        {0},
    };

    command.flags = flags;
    command_parse(&command, argc, argv);

    struct sink *writer = writer_new(stdout, false, &command.error);

    return command_finish(&command, pipeline_run(&command.options, &command.operands, STAGE_EFFECTS,
                                                 writer, &command.error));
}
