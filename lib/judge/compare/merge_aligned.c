/* After the last run: effects whose random names were aligned become one. */
#include "judge/compare/merge.h"

static bool align_path(struct comparison_state *state, struct bytes *path)
{
    buffer_clear(&state->text);
    names_write(state->names, &state->text, *path);
    if (bytes_equal(buffer_bytes(&state->text), *path))
        return false;

    *path = arena_copy(&state->arena, buffer_bytes(&state->text));
    return true;
}

void merge_aligned_effects(struct comparison *comparison)
{
    struct comparison_state *state = comparison->state;
    struct compared_list *effects = &comparison->effects;
    struct table aligned = {0};
    size_t kept = 0;

    for (size_t index = 0; index < effects->count; index++) {
        struct compared *effect = effects->items[index];
        struct bytes recorded = effect->name;

        if (align_path(state, &effect->name))
            effect->example = recorded;

        if (align_path(state, &effect->source) || effect->example.data) {
            merge_make_effect_key(&state->key, effect, effect->call);

            struct table_entry *entry = table_put(&aligned, buffer_bytes(&state->key));

            if (entry->value) {
                merge_absorb(comparison, entry->value, effect);
                continue;
            }
            entry->value = effect;
        }
        effect->index = kept;
        effects->items[kept++] = effect;
    }
    effects->count = kept;

    TABLE_EACH (entry, &aligned)
        merge_order_sightings(comparison, entry->value);
    table_free(&aligned, NULL);
}
