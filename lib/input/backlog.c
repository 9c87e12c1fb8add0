#include "input/backlog.h"

#include "base/memory.h"

static bool precedes(const struct backlog_item *left, const struct backlog_item *right)
{
    return left->time != right->time ? left->time < right->time : left->order < right->order;
}

void backlog_insert(struct backlog *backlog, struct backlog_item item)
{
    size_t place = backlog->count;

    LIST_ADD(backlog, item);
    for (; place && precedes(&item, &backlog->items[(place - 1) / 2]); place = (place - 1) / 2)
        backlog->items[place] = backlog->items[(place - 1) / 2];
    backlog->items[place] = item;
    backlog->size += item.size;
}

void backlog_add(struct backlog *backlog, struct moment when, void *thing, size_t size)
{
    if (when.clock != CLOCK_KIND_NONE)
        backlog->last_added = when.nanoseconds;
    backlog_insert(backlog,
                   (struct backlog_item){backlog->last_added, backlog->added++, thing, size});
}

bool backlog_is_due(const struct backlog *backlog, bool is_live)
{
    size_t count_limit = backlog->count_limit ? backlog->count_limit : BACKLOG_COUNT_LIMIT;

    return backlog->count > (is_live ? 0 : count_limit) || backlog->size > BACKLOG_SIZE_LIMIT;
}

bool backlog_is_late(const struct backlog *backlog, struct moment when)
{
    return when.clock != CLOCK_KIND_NONE && when.nanoseconds < backlog->last_taken;
}

bool backlog_reaches(const struct backlog *backlog, struct moment when)
{
    return backlog->count &&
           (when.clock == CLOCK_KIND_NONE || backlog->items[0].time <= when.nanoseconds);
}

void *backlog_take(struct backlog *backlog)
{
    if (!backlog->count)
        return NULL;

    struct backlog_item *items = backlog->items;
    struct backlog_item first = items[0];
    struct backlog_item last = items[--backlog->count];
    size_t place = 0;

    for (size_t child = 1; child < backlog->count; child = 2 * place + 1) {
        child += child + 1 < backlog->count && precedes(&items[child + 1], &items[child]);
        if (precedes(&last, &items[child]))
            break;

        items[place] = items[child];
        place = child;
    }
    items[place] = last;
    backlog->size -= first.size;
    backlog->last_taken = first.time;
    return first.thing; /* NOLINT(clang-analyzer-unix.Malloc): no thing is in the heap twice */
}

void backlog_free(struct backlog *backlog, void (*release)(void *thing))
{
    for (size_t index = 0; index < backlog->count; index++)
        release(backlog->items[index].thing);

    free(backlog->items);
    *backlog = (struct backlog){0};
}
