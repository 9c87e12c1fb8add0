/*
 * Code that a run writes and then uses. A trace shows that a file was read, and not that it was
 * loaded, so these rules go by who reads it and by what was known when it was written.
 */
#include "base/path.h"
#include "judge/effects/file.h"

static const char next_for_dropped[] = "Read what was written to that file, in the recording.";
static const char next_for_forgotten[] = "Search the recording for a write to that file.";

/* Whether the user's side asked for this very file, or gave the code that is in it. */
static bool is_commissioned(const struct file *file)
{
    bool named = file->by_this_call && !(file->mention.traits & MENTION_BARE && !file->in_project);

    return named || file->process->asked ||
           effect_find_mention(file->judge, file->effect, MENTION_SCRIPT, BYTES("")) ||
           (file->in_project && file->process->roles & ROLE_EDITOR);
}

/* Moving or mounting what was there before writes nothing. */
static bool only_moves(const struct file *file)
{
    struct step *step = file->effect->step;

    if (file->op == OP_RENAME)
        return !history_has_above(&file->judge->history, step_text(step, "source"), 0, FACT_MADE);
    return step_boolean(step, "mount", false);
}

static unsigned facts_of_making(const struct file *file)
{
    const struct process *process = file->process;

    if (file->op == OP_MKDIR || file->effect->phase == PHASE_INSTALL ||
        process->roles & ROLE_BUILDER || file_is_being_installed(file) || only_moves(file))
        return FACT_MADE;

    if (is_commissioned(file))
        return FACT_MADE | FACT_DROPPED;

    bool has_material = process->roles & ROLE_EDITOR ||
                        effect_find_mention(file->judge, file->effect, MENTION_MATERIAL, BYTES(""));

    return FACT_MADE | FACT_DROPPED | FACT_PLANTED | (has_material ? 0 : FACT_UNPROMPTED);
}

void file_note_making(const struct file *file)
{
    if (file->changes && file->op != OP_DELETE && file->op != OP_CHMOD && file->effect->ok)
        history_add(&file->judge->history, file->path, facts_of_making(file));
}

/* Python looks for DIRECTORY/__pycache__/NAME.TAG.pyc only as it imports DIRECTORY/NAME.py. */
static void note_import(const struct file *file)
{
    struct bytes name = path_name(file->path);
    struct bytes directory = path_parent(path_parent(file->path));
    struct bytes module = bytes_cut(&name, '.');
    struct bytes source = arena_printf(&file->effect->step->arena, "%.*s/%.*s.py",
                                       BYTES_PRINTF(directory), BYTES_PRINTF(module));

    if (history_has_above(&file->judge->history, source, 0, FACT_PLANTED))
        history_add(&file->judge->history, source, FACT_IMPORTED);
}

/* The word of a shell command that ends `text`, which is left with what comes before it. */
static struct bytes take_last_word(struct bytes *text)
{
    const char *end = text->data + text->size;

    while (text->size && !strchr(" '\";&|(", text->data[text->size - 1]))
        text->size--;

    struct bytes word = bytes_between(text->data + text->size, end);

    while (text->size && strchr(" '\"\\", text->data[text->size - 1]))
        text->size--;
    return word;
}

static bool sources_spelling(struct bytes argv, struct bytes spelling)
{
    static const char *const commands[] = {".", "source", NULL};
    const char *place;

    for (size_t from = 0; spelling.size && (place = bytes_find(bytes_from(argv, from), spelling));
         from = (size_t)(place - argv.data) + spelling.size) {
        struct bytes before = bytes_between(argv.data, place);

        /* The first is the directory that goes before the spelling, if there is any. */
        take_last_word(&before);
        if (bytes_among(take_last_word(&before), commands))
            return true;
    }
    return false;
}

/* The shell's "." takes a file of any name, which may be spelt from any directory. */
static bool is_sourced(const struct file *file)
{
    struct bytes argv = file->process->argv;

    return file->process->is_shell &&
           (sources_spelling(argv, file->path) || sources_spelling(argv, path_name(file->path)));
}

