#include "judge/effects/history.h"

#include "base/memory.h"
#include "base/path.h"

enum {
    SUBJECT_LIMIT = 100000,
    ORIGIN_LIMIT = 256,
    DEPTH_LIMIT = 64,
};

/* Subjects are kept as their keyed hashes, so that long paths cost no more than short ones. */
void history_add(struct history *history, struct bytes subject, unsigned what)
{
    uint64_t hash = table_hash(subject);
    struct table_entry *entry = table_put(&history->subjects, TABLE_KEY(hash));

    entry->value = (void *)((uintptr_t)entry->value | what);
    table_touch(&history->subjects, entry);
    history->all |= what;

    if (history->subjects.count > SUBJECT_LIMIT)
        history->forgotten |=
            (unsigned)(uintptr_t)table_remove(&history->subjects, history->subjects.oldest);
}

bool history_has(const struct history *history, struct bytes subject, enum past what)
{
    if (!(history->all & what))
        return false;

    uint64_t hash = table_hash(subject);

    return ((uintptr_t)table_get(&history->subjects, TABLE_KEY(hash)) & what) != 0;
}

bool history_has_above(const struct history *history, struct bytes path, enum past what)
{
    /* A sandbox mounts /tmp, which does not make the files in it its own. */
    size_t floor = bytes_starts(path, "/tmp") ? strlen("/tmp") : 1;

    for (int depth = 0; depth < DEPTH_LIMIT && path.size > floor; depth++) {
        if (history_has(history, path, what))
            return true;

        path = path_parent(path);
    }
    return false;
}

bool history_was_written(const struct history *history, struct bytes path)
{
    return history_has_above(history, path, WAS_WRITTEN);
}

void history_add_origin(struct history *history, struct bytes path, struct bytes origin)
{
    struct table_entry *entry = table_put(&history->origins, path);

    free(entry->value);
    entry->value = memcpy(memory_new(origin.size + 1), origin.data, origin.size);

    if (history->origins.count > ORIGIN_LIMIT)
        free(table_remove(&history->origins, history->origins.oldest));
}

struct bytes history_origin(const struct history *history, struct bytes path, struct arena *arena)
{
    struct bytes head = path;

    for (int depth = 0; history->origins.count && depth < DEPTH_LIMIT && head.size > 1; depth++) {
        const char *origin = table_get(&history->origins, head);
        struct bytes rest = bytes_from(path, head.size);

        if (origin)
            return arena_printf(arena, "%s%.*s", origin, BYTES_PRINTF(rest));

        head = path_parent(head);
    }
    return BYTES_ABSENT;
}

void history_free(struct history *history)
{
    table_free(&history->subjects, NULL);
    table_free(&history->origins, free);
}
