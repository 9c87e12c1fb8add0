#include "assemble/system/effect.h"

uint64_t occasion_mark(const struct attribution *attribution, int64_t during)
{
    const uint64_t odd = UINT64_C(0x9E3779B97F4A7C15);
    uint64_t mark = (uint64_t)during * odd + attribution->phase + 1;

    for (size_t index = 0; index < attribution->call_count; index++)
        mark = ((mark ^ mark >> 29) + (uint64_t)attribution->calls[index] * 16) * odd;

    return mark ? mark : 1;
}

const struct actor *actor_keep(const struct actor *actor, struct arena *arena)
{
    struct actor *copy = arena_new(arena, sizeof *copy);

    *copy = *actor;
    copy->exe = arena_copy(arena, actor->exe);
    copy->program = arena_copy(arena, actor->program);

    return copy;
}

size_t effect_keep(struct effect *effect, struct arena *arena)
{
    size_t size = effect->target.size;

    effect->target = arena_copy(arena, effect->target);

    for (struct bytes *text = effect->texts; text < effect->texts + EFFECT_TEXT_COUNT; text++) {
        if (text->data) {
            *text = arena_copy(arena, *text);
            size += text->size;
        }
    }
    return size;
}

void effect_postpone(struct postponed *postponed, const struct effect *effect)
{
    arena_reset(&postponed->arena);
    postponed->effect = *effect;
    postponed->effect.actor = actor_keep(effect->actor, &postponed->arena);
    effect_keep(&postponed->effect, &postponed->arena);
}
