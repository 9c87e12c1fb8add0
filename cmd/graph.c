#include "mcpsift/graph.h"
#include "common/command.h"
#include "mcpsift/pipeline.h"

int main(int argc, char **argv)
{
    struct command command = {
        .name = "graph",
        .usage = "[OPTION]... [RECORDING]...",
        .summary = "Show which calls led to which, across servers, with the evidence for each "
                   "edge.\nWith no question: the chains, and failures grouped by root cause.",
        .shared = FLAGS_INPUT | FLAGS_CONTEXT | FLAGS_KEY | FLAGS_NO_REDACT,
    };
    struct graph_options options = {.color = command_takes_color()};
    const struct flag flags[] = {
        {"root-causes", .argument = "CALL", .help = "what fed this call, and what is to blame",
         .number = &options.root_causes},
        {"slice", .argument = "CALL", .help = "everything downstream of this call",
         .number = &options.slice},
        {"critical-path", .help = "the chain that set the run's length",
         .on = &options.critical_path},
        {"min-grade", .argument = "GRADE", .help = "leave out weaker edges",
         .text = &options.min_grade, .choices = graph_grades},
        {"window", .argument = "N", .help = "remember a value for N calls (10000)",
         .number = &command.options.window},
        {"format", .argument = "NAME", .help = "what to write", .text = &options.format,
         .choices = graph_formats},
        {0},
    };

    command.flags = flags;
    command_parse(&command, argc, argv);

    if ((options.root_causes > 0) + (options.slice > 0) + options.critical_path > 1)
        command_refuse(&command, "give only one of --root-causes, --slice and --critical-path");

    struct sink *graph = graph_sink_new(&options, stdout, &command.error);

    return command_finish(&command, pipeline_run(&command.options, &command.operands, GRAPH_STAGES,
                                                 graph, &command.error));
}
