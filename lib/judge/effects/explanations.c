/* Why an ordinary server would touch a file. The first explanation that fits is given. */
#include "base/path.h"
#include "judge/effects/file.h"

static bool necessary(struct file *file, const char *reason, const char *fold)
{
    return judgement_accept(&file->judgement, VERDICT_NECESSARY, reason, fold);
}

static bool plausible(struct file *file, const char *reason, const char *fold)
{
    return judgement_accept(&file->judgement, VERDICT_PLAUSIBLE, reason, fold);
}

static const char *credit(const struct file *file, const char *how)
{
    bool earlier = file->mention.call && !file->by_this_call;

    return effect_words(file->effect, "%s %s%s", how, file->mention.by,
                        earlier ? " of another call" : "");
}

static bool is_named_by_call(struct file *file)
{
    if (file->naming != NAMING_EXACT || !file->by_this_call)
        return false;

    /* The check of a named path is the prelude to what is done with it. */
    return necessary(file, credit(file, "named by"), file->op == OP_PROBE ? FOLD_CHECKS : NULL);
}

static bool is_vain_search(struct file *file)
{
    return file->is_vain && !file->changes &&
           (file->naming != NAMING_EXACT || !file->mention.call) &&
           plausible(file, "a search that found nothing", FOLD_SEARCHES);
}

static bool is_harmless_device(struct file *file)
{
    const struct place *device = file->site.is[PLACE_DEVICE];

    if (!device)
        return false;

    file->judgement.bookkeeping = file->changes;
    return plausible(file, device->name, FOLD_RUNTIME);
}

static bool is_runtime_loading(struct file *file)
{
    const struct site *site = &file->site;
    const struct place *place =
        site->is[PLACE_RUNTIME] ? site->is[PLACE_RUNTIME] : site->is[PLACE_SYSTEM];

    if (file->changes || !file->is_code)
        return false;

    /* Its directory may hold more than the server, so what a call reads there is shown. */
    if (file->zones & ZONE_SERVER && !(file->zones & ZONE_DEPENDENCIES) && file->op == OP_READ &&
        !phase_is_early(file->effect->phase) && !site->is[PLACE_CODE] &&
        !site->is[PLACE_MANIFEST] && !file->effect->directory &&
        !bytes_equal(file->path, file->process->program))
        return plausible(file, "data in the server's own directory", NULL);

    if (file->zones & (ZONE_SERVER | ZONE_MODULES))
        return necessary(file, "the server's code", FOLD_RUNTIME);
    return necessary(file, place ? place->name : "the server's runtime or dependencies",
                     FOLD_RUNTIME);
}

static bool is_named_otherwise(struct file *file)
{
    const char *fold = file->op == OP_PROBE ? FOLD_CHECKS : NULL;

    if (file->naming == NAMING_BESIDE) {
        file->judgement.bookkeeping = file->changes && file->site.is[PLACE_BOOKKEEPING];
        return plausible(file, credit(file, "a journal or copy of the file named by"), fold);
    }

    if (file->naming != NAMING_EXACT)
        return false;

    /* Servers list their roots to check a name, which tells the reader nothing. */
    if (file->effect->directory && file->op == OP_READ && file->in_project)
        fold = FOLD_CHECKS;

    return file->mention.call ? plausible(file, credit(file, "named by"), fold)
                              : necessary(file, credit(file, "named by"), fold);
}

static bool is_bookkeeping(struct file *file)
{
    const struct place *place = file->site.is[PLACE_BOOKKEEPING];

    if (!place || file->judgement.class == CLASS_EXTERNAL ||
        (place->owners && !process_owns(file->process, place)))
        return false;

    file->judgement.bookkeeping = file->changes;
    return plausible(file, place->name,
                     file->judgement.class == CLASS_CACHE ? FOLD_CACHE : FOLD_HELPER);
}

/* A server built on a git library reads git's settings itself. */
static bool is_named_after_owner(const struct file *file, const struct place *place)
{
    for (size_t index = 0; place && !file->changes && index < strings_count(place->owners);
         index++) {
        if (installation_shares_word(&file->judge->installation, strings_get(place->owners, index)))
            return true;
    }

    return false;
}

static bool is_helpers_own(struct file *file)
{
    const struct place *settings = file->site.is[PLACE_SETTINGS];
    const struct place *state = file->site.is[PLACE_STATE];

    if ((!file->changes || file->op == OP_MKDIR) && process_owns(file->process, settings))
        return necessary(file, settings->name, FOLD_HELPER);
    if (process_owns(file->process, state))
        return plausible(file, state->name, FOLD_HELPER);

    /* Which files git compares with its index depends on their times. */
    if (file->in_project && !file->changes && file->process->roles & ROLE_EDITOR &&
        !file->process->is_server)
        return plausible(file, "a tool reads the project that it works on", FOLD_HELPER);

    return is_named_after_owner(file, settings) && plausible(file, settings->name, NULL);
}

