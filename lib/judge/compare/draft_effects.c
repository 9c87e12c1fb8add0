#include "judge/compare/draft.h"

#include "base/path.h"
#include "judge/compare/details.h"

enum {
    /* These are kept whatever other calls have done. */
    EFFECTS_FOR_EACH_CALL = 4,

    /* There are hundreds of kinds, so after this many allowances each has only a part of one. */
    FULL_KINDS = 10,
    CROWDED_DIVISOR = 20,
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
    key_add_text(key, effect->server);
    key_add_text(key, effect->name);
    key_add_text(key, effect->change);
    buffer_add(key, effect->source);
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
        .change = step_text(step, step_has(step, "action") ? "action" : "change"),
    };

    draft_place(draft, &effect, step);
    if (effect.verdict == VERDICT_REVIEW || step_has(step, "carries"))
        return effect;

    effect.fold = step_text(step, "fold");
    if (!effect.fold.data)
        effect.fold = sum_installed(draft, &effect, step);

    return effect;
}

static enum stake stake_of(const struct compared *effect, const struct step *step)
{
    if (step_has(step, "carries"))
        return STAKE_CARRIED;
    if (step_boolean(step, "sensitive", false))
        return effect->ok ? STAKE_SECRET : STAKE_SECRET_TRIED;

    return effect->ok ? STAKE_PLAIN : STAKE_TRIED;
}

static bool has_room(struct draft *draft, const struct compared *effect, const struct step *step)
{
    const struct comparison_options *options = &draft->comparison->options;

    if (effect->fold.data)
        return draft->folded_count++ < options->folded_limit;

    if (effect->call &&
        key_count(&draft->counters, TABLE_KEY(effect->call)) <= EFFECTS_FOR_EACH_CALL)
        return true;

    bool crowded = draft->shown_count >= FULL_KINDS * options->effect_limit;

    return draft->effect_counts[effect->phase][effect->verdict][effect->op][stake_of(
               effect, step)]++ < options->effect_limit / (crowded ? CROWDED_DIVISOR : 1);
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
    kept->change = arena_copy(&draft->arena, effect->change);
    kept->fold = arena_copy(&draft->arena, effect->fold);
    draft_keep_step(draft, kept, step);
}

/* A probe of the path is then no news, whatever the change was. */
static void note_change(struct draft *draft, struct compared effect)
{
    effect.change = BYTES_ABSENT;
    make_key(&draft->key, &effect);
    key_count(&draft->counters, buffer_bytes(&draft->key));
}

static void keep_details(struct draft *draft, struct compared *kept, struct step *step)
{
    buffer_clear(&draft->line);
    details_write(&draft->line, draft_run(draft)->places, kept, step);
    kept->sightings->arguments =
        details_join(&draft->arena, kept->sightings->arguments, buffer_bytes(&draft->line));
}

void draft_take_effect(struct draft *draft, struct step *step)
{
    struct compared effect = describe_effect(draft, step);

    if (effect.fold.data) {
        draft_count_folded(draft, &effect, step_text(step, "at"),
                           step_json(step, "folded_targets"));
        if (!draft->comparison->options.folded_limit)
            return;
    }

    make_key(&draft->key, &effect);

    struct compared *kept = draft_find(draft);

    if (!kept && !has_room(draft, &effect, step)) {
        if (!effect.fold.data)
            draft_count_past_limit(draft, &effect, plural_names[effect.op],
                                   buffer_bytes(&draft->key), step);
        return;
    }

    if (!kept) {
        kept = draft_add(draft, &draft->effects, STEP_EFFECT, effect.name);
        draft->shown_count += !effect.fold.data;
        keep_effect(draft, kept, &effect, step);
    } else if (effect_outranks(&effect, kept)) {
        /* Counted afresh, so that a report is the same whether or not folded effects are kept. */
        if (kept->fold.data)
            kept->sightings->count = 0;
        keep_effect(draft, kept, &effect, step);
    }

    if (!effect.fold.data || kept->fold.data)
        kept->sightings->count += draft_count_of(step);
    if (effect.change.size && !effect.fold.data)
        note_change(draft, effect);
    keep_details(draft, kept, step);
    draft_keep_flows(draft, kept, step);
}

static bool was_used(struct draft *draft, const struct compared *probe)
{
    struct compared use = *probe;

    use.ok = true;
    use.server = draft_merged_server(draft, probe->server);
    for (use.op = OP_EXEC; use.op < OP_PROBE; use.op++) {
        make_key(&draft->key, &use);

        const struct compared *found = draft_find(draft);

        if ((found && !found->fold.data) || table_find(&draft->counters, buffer_bytes(&draft->key)))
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
        draft_count_folded(draft, effect, effect->sightings->at, BYTES_ABSENT);
    }
}
