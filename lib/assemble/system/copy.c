/* Bytes that move inside the kernel, and so are never printed: by sendfile, splice or mmap. */
#include "assemble/system/files.h"
#include "assemble/system/network.h"
#include "assemble/system/state.h"
#include "assemble/system/traffic.h"
#include "base/memory.h"

enum {
    NAMES_LIMIT = 1024,
};

/* The files whose bytes the kernel takes from the handle. The caller frees the list. */
static struct flow_list copied_from(struct system *system, struct handle *from)
{
    struct flow_list flows = {0};
    struct bytes names = arena_copy(&system->arena, buffer_bytes(&from->content));

    if (from->kind == HANDLE_FILE && flows_allowance(from->path) && !names.size)
        LIST_ADD(&flows, (struct flow){from->path, system->at, system->at, "copy"});

    while (names.size)
        LIST_ADD(&flows,
                 (struct flow){bytes_cut(&names, '\0'), from->copied_at, system->at, "copy"});

    if (from->kind == HANDLE_PIPE)
        buffer_clear(&from->content);
    return flows;
}

static void remember_copy(struct system *system, struct handle *to, const struct flow_list *flows)
{
    for (size_t index = 0; index < flows->count && to->content.size < NAMES_LIMIT; index++) {
        buffer_add(&to->content, flows->items[index].source);
        buffer_add_byte(&to->content, '\0');
        to->copied_at = system->at;
    }
}

void traffic_take_copy(struct system *system, struct process *process, const struct event *event)
{
    struct handle *from = handle_find(system, process, event->system.descriptor);

    if (from && from->kind == HANDLE_FILE)
        files_note_use(system, process, from, event, false);

    struct flow_list flows = from ? copied_from(system, from) : (struct flow_list){0};
    struct handle *to = handle_find(system, process, event->system.result);
    struct event sending = {EVENT_BYTES, event->at, event->when, .bytes = {.written = true}};
    struct entry *entry = NULL;

    if (to && to->socket && !to->socket->accepted)
        entry = network_send(system, process, to->socket, &sending, BYTES(""));
    else if (to && to->kind == HANDLE_FILE)
        entry = files_note_use(system, process, to, event, true);

    if (entry)
        docket_add_flows(&system->docket, entry, &flows);
    else if (to && (to->socket || to->streams & (STREAM_OUTPUT | STREAM_ERROR)))
        traffic_add_carrier(system, process, to, event, &flows);
    else if (to)
        remember_copy(system, to, &flows);

    if (to)
        streams_take_unseen(system, to, (size_t)event->system.number);
    free(flows.items);
}

void traffic_take_map(struct system *system, struct process *process, const struct event *event)
{
    struct handle *handle = handle_find(system, process, event->system.descriptor);

    /* A shared map of a file that is open for writing can be made writable later, unseen. */
    if (handle && handle->kind == HANDLE_FILE &&
        (event->system.flags | handle->flags) & SYSTEM_WRITES)
        files_note_use(system, process, handle, event, true);
}
