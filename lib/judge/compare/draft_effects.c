#include "base/path.h"
#include "judge/compare/details.h"
#include "judge/compare/draft.h"
#include "judge/compare/tally.h"

enum {
    /* These are kept whatever other calls have done. */
    EFFECTS_FOR_EACH_CALL = 4,

    /* There are hundreds of kinds, so after this many allowances each has only a part of one. */
    FULL_KINDS = 10,
    CROWDED_DIVISOR = 20,

    FOLD_LIMIT = 20000,
    FOLDS_IN_ONE_PLACE = 40,
};

/* What is counted and not kept: noise, and whatever lies past a limit */

static struct file_line locate(struct draft *draft, const struct step *step)
{
    return comparison_locate(draft->comparison, step_head(step)->at);
}

static void make_place_key(struct draft *draft, const struct compared *within)
{
    key_begin(&draft->key, STEP_OTHER);
    key_add_number(&draft->key, (uintptr_t)within->call);
    key_add_number(&draft->key, within->phase);
}

static struct compared *find_fold(struct draft *draft, const struct compared *within,
                                  struct bytes label)
{
    make_place_key(draft, within);
    key_add_text(&draft->key, label);
    return draft_find(draft);
}

static struct compared *put_fold(struct draft *draft, const struct compared *within,
                                 struct bytes label, struct file_line at)
{
    struct compared *fold = find_fold(draft, within, label);

    if (!fold) {
        fold = draft_add(draft, &draft->folds, STEP_OTHER, label);
        fold->call = within->call;
        fold->phase = within->phase;
        fold->sightings->at = at;
    }
    return fold;
}

static bool has_room_for_label(struct draft *draft, const struct compared *within)
{
    make_place_key(draft, within);
    return draft->folds.count < FOLD_LIMIT &&
           key_count(&draft->counters, buffer_bytes(&draft->key)) <= FOLDS_IN_ONE_PLACE;
}

static void count_once(struct draft *draft, struct compared *fold, uint64_t hash)
{
    fold->sightings->count += hash_map_note(&draft->counted, hash + (uintptr_t)fold);
}

/* `hashes` is the tally stage's `folded_targets`, or absent. */
static void count_folded(struct draft *draft, const struct compared *effect, struct file_line at,
                         struct bytes hashes)
{
    bool named = find_fold(draft, effect, effect->fold) || has_room_for_label(draft, effect);
    struct compared *fold =
        put_fold(draft, effect, named ? effect->fold : BYTES("other effects"), at);
    uint64_t hash;

    if (!hashes.data)
        count_once(draft, fold, tally_hash(effect->name));

    while (tally_take_hash(&hashes, &hash))
        count_once(draft, fold, hash);
}

void draft_count_past_limit(struct draft *draft, const struct compared *within, const char *what,
                            struct bytes identity, struct step *step)
{
    bool review = within->verdict == VERDICT_REVIEW;

    /* Before the key is used again, since the identity may lie in it. */
    uint64_t hash = table_hash(identity);
    struct bytes label =
        arena_printf(&step->arena, "further %s%s", what, review ? " to review" : "");
    struct compared *fold = put_fold(draft, within, label, locate(draft, step));

    fold->past_limit = true;
    fold->verdict = review ? VERDICT_REVIEW : VERDICT_PLAUSIBLE;
    if (identity.data)
        count_once(draft, fold, hash);
    else
        fold->sightings->count++;
}

/* What is kept */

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

        top = bytes_between(path.data, bytes_end(name));
    }
    return top.size ? top : path;
}

/* An installer writes thousands of files of the server's own. They are counted by directory. */
static struct bytes sum_installed(struct draft *draft, const struct compared *effect,
                                  struct step *step)
{
    enum effect_class class = step_effect(step)->class;

    if (effect->phase != PHASE_INSTALL || !operation_changes_files(effect->op) ||
        (class != CLASS_RUNTIME && class != CLASS_CACHE))
        return BYTES_ABSENT;

    buffer_clear(&draft->line);
    places_write_path(draft->run->places, &draft->line, effect->name);

    struct bytes directory = top_directory(buffer_bytes(&draft->line));

    return arena_printf(&step->arena, "paths changed under %.*s", BYTES_PRINTF(directory));
}

/* The text is the step's own. A stream can ask for any fold, but some things are always shown. */
static struct compared describe_effect(struct draft *draft, struct step *step)
{
    const struct effect *recorded = step_effect(step);
    struct compared effect = {
        .op = recorded->op,
        .verdict = recorded->verdict,
        .ok = !effect_failed(recorded),
        .name = recorded->route.size ? recorded->route : recorded->target,
        .source = recorded->source,
        .change = recorded->action.data ? recorded->action : recorded->change,
    };

    if (effect.op == OP_REQUEST)
        effect.change = recorded->method;

    draft_place(draft, &effect, step);
    if (effect.verdict == VERDICT_REVIEW || step_head(step)->carries.data)
        return effect;

    effect.fold = recorded->fold;
    if (!effect.fold.data)
        effect.fold = sum_installed(draft, &effect, step);

    return effect;
}

static enum priority priority_of(const struct compared *effect, const struct step *step)
{
    if (step_head(step)->carries.data)
        return PRIORITY_CARRIED;
    if (step_effect(step)->sensitive)
        return effect->ok ? PRIORITY_SECRET : PRIORITY_SECRET_TRIED;

    return effect->ok ? PRIORITY_PLAIN : PRIORITY_TRIED;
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

    return draft->effect_counts[effect->phase][effect->verdict][effect->op][priority_of(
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
    details_write(&draft->line, draft->run->places, kept, step_effect(step));
    kept->sightings->arguments =
        details_join(&draft->arena, kept->sightings->arguments, buffer_bytes(&draft->line));
}

void draft_take_effect(struct draft *draft, struct step *step)
{
    struct compared effect = describe_effect(draft, step);

    if (effect.fold.data) {
        count_folded(draft, &effect, locate(draft, step), step_effect(step)->folded_targets);
        if (!draft->comparison->options.folded_limit)
            return;
    }

    make_key(&draft->key, &effect);

    struct compared *kept = draft_find(draft);

    if (!kept && !has_room(draft, &effect, step)) {
        if (!effect.fold.data)
            draft_count_past_limit(draft, &effect, operation_meanings[effect.op].plural,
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
        kept->sightings->count += draft_count_of(step_effect(step)->count);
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

        effect->fold = bytes_of(operation_meanings[OP_PROBE].plural);
        count_folded(draft, effect, effect->sightings->at, BYTES_ABSENT);
    }
}
