#include "input/common/backlog.h"

#include "base/memory.h"

struct backlog_item {
    int64_t time;
    uint64_t order;
    void *thing;
    size_t size;
};

static bool precedes(const struct backlog_item *left, const struct backlog_item *right)
{
    return left->time != right->time ? left->time < right->time : left->order < right->order;
}

void backlog_add(struct backlog *backlog, struct moment when, void *thing, size_t size)
{
    if (when.clock != CLOCK_KIND_NONE)
        backlog->last_added = when.nanoseconds;

    struct backlog_item item = {backlog->last_added, backlog->added++, thing, size};
    size_t place = backlog->count;

    LIST_ADD(backlog, item);
    for (; place && precedes(&item, &backlog->items[(place - 1) / 2]); place = (place - 1) / 2)
        backlog->items[place] = backlog->items[(place - 1) / 2];

    backlog->items[place] = item;
    backlog->size += size;
}

bool backlog_is_due(const struct backlog *backlog, const struct reader *reader)
{
    size_t count_limit = backlog->count_limit ? backlog->count_limit : BACKLOG_COUNT_LIMIT;

    if (source_is_followed(reader->source))
        count_limit = 0;
    return backlog->count > count_limit || backlog->size > BACKLOG_SIZE_LIMIT;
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

static size_t value_size(const struct wire *value)
{
    return value ? value->size + value->extent * sizeof *value : 0;
}

/* Of the parts that a log can make large. No gap is ever held. */
static size_t event_size(const struct event *event)
{
    const struct message_event *message = &event->message;
    const struct call_event *call = &event->call;
    const struct system_event *system = &event->system;

    if (event->kind == EVENT_MESSAGE)
        return value_size(message->value) + message->server.size + message->connection.size +
               message->transport.size;
    if (event->kind == EVENT_CALL)
        return value_size(call->id) + value_size(call->arguments) + value_size(call->result) +
               value_size(call->error) + value_size(call->fields) + call->server.size +
               call->method.size + call->tool.size + call->error_type.size;
    if (event->kind == EVENT_SYSTEM)
        return system->path.name.size + system->argv.size + system->address.host.size +
               system->cwd.size;
    return event->bytes.printed.size + event->bytes.descriptor.shown.size;
}

struct kept_event *kept_event_new(const struct event *event)
{
    struct kept_event *kept = memory_new(sizeof *kept);

    kept->event = *event;
    kept->size = event_size(event);
    event_keep(&kept->event, &kept->arena);
    return kept;
}

void kept_event_free(void *kept)
{
    arena_free(&((struct kept_event *)kept)->arena);
    free(kept);
}

void backlog_hold(struct backlog *backlog, struct reader *reader, const struct event *event)
{
    struct kept_event *kept = kept_event_new(event);

    backlog_add(backlog, event->when, kept, kept->size);
    while (backlog_is_due(backlog, reader))
        backlog_emit(backlog, reader);
}

bool backlog_emit(struct backlog *backlog, struct reader *reader)
{
    struct kept_event *kept = backlog_take(backlog);

    if (!kept)
        return false;

    reader_emit(reader, &kept->event);
    kept_event_free(kept);
    return true;
}
