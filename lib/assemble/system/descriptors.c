#include "assemble/system/descriptors.h"

#include "base/memory.h"

enum {
    TABLE_LIMIT = 4096,
    SLOT_LIMIT = 100000,
    ALWAYS_KEPT = 12,
};

struct handle *handle_new(enum handle_kind kind, struct bytes path)
{
    struct handle *handle = memory_resize(NULL, 1, sizeof *handle + path.size);
    char *text = (char *)(handle + 1);

    *handle = (struct handle){.kind = kind, .path = {text, path.size}};
    if (path.size)
        memcpy(text, path.data, path.size);

    return handle;
}

struct handle *handle_new_socket(struct socket *socket)
{
    struct handle *handle = handle_new(HANDLE_SOCKET, BYTES_ABSENT);

    handle->socket = socket;
    return handle;
}

enum handle_kind handle_kind_shown(struct bytes shown)
{
    static const char *const sockets[] = {"TCP", "UDP", "UNIX", "socket:", "RAW", "PING", "SCTP"};

    if (bytes_starts(shown, "/"))
        return HANDLE_FILE;
    if (bytes_starts(shown, "pipe:"))
        return HANDLE_PIPE;

    for (size_t index = 0; index < COUNT_OF(sockets); index++) {
        if (bytes_starts(shown, sockets[index]))
            return HANDLE_SOCKET;
    }

    return HANDLE_OTHER;
}

static void handle_release(struct handle *handle)
{
    if (--handle->references)
        return;

    if (handle->socket)
        socket_close(handle->socket);

    buffer_free(&handle->shown);
    buffer_free(&handle->tail);
    buffer_free(&handle->content);
    free(handle->fed_by);
    free(handle);
}

static struct handle *pin(struct handles *handles, struct handle *handle)
{
    handle->references++;
    LIST_ADD(&handles->pinned, handle);
    return handle;
}

void handles_unpin(struct handles *handles)
{
    while (handles->pinned.count)
        handle_release(handles->pinned.items[--handles->pinned.count]);
}

void handles_free(struct handles *handles)
{
    free(handles->pinned.items);
    for (size_t index = 0; index < STANDARD_COUNT; index++) {
        if (handles->standard[index])
            handle_release(handles->standard[index]);
    }
}

/* Tables */

/* A long path counts for more, so that the limit bounds memory. */
static size_t weight_of(const struct handle *handle)
{
    return 1 + handle->path.size / 128;
}

static void hold_in_slot(struct handles *handles, struct handle *handle)
{
    handle->references++;
    handles->slot_count += weight_of(handle);
}

static void drop_from_slot(struct handles *handles, struct handle *handle)
{
    handles->slot_count -= weight_of(handle);
    handle_release(handle);
}

/* The place of the first slot whose number is not lower. */
static size_t position(const struct descriptor_table *table, int64_t number)
{
    size_t low = 0;

    for (size_t high = table->count; low < high;) {
        size_t middle = (low + high) / 2;

        if (table->items[middle].number < number)
            low = middle + 1;
        else
            high = middle;
    }

    return low;
}

static struct descriptor_slot *find_slot(const struct descriptor_table *table, int32_t number)
{
    size_t place = position(table, number);

    return place < table->count && table->items[place].number == number ? &table->items[place]
                                                                        : NULL;
}

static uint64_t bit_of(int32_t number)
{
    return number >= 0 && number < 64 ? UINT64_C(1) << number : 0;
}

bool descriptors_is_closed(const struct descriptor_table *table, int32_t number)
{
    return table->closed & bit_of(number) && !find_slot(table, number);
}

static void remove_slots(struct descriptor_table *table, size_t from, size_t to)
{
    if (from >= to)
        return;

    for (size_t index = from; index < to; index++) {
        table->closed |= bit_of(table->items[index].number);
        drop_from_slot(table->handles, table->items[index].handle);
    }

    memmove(table->items + from, table->items + to, (table->count - to) * sizeof *table->items);
    table->count -= to - from;
}

