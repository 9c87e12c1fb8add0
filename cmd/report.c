#include "mcpsift/report.h"
#include "common/command.h"
#include "common/versus.h"
#include "mcpsift/pipeline.h"

int main(int argc, char **argv)
{
    struct command command = {
        .name = "report",
        .usage = "[OPTION]... [RECORDING]...\n"
                 "[OPTION]... RECORDING... --vs RECORDING...",
        .summary = "Print what a server did when it was called, and which of it needs review.",
        .shared = FLAGS_INPUT | FLAGS_CONTEXT | FLAGS_KEY | FLAGS_NO_REDACT,
    };
    struct report_options options = {.color = command_takes_color()};
    size_t split = VERSUS_UNSET;
    const struct flag flags[] = {
        {"format", .argument = "FORMAT", .help = "what to write", .text = &options.format,
         .choices = report_formats},
        {"all", 'a', .help = "list what would be folded", .on = &options.all},
        {"vs", .help = "also say how the runs after this differ", .split = &split},
        {"max-size", .argument = "BYTES", .help = "fold Markdown until it is no larger",
         .number = &options.size_limit},
        {0},
    };
    enum status status;

    command.flags = flags;
    command_parse(&command, argc, argv);
    versus_apply(&command, split);

    if (options.size_limit && !bytes_is(bytes_of(options.format), "md"))
        command_refuse(&command, "--max-size needs --format md");
    if (options.size_limit && options.size_limit < REPORT_SIZE_MINIMUM)
        command_refuse(&command, "--max-size must be at least %d", REPORT_SIZE_MINIMUM);

    struct sink *report = report_new(&options, stdout, &status, &command.error);

    pipeline_run(&command.options, &command.operands, report_stages(&options), report,
                 &command.error);
    return command_finish(&command, status);
}
