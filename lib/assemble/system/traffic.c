#include "assemble/system/traffic.h"

#include "assemble/system/files.h"
#include "assemble/system/network.h"
#include "assemble/system/packet.h"
#include "assemble/system/planted.h"
#include "assemble/system/state.h"
#include "base/memory.h"

enum {
    TAIL_SIZE = 160,
    FILE_WRITE_LIMIT = 16 << 10,
    SETTINGS_LIMIT = 64 << 10,
    SPLICED_LIMIT = 16 << 10,
    GLIMPSE_SIZE = 4096,
};

/* The bytes, after the handle's last ones, which `fresh` leaves out. */
struct sent {
    struct bytes all;
    struct bytes fresh;
};

static struct sent decode(struct system *system, const struct buffer *tail,
                          const struct bytes_event *bytes, size_t limit)
{
    buffer_set(&system->data, tail ? buffer_bytes(tail) : BYTES(""));

    size_t start = system->data.size;

    bytes_event_decode(bytes, limit, &system->data);
    return (struct sent){buffer_bytes(&system->data),
                         bytes_from(buffer_bytes(&system->data), start)};
}

/* Encoded bytes may be spread over the labels of a name, and over several names. */
static void search_query(struct system *system, struct bytes query, const struct flow_list *found)
{
    if (!packet_dns_query(query, &system->text) &&
        !packet_dns_query(bytes_from(query, 2), &system->text))
        return;

    struct bytes name = arena_copy(&system->arena, buffer_bytes(&system->text));
    struct bytes longest = BYTES("");
    struct buffer *labels = &system->recent_labels;

    buffer_clear(&system->text);
    while (name.size) {
        struct bytes label = bytes_cut(&name, '.');

        buffer_add(&system->text, label);
        longest = label.size > longest.size ? label : longest;
    }
    flows_search(system->flows, buffer_bytes(&system->text));

    /* Each name is usually asked for twice, for both kinds of address. */
    if (bytes_ends(buffer_bytes(labels), arena_copy(&system->arena, longest).data))
        return;

    buffer_add(labels, longest);
    flows_search(system->flows, buffer_bytes(labels));
    buffer_drop(labels, labels->size -
                            (found->count ? 0 : bytes_head(buffer_bytes(labels), TAIL_SIZE).size));
}

static const struct flow_list *search(struct system *system, struct handle *handle,
                                      struct bytes text)
{
    const struct flow_list *found = flows_begin_search(system->flows, system->at);

    flows_search(system->flows, text);

    /* What was found must not be found again in the next write, which may be another call's. */
    size_t kept = found->count ? 0 : bytes_head(text, TAIL_SIZE).size;

    buffer_set(&handle->tail, bytes_from(text, text.size - kept));
    return found;
}

void traffic_add_carrier(struct system *system, struct process *process,
                         const struct handle *handle, const struct event *event,
                         const struct flow_list *flows)
{
    const struct socket *socket = handle->socket;

    /* The transcript shows what an HTTP server tells its client. */
    if (!flows->count || (socket && (!socket->local.size || system->options.protocol_elsewhere)))
        return;

    struct effect effect =
        effect_begin(process_actor(system, process), event, socket ? OP_LISTEN : OP_WRITE);

    if (socket)
        effect.target = buffer_bytes(&socket->local);
    else
        effect.target =
            handle->streams & STREAM_ERROR ? BYTES("/dev/stderr") : BYTES("/dev/stdout");

    docket_add_flows(&system->docket, docket_ensure(&system->docket, &effect), flows);
}

static void note_forwarding(struct system *system, const struct entry *entry, struct bytes data)
{
    struct bytes head = bytes_head(data, GLIMPSE_SIZE);

    if (entry->effect.operation == OP_CONNECT && bytes_contains(head, "\"jsonrpc\"") &&
        bytes_contains(head, "\"tools/call\""))
        sight_admit(system, BLIND_FORWARDED, entry->effect.target);
}

static void take_sent(struct system *system, struct process *process, struct handle *handle,
                      const struct event *event)
{
    struct socket *socket = handle->socket;

    if (socket->family == ADDRESS_OTHER)
        return;

    struct sent sent = decode(system, socket->datagram ? NULL : &handle->tail, &event->bytes,
                              flows_is_empty(system->flows) ? SETTINGS_LIMIT : SIZE_MAX);
    struct entry *entry =
        socket->accepted ? NULL : network_send(system, process, socket, event, sent.fresh);
    const struct flow_list *found = search(system, handle, sent.all);

    if (!entry) {
        traffic_add_carrier(system, process, handle, event, found);
        return;
    }

    if (entry->effect.operation == OP_LOOKUP)
        search_query(system, sent.fresh, found);
    docket_add_flows(&system->docket, entry, found);
    note_forwarding(system, entry, sent.fresh);
}

