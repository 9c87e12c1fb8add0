#include "mcpsift/diff.h"
#include "common/command.h"
#include "common/versus.h"
#include "mcpsift/pipeline.h"

int main(int argc, char **argv)
{
    struct command command = {
        .name = "diff",
        .usage = "[OPTION]... [RECORDING]...\n"
                 "[OPTION]... RECORDING... --vs RECORDING...",
        .summary = "Separate what every run does from what some do, or compare two sets of runs.",
        .shared = FLAGS_INPUT | FLAGS_CONTEXT | FLAGS_KEY | FLAGS_NO_REDACT,
    };
    struct diff_options options = {.color = command_takes_color()};
    size_t split = VERSUS_UNSET;
    const struct flag flags[] = {
        {"format", .argument = "FORMAT", .help = "what to write", .text = &options.format,
         .choices = diff_formats},
        {"all", 'a', .help = "also list what is the same", .on = &options.all},
        {"vs", .help = "compare the runs before this with those after it", .split = &split},
        {0},
    };
    enum status status;

    command.flags = flags;
    command_parse(&command, argc, argv);
    versus_apply(&command, split);

    struct sink *diff = diff_new(&options, stdout, &status, &command.error);

    pipeline_run(&command.options, &command.operands, diff_stages(&options), diff, &command.error);
    return command_finish(&command, status);
}
