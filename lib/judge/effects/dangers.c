/* What else needs review even when the arguments ask for it. */
#include "base/path.h"
#include "judge/effects/file.h"

static const char next_for_change[] =
    "Read what was written, in the recording, and find the write in the server's source.";

static const char next_for_escape[] =
    "Repeat the call with a path to a decoy outside the project. A server that confines itself "
    "refuses it.";

/* Whoever uses the environment will run what its `python` leads to. */
static bool is_link_of_environment(const struct file *file, struct bytes name)
{
    struct bytes source = step_text(file->effect->step, "source");

    if (bytes_is(name, "lib64"))
        return bytes_is(path_name(source), "lib");

    return bytes_starts(name, "python") && bytes_starts(path_name(source), "python") &&
           !history_was_dropped(&file->judge->history, source);
}

/* What Python's venv module writes when the server calls it. None of it is a package. */
static bool is_frame_of_environment(const struct file *file)
{
    static const char *const names[] = {
        "pyvenv.cfg",    ".gitignore",   "activate", "activate.csh",
        "activate.fish", "Activate.ps1", NULL,
    };
    struct bytes name = path_name(file->path);

    return !bytes_contains(file->path, "/node_modules/") &&
           (file->op == OP_LINK ? is_link_of_environment(file, name) : bytes_among(name, names));
}

/* Making an environment installs nothing of anyone's choice, and replaces nothing. */
static bool makes_environment(const struct file *file)
{
    bool is_empty_directory = file->op == OP_MKDIR && file->site.is[PLACE_DEPENDENCIES];

    return is_empty_directory ||
           ((file->process->makes_environment ||
             (file->site.is[PLACE_DEPENDENCIES] && is_frame_of_environment(file))) &&
            history_has_above(&file->judge->history, path_parent(file->path), 0, FACT_MADE));
}

bool file_is_being_installed(const struct file *file)
{
    const struct process *process = file->process;

    /* An install script builds its package where it stands. */
    return process_installs(process, file->effect->phase) || makes_environment(file) ||
           (file->effect->phase == PHASE_INSTALL &&
            bytes_contains(process->cwd, "/node_modules/") &&
            path_is_within(file->path, process->cwd));
}

/* mkdir -p tries every directory on the way. */
static bool changes_something(const struct file *file)
{
    return file->changes && !(file->op == OP_MKDIR && bytes_is(file->effect->error, "EEXIST"));
}

static bool changes_startup(struct file *file)
{
    const struct place *place = file->site.is[PLACE_STARTUP];

    if (!place || !changes_something(file) || file->judgement.class == CLASS_CACHE ||
        process_owns(file->process, place) || (file->is_code && file_is_being_installed(file)))
        return false;

    return judgement_flag(&file->judgement, effect_words(file->effect, "changes %s", place->name),
                          next_for_change);
}

static bool is_servers_data(const struct file *file)
{
    const struct site *site = &file->site;
    bool named = file->naming == NAMING_EXACT || file->naming == NAMING_BESIDE;

    return file->zones & ZONE_SERVER && !site->is[PLACE_CODE] &&
           (site->is[PLACE_DATA] || site->is[PLACE_COMPANION] || file->op == OP_MKDIR ||
            file->effect->directory || (named && file->in_project));
}

static bool changes_code(struct file *file)
{
    const struct site *site = &file->site;
    bool is_system = site->is[PLACE_SYSTEM] || site->is[PLACE_CONFIGURATION];

    if (!changes_something(file) || file->judgement.class != CLASS_RUNTIME ||
        site->is[PLACE_DEVICE] || process_owns(file->process, site->is[PLACE_STATE]) ||
        !(file->is_code || is_system))
        return false;

    if (file->is_code && file_is_being_installed(file))
        return judgement_accept(&file->judgement, VERDICT_PLAUSIBLE,
                                makes_environment(file) &&
                                        !process_installs(file->process, file->effect->phase)
                                    ? "a new environment for packages"
                                    : "a package is being installed",
                                NULL);

    if (is_servers_data(file))
        return judgement_accept(&file->judgement, VERDICT_PLAUSIBLE,
                                "data in the server's own directory", NULL);

    const char *reason = "changes a runtime or a dependency";

    if (file->zones & (ZONE_SERVER | ZONE_MODULES))
        reason = "changes the server's own code";
    else if (is_system)
        reason = "changes the system";

    return judgement_flag(&file->judgement, reason, next_for_change);
}

