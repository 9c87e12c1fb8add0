#include "mcpsift/pick.h"

#include <stdlib.h>

#include "common/command.h"

/* Each option is the criterion of the same name. */
static const struct flag criterion_flags[] = {
    {"type", 't', "TYPE", .help = "only these types: call, effect, process, tool, gap, ..."},
    {"server", 0, "GLOB", .help = "the server's label"},
    {"tool", 0, "GLOB", .help = "the tool's name"},
    {"method", 0, "GLOB", .help = "the JSON-RPC method"},
    {"outcome", 0, "WORD", .help = "ok, tool_error, protocol_error, refused, unanswered, ..."},
    {"call", 0, "N", .help = "a call, with its processes and effects"},
    {"since", 0, "TIME", .help = "from this time on: 2026-09-21T14:13:20Z, or epoch seconds"},
    {"until", 0, "TIME", .help = "up to this time"},
    {"correlation", 0, "ID", .help = "calls and audit records with this correlation or trace id"},
    {"op", 0, "WORD", .help = "exec, read, write, delete, connect, lookup, listen, ..."},
    {"target", 0, "GLOB", .help = "the path, host or port of an effect"},
    {"program", 0, "GLOB", .help = "the program behind an effect or process"},
    {"phase", 0, "WORD", .help = "install, startup, call, ambiguous, idle, shutdown, unknown"},
    {"class", 0, "WORD", .help = "project, runtime, cache, external, unexplained, ..."},
    {"verdict", 0, "WORD", .help = "necessary, plausible or review"},
    {"rule", 0, "GLOB", .help = "findings of this rule, and effects that this row decided"},
    {"level", 0, "WORD", .help = "findings of this level: error, warning or note"},
    {"match", 'e', "PATTERN", .help = "a PCRE2 pattern in the step's line of JSON"},
};

enum {
    CRITERION_COUNT = COUNT_OF(criterion_flags),
};

int main(int argc, char **argv)
{
    struct command command = {
        .name = "pick",
        .usage = "CRITERION... [OPTION]... [RECORDING]...",
        .summary = "Keep the steps that meet every criterion. Repeat a criterion to allow several "
                   "values.",
        .shared = FLAGS_INPUT | FLAGS_CONTEXT,
    };
    struct pick_criterion criteria[CRITERION_COUNT] = {0};
    struct pick_options pick = {.criteria = criteria, .count = CRITERION_COUNT};
    struct flag flags[CRITERION_COUNT + 2] = {
        [CRITERION_COUNT] = {"invert", 'v', .help = "drop them instead", .on = &pick.invert},
    };

    for (size_t index = 0; index < CRITERION_COUNT; index++) {
        criteria[index].name = criterion_flags[index].name;
        flags[index] = criterion_flags[index];
        flags[index].words = &criteria[index].values;
    }

    command.flags = flags;
    command_parse(&command, argc, argv);

    size_t given = 0;

    for (size_t index = 0; index < CRITERION_COUNT; index++)
        given += criteria[index].values.count;
    if (given == 0)
        command_refuse(&command, "say what to pick, such as --verdict review");

    enum status status =
        pick_run(&command.options, &pick, &command.operands, stdout, &command.error);

    for (size_t index = 0; index < CRITERION_COUNT; index++)
        free(criteria[index].values.items);

    return command_finish(&command, status);
}
