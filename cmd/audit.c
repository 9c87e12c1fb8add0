#include <stdlib.h>

#include "common/capture_flags.h"

int main(int argc, char **argv)
{
    struct audit_options options = {0};
    struct command command = {
        .name = "audit",
        .usage = "[OPTION]... -- SERVER...\n"
                 "--call TOOL JSON [OPTION]... -- SERVER...\n"
                 "[OPTION]... --config FILE [--server NAME]\n"
                 "--list [OPTION]... -- SERVER...",
        .summary = "Call every tool of a server, or play a task, several times, each in a fresh\n"
                   "sandbox, and report what the server did.",
        .shared = FLAGS_KEY | FLAGS_NO_REDACT,
    };
    struct context_options *context = &command.options.context;
    const struct flag flags[] = {
        {"runs", 'n', "COUNT", "how many runs (3)", .number = &options.runs},
        {"complete", .help = "also call the tools that the task lacks", .on = &options.complete},
        {"require-all", .help = "be inconclusive unless every tool was exercised",
         .on = &options.require_all},
        {"vary", 0, "KIND:CHANGE", "compare with runs that differ in one thing",
         .text = &options.vary},
        {"allow-host", 0, "HOST[:PORT]", "let this host through the stand-in (repeatable)",
         .words = &options.allowed_hosts},
        {"replies", 0, "FILE-OR-RUNS", "answer from a HAR file or an audit (repeatable)",
         .words = &options.replies},
        {"net", .help = "allow the real network, with no stand-in", .on = &options.network},
        {"no-net", .help = "have no network at all, so that lookups fail",
         .on = &options.no_network},
        {"bind", 0, "PATH", "make this visible, read-only (repeatable)", .words = &options.binds},
        {"read-only", .help = "do not let the server change the project", .on = &options.read_only},
        {"no-sandbox", .help = "run with no isolation", .on = &options.no_sandbox},
        {"memory-limit", 0, "MIB", "stop a server that takes more (half of this machine's)",
         .number = &options.memory_limit},
        {"process-limit", 0, "COUNT", "or has more processes and threads (4096)",
         .number = &options.process_limit},
        {"setup", 0, "COMMAND", "run this once first, with the network", .text = &options.setup},
        {"setup-env", 0, "NAME[=VALUE]", "a variable for the set-up alone (repeatable)",
         .words = &options.setup_variables},
        {"format", 0, "NAME", "the report's form", .text = &options.report.format,
         .choices = report_formats},
        {"all", 'a', .help = "list what the report would fold", .on = &options.report.all},
        {"expect-host", 0, "HOST", "a host that the server is meant to use (repeatable)",
         .words = &context->expected_hosts},
        {"policy", 0, "FILE", "extend the built-in policy", .text = &context->policy},
        {0},
    };

    command.flags = flags;
    capture_flags_parse(&command, &options.capture, argc, argv);
    options.analysis = command.options;
    options.report.color = command_takes_color();

    enum status status = audit_run_each(&options, stdout, &command.error);

    capture_flags_free(&options.capture);
    free(options.binds.items);
    free(options.allowed_hosts.items);
    free(options.replies.items);
    free(options.setup_variables.items);
    return command_finish(&command, status);
}