/* Runtimes and packed programs load from their caches. Python's holds only compiled files. */
static bool is_runtimes_cache(const struct file *file)
{
    const struct process *process = file->process;
    bool is_python = process->interpreter && strcmp(process->interpreter->name, "python") == 0;

    if (!file->site.is[PLACE_BOOKKEEPING] && !file->site.is[PLACE_GENERATED])
        return false;

    return is_python ? bytes_ends(file->path, ".pyc") : !process->is_shell;
}

/* A script that was started by its "#!" line shows its language only in its own name. */
static bool can_load(const struct file *file, const struct place *code)
{
    const struct process *process = file->process;

    return strings_match(code->owners, process->name) ||
           (process->interpreter &&
            strings_match(code->owners, bytes_of(process->interpreter->name))) ||
           (code->owners &&
            site_place(&file->judge->context, process->program, PLACE_CODE) == code);
}

/* A program has the descriptor of such a file already. Only the loader needs a path for it. */
static bool opens_memory_by_name(const struct file *file)
{
    return file->op == OP_READ && bytes_starts(file->path, "/memfd:") && file->effect->named.size &&
           (file->process->is_server || file->process->roles & ROLE_INTERPRETER);
}

bool file_loads_dropped(struct file *file)
{
    const struct history *history = &file->judge->history;
    const struct process *process = file->process;
    const struct place *code = file->site.is[PLACE_CODE];

    if (opens_memory_by_name(file))
        return judgement_flag(&file->judgement,
                              "opens a file in memory by name, as loading it would",
                              "Find the memfd_create in the recording, and read what was written.");

    /* A change to a dependency is for review in itself. */
    if (file->op != OP_READ || !(history->all_facts & FACT_PLANTED) ||
        file->zones & ZONE_DEPENDENCIES)
        return false;

    if (file->site.is[PLACE_GENERATED] && bytes_ends(file->path, ".pyc"))
        note_import(file);

    /* Running a script is judged at the exec. */
    if (!file->effect->ok || file->effect->directory || is_runtimes_cache(file) ||
        bytes_equal(file->path, process->program))
        return false;

    bool sourced = is_sourced(file);

    if (!(code || sourced))
        return false;

    /* A flood of files must not clear one of having been written. */
    if (!history_has_above(history, file->path, 0, FACT_PLANTED))
        return history->forgotten_facts & FACT_PLANTED && !file->is_code &&
               (sourced || can_load(file, code)) &&
               judgement_flag(&file->judgement,
                              "reads code that it can load, after more writes than are remembered",
                              next_for_forgotten);

    if (sourced || history_has(history, file->path, FACT_IMPORTED))
        return judgement_flag(&file->judgement, "loads code that this run wrote", next_for_dropped);

    /* A tool that is given source, or a place to get it from, has reason to read code as text. */
    return can_load(file, code) && !(file->by_this_call && file->naming == NAMING_EXACT) &&
           history_has_above(history, file->path, 0, FACT_UNPROMPTED) &&
           judgement_flag(&file->judgement, "reads code that this run wrote, and can load it",
                          next_for_dropped);
}

bool file_runs_dropped(struct file *file)
{
    struct judge *judge = file->judge;
    struct bytes script = file->process->program;

    if (history_was_dropped(&judge->history, file->path) ||
        history_was_dropped(&judge->history, script))
        return judgement_flag(&file->judgement, "runs code that this run wrote", next_for_dropped);

    /* A flood of files must not clear a script of having been written. */
    return judge->history.forgotten_facts & FACT_DROPPED && !file->process->launched &&
           (site_place(&judge->context, script, PLACE_TEMPORARY) ||
            site_place(&judge->context, script, PLACE_CACHE)) &&
           judgement_flag(&file->judgement,
                          "runs code from a cache, after more writes than are remembered",
                          next_for_forgotten);
}