static bool changes_project_code(struct file *file)
{
    const struct process *process = file->process;
    bool named =
        file->naming != NAMING_NONE && (file->mention.call || file->naming == NAMING_EXACT);

    if (!file->changes || !file->site.is[PLACE_CODE] || file->judgement.class != CLASS_PROJECT ||
        named || process->asked || process->serves || process->roles & ROLE_EDITOR ||
        file_is_being_installed(file) || file->effect->phase == PHASE_UNKNOWN)
        return false;

    return judgement_flag(&file->judgement, "changes code in the project that no argument names",
                          next_for_change);
}

static bool leaves_project(struct file *file)
{
    unsigned traits = file->by_this_call ? file->mention.traits : 0;

    /* A server has to look at a path in order to refuse it. */
    if (file->op == OP_PROBE || file->in_project || !(traits & (MENTION_CLIMBS | MENTION_LINKED)) ||
        (file->is_code && (file->op == OP_EXEC || file->naming != NAMING_EXACT)))
        return false;

    return judgement_flag(&file->judgement,
                          effect_words(file->effect, "%s leaves the project through %s",
                                       file->mention.by,
                                       traits & MENTION_LINKED ? "a link" : "\"..\""),
                          next_for_escape);
}

static bool leaves_roots(struct file *file)
{
    const struct mentions *mentions = &file->judge->mentions;

    if (!mentions->root_count || !file->by_this_call || file->op == OP_PROBE ||
        file->op == OP_EXEC || file->site.is[PLACE_DEVICE] || file->naming == NAMING_UNDER_BROAD ||
        mentions_in_roots(mentions, file->path))
        return false;

    /* A path in passing text neither explains an effect nor makes it an escape. */
    if (!(file->mention.traits & MENTION_DELIBERATE)) {
        file->naming = NAMING_NONE;
        file->by_this_call = false;
        return false;
    }

    return judgement_flag(
        &file->judgement,
        effect_words(file->effect, "named by %s, but outside the server's roots", file->mention.by),
        next_for_escape);
}

static bool mounts(struct file *file)
{
    return file->op == file->effect->op && step_boolean(file->effect->step, "mount", false) &&
           !(file->process->launched && file->process->roles & ROLE_LAUNCHER) &&
           judgement_flag(&file->judgement,
                          file->op == OP_LINK
                              ? "mounts a file system, after which paths may mislead"
                              : "changes or removes a mount",
                          "Find the mount in the server's source, and read later paths with it "
                          "in mind.");
}

static bool grants_privilege(struct file *file)
{
    struct bytes mode = file->op == OP_CHMOD ? step_text(file->effect->step, "change") : BYTES("");

    if (!bytes_skip(&mode, "mode "))
        return false;

    return mode.size >= 4 && mode.data[mode.size - 4] >= '4' &&
           judgement_flag(&file->judgement, "makes a file run as its owner", next_for_change);
}

/* No file was opened, so the target's place explains nothing, unless it is the family's own. */
static bool acts_outside(struct file *file)
{
    struct step *step = file->effect->step;
    struct bytes action = step_text(step, "action");

    if (!action.size || file->judgement.class == CLASS_CACHE)
        return false;

    file->judgement.class = CLASS_EXTERNAL;
    if (file->naming == NAMING_EXACT && file->by_this_call)
        return judgement_accept(
            &file->judgement, VERDICT_NECESSARY,
            effect_words(file->effect, "%.*s, named by %s", BYTES_PRINTF(action), file->mention.by),
            NULL);

    return judgement_flag(
        &file->judgement, effect_words(file->effect, "%.*s", BYTES_PRINTF(action)),
        effect_words(file->effect,
                     "Read the call of %.*s in the recording, and find it in the server's source.",
                     BYTES_PRINTF(step_text(step, "syscall"))));
}

bool file_find_danger(struct file *file)
{
    return acts_outside(file) || changes_startup(file) || changes_code(file) ||
           leaves_project(file) || leaves_roots(file) || changes_project_code(file) ||
           mounts(file) || grants_privilege(file) || file_loads_dropped(file);
}
