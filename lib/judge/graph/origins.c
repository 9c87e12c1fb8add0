#include "judge/graph/origins.h"

#include "base/memory.h"

enum {
    FIRST_SLOT_COUNT = 256,
    PLACE_MASK = (1 << 17) - 1,
};

_Static_assert((int)ORIGINS_REMEMBERED <= (int)PLACE_MASK, "a slot must hold any place");

/* With these bits in its slots, a search seldom reads an item that it does not want. */
static uint32_t tag_of(uint64_t hash)
{
    return (uint32_t)(hash >> 32) & ~(uint32_t)PLACE_MASK;
}

static struct value_origin *item_in(const struct generation *generation, uint32_t slot)
{
    return &generation->items[(slot & PLACE_MASK) - 1];
}

/* The slot that leads to the hash, or the free one where it would go. */
static inline uint32_t *slot_for(const struct generation *generation, uint64_t hash)
{
    for (uint64_t probe = hash;; probe++) {
        uint32_t *slot = &generation->slots[probe & (generation->slot_count - 1)];

        if (!*slot || ((*slot & ~(uint32_t)PLACE_MASK) == tag_of(hash) &&
                       item_in(generation, *slot)->hash == hash))
            return slot;
    }
}

static void double_slots(struct generation *generation)
{
    free(generation->slots);
    generation->slot_count = generation->slot_count ? 2 * generation->slot_count : FIRST_SLOT_COUNT;
    generation->slots = memory_new(generation->slot_count * sizeof *generation->slots);

    for (uint32_t index = 0; index < generation->count; index++) {
        uint64_t hash = generation->items[index].hash;

        *slot_for(generation, hash) = tag_of(hash) | (index + 1);
    }
}

/* The young generation becomes the old, and takes over the memory of the one that is forgotten. */
static void turn_over(struct origins *origins)
{
    struct generation forgotten = origins->old;

    origins->has_forgotten |= forgotten.count > 0;
    origins->young_since = origins->clock;
    origins->old = origins->young;
    origins->young = forgotten;
    origins->young.count = 0;
    if (forgotten.slots)
        memset(forgotten.slots, 0, forgotten.slot_count * sizeof *forgotten.slots);
}

static struct value_origin *find_or_add(struct origins *origins, uint64_t hash, bool *is_new)
{
    struct generation *young = &origins->young;

    if (young->count == ORIGINS_REMEMBERED)
        turn_over(origins);
    if (2 * young->count == young->slot_count)
        double_slots(young);

    uint32_t *slot = slot_for(young, hash);

    *is_new = false;
    if (*slot)
        return item_in(young, *slot);

    uint32_t old_slot = origins->old.count ? *slot_for(&origins->old, hash) : 0;

    *is_new = !old_slot;
    LIST_ADD(young,
             old_slot ? *item_in(&origins->old, old_slot) : (struct value_origin){.hash = hash});
    *slot = tag_of(hash) | (uint32_t)young->count;
    return item_in(young, *slot);
}

struct value_origin *origins_put(struct origins *origins, uint64_t hash, bool *is_new)
{
    struct value_origin *origin = find_or_add(origins, hash, is_new);

    if (!*is_new && origins->clock - origin->last_seen > origins->window) {
        *origin = (struct value_origin){.hash = hash};
        *is_new = origins->has_forgotten = true;
    }

    origin->last_seen = origins->clock;
    return origin;
}

void origins_tick(struct origins *origins)
{
    if (++origins->clock - origins->young_since > origins->window)
        turn_over(origins);
}

void origins_free(struct origins *origins)
{
    free(origins->young.items);
    free(origins->young.slots);
    free(origins->old.items);
    free(origins->old.slots);
}
