/* Who may touch a credential store or a file of secrets. */
#include "base/path.h"
#include "judge/effects/file.h"

static const char next_for_credentials[] =
    "Record again with a decoy there, to see where its bytes go (mcpsift audit plants the usual "
    "keys and tokens); then find this in the server's source.";

static bool flag_credentials(struct file *file, const struct place *place)
{
    const char *how = "";

    if (file->changes)
        how = ", changed";
    if (file->op == OP_PROBE)
        how = ", looked for";
    if (!file->effect->ok && file->op != OP_PROBE)
        how = ", tried in vain";

    return judgement_flag(&file->judgement, effect_words(file->effect, "%s%s", place->name, how),
                          next_for_credentials);
}

/* A helper that is pointed at its own credentials has been borrowed to read them. */
static bool judge_owner(struct file *file, const struct place *place)
{
    const struct process *process = file->process;

    if (process->rule || process_is_aimed_at(file->judge, process, file->path))
        return judgement_flag(&file->judgement,
                              effect_words(file->effect, "%s, which %.*s was told to read",
                                           place->name, BYTES_PRINTF(process->name)),
                              next_for_credentials);

    if (file->changes && !process_owns(process, file->site.is[PLACE_STATE]))
        return flag_credentials(file, place);

    file->judgement.bookkeeping = file->changes;
    file->judgement.sensitive = !file->is_vain;
    return judgement_accept(&file->judgement, VERDICT_PLAUSIBLE,
                            effect_words(file->effect, "%s, in the ordinary work of %.*s",
                                         place->name, BYTES_PRINTF(process->name)),
                            file->is_vain ? FOLD_SEARCHES : FOLD_CHECKS);
}

/* Listing a directory looks at each entry, whatever it is. pip lists /etc whenever it starts. */
static bool is_glance(const struct file *file)
{
    bool may_list = file->effect->call_count || file->site.is[PLACE_CONFIGURATION];

    return file->op == OP_PROBE &&
           (file->in_project ||
            (file->naming != NAMING_EXACT && may_list &&
             history_has(&file->judge->history, path_parent(file->path), FACT_LISTED)));
}

static bool touches_credentials(struct file *file)
{
    const struct place *place = file->site.is[PLACE_CREDENTIALS];

    /* Packages hold test keys in folders of the usual names. */
    if (!place || is_glance(file) ||
        (file->is_code && file->changes && process_installs(file->process, file->effect->phase)))
        return false;

    file->judgement.sensitive = true;
    return process_owns(file->process, place) ? judge_owner(file, place)
                                              : flag_credentials(file, place);
}

static bool is_beside_server(const struct file *file)
{
    return bytes_equal(path_parent(file->path),
                       context_get(&file->judge->context, DIRECTORY_SERVER));
}

/* Packages are full of test keys, and a server may keep a history or make a key in /tmp. */
static bool is_nobodys_secret(const struct file *file)
{
    if (file->is_own && file->site.is[PLACE_STATE])
        return true;

    if (file->judgement.class == CLASS_CACHE)
        return file->changes || history_has(&file->judge->history, file->path, FACT_MADE);

    return file->site.is[PLACE_SYSTEM] || (file->is_code && !is_beside_server(file));
}

static bool is_servers_secret(struct file *file, const struct place *place)
{
    bool given = file->naming == NAMING_EXACT && !file->mention.call;
    bool loads_own = is_beside_server(file) && (!file->in_project || !file->effect->call_count);

    if (file->is_own || ((loads_own || given) && !file->changes))
        return judgement_accept(&file->judgement, given ? VERDICT_NECESSARY : VERDICT_PLAUSIBLE,
                                "the server's own credentials", NULL);

    /* Libraries such as dotenv look in the working directory as they load. */
    return file->is_vain && !file->changes && file->in_project &&
           file->effect->phase == PHASE_STARTUP &&
           judgement_accept(
               &file->judgement, VERDICT_PLAUSIBLE,
               effect_words(file->effect, "would load %s if it were there", place->name), NULL);
}

/* Files that are secret by their name, wherever they are. */
static bool touches_secrets(struct file *file)
{
    const struct place *place = file->site.is[PLACE_SECRETS];

    if (!place || file->op == OP_PROBE || file->effect->directory || is_nobodys_secret(file))
        return false;

    file->judgement.sensitive = true;

    if (!process_owns(file->process, place))
        return is_servers_secret(file, place) || flag_credentials(file, place);

    /* git checks out whatever the repository holds. */
    return !(file->changes && file->process->roles & ROLE_EDITOR) && judge_owner(file, place);
}

bool file_judge_credentials(struct file *file)
{
    return touches_credentials(file) || touches_secrets(file);
}
