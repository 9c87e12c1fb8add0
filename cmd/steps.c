#include "common/command.h"
#include "mcpsift/pipeline.h"

int main(int argc, char **argv)
{
    struct command command = {
        .name = "steps",
        .usage = "[OPTION]... [RECORDING]...",
        .summary = "Read recordings of MCP servers and write them as steps, in JSON Lines.",
        .shared = FLAGS_INPUT,
    };
    struct input_options *input = &command.options.input;
    const struct flag flags[] = {
        {"follow", 'f', .help = "keep reading a log as it grows", .on = &input->follow},
        {"digests-only", .help = "leave out arguments and results", .on = &input->digests_only},
        {0},
    };

    command.flags = flags;
    command_parse(&command, argc, argv);

    struct sink *writer = writer_new(stdout, input->follow, &command.error);

    return command_finish(
        &command, pipeline_run(&command.options, &command.operands, 0, writer, &command.error));
}
