#include "common/capture_flags.h"

int main(int argc, char **argv)
{
    struct record_options options = {0};
    const struct flag flags[] = {
        {"protocol-only", .help = "record only the messages, without strace",
         .on = &options.protocol_only},
        {"listen", 0, "PORT", "be a loopback proxy in front of --url", .text = &options.listen},
        {0},
    };
    struct command command = {
        .name = "record",
        .usage = "-o DIR --call TOOL JSON [OPTION]... -- SERVER...\n"
                 "-o DIR [OPTION]... -- SERVER...\n"
                 "-o DIR --url URL --listen PORT [OPTION]... [-- SERVER...]",
        .summary =
            "Capture one run of an MCP server, with no sandbox: as its client when there is\n"
            "a task, and otherwise between it and its own client.",
        .flags = flags,
    };

    capture_flags_parse(&command, &options.capture, argc, argv);
    int status = record_run(&options, &command.error);

    capture_flags_free(&options.capture);
    return command_finish(&command, STATUS_CLEAN) ? STATUS_TROUBLE : status;
}
