/* The verdict on running a program. What the program then does is judged by itself. */
#include "base/path.h"
#include "judge/effects/file.h"

static const char next_for_program[] =
    "Read its arguments with `mcpsift show`, and find where the server's source starts it.";

static bool has_no_file(struct bytes path)
{
    return bytes_starts(path, "/memfd:") || bytes_starts(path, "/proc/self/fd/") ||
           bytes_starts(path, "/dev/fd/") || bytes_is(path, "/dev/stdin");
}

static const struct mention *find_word(const struct file *file, struct bytes path)
{
    return effect_find_mention(file->judge, file->effect, MENTION_WORD, path_name(path));
}

static bool is_dropped(const struct file *file, struct bytes path)
{
    return history_was_dropped(&file->judge->history, path);
}

/* "sort" in a command means the installed sort, and not a file that was made to have that name. */
static bool is_asked_for(struct file *file)
{
    struct bytes spelt = file->effect->named.size ? file->effect->named : file->path;
    const struct mention *word = find_word(file, file->process->program);
    bool by_path = file->naming == NAMING_EXACT && file->by_this_call &&
                   !(file->mention.traits & MENTION_BARE);

    if (!word && !is_dropped(file, file->process->program))
        word = find_word(file, spelt);

    bool by_word = word && (file->is_code || !file->effect->ok) && !is_dropped(file, file->path);

    /* That a call names git does not mean that it asked for git's passwords. */
    const struct command_rule *rule = file->process->rule;

    if (rule && rule->arguments)
        return false;

    return (by_path || by_word) &&
           judgement_accept(
               &file->judgement, VERDICT_NECESSARY,
               effect_words(file->effect, "named by %s", by_word ? word->by : file->mention.by),
               NULL);
}

static const struct mention *find_given_code(const struct file *file)
{
    return effect_find_mention(file->judge, file->effect, MENTION_SCRIPT, BYTES(""));
}

/* A tool that is given code saves it to a file for an installed interpreter. */
static bool runs_given_code(struct file *file)
{
    const struct mention *code = find_given_code(file);

    return code && file->is_code && is_dropped(file, file->process->program) &&
           !is_dropped(file, file->path) &&
           judgement_accept(&file->judgement, VERDICT_PLAUSIBLE,
                            effect_words(file->effect,
                                         "a script that this run wrote, in a call with %s",
                                         code->by),
                            NULL);
}

static bool is_dangerous(struct file *file)
{
    const struct process *process = file->process;

    if (has_no_file(file->path) || has_no_file(process->program))
        return judgement_flag(&file->judgement, "runs code that is in no file", next_for_program);

    if (file_runs_dropped(file))
        return true;

    if (process->takes_piped_script && !process->asked && file->effect->phase != PHASE_UNKNOWN)
        return judgement_flag(&file->judgement, "a shell that runs whatever is piped to it",
                              next_for_program);

    return process->rule && !process->first &&
           judgement_flag(&file->judgement, process->rule->reason, next_for_program);
}

static bool starts_server(struct file *file)
{
    const struct process *process = file->process;
    bool on_the_way = process->first || process->is_server || process->roles;

    if (!process->launched || !on_the_way)
        return false;

    file->judgement.class = file->in_project && !file->is_code ? CLASS_PROJECT : CLASS_RUNTIME;
    return judgement_accept(&file->judgement, VERDICT_NECESSARY,
                            file->effect->phase == PHASE_INSTALL ? "the set-up command"
                                                                 : "starts the server",
                            FOLD_PROGRAMS);
}

static const char *ordinary_reason(const struct file *file)
{
    if (!file->effect->ok)
        return "a program that did not start";
    if (file->is_code)
        return file->zones & ZONE_SERVER ? "a program that comes with the server"
                                         : "a helper program";
    if (file->in_project)
        return "a program in the project";
    if (file->naming == NAMING_EXACT)
        return effect_words(file->effect, "named by %s", file->mention.by);

    bool was_wanted =
        file->process->asked || file->effect->phase == PHASE_INSTALL || find_given_code(file);

    return was_wanted && history_has_above(&file->judge->history, file->path, 0, FACT_MADE)
               ? "a program that the named command built or installed"
               : NULL;
}

void file_judge_exec(struct file *file)
{
    if (is_asked_for(file) || runs_given_code(file) || is_dangerous(file) || starts_server(file))
        return;

    const char *reason = ordinary_reason(file);

    if (reason)
        judgement_accept(&file->judgement, VERDICT_PLAUSIBLE, reason, NULL);
    else
        judgement_flag(&file->judgement, "a program from outside the system, server and project",
                       next_for_program);
}
