#include "assemble/system/network.h"
#include "assemble/system/state.h"
#include "base/memory.h"

struct handle *handle_new(enum handle_kind kind, struct bytes path)
{
    struct handle *handle = memory_resize(NULL, 1, sizeof *handle + path.size);
    char *text = (char *)(handle + 1);

    *handle = (struct handle){.kind = kind, .path = {text, path.size}};
    if (path.size)
        memcpy(text, path.data, path.size);

    return handle;
}

void handle_release(struct system *system, struct handle *handle)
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

static struct handle *pin(struct system *system, struct handle *handle)
{
    handle->references++;
    LIST_ADD(&system->handles.pinned, handle);
    return handle;
}

void handles_unpin(struct system *system)
{
    while (system->handles.pinned.count)
        handle_release(system, system->handles.pinned.items[--system->handles.pinned.count]);
}

void handle_install(struct system *system, struct process *process, struct descriptor descriptor,
                    struct handle *handle, bool close_on_exec)
{
    pin(system, handle);
    if (descriptor.known && descriptor.number >= 0)
        descriptors_put(system, process->descriptors,
                        (struct descriptor_slot){descriptor.number, close_on_exec, handle});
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

/* A Unix socket's peer drops out of what is shown when the peer closes. */
static struct bytes identity_shown(struct bytes shown)
{
    const char *arrow = bytes_starts(shown, "UNIX") ? bytes_find(shown, BYTES("->")) : NULL;

    if (arrow)
        return bytes_between(shown.data, arrow);

    return bytes_starts(shown, "UNIX") && bytes_ends(shown, "]") ? bytes_head(shown, shown.size - 1)
                                                                 : shown;
}

/* The standard stream that is shown like this, or NULL. */
static struct handle *standard_shown(const struct system *system, struct bytes shown)
{
    for (size_t index = 0; index < STANDARD_COUNT; index++) {
        struct handle *standard = system->handles.standard[index];

        if (standard && bytes_equal(buffer_bytes(&standard->shown), identity_shown(shown)))
            return standard;
    }

    return NULL;
}

/* In a log that leaves out close and dup2, a child's descriptors may be anything by now. */
static bool has_known_descriptors(const struct system *system, const struct process *process)
{
    return system->filter.seen[SYSTEM_CLOSE] || system->filter.seen[SYSTEM_DUP] ||
           process == system->processes.first || process->pid == system->streams.speaker;
}

static bool agrees(const struct system *system, const struct process *process,
                   struct handle *handle, struct bytes shown)
{
    switch (handle->kind) {
    case HANDLE_FILE:
        return bytes_equal(handle->shown.size ? buffer_bytes(&handle->shown) : handle->path, shown);
    case HANDLE_INHERITED:
        if (!handle->shown.size && (!handle->streams || has_known_descriptors(system, process)))
            buffer_set(&handle->shown, identity_shown(shown));
        return bytes_equal(buffer_bytes(&handle->shown), identity_shown(shown));
    case HANDLE_PIPE:
        return (bytes_starts(shown, "pipe:") || bytes_starts(shown, "UNIX") ||
                bytes_starts(shown, "socket:")) &&
               !standard_shown(system, shown);
    default:
        return handle_kind_shown(shown) == handle->kind;
    }
}

/* `is_own` says that the descriptor cannot be one that the server was started with. */
static struct handle *handle_shown(struct system *system, struct process *process,
                                   struct bytes shown, bool is_own)
{
    enum handle_kind kind = handle_kind_shown(shown);
    struct handle *standard = kind == HANDLE_FILE ? NULL : standard_shown(system, shown);

    if (standard)
        return standard;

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

    const struct descriptor_slot *slot = descriptors_find(process->descriptors, descriptor.number);

    if (!descriptor.shown.size || (slot && agrees(system, process, slot->handle, descriptor.shown)))
        return slot ? pin(system, slot->handle) : NULL;

    bool is_own = slot || system->handles.some_opened_unseen || !system->filter.seen[SYSTEM_OPEN];
    struct handle *handle =
        handle_shown(system, process, bytes_head(descriptor.shown, PATH_LIMIT), is_own);

    handle_install(system, process, descriptor, handle, false);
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

static void take_pipe(struct system *system, struct process *process,
                      const struct system_event *event)
{
    bool close_on_exec = event->flags & SYSTEM_CLOSE_ON_EXEC;
    struct handle *pipe = handle_new(HANDLE_PIPE, BYTES_ABSENT);

    handle_install(system, process, event->descriptor, pipe, close_on_exec);
    handle_install(system, process, event->result, pipe, close_on_exec);
}

void handle_take(struct system *system, struct process *process, const struct system_event *event)
{
    bool close_on_exec = event->flags & SYSTEM_CLOSE_ON_EXEC;
    struct handle *handle;

    if (event->failed)
        return;

    switch (event->action) {
    case SYSTEM_PIPE:
        take_pipe(system, process, event);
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
            descriptors_take_range(system, process->descriptors, event);
    }
}

void handles_free(struct system *system)
{
    free(system->handles.pinned.items);
    for (size_t index = 0; index < STANDARD_COUNT; index++) {
        if (system->handles.standard[index])
            handle_release(system, system->handles.standard[index]);
    }
}
