#include "mcpsift/check.h"
#include "common/command.h"

int main(int argc, char **argv)
{
    static const char *const formats[] = {"text", "json", "sarif", "steps", NULL};
    struct command command = {
        .name = "check",
        .usage = "[OPTION]... [RECORDING]...\n--list [--policy FILE] [--format text|json]",
        .summary = "Apply protocol, contract and policy rules to recordings of MCP servers. "
                   "Exits 1 on an error or a warning.",
        .shared = FLAGS_INPUT | FLAGS_CONTEXT | FLAGS_KEY | FLAGS_NO_REDACT,
    };
    struct options *options = &command.options;
    const char *format = "text";
    bool list = false;
    const struct flag flags[] = {
        {"format", .argument = "NAME", .help = "what to write", .text = &format,
         .choices = formats},
        {"list", .help = "explain every rule", .on = &list},
        {"window", .argument = "N", .help = "remember N steps back (10000)",
         .number = &options->window},
        {"follow", 'f', .help = "keep reading a log as it grows", .on = &options->input.follow},
        {0},
    };

    command.flags = flags;
    command_parse(&command, argc, argv);

    if (list &&
        (command.operands.count || !(strcmp(format, "text") == 0 || strcmp(format, "json") == 0)))
        command_refuse(&command, "--list reads no recording, and writes only text or json");

    return command_finish(
        &command, list ? check_list(options, format, stdout, &command.error)
                       : check_run(options, format, &command.operands, stdout, &command.error));
}
