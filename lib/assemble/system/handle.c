#include "assemble/system/network.h"
#include "assemble/system/state.h"
#include "base/memory.h"

enum {
    TABLE_LIMIT = 4096,
    SLOT_LIMIT = 100000,
    STANDARD_COUNT = 3,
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

static void release(struct system *system, struct handle *handle)
{
    if (--handle->references)
        return;

    if (handle->socket)
        network_close(system, handle->socket);

    buffer_free(&handle->shown);
    buffer_free(&handle->tail);
    buffer_free(&handle->content);
    free(handle->fed_by);
    free(handle);
}

/* A long path counts for more, so that the limit bounds memory. */
static size_t weight_of(const struct handle *handle)
{
    return 1 + handle->path.size / 128;
}

static void hold_in_slot(struct system *system, struct handle *handle)
{
    handle->references++;
    system->handles.slot_count += weight_of(handle);
}

static void drop_from_slot(struct system *system, struct handle *handle)
{
    system->handles.slot_count -= weight_of(handle);
    release(system, handle);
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

static struct descriptor_slot *slot_of(const struct descriptor_table *table, int32_t number)
{
    size_t place = position(table, number);

    return place < table->count && table->items[place].number == number ? &table->items[place]
                                                                        : NULL;
}

static void remove_slots(struct system *system, struct descriptor_table *table, size_t from,
                         size_t to)
{
    if (from >= to)
        return;

    for (size_t i = from; i < to; i++)
        drop_from_slot(system, table->items[i].handle);

    memmove(table->items + from, table->items + to, (table->count - to) * sizeof *table->items);
    table->count -= to - from;
}

static void admit_limit(struct system *system)
{
    system->handles.some_opened_unseen = true;
    sight_admit(system, BLIND_DESCRIPTORS, BYTES_ABSENT);
}

static void put(struct system *system, struct descriptor_table *table, struct descriptor_slot slot)
{
    struct descriptor_slot *old = slot_of(table, slot.number);

    hold_in_slot(system, slot.handle);
    if (old) {
        drop_from_slot(system, old->handle);
        *old = slot;
        return;
    }

    /* The lowest numbers are the ones that programs pass on and talk through. */
    if (table->count >= TABLE_LIMIT ||
        (table->count > 4 * STANDARD_COUNT && system->handles.slot_count >= SLOT_LIMIT)) {
        admit_limit(system);
        remove_slots(system, table, table->count - 1, table->count);
    }

    size_t place = position(table, slot.number);

    LIST_ADD(table, slot);
    memmove(table->items + place + 1, table->items + place,
            (table->count - 1 - place) * sizeof slot);
    table->items[place] = slot;
}

void handle_install(struct system *system, struct process *process, struct descriptor descriptor,
                    struct handle *handle, bool close_on_exec)
{
    handle->references++;
    if (descriptor.known && descriptor.number >= 0)
        put(system, process->descriptors,
            (struct descriptor_slot){descriptor.number, close_on_exec, handle});
    release(system, handle);
}

static enum handle_kind kind_shown(struct bytes shown)
{
    static const char *const sockets[] = {"TCP", "UDP", "UNIX", "socket:", "RAW", "PING", "SCTP"};

    if (bytes_starts(shown, "/"))
        return HANDLE_FILE;
    if (bytes_starts(shown, "pipe:"))
        return HANDLE_PIPE;

    for (size_t i = 0; i < COUNT_OF(sockets); i++)
        if (bytes_starts(shown, sockets[i]))
            return HANDLE_SOCKET;

    return HANDLE_OTHER;
}

/* A Unix socket's peer drops out of what is shown when the peer closes. */
static struct bytes identity_shown(struct bytes shown)
{
    const char *arrow = bytes_starts(shown, "UNIX") ? bytes_find(shown, BYTES("->")) : NULL;

    if (arrow)
        return bytes_between(shown.data, arrow);

    return bytes_starts(shown, "UNIX") && bytes_ends(shown, "]") ? bytes_head(shown, shown.size - 1)
                                                                 : shown;
}

static bool agrees(struct handle *handle, struct bytes shown)
{
    switch (handle->kind) {
    case HANDLE_FILE:
        return bytes_equal(handle->shown.size ? buffer_bytes(&handle->shown) : handle->path, shown);
    case HANDLE_INHERITED:
        if (!handle->shown.size)
            buffer_set(&handle->shown, identity_shown(shown));
        return bytes_equal(buffer_bytes(&handle->shown), identity_shown(shown));
    case HANDLE_PIPE:
        return bytes_starts(shown, "pipe:") || bytes_starts(shown, "UNIX") ||
               bytes_starts(shown, "socket:");
    default:
        return kind_shown(shown) == handle->kind;
    }
}

/* `is_own` says that the descriptor cannot be one that the server was started with. */
static struct handle *handle_shown(struct system *system, struct process *process,
                                   struct bytes shown, bool is_own)
{
    enum handle_kind kind = kind_shown(shown);

    for (size_t i = 0; i < STANDARD_COUNT && kind != HANDLE_FILE; i++) {
        struct handle *standard = system->handles.standard[i];

        if (standard && bytes_equal(buffer_bytes(&standard->shown), identity_shown(shown)))
            return standard;
    }

    if (bytes_contains(shown, "[io_uring]") && process->watched)
        sight_admit(system, BLIND_FACILITY, BYTES("io_uring"));

    if (kind == HANDLE_SOCKET)
        return network_socket_shown(shown);
    if (kind != HANDLE_FILE)
        return handle_new(kind, BYTES_ABSENT);
    if (!is_own && !bytes_starts(shown, "/memfd:"))
        return handle_new(HANDLE_INHERITED, BYTES_ABSENT);

    struct handle *handle = handle_new(kind, paths_shown(system, process, shown));

    if (!bytes_equal(handle->path, shown))
        buffer_set(&handle->shown, shown);
    return handle;
}

struct handle *handle_find(struct system *system, struct process *process,
                           struct descriptor descriptor)
{
    if (!descriptor.known || descriptor.number < 0)
        return NULL;

    const struct descriptor_slot *slot = slot_of(process->descriptors, descriptor.number);

    if (!descriptor.shown.size || (slot && agrees(slot->handle, descriptor.shown)))
        return slot ? slot->handle : NULL;

    bool is_own = slot || system->handles.some_opened_unseen || !system->sight.seen[SYSTEM_OPEN];
    struct handle *handle =
        handle_shown(system, process, bytes_head(descriptor.shown, PATH_LIMIT), is_own);

    put(system, process->descriptors, (struct descriptor_slot){descriptor.number, false, handle});
    return handle;
}

static void take_dup(struct system *system, struct process *process,
                     const struct system_event *event)
{
    struct handle *handle = handle_find(system, process, event->descriptor);

    if (!handle && event->result.shown.size)
        handle = handle_shown(system, process, bytes_head(event->result.shown, PATH_LIMIT), true);

    handle_install(system, process, event->result,
                   handle ? handle : handle_new(HANDLE_OTHER, BYTES_ABSENT),
                   event->flags & SYSTEM_CLOSE_ON_EXEC);
}

static void take_range(struct system *system, struct descriptor_table *table,
                       const struct system_event *event)
{
    int64_t first = event->descriptor.number;
    size_t from = position(table, first);
    size_t to = position(table, (event->number > first ? event->number : first) + 1);

    if (event->action == SYSTEM_CLOSE) {
        remove_slots(system, table, from, to);
        return;
    }

    for (size_t i = from; i < to; i++)
        table->items[i].close_on_exec = event->flags & SYSTEM_CLOSE_ON_EXEC;
}

void handle_take(struct system *system, struct process *process, const struct system_event *event)
{
    bool close_on_exec = event->flags & SYSTEM_CLOSE_ON_EXEC;
    struct handle *handle;

    if (event->failed)
        return;

    switch (event->action) {
    case SYSTEM_PIPE:
        handle = handle_new(HANDLE_PIPE, BYTES_ABSENT);
        handle->references++;
        handle_install(system, process, event->descriptor, handle, close_on_exec);
        handle_install(system, process, event->result, handle, close_on_exec);
        release(system, handle);
        break;
    case SYSTEM_MEMORY:
        handle = handle_new(HANDLE_FILE, arena_printf(&system->arena, "/memfd:%.*s",
                                                      BYTES_PRINTF(bytes_head(event->text, 255))));
        handle_install(system, process, event->result, handle, close_on_exec);
        break;
    case SYSTEM_DUP:
        take_dup(system, process, event);
        break;
    default:
        if (event->descriptor.known)
            take_range(system, process->descriptors, event);
    }
}

struct descriptor_table *descriptors_new(struct system *system)
{
    struct descriptor_table *table = memory_new(sizeof *table);

    table->references = 1;
    for (int32_t number = 0; number < STANDARD_COUNT; number++) {
        struct handle **standard = &system->handles.standard[number];

        if (!*standard) {
            *standard = handle_new(HANDLE_INHERITED, BYTES_ABSENT);
            (*standard)->references = 1;
            (*standard)->streams = 1u << number;
        }
        put(system, table, (struct descriptor_slot){number, false, *standard});
    }

    return table;
}

struct descriptor_table *descriptors_copy(struct system *system,
                                          const struct descriptor_table *table)
{
    struct descriptor_table *copy = memory_new(sizeof *copy);

    copy->references = 1;
    for (size_t i = 0; i < table->count; i++) {
        if (i > 4 * STANDARD_COUNT && system->handles.slot_count >= SLOT_LIMIT) {
            admit_limit(system);
            break;
        }

        hold_in_slot(system, table->items[i].handle);
        LIST_ADD(copy, table->items[i]);
    }

    return copy;
}

void descriptors_close_on_exec(struct system *system, struct process *process)
{
    struct descriptor_table *table = process->descriptors;
    size_t kept = 0;

    if (table->references > 1) {
        table->references--;
        table = process->descriptors = descriptors_copy(system, table);
    }

    /* The standard three stay: their flag may be cleared by an ioctl, which logs leave out. */
    for (size_t i = 0; i < table->count; i++) {
        if (table->items[i].close_on_exec && table->items[i].number >= STANDARD_COUNT)
            drop_from_slot(system, table->items[i].handle);
        else
            table->items[kept++] = table->items[i];
    }

    table->count = kept;
}

void descriptors_release(struct system *system, struct descriptor_table *table)
{
    if (--table->references)
        return;

    remove_slots(system, table, 0, table->count);
    free(table->items);
    free(table);
}

void handles_free(struct system *system)
{
    for (size_t i = 0; i < STANDARD_COUNT; i++)
        if (system->handles.standard[i])
            release(system, system->handles.standard[i]);
}
