/* What the way in which a server was started shows: its context, its code and its roots. */
#include "base/path.h"
#include "judge/effects/process.h"

/* A launcher's script runs utilities such as dirname too, and they are not the server. */
static bool could_be_server(struct judge *judge, const struct process *process)
{
    return !(process->known && process->known->roles) && !process->serves &&
           (process->first || bytes_contains(process->program, "/node_modules/") ||
            !site_place(&judge->context, process->program, PLACE_SYSTEM));
}

/* A wrapper may pass on its whole command line, with its interpreter and script in front. */
static size_t find_first_argument(const struct judge *judge, const struct process *process,
                                  const json_t *argv)
{
    size_t own_word = 0;

    for (size_t index = strings_count(argv); index--;) {
        if (bytes_equal(path_name(strings_get(argv, index)), path_name(process->program)))
            own_word = index;
    }
    for (size_t index = own_word; index < strings_count(argv); index++) {
        if (history_has(&judge->history, strings_get(argv, index), FACT_LAUNCHED))
            own_word = index;
    }
    return own_word + 1;
}

static void take_server(struct judge *judge, struct process *process, const json_t *argv)
{
    process->is_server = true;
    installation_add_program(&judge->installation, process->program,
                             !(process->known && process->known->roles));
    mentions_take_roots(&judge->mentions, argv, find_first_argument(judge, process, argv));
}

void launch_take(struct judge *judge, struct process *process, struct step *step, enum phase phase)
{
    struct context *context = &judge->context;
    json_t *argv = step_tree(step, "argv");

    if (process->first) {
        json_t *environment = step_tree(step, "environment");

        context_assume(context, DIRECTORY_HOME, tree_get_text(environment, "HOME"));
        if (phase != PHASE_INSTALL)
            context_assume_working_directory(context, process->cwd);
        context_assume(context, DIRECTORY_HOME, home_above(process->program));

        mentions_take_settings(&judge->mentions, environment);
        mentions_take_command_line(&judge->mentions, argv);
        json_decref(environment);
    }

    installation_add_above(&judge->installation, context_get(context, DIRECTORY_PROJECT));
    if (!bytes_equal(process->exe, process->program))
        installation_add_program(&judge->installation, process->exe, false);

    if (phase != PHASE_INSTALL && could_be_server(judge, process))
        take_server(judge, process, argv);
    else
        installation_add_program(&judge->installation, process->program, false);

    /* For `python -m notes` the program is a bare name, which a root may have too. */
    if (bytes_starts(process->program, "/"))
        history_add(&judge->history, process->program, FACT_LAUNCHED);
    json_decref(argv);
}

void launch_take_speaker(struct judge *judge, struct process *process, struct step *step)
{
    judge->server_speaks = true;

    if (!process->is_server && !history_has(&judge->history, process->program, FACT_DROPPED)) {
        json_t *argv = step_tree(step, "argv");

        take_server(judge, process, argv);
        json_decref(argv);
    }
}