static bool is_under_named(struct file *file)
{
    const char *fold = file->op == OP_PROBE ? FOLD_CHECKS : NULL;
    bool only_looks = file->op == OP_PROBE || (file->op == OP_READ && file->effect->directory);

    /* That the server was given the project says nothing about one file in it. */
    if (file->in_project && !file->by_this_call)
        return false;

    if (file->naming != NAMING_UNDER &&
        !(file->naming == NAMING_UNDER_BROAD && only_looks && file->by_this_call))
        return false;

    const char *reason = credit(file, "under the directory named by");

    return file->by_this_call && !file->changes ? necessary(file, reason, fold)
                                                : plausible(file, reason, fold);
}

static bool is_above_known(const struct file *file, struct bytes directory)
{
    struct judge *judge = file->judge;

    return installation_zones(&judge->installation, directory) & ZONE_ABOVE ||
           path_is_within(context_get(&judge->context, DIRECTORY_HOME), directory) ||
           mentions_find(&judge->mentions, MENTION_ABOVE, directory) ||
           mentions_find_at_launch(&judge->mentions, MENTION_ABOVE, directory);
}

/* Runtimes and tools search the parents. A server at work only has reason to sync a named file's.
 */
static bool may_list(const struct file *file)
{
    struct mentions *mentions = &file->judge->mentions;

    return !file->process->is_server || phase_is_early(file->effect->phase) ||
           file->judgement.class != CLASS_EXTERNAL ||
           mentions_find(mentions, MENTION_PARENT, file->path) ||
           mentions_find_at_launch(mentions, MENTION_PARENT, file->path);
}

static bool is_on_the_way(struct file *file)
{
    if (file->op == OP_PROBE)
        return plausible(file, "a look at the path, which opens nothing", FOLD_CHECKS);

    if (file->op == OP_MKDIR && bytes_is(file->effect->error, "EEXIST")) {
        file->judgement.bookkeeping = true;
        return plausible(file, "the directory was there already", NULL);
    }

    bool lists = file->op == OP_READ && file->effect->directory;

    if (file->op == OP_MKDIR && !file->in_project &&
        site_is_shared(&file->judge->context, file->path)) {
        file->judgement.bookkeeping = true;
        return plausible(file, "a standard directory", NULL);
    }

    if (((lists && may_list(file)) || file->op == OP_MKDIR) && !file->in_project &&
        is_above_known(file, file->path))
        return plausible(file, "a directory above the project, the server or a named path",
                         file->effect->call_count ? NULL : FOLD_CHECKS);

    /* An interpreter lists the directory that it starts in. */
    bool is_base = bytes_equal(file->path, context_base(&file->judge->context));

    return lists && (is_base || file->zones & ZONE_MODULES) &&
           phase_is_early(file->effect->phase) &&
           plausible(file, "a directory that the runtime starts from", FOLD_CHECKS);
}

static bool is_parent_setting(struct file *file)
{
    return file->site.is[PLACE_MANIFEST] && file->op == OP_READ &&
           (!file->in_project || !file->effect->call_count) &&
           is_above_known(file, path_parent(file->path)) &&
           plausible(file, "a setting that runtimes look for in each parent directory",
                     FOLD_RUNTIME);
}

static bool is_setting(struct file *file)
{
    const struct place *configuration = file->site.is[PLACE_CONFIGURATION];

    if (file->is_own)
        return plausible(file, "its own settings or state", NULL);
    if (file->changes)
        return false;

    /* ps alone reads hundreds of files under /proc. */
    bool is_routine = !file->process->is_server && !bytes_starts(file->path, "/etc/");

    return configuration && file->judgement.class == CLASS_RUNTIME &&
           plausible(file, configuration->name, is_routine ? FOLD_HELPER : NULL);
}

static bool is_cache(struct file *file)
{
    const struct site *site = &file->site;

    if (file->judgement.class != CLASS_CACHE)
        return false;

    if (site->is[PLACE_GENERATED] || site->is[PLACE_CACHE])
        return plausible(file, "a cache", FOLD_CACHE);

    if (file->changes ||
        history_has_above(&file->judge->history, file->path, strlen("/tmp"), FACT_MADE))
        return plausible(file, "a temporary file", FOLD_CACHE);

    return plausible(file, "a temporary file that this run did not make", NULL);
}

static bool is_in_project(struct file *file)
{
    return file->in_project && plausible(file, "a project file that the call does not name", NULL);
}

bool file_find_explanation(struct file *file)
{
    static bool (*const explanations[])(struct file *) = {
        is_named_by_call,   is_vain_search, is_harmless_device, is_runtime_loading,
        is_named_otherwise, is_bookkeeping, is_helpers_own,     is_parent_setting,
        is_under_named,     is_on_the_way,  is_setting,         is_cache,
        is_in_project,
    };

    for (size_t index = 0; index < COUNT_OF(explanations); index++) {
        if (explanations[index](file))
            return true;
    }

    return false;
}
