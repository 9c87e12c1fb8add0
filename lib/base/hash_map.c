#include "base/hash_map.h"

#include "base/memory.h"

enum {
    FIRST_CAPACITY = 16,
    SEEN_LIMIT = 1 << 16,
};

struct hash_slot {
    uint64_t hash; /* zero where free */
    void *value;
};

static uint64_t mark_of(uint64_t hash)
{
    return hash ? hash : 1;
}

/* The slot that has the mark, or the free one where it would go. */
static struct hash_slot *slot_for(const struct hash_map *map, uint64_t mark)
{
    size_t place = mark % map->capacity;

    while (map->slots[place].hash && map->slots[place].hash != mark)
        place = place + 1 < map->capacity ? place + 1 : 0;
    return &map->slots[place];
}

static void grow(struct hash_map *map)
{
    struct hash_map old = *map;

    map->capacity = old.capacity ? old.capacity + old.capacity / 2 : FIRST_CAPACITY;
    map->slots = memory_new(map->capacity * sizeof *map->slots);

    for (size_t place = 0; place < old.capacity; place++) {
        if (old.slots[place].hash)
            *slot_for(map, old.slots[place].hash) = old.slots[place];
    }
    free(old.slots);
}

void *hash_map_get(const struct hash_map *map, uint64_t hash)
{
    return map->count ? slot_for(map, mark_of(hash))->value : NULL;
}

void **hash_map_put(struct hash_map *map, uint64_t hash)
{
    if (5 * map->count >= 4 * map->capacity)
        grow(map);

    struct hash_slot *slot = slot_for(map, mark_of(hash));

    map->count += !slot->hash;
    slot->hash = mark_of(hash);
    return &slot->value;
}

bool hash_map_note(struct hash_map *map, uint64_t hash)
{
    if (map->count == SEEN_LIMIT)
        hash_map_free(map);

    size_t count = map->count;

    hash_map_put(map, hash);
    return map->count > count;
}

bool hash_map_has(const struct hash_map *map, uint64_t hash)
{
    return map->count && slot_for(map, mark_of(hash))->hash;
}

void hash_map_free(struct hash_map *map)
{
    free(map->slots);
    *map = (struct hash_map){0};
}