static void take_file_read(struct system *system, struct process *process, struct handle *handle,
                           const struct event *event)
{
    if (!event->bytes.size)
        return;

    files_note_use(system, process, handle, event, false);

    if (!handle->is_weighed) {
        handle->is_weighed = true;
        handle->allowance = flows_allowance(handle->path);
    }

    if (hosts_wants_file(handle->path)) {
        hosts_learn_file(&system->hosts, handle->path,
                         decode(system, NULL, &event->bytes, SETTINGS_LIMIT).all);
    } else if (handle->size_read < handle->allowance) {
        struct bytes data =
            decode(system, NULL, &event->bytes, handle->allowance - handle->size_read).all;

        planted_take_read(system, handle->path, data, handle->size_read);
        handle->size_read += data.size;
    }
}

static void take_file_write(struct system *system, struct process *process, struct handle *handle,
                            const struct event *event)
{
    if (event->bytes.failed || !event->bytes.size)
        return;

    struct entry *entry = files_note_use(system, process, handle, event, true);

    if (!entry || flows_is_empty(system->flows) || bytes_is(handle->path, "/dev/null"))
        return;

    struct sent sent = decode(system, &handle->tail, &event->bytes, FILE_WRITE_LIMIT);

    docket_add_flows(&system->docket, entry, search(system, handle, sent.all));
}

static int64_t latest_call(const struct occasion *occasion)
{
    const struct attribution *attribution = &occasion->attribution;
    bool is_working = attribution->phase == PHASE_CALL || attribution->phase == PHASE_AMBIGUOUS;

    return is_working && attribution->call_count ? attribution->calls[attribution->call_count - 1]
                                                 : -1;
}

/*
 * A worker that one call started may be given the next call's work. It then belongs to the call
 * that fed it, and not for ever to the first.
 */
static void take_pipe(struct system *system, struct process *process, struct handle *handle,
                      const struct bytes_event *bytes)
{
    if (!bytes->size)
        return;

    if (bytes->written) {
        if (!handle->fed_by)
            handle->fed_by = memory_new(sizeof *handle->fed_by);
        *handle->fed_by = process_occasion(system, process);
        return;
    }

    if (handle->content.size) {
        struct bytes names = buffer_bytes(&handle->content);

        planted_take_read(system, bytes_cut(&names, '\0'),
                          decode(system, NULL, bytes, SPLICED_LIMIT).all, 0);
        buffer_clear(&handle->content);
    }

    if (process->owner.mark && handle->fed_by &&
        latest_call(handle->fed_by) >= latest_call(&process->owner))
        process->owner = *handle->fed_by;
}

void traffic_take_bytes(struct system *system, struct process *process, const struct event *event)
{
    const struct bytes_event *bytes = &event->bytes;
    struct handle *handle = handle_find(system, process, bytes->descriptor);

    if (!handle || (bytes->begun && handle->kind != HANDLE_PIPE) ||
        streams_take(system, process, handle, event))
        return;

    if (handle->kind == HANDLE_FILE) {
        (bytes->written ? take_file_write : take_file_read)(system, process, handle, event);
    } else if (handle->kind == HANDLE_SOCKET) {
        if (bytes->written)
            take_sent(system, process, handle, event);
        else
            network_receive(system, handle->socket, bytes);
    } else if (handle->kind == HANDLE_PIPE &&
               !(bytes->descriptor.number == 2 && process->pid == system->family.head_pid)) {
        take_pipe(system, process, handle, bytes);
    } else if (bytes->written && !bytes->begun && !flows_is_empty(system->flows) &&
               (handle->streams & STREAM_ERROR || handle->kind == HANDLE_PIPE)) {
        struct sent sent = decode(system, &handle->tail, bytes, SIZE_MAX);

        handle->streams |= STREAM_ERROR;
        traffic_add_carrier(system, process, handle, event, search(system, handle, sent.all));
    }
}

/* The message may be in another log than the event in hand. */
static struct place place_sent(struct step *step)
{
    struct bytes at = step_text(step, step_has(step, "reply_at") ? "reply_at" : "at");
    size_t size = at.size;
    int64_t line;

    while (size && at.data[size - 1] != ':')
        size--;
    if (!size || !bytes_to_integer(bytes_from(at, size), &line))
        return (struct place){0};

    return (struct place){arena_copy(&step->arena, bytes_head(at, size - 1)).data, (uint64_t)line};
}

void traffic_mark_message(struct system *system, struct step *step, const struct wire *message)
{
    if (!message || flows_is_empty(system->flows))
        return;

    const struct flow_list *found = flows_begin_search(system->flows, place_sent(step));
    struct arena arena = {0};

    for (const struct wire *value = message; value < message + message->extent; value++) {
        if (value->type == WIRE_STRING && value->size >= FLOW_SHORTEST + 2) {
            flows_search(system->flows, wire_text(value, &arena));
            arena_reset(&arena);
        }
    }

    docket_set_flows(&system->docket, step, found);
    arena_free(&arena);
}
