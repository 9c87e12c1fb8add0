#include "judge/compare/draft.h"

#include <math.h>

#include "base/path.h"
#include "judge/compare/tally.h"

enum {
    /* These are kept whatever other calls have done. */
    EFFECTS_FOR_EACH_CALL = 4,
};

/* Indexed by `enum operation`. */
static const char *const plural_names[OP_UNKNOWN + 1] = {
    [OP_EXEC] = "programs",       [OP_READ] = "reads",     [OP_WRITE] = "writes",
    [OP_DELETE] = "deletions",    [OP_RENAME] = "renames", [OP_MKDIR] = "directories",
    [OP_CHMOD] = "mode changes",  [OP_LINK] = "links",     [OP_PROBE] = "path checks",
    [OP_CONNECT] = "connections", [OP_LOOKUP] = "lookups", [OP_LISTEN] = "open ports",
    [OP_UNKNOWN] = "effects",
};

static int rank_of(const struct compared *effect)
{
    return 4 * (effect->verdict == VERDICT_REVIEW) + 2 * !effect->fold.data +
           (effect->verdict != VERDICT_NECESSARY);
}

bool effect_outranks(const struct compared *item, const struct compared *other)
{
    return rank_of(item) > rank_of(other);
}

static void make_key(struct buffer *key, const struct compared *effect)
{
    key_begin(key, STEP_EFFECT);
    key_add_number(key, (uintptr_t)effect->call);
    buffer_add_byte(key, (char)effect->phase);
    buffer_add_byte(key, (char)effect->op);
    buffer_add_byte(key, (char)effect->ok);
    key_add_text(key, effect->name);
    buffer_add(key, effect->source);
}

static void count_target(struct draft *draft, struct compared *fold, int64_t hash)
{
    fold->sightings->count += novelty_add(&draft->folded_targets, (uint64_t)hash + (uintptr_t)fold);
}

/* `hashes` is what the tally stage put in the place of a series of effects, or absent. */
static void count_folded(struct draft *draft, const struct compared *effect, struct bytes at,
                         struct bytes hashes)
{
    struct compared *fold = draft_fold(draft, effect, effect->fold, at);
    int64_t hash;

    if (!bytes_skip(&hashes, "["))
        count_target(draft, fold, tally_hash(effect->name));

    for (; bytes_take_integer(&hashes, &hash); bytes_skip(&hashes, ","))
        count_target(draft, fold, hash);
}

/* The first name of a normalised path, with one more unless it is the server's directory. */
static struct bytes top_directory(struct bytes path)
{
    struct bytes rest = path_parent(path);
    struct bytes top = bytes_cut(&rest, '/');
    size_t names = bytes_is(top, "$SERVER") || bytes_is(path, "$SERVER") ? 0 : top.size ? 1 : 2;

    while (names-- && rest.size) {
        struct bytes name = bytes_cut(&rest, '/');

        top = bytes_between(path.data, name.data + name.size);
    }
    return top.size ? top : path;
}

/* An installer writes thousands of files of the server's own. They are counted by directory. */
static struct bytes sum_installed(struct draft *draft, const struct compared *effect,
                                  struct step *step)
{
    if (effect->phase != PHASE_INSTALL || !operation_changes_files(effect->op) ||
        !(step_is(step, "class", "runtime") || step_is(step, "class", "cache")))
        return BYTES_ABSENT;

    buffer_clear(&draft->line);
    places_write_path(draft_run(draft)->places, &draft->line, effect->name);

    struct bytes directory = top_directory(buffer_bytes(&draft->line));

    return arena_printf(&step->arena, "paths changed under %.*s", BYTES_PRINTF(directory));
}

/* The text is the step's own. A stream can ask for any fold, but some things are always shown. */
static struct compared describe_effect(struct draft *draft, struct step *step)
{
    struct compared effect = {
        .op = vocabulary_find(operation_names, step_text(step, "op")),
        .verdict = vocabulary_find(verdict_names, step_text(step, "verdict")),
        .ok = step_boolean(step, "ok", true),
        .name = step_text(step, "target"),
        .source = step_text(step, "source"),
    };

    draft_place(draft, &effect, step);
    if (effect.verdict == VERDICT_REVIEW || step_has(step, "carries"))
        return effect;

    effect.fold = step_text(step, "fold");
    if (!effect.fold.data)
        effect.fold = sum_installed(draft, &effect, step);

    return effect;
}

static bool has_room(struct draft *draft, const struct compared *effect, const struct step *step)
{
    const struct comparison_options *options = &draft->comparison->options;
    bool grave = step_has(step, "carries") || step_boolean(step, "sensitive", false);

    if (effect->fold.data)
        return draft->folded_count++ < options->folded_limit;

    if (effect->call &&
        key_count(&draft->counters, TABLE_KEY(effect->call)) <= EFFECTS_FOR_EACH_CALL)
        return true;

    return draft->effect_counts[effect->phase][effect->verdict][effect->op][grave]++ <
           options->effect_limit;
}