static void admit_limit(struct system_log *log)
{
    log->has_unseen_opens = true;
    system_log_admit(log, BLIND_DESCRIPTORS, BYTES_ABSENT);
}

static void put_slot(struct descriptor_table *table, struct descriptor_slot slot)
{
    struct descriptor_slot *old = find_slot(table, slot.number);

    hold_in_slot(table->handles, slot.handle);
    if (old) {
        drop_from_slot(table->handles, old->handle);
        *old = slot;
        return;
    }

    /* The lowest numbers are the ones that programs pass on and talk through. */
    if (table->count >= TABLE_LIMIT ||
        (table->count > ALWAYS_KEPT && table->handles->slot_count >= SLOT_LIMIT)) {
        admit_limit(table->handles->log);
        remove_slots(table, table->count - 1, table->count);
    }

    size_t place = position(table, slot.number);

    LIST_ADD(table, slot);
    memmove(table->items + place + 1, table->items + place,
            (table->count - 1 - place) * sizeof slot);
    table->items[place] = slot;
}

void descriptors_install(struct descriptor_table *table, struct descriptor descriptor,
                         struct handle *handle, bool close_on_exec)
{
    pin(table->handles, handle);
    if (descriptor.known && descriptor.number >= 0)
        put_slot(table, (struct descriptor_slot){descriptor.number, close_on_exec, handle});
}

struct handle *descriptors_get(struct descriptor_table *table, int32_t number)
{
    const struct descriptor_slot *slot = find_slot(table, number);

    return slot ? pin(table->handles, slot->handle) : NULL;
}

void descriptors_take_range(struct descriptor_table *table, const struct system_event *event)
{
    int64_t first = event->descriptor.number;
    size_t from = position(table, first);
    size_t to = position(table, (event->number > first ? event->number : first) + 1);

    if (event->action == SYSTEM_CLOSE) {
        remove_slots(table, from, to);
        return;
    }

    for (size_t index = from; index < to; index++)
        table->items[index].close_on_exec = event->flags & SYSTEM_CLOSE_ON_EXEC;
}

struct descriptor_table *descriptors_new(struct handles *handles)
{
    struct descriptor_table *table = memory_new(sizeof *table);

    table->handles = handles;
    table->references = 1;
    for (int32_t number = 0; number < STANDARD_COUNT; number++) {
        struct handle **standard = &handles->standard[number];

        if (!*standard) {
            *standard = handle_new(HANDLE_INHERITED, BYTES_ABSENT);
            (*standard)->references = 1;
            (*standard)->streams = 1u << number;
        }
        put_slot(table, (struct descriptor_slot){number, false, *standard});
    }

    return table;
}

struct descriptor_table *descriptors_copy(const struct descriptor_table *table)
{
    struct descriptor_table *copy = memory_new(sizeof *copy);

    copy->handles = table->handles;
    copy->references = 1;
    copy->closed = table->closed;
    for (size_t index = 0; index < table->count; index++) {
        if (index > ALWAYS_KEPT && table->handles->slot_count >= SLOT_LIMIT) {
            admit_limit(table->handles->log);
            break;
        }

        hold_in_slot(table->handles, table->items[index].handle);
        LIST_ADD(copy, table->items[index]);
    }

    return copy;
}

struct descriptor_table *descriptors_close_on_exec(struct descriptor_table *table)
{
    size_t kept = 0;

    if (table->references > 1) {
        table->references--;
        table = descriptors_copy(table);
    }

    /* The standard three stay: their flag may be cleared by an ioctl, which logs leave out. */
    for (size_t index = 0; index < table->count; index++) {
        if (table->items[index].close_on_exec && table->items[index].number >= STANDARD_COUNT)
            drop_from_slot(table->handles, table->items[index].handle);
        else
            table->items[kept++] = table->items[index];
    }

    table->count = kept;
    return table;
}

void descriptors_release(struct descriptor_table *table)
{
    if (--table->references)
        return;

    remove_slots(table, 0, table->count);
    free(table->items);
    free(table);
}
