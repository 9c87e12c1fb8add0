/* What is counted and not kept: noise, and whatever lies past a limit. */
#include "judge/compare/draft.h"
#include "judge/compare/tally.h"

enum {
    FOLD_LIMIT = 20000,
    FOLDS_IN_ONE_PLACE = 40,
};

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
                                 struct bytes label, struct bytes at)
{
    struct compared *fold = find_fold(draft, within, label);

    if (!fold) {
        fold = draft_add(draft, &draft->folds, STEP_OTHER, label);
        fold->call = within->call;
        fold->phase = within->phase;
        fold->sightings->at = arena_copy(&draft->arena, at);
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
    fold->sightings->count += novelty_add(&draft->counted, hash + (uintptr_t)fold);
}

void draft_count_folded(struct draft *draft, const struct compared *effect, struct bytes at,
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
    struct compared *fold = put_fold(draft, within, label, step_text(step, "at"));

    fold->past_limit = true;
    fold->verdict = review ? VERDICT_REVIEW : VERDICT_PLAUSIBLE;
    if (identity.data)
        count_once(draft, fold, hash);
    else
        fold->sightings->count++;
}
