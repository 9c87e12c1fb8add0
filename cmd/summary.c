#include "mcpsift/summary.h"
#include "common/command.h"

static void tell(void *command, const char *message)
{
    command_print(command, message);
}

int main(int argc, char **argv)
{
    struct command command = {
        .name = "summary",
        .usage = "[OPTION]... [AUDIT]...",
        .summary = "Print a row for each audit, JSON report or bundle, and where the servers "
                   "overlap.",
        .shared = FLAGS_CONTEXT | FLAGS_KEY | FLAGS_NO_REDACT,
    };
    struct summary_options options = {
        .color = command_takes_color(),
        .tell = tell,
        .listener = &command,
    };
    const struct flag flags[] = {
        {"format", .argument = "FORMAT", .help = "what to write", .text = &options.format,
         .choices = summary_formats},
        {"all", 'a', .help = "shorten no list", .on = &options.all},
        {"output", 'o', "DIR", "also write an index and each report there, as HTML",
         .text = &options.site},
        {0},
    };

    command.flags = flags;
    command_parse(&command, argc, argv);

    return command_finish(&command, summary_run(&options, &command.options, &command.operands,
                                                stdout, &command.error));
}
