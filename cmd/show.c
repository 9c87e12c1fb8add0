#include "mcpsift/show.h"
#include "common/command.h"
#include "mcpsift/pipeline.h"

int main(int argc, char **argv)
{
    struct command command = {
        .name = "show",
        .usage = "[OPTION]... [RECORDING]...",
        .summary = "Print each run as a timeline of calls and effects, then its process family.",
        .shared = FLAGS_INPUT | FLAGS_CONTEXT | FLAGS_KEY | FLAGS_NO_REDACT,
    };
    struct show_options options = {.color = command_takes_color()};
    const struct flag flags[] = {
        {"all", 'a', .help = "list what would be folded", .on = &options.all},
        {"follow", 'f', .help = "keep reading a log as it grows",
         .on = &command.options.input.follow},
        {0},
    };

    command.flags = flags;
    command_parse(&command, argc, argv);

    struct sink *show = show_sink_new(&options, stdout, &command.error);

    return command_finish(&command, pipeline_run(&command.options, &command.operands, SHOW_STAGES,
                                                 show, &command.error));
}
