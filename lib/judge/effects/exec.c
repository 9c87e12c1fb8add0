/* The verdict on running a program. What the program then does is judged by itself. */
#include "base/path.h"
#include "judge/effects/file.h"

static const char next_for_program[] =
    "Read its arguments with `mcpsift show`, and find where the server's source starts it.";

static bool was_dropped(const struct file *file)
{
    const struct history *history = &file->judge->history;

    return history_has(history, file->path, FACT_DROPPED) ||
           history_has(history, file->process->program, FACT_DROPPED);
}

static bool has_no_file(struct bytes path)
{
    return bytes_starts(path, "/memfd:") || bytes_starts(path, "/proc/self/fd/") ||
           bytes_starts(path, "/dev/fd/");
}

static const struct mention *find_word(const struct file *file, struct bytes path)
{
    const struct mention *word =
        mentions_find(&file->judge->mentions, MENTION_WORD, path_name(path));

    return word && effect_is_of_call(file->effect, word->call) ? word : NULL;
}

/* "sort" in a command means the installed sort, and not a file that was made to have that name. */
static bool is_asked_for(struct file *file)
{
    struct bytes spelt = file->effect->named.size ? file->effect->named : file->path;
    const struct mention *word = find_word(file, file->process->program);
    bool by_path = file->naming == NAMING_EXACT && file->by_this_call &&
                   !(file->mention.traits & MENTION_BARE);

    if (!word && !was_dropped(file))
        word = find_word(file, spelt);

    bool by_word = word && (file->is_code || !file->effect->ok) &&
                   !history_has(&file->judge->history, file->path, FACT_DROPPED);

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
    const struct mention *code = mentions_find(&file->judge->mentions, MENTION_SCRIPT, BYTES(""));

    return code && effect_is_of_call(file->effect, code->call) ? code : NULL;
}

/* A tool that is given code saves it to a file for an installed interpreter. */
static bool runs_given_code(struct file *file)
{
    struct judge *judge = file->judge;
    const struct mention *code = find_given_code(file);

    return code && file->is_code && was_dropped(file) &&
           !history_has(&judge->history, file->path, FACT_DROPPED) &&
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

    if (was_dropped(file))
        return judgement_flag(&file->judgement, "runs code that this run wrote",
                              "Read what was written to that file, in the recording.");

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
