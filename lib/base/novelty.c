#include "base/novelty.h"

#include "base/memory.h"

enum {
    FIRST_CAPACITY = 1 << 10,
    LAST_CAPACITY = 1 << 17,
};

/* The slot that has the hash, or the free one where it would go. */
static uint64_t *slot_for(const struct novelty *novelty, uint64_t hash)
{
    size_t place = hash & (novelty->capacity - 1);

    while (novelty->slots[place] && novelty->slots[place] != hash)
        place = (place + 1) & (novelty->capacity - 1);
    return &novelty->slots[place];
}

static void make_room(struct novelty *novelty)
{
    struct novelty old = *novelty;
    bool forgets = old.capacity == LAST_CAPACITY;

    novelty->capacity = forgets ? LAST_CAPACITY : old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    novelty->slots = memory_new(novelty->capacity * sizeof *novelty->slots);
    novelty->count = forgets ? 0 : old.count;

    for (size_t place = 0; !forgets && place < old.capacity; place++) {
        if (old.slots[place])
            *slot_for(novelty, old.slots[place]) = old.slots[place];
    }
    free(old.slots);
}

bool novelty_add(struct novelty *novelty, uint64_t hash)
{
    if (2 * novelty->count >= novelty->capacity)
        make_room(novelty);

    uint64_t mark = hash ? hash : 1;
    uint64_t *slot = slot_for(novelty, mark);

    if (*slot)
        return false;

    *slot = mark;
    novelty->count++;
    return true;
}

bool novelty_has(const struct novelty *novelty, uint64_t hash)
{
    return novelty->count && *slot_for(novelty, hash ? hash : 1);
}

void novelty_free(struct novelty *novelty)
{
    free(novelty->slots);
    *novelty = (struct novelty){0};
}
