#include "mcpsift/policy.h"
#include "common/command.h"

static void warn(void *command, const char *message)
{
    command_warn(command, "%s", message);
}

int main(int argc, char **argv)
{
    struct command command = {
        .name = "policy",
        .usage = "\nlearn [OPTION]... [RECORDING]...\n"
                 "export --format NAME [OPTION]... [RECORDING]...\ncheck FILE",
        .summary = "Print the built-in policy, learn a baseline from reviewed runs, export a "
                   "sandbox's profile, or check a "
                   "policy for mistakes.",
        .shared = FLAGS_INPUT | FLAGS_CONTEXT,
    };
    struct learn_options learn = {.warnings = {warn, &command}};
    struct export_options export = {.warnings = learn.warnings};
    const struct flag flags[] = {
        {"accept-review", .help = "learn: also expect the effects that need review",
         .on = &learn.accept_review},
        {"format", .argument = "NAME", .help = "export: the sandbox", .text = &export.format,
         .choices = export_format_names},
        {"output", 'o', "FILE", "write FILE; learn renews it if it is a policy",
         .text = &learn.output},
        {0},
    };

    command.flags = flags;
    command_parse(&command, argc, argv);

    struct error *error = &command.error;
    const struct words *words = &command.operands;

    if (argc == 1)
        return command_finish(&command, policy_print_builtin(stdout, error));

    const char *action = words->count ? words->items[0] : "";

    if (strcmp(action, "check") == 0 && words->count == 2)
        return command_finish(&command, policy_check_file(words->items[1], error));

    bool exports = strcmp(action, "export") == 0;

    if (!exports && strcmp(action, "learn") != 0)
        command_refuse(
            &command,
            "give `learn RECORDING...`, `export RECORDING...`, `check FILE` or nothing at all");
    if (exports && !export.format)
        command_refuse(&command, "`export` needs --format srt, toolhive or docker");
    if (!exports && export.format)
        command_refuse(&command, "--format is for `export`");
    if (exports && learn.accept_review)
        command_refuse(&command,
                       "--accept-review is for `learn`; give `export` the policy that it writes");

    const struct words recordings = {words->items + 1, words->count - 1, 0};

    export.output = learn.output;

    enum status status = exports
                             ? policy_export(&command.options, &recordings, &export, stdout, error)
                             : policy_learn(&command.options, &recordings, &learn, stdout, error);

    return command_finish(&command, status);
}
