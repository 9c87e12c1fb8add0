#include "judge/effects/file.h"

#include "base/path.h"

/* The kernel spells /proc/self with a number, which in a pid namespace is not the log's pid. */
static struct bytes respell_own_process(const struct effect *effect, struct bytes path)
{
    struct bytes rest = path;
    int64_t pid;

    if (!bytes_skip(&rest, "/proc/") || !bytes_take_integer(&rest, &pid))
        return path;

    bool by_name = bytes_starts(effect->named, "/proc/self/") &&
                   bytes_equal(bytes_from(effect->named, strlen("/proc/self")), rest);

    return by_name || pid == effect->process->pid
               ? arena_printf(&effect->step->arena, "/proc/self%.*s", BYTES_PRINTF(rest))
               : path;
}

/* A launcher installs or builds on the first run only, which is no news about the server. */
static bool is_launchers_work(const struct file *file)
{
    const struct process *process = file->process;

    return file->changes && file->judgement.verdict != VERDICT_REVIEW &&
           (file->judgement.class == CLASS_RUNTIME || file->judgement.class == CLASS_CACHE) &&
           process->roles & (ROLE_INSTALLER | ROLE_BUILDER) &&
           (process->launched || file->effect->phase == PHASE_INSTALL);
}

static void flag_unexplained(struct file *file)
{
    const struct place *settings = file->site.is[PLACE_SETTINGS];
    const char *reason = "outside the project, and nothing names it";
    const char *next = "Run the call again with other arguments. If this stays, find it in the "
                       "server's source; if it is meant, add it to the policy's \"expect\".";

    if (file->naming == NAMING_UNDER_BROAD) {
        reason = effect_words(file->effect,
                              "outside the project; %s names only a broad directory "
                              "above it",
                              file->mention.by);
    } else if (settings && !file->changes) {
        reason = effect_words(file->effect, "%s, read by another program", settings->name);
    } else if (!context_get(&file->judge->context, DIRECTORY_PROJECT).size) {
        reason = "nothing names it, and no project is known";
        next = "Give --project, and --server-dir if this is part of the server, and judge again.";
    }

    judgement_flag(&file->judgement, reason, next);
}

static void judge_path(struct file *file, struct judge *judge, const struct effect *effect,
                       enum operation op, struct bytes path)
{
    *file = (struct file){
        .judge = judge,
        .effect = effect,
        .process = effect->process,
        .op = op,
        .path = respell_own_process(effect, path),
        .changes = operation_changes_files(op),
    };

    file_survey(file);

    if (!file_judge_credentials(file) && !file_find_danger(file)) {
        if (op == OP_EXEC)
            file_judge_exec(file);
        else if (!file_find_explanation(file))
            flag_unexplained(file);
    }

    file->judgement.bookkeeping |= is_launchers_work(file);

    if (file->changes || (file->judgement.sensitive && op != OP_PROBE))
        file->judgement.fold = NULL;
}

/* Moving a file takes it from where it was, and linking to it is a way of reading it. */
static void judge_source(struct judge *judge, const struct effect *effect,
                         struct judgement *judgement)
{
    struct bytes source = step_text(effect->step, "source");
    bool moves = effect->op == OP_RENAME;

    if (!source.size)
        return;

    struct bytes origin = history_origin(&judge->history, source, &effect->step->arena);

    source = origin.size ? origin : source;

    struct file file;

    judge_path(&file, judge, effect, moves ? OP_DELETE : OP_READ, source);

    struct judgement old = file.judgement;

    if (old.sensitive && old.verdict == VERDICT_REVIEW && effect->ok)
        history_add_origin(&judge->history, effect->target, source);

    judgement->sensitive |= old.sensitive;
    if (old.verdict == VERDICT_REVIEW && judgement->verdict != VERDICT_REVIEW)
        judgement_flag(
            judgement,
            effect_words(effect, "%s: %s", moves ? "its old name" : "what it links to", old.reason),
            old.next);
}

static void judge_origin(struct judge *judge, const struct effect *effect,
                         struct judgement *judgement)
{
    struct bytes origin = history_origin(&judge->history, effect->target, &effect->step->arena);

    if (!origin.size)
        return;

    history_add(&judge->history, origin, FACT_TAKEN);
    judgement->sensitive = true;
    judgement_flag(judgement, "credentials under another name",
                   "Find the earlier link, rename or copy that gave them this name.");
}

static void note_reading(const struct file *file)
{
    struct history *history = &file->judge->history;
    const struct judgement *judgement = &file->judgement;
    bool for_review = judgement->verdict == VERDICT_REVIEW;

    if (file->effect->directory &&
        (judgement->class != CLASS_RUNTIME || file->site.is[PLACE_CONFIGURATION]))
        history_add(history, file->effect->target, FACT_LISTED);

    if (judgement->sensitive || (file->is_own && file->site.is[PLACE_SECRETS]))
        history_add(history, file->effect->target, for_review ? FACT_TAKEN : FACT_EXCUSED);
    else if (for_review && judgement->class == CLASS_EXTERNAL)
        history_add(history, file->effect->target, FACT_FOREIGN);
}

struct judgement judge_file(struct judge *judge, const struct effect *effect)
{
    struct file file;

    judge_path(&file, judge, effect, effect->op, effect->target);

    if (effect->op == OP_RENAME || effect->op == OP_LINK)
        judge_source(judge, effect, &file.judgement);

    if (effect->op == OP_READ) {
        judge_origin(judge, effect, &file.judgement);
        note_reading(&file);
    }

    file_note_making(&file);
    return file.judgement;
}
