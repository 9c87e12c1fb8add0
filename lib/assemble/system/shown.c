/* What a descriptor in a call stands for, from its table and from what -y shows beside it. */
#include "assemble/system/paths.h"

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
static bool has_known_descriptors(const struct system *system, const struct live_process *process)
{
    return system->filter.seen[SYSTEM_CLOSE] || system->filter.seen[SYSTEM_DUP] ||
           process == system->family.first || process->pid == system->family.speaker;
}

static bool agrees(const struct system *system, const struct live_process *process,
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
static struct handle *handle_shown(struct system *system, struct live_process *process,
                                   struct bytes shown, bool is_own)
{
    enum handle_kind kind = handle_kind_shown(shown);
    struct handle *standard = kind == HANDLE_FILE ? NULL : standard_shown(system, shown);

    if (standard)
        return standard;

    if (bytes_contains(shown, "[io_uring]") && process->watched)
        system_log_admit(&system->log, BLIND_FACILITY, BYTES("io_uring"));

    if (kind == HANDLE_SOCKET)
        return handle_new_socket(socket_shown(&system->connections, shown));
    if (kind != HANDLE_FILE)
        return handle_new(kind, BYTES_ABSENT);
    if (!is_own && !bytes_starts(shown, "/memfd:"))
        return handle_new(HANDLE_INHERITED, BYTES_ABSENT);

    struct handle *handle = handle_new(kind, paths_shown(system, process, shown));

    if (!bytes_equal(handle->path, shown))
        buffer_set(&handle->shown, shown);
    return handle;
}

struct handle *paths_handle(struct system *system, struct live_process *process,
                            struct descriptor descriptor)
{
    if (!descriptor.known || descriptor.number < 0)
        return NULL;

    struct handle *known = descriptors_get(process->descriptors, descriptor.number);

    if (!descriptor.shown.size || (known && agrees(system, process, known, descriptor.shown)))
        return known;

    bool is_own = known || system->log.has_unseen_opens || !system->filter.seen[SYSTEM_OPEN];
    struct handle *handle =
        handle_shown(system, process, bytes_head(descriptor.shown, PATH_LIMIT), is_own);

    descriptors_install(process->descriptors, descriptor, handle, false);
    return handle;
}

static void take_dup(struct system *system, struct live_process *process,
                     const struct system_event *event)
{
    struct handle *handle = paths_handle(system, process, event->descriptor);

    if (!handle && event->result.shown.size)
        handle = handle_shown(system, process, bytes_head(event->result.shown, PATH_LIMIT), true);

    descriptors_install(process->descriptors, event->result,
                        handle ? handle : handle_new(HANDLE_OTHER, BYTES_ABSENT),
                        event->flags & SYSTEM_CLOSE_ON_EXEC);
}

static void take_pipe(struct live_process *process, const struct system_event *event)
{
    bool close_on_exec = event->flags & SYSTEM_CLOSE_ON_EXEC;
    struct handle *pipe = handle_new(HANDLE_PIPE, BYTES_ABSENT);

    descriptors_install(process->descriptors, event->descriptor, pipe, close_on_exec);
    descriptors_install(process->descriptors, event->result, pipe, close_on_exec);
}

void paths_take_descriptors(struct system *system, struct live_process *process,
                            const struct system_event *event)
{
    bool close_on_exec = event->flags & SYSTEM_CLOSE_ON_EXEC;
    struct handle *handle;

    if (event->failed)
        return;

    switch (event->action) {
    case SYSTEM_PIPE:
        take_pipe(process, event);
        break;
    case SYSTEM_MEMORY:
        handle = handle_new(HANDLE_FILE, arena_printf(&system->log.arena, "/memfd:%.*s",
                                                      BYTES_PRINTF(bytes_head(event->text, 255))));
        descriptors_install(process->descriptors, event->result, handle, close_on_exec);
        break;
    case SYSTEM_DUP:
        take_dup(system, process, event);
        break;
    default:
        if (event->descriptor.known)
            descriptors_take_range(process->descriptors, event);
    }
}
