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
        .usage = "\nlearn [OPTION]... [RECORDING]...\ncheck FILE",
        .summary = "Print the built-in policy, learn a baseline from reviewed runs, or check a "
                   "policy for mistakes.",
        .shared = FLAGS_INPUT | FLAGS_CONTEXT,
    };
    struct learn_options learn = {.warn = warn, .listener = &command};
    const struct flag flags[] = {
        {"accept-review", .help = "learn: also expect the effects that need review",
         .on = &learn.accept_review},
        {"output", 'o', "FILE", "learn: write FILE, and renew it if it is a policy",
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

    if (strcmp(action, "learn") != 0)
        command_refuse(&command, "give `learn RECORDING...`, `check FILE` or nothing at all");

    const struct words recordings = {words->items + 1, words->count - 1, 0};

    return command_finish(&command,
                          policy_learn(&command.options, &recordings, &learn, stdout, error));
}
