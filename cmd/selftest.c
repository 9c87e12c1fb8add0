#include "mcpsift/selftest.h"

#include "common/command.h"

int main(int argc, char **argv)
{
    struct selftest_options options = {.color = command_takes_color()};
    const struct flag flags[] = {
        {"output", 'o', "DIR", "keep the recordings here", .text = &options.output},
        {"no-sandbox", .help = "check capture without the sandbox", .on = &options.no_sandbox},
        {0},
    };
    struct command command = {
        .name = "selftest",
        .usage = "[OPTION]...",
        .summary = "Record the fixture and check that capture and reports work on this machine.",
        .flags = flags,
    };

    command_parse(&command, argc, argv);
    if (command.operands.count)
        command_refuse(&command, "it takes no operands");

    return command_finish(&command, selftest_run(&options, stdout, &command.error));
}