static void keep_effect(struct draft *draft, struct compared *kept, const struct compared *effect,
                        struct step *step)
{
    kept->call = effect->call;
    kept->phase = effect->phase;
    kept->op = effect->op;
    kept->verdict = effect->verdict;
    kept->ok = effect->ok;
    kept->source = arena_copy(&draft->arena, effect->source);
    kept->fold = arena_copy(&draft->arena, effect->fold);
    draft_keep_step(draft, kept, step);
}

void draft_take_effect(struct draft *draft, struct step *step)
{
    struct compared effect = describe_effect(draft, step);

    if (effect.fold.data) {
        count_folded(draft, &effect, step_text(step, "at"), step_json(step, "folded_targets"));
        if (!draft->comparison->options.folded_limit)
            return;
    }

    make_key(&draft->key, &effect);

    struct compared *kept = draft_find(draft);
    int64_t count = step_integer(step, "count", 1);

    if (!kept && !has_room(draft, &effect, step)) {
        if (!effect.fold.data)
            draft_count_past_limit(draft, &effect, plural_names[effect.op], step);
        return;
    }

    if (!kept) {
        kept = draft_add(draft, &draft->effects, STEP_EFFECT, effect.name);
        keep_effect(draft, kept, &effect, step);
    } else if (effect_outranks(&effect, kept)) {
        /* Counted afresh, so that a report is the same whether or not folded effects are kept. */
        if (kept->fold.data)
            kept->sightings->count = 0;
        keep_effect(draft, kept, &effect, step);
    }

    if (!effect.fold.data || kept->fold.data)
        kept->sightings->count += count > 0 && count <= INT32_MAX ? count : 1;
    draft_keep_flows(kept, step);
}

static bool was_used(struct draft *draft, const struct compared *probe)
{
    struct compared use = *probe;

    use.ok = true;
    for (use.op = OP_EXEC; use.op < OP_PROBE; use.op++) {
        make_key(&draft->key, &use);

        const struct compared *found = draft_find(draft);

        if (found && !found->fold.data)
            return true;
    }
    return false;
}

void draft_fold_probes(struct draft *draft)
{
    for (size_t index = 0; index < draft->effects.count; index++) {
        struct compared *effect = draft->effects.items[index];

        if (effect->op != OP_PROBE || effect->fold.data || effect->verdict == VERDICT_REVIEW ||
            !was_used(draft, effect))
            continue;

        effect->fold = bytes_of(plural_names[OP_PROBE]);
        count_folded(draft, effect, effect->sightings->at, BYTES_ABSENT);
    }
}

static void end_process(struct draft *draft, struct compared *process, struct step *step)
{
    struct bytes signal = step_text(step, "signal");

    process->sightings->duration = step_real(step, "time", NAN) - process->sightings->time;
    process->ending =
        signal.data
            ? arena_printf(&draft->arena, "killed by %.*s", BYTES_PRINTF(signal))
            : arena_printf(&draft->arena, "exit %lld", (long long)step_integer(step, "status", 0));
}

static struct bytes program_of(struct step *process)
{
    return step_text(process, step_has(process, "program") ? "program" : "exe");
}

static struct compared *begin_process(struct draft *draft, struct step *step, int64_t pid)
{
    struct compared within = {0};
    int64_t parent = step_integer(step, "parent", 0);
    struct compared_run *run = draft_run(draft);

    draft_place(draft, &within, step);
    if (draft->processes.count >= draft->comparison->options.effect_limit) {
        draft_count_past_limit(draft, &within, "processes", step);
        return NULL;
    }

    if (!run->command && within.phase != PHASE_INSTALL)
        run->command = step_tree(step, "argv");

    key_begin(&draft->key, STEP_PROCESS);

    struct compared *process = draft_add(draft, &draft->processes, STEP_PROCESS, program_of(step));

    /* A program that replaces another is shown under it. */
    process->parent = table_get(&draft->processes_by_pid, TABLE_KEY(pid));
    if (!process->parent || process->parent->ending.data)
        process->parent = table_get(&draft->processes_by_pid, TABLE_KEY(parent));

    process->forked = step_boolean(step, "forked", false);
    process->call = within.call;
    process->phase = within.phase;
    process->sightings->count = 1;
    table_put(&draft->processes_by_pid, TABLE_KEY(pid))->value = process;
    draft_keep_step(draft, process, step);
    return process;
}

void draft_take_process(struct draft *draft, struct step *step)
{
    int64_t pid = step_integer(step, "pid", 0);
    struct compared *process = table_get(&draft->processes_by_pid, TABLE_KEY(pid));

    if (step_has(step, "status")) {
        if (process && !process->ending.data)
            end_process(draft, process, step);
        return;
    }

    bool speaks = step_boolean(step, "speaks", false);

    /* A child that only prepared to run a program is shown as that program. */
    if (process && process->forked && !process->ending.data && !speaks) {
        process->name = arena_copy(&draft->arena, program_of(step));
        process->forked = step_boolean(step, "forked", false);
        draft_keep_step(draft, process, step);
    } else if (!process || !speaks) {
        process = begin_process(draft, step, pid);
    }
    if (process)
        process->speaks |= speaks;
}
