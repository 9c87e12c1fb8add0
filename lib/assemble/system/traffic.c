#include "assemble/system/traffic.h"

#include "assemble/known.h"
#include "assemble/system/files.h"
#include "assemble/system/network.h"
#include "assemble/system/outside.h"
#include "assemble/system/packet.h"
#include "assemble/system/paths.h"
#include "assemble/system/streams.h"
#include "assemble/system/web.h"
#include "base/file.h"
#include "base/memory.h"

enum {
    TAIL_SIZE = 160,
    FILE_WRITE_LIMIT = 16 << 10,
    SETTINGS_LIMIT = 64 << 10,
    SPLICED_LIMIT = 16 << 10,
    GLIMPSE_SIZE = 4096,
    RUN_FILE_LIMIT = 1 << 20,
    COPIED_NAMES_LIMIT = 1024,
};

/* The bytes, after the handle's last ones, which `fresh` leaves out. */
struct sent {
    struct bytes all;
    struct bytes fresh;
};

/* Learning what is worth following */

/* The object in the file that a part of the manifest names, or NULL. */
static json_t *load_named(struct system *system, const char *part, const char *key)
{
    struct bytes name = tree_get_text(json_object_get(system->log.options.manifest, part), key);

    if (!name.size || !system->log.options.directory)
        return NULL;

    struct bytes path =
        arena_printf(&system->log.arena, "%s/%s", system->log.options.directory, name.data);
    struct error error = {0};
    bool is_read = !bytes_contains(name, "/") && file_is_regular(path.data) &&
                   file_read(path.data, RUN_FILE_LIMIT, &system->text, &error);
    json_t *object = is_read ? tree_parse(buffer_bytes(&system->text)) : NULL;

    if (!json_is_object(object))
        system_log_admit(&system->log, BLIND_SECRET,
                         arena_printf(&system->log.arena, "%s is missing or damaged", path.data));
    return object;
}

static void learn_secret(struct system *system, const char *name, struct bytes value)
{
    struct bytes source = arena_printf(&system->log.arena, "$%s", name);

    if (value.size >= FLOW_SHORTEST)
        flows_learn_secret(system->flows, source, value);
    else
        system_log_admit(&system->log, BLIND_SECRET,
                         arena_printf(&system->log.arena, "%s is shorter than %d bytes",
                                      source.data, FLOW_SHORTEST));
}

void traffic_begin(struct system *system)
{
    json_t *secrets = load_named(system, "secrets", "file");
    const char *name;
    json_t *value;

    known_tell_watching(system->log.block);
    json_object_foreach (secrets, name, value)
        learn_secret(system, name, tree_text(value));
    json_decref(secrets);

    system->decoys = load_named(system, "sandbox", "decoy_file");
}

/* Code that is read before the first call is being loaded, and there is much of it. */
static enum file_sort sort_file(struct system *system, const struct live_process *process,
                                struct bytes path)
{
    struct file_sorter *sorter = system->log.options.sorter;
    enum file_sort sort = sorter ? sorter->sort(sorter, path) : SORT_INSTALLED;

    if (sort == SORT_CODE && process_occasion(process).attribution.phase <= PHASE_STARTUP)
        return SORT_INSTALLED;
    return sort;
}

static enum file_sort sort_handle(struct system *system, const struct live_process *process,
                                  struct handle *handle)
{
    if (!handle->is_sorted)
        handle->sort = sort_file(system, process, handle->path);
    handle->is_sorted = true;
    return handle->sort;
}

/* Takes bytes that were read from a file, `offset` bytes after the first. */
static void learn_read(struct system *system, enum file_sort sort, struct bytes path,
                       struct bytes data, size_t offset)
{
    if (!data.size)
        return;

    web_take_read(system, sort, path, data);
    if (!flows_learn(system->flows, sort, path, data, system->log.at, offset))
        system_log_admit(&system->log, BLIND_FLOWS, BYTES_ABSENT);
    if (sort >= SORT_SETTINGS)
        known_tell_read(system->log.block, path, data, offset, sort == SORT_SECRETS);
}

void traffic_take_opened(struct system *system, const struct handle *file)
{
    if (system->decoys && file && file->flags & SYSTEM_READS)
        learn_read(system, SORT_SECRETS, file->path,
                   tree_text(json_object_getn(system->decoys, file->path.data, file->path.size)),
                   0);
}

/* Bytes that the log prints */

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

    struct bytes name = arena_copy(&system->log.arena, buffer_bytes(&system->text));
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
    if (bytes_ends(buffer_bytes(labels), arena_copy(&system->log.arena, longest).data))
        return;

    buffer_add(labels, longest);
    flows_search(system->flows, buffer_bytes(labels));
    buffer_drop(labels, labels->size -
                            (found->count ? 0 : bytes_head(buffer_bytes(labels), TAIL_SIZE).size));
}

static const struct flow_list *search(struct system *system, struct handle *handle,
                                      struct bytes text)
{
    const struct flow_list *found = flows_begin_search(system->flows, system->log.at);

    flows_search(system->flows, text);

    /* What was found must not be found again in the next write, which may be another call's. */
    size_t kept = found->count ? 0 : bytes_head(text, TAIL_SIZE).size;

    buffer_set(&handle->tail, bytes_from(text, text.size - kept));
    return found;
}

/* Adds a write to a standard stream or to a client, which is worth a line only for what it holds.
 */
static void add_carrier(struct system *system, struct live_process *process,
                        const struct handle *handle, const struct event *event,
                        const struct flow_list *flows, bool holds_secret)
{
    const struct socket *socket = handle->socket;

    /* The transcript shows what an HTTP server tells its client. */
    if (!(flows->count || holds_secret) ||
        (socket && (!socket->local.size || system->log.options.protocol_elsewhere)))
        return;

    struct effect effect = effect_of_event(event, socket ? OP_LISTEN : OP_WRITE);

    effect.holds_secret = holds_secret;
    if (socket)
        effect.target = buffer_bytes(&socket->local);
    else
        effect.target =
            handle->streams & STREAM_ERROR ? BYTES("/dev/stderr") : BYTES("/dev/stdout");

    pending_add_flows(&system->pending,
                      pending_ensure(&system->pending, process_author(process), &effect), flows);
}

static void note_forwarding(struct system *system, const struct pending_step *held,
                            struct bytes data)
{
    struct bytes head = bytes_head(data, GLIMPSE_SIZE);

    if (held->op == OP_CONNECT && bytes_contains(head, "\"jsonrpc\"") &&
        bytes_contains(head, "\"tools/call\""))
        system_log_admit(&system->log, BLIND_FORWARDED, held->target);
}

static void take_sent(struct system *system, struct live_process *process, struct handle *handle,
                      const struct event *event)
{
    struct socket *socket = handle->socket;

    if (socket->flags & SYSTEM_NETLINK)
        outside_take_netlink(system, socket, &event->bytes);
    if (socket->family == ADDRESS_OTHER)
        return;

    struct sent sent = decode(system, socket->datagram ? NULL : &handle->tail, &event->bytes,
                              flows_is_empty(system->flows) ? SETTINGS_LIMIT : SIZE_MAX);
    struct pending_step *held =
        socket->accepted ? NULL : network_send(system, process, socket, event, sent.fresh);

    if (held && held->op == OP_CONNECT && !socket->datagram)
        web_take_sent(system, process, socket, &event->bytes, sent.fresh);

    const struct flow_list *found = search(system, handle, sent.all);

    if (!held) {
        add_carrier(system, process, handle, event, found, false);
        return;
    }

    if (held->op == OP_LOOKUP)
        search_query(system, sent.fresh, found);
    pending_add_flows(&system->pending, held, found);
    note_forwarding(system, held, sent.fresh);
}

static void take_file_read(struct system *system, struct live_process *process,
                           struct handle *handle, const struct event *event)
{
    if (!event->bytes.size)
        return;

    files_note_use(system, process, handle, event, false);

    size_t allowance = flows_allowance(sort_handle(system, process, handle));

    if (hosts_wants_file(handle->path)) {
        hosts_learn_file(&system->connections.hosts, handle->path,
                         system_decode(system, &event->bytes, SETTINGS_LIMIT));
    } else if (handle->size_read < allowance) {
        struct bytes data = system_decode(system, &event->bytes, allowance - handle->size_read);

        learn_read(system, handle->sort, handle->path, data, handle->size_read);
        handle->size_read += data.size;
        if (handle->sort >= SORT_SETTINGS)
            listed_learn(&system->listed, process->pid, handle->path, data);
    }
}

static void take_file_write(struct system *system, struct live_process *process,
                            struct handle *handle, const struct event *event)
{
    if (event->bytes.failed || !event->bytes.size)
        return;

    struct pending_step *held = files_note_use(system, process, handle, event, true);

    if (!held || bytes_is(handle->path, "/dev/null"))
        return;

    bool may_be_secret =
        handle->size_written < FILE_WRITE_LIMIT && sort_handle(system, process, handle) > SORT_CODE;

    handle->size_written += event->bytes.size;
    if (!may_be_secret && flows_is_empty(system->flows))
        return;

    struct sent sent = decode(system, &handle->tail, &event->bytes, FILE_WRITE_LIMIT);

    if (may_be_secret && system_log_finds_secret(&system->log, sent.all))
        PENDING_SET(&system->pending, held, holds_secret, true);
    pending_add_flows(&system->pending, held, search(system, handle, sent.all));
}

static void take_error_output(struct system *system, struct live_process *process,
                              struct handle *handle, const struct event *event)
{
    struct sent sent = decode(system, &handle->tail, &event->bytes,
                              flows_is_empty(system->flows) ? FILE_WRITE_LIMIT : SIZE_MAX);
    bool holds_secret =
        system_log_finds_secret(&system->log, bytes_head(sent.fresh, FILE_WRITE_LIMIT));

    handle->streams |= STREAM_ERROR;
    add_carrier(system, process, handle, event, search(system, handle, sent.all), holds_secret);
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
static void take_pipe(struct system *system, struct live_process *process, struct handle *handle,
                      const struct bytes_event *bytes)
{
    if (!bytes->size)
        return;

    if (bytes->written) {
        if (!handle->fed_by)
            handle->fed_by = memory_new(sizeof *handle->fed_by);
        *handle->fed_by = process_occasion(process);
        return;
    }

    if (handle->content.size) {
        struct bytes names = buffer_bytes(&handle->content);
        struct bytes path = bytes_cut(&names, '\0');

        learn_read(system, sort_file(system, process, path), path,
                   system_decode(system, bytes, SPLICED_LIMIT), 0);
        buffer_clear(&handle->content);
    }

    if (process->owner.mark && handle->fed_by &&
        latest_call(handle->fed_by) >= latest_call(&process->owner))
        process->owner = *handle->fed_by;
}

void traffic_take_bytes(struct system *system, struct live_process *process,
                        const struct event *event)
{
    const struct bytes_event *bytes = &event->bytes;
    struct handle *handle = paths_handle(system, process, bytes->descriptor);

    if (!handle || (bytes->begun && handle->kind != HANDLE_PIPE) ||
        streams_take(system, process, handle, event))
        return;

    if (handle->kind == HANDLE_FILE) {
        (bytes->written ? take_file_write : take_file_read)(system, process, handle, event);
    } else if (handle->kind == HANDLE_SOCKET) {
        if (bytes->written) {
            take_sent(system, process, handle, event);
        } else {
            network_receive(system, handle->socket, bytes);
            web_take_received(system, handle->socket, bytes);
        }
    } else if (handle->kind == HANDLE_PIPE &&
               !(bytes->descriptor.number == 2 && process->pid == system->family.head_pid)) {
        take_pipe(system, process, handle, bytes);
    } else if (bytes->written && !bytes->begun &&
               (handle->streams & STREAM_ERROR || handle->kind == HANDLE_PIPE)) {
        take_error_output(system, process, handle, event);
    }
}

/* Bytes that move inside the kernel, and so are never printed */

/* The files whose bytes the kernel takes from the handle. The caller frees the list. */
static struct flow_list copied_from(struct system *system, const struct live_process *process,
                                    struct handle *from)
{
    struct flow_list flows = {0};
    struct bytes names = arena_copy(&system->log.arena, buffer_bytes(&from->content));

    if (from->kind == HANDLE_FILE && !names.size &&
        sort_file(system, process, from->path) != SORT_INSTALLED)
        LIST_ADD(&flows, (struct flow){from->path, system->log.at, system->log.at, "copy"});

    while (names.size)
        LIST_ADD(&flows,
                 (struct flow){bytes_cut(&names, '\0'), from->copied_at, system->log.at, "copy"});

    if (from->kind == HANDLE_PIPE)
        buffer_clear(&from->content);
    return flows;
}

static void remember_copy(struct system *system, struct handle *to, const struct flow_list *flows)
{
    for (size_t index = 0; index < flows->count && to->content.size < COPIED_NAMES_LIMIT; index++) {
        buffer_add(&to->content, flows->items[index].source);
        buffer_add_byte(&to->content, '\0');
        to->copied_at = system->log.at;
    }
}

void traffic_take_copy(struct system *system, struct live_process *process,
                       const struct event *event)
{
    struct handle *from = paths_handle(system, process, event->system.descriptor);

    if (from && from->kind == HANDLE_FILE)
        files_note_use(system, process, from, event, false);

    struct flow_list flows = from ? copied_from(system, process, from) : (struct flow_list){0};
    struct handle *to = paths_handle(system, process, event->system.result);
    struct event sending = {EVENT_BYTES, event->at, event->when, .bytes = {.written = true}};
    struct pending_step *held = NULL;

    if (to && to->socket && !to->socket->accepted)
        held = network_send(system, process, to->socket, &sending, BYTES(""));
    else if (to && to->kind == HANDLE_FILE)
        held = files_note_use(system, process, to, event, true);

    if (held)
        pending_add_flows(&system->pending, held, &flows);
    else if (to && (to->socket || to->streams & (STREAM_OUTPUT | STREAM_ERROR)))
        add_carrier(system, process, to, event, &flows, false);
    else if (to)
        remember_copy(system, to, &flows);

    if (to)
        streams_take_unseen(system, to, (size_t)event->system.number);
    free(flows.items);
}

void traffic_take_map(struct system *system, struct live_process *process,
                      const struct event *event)
{
    struct handle *handle = paths_handle(system, process, event->system.descriptor);

    /* A shared map of a file that is open for writing can be made writable later, unseen. */
    if (handle && handle->kind == HANDLE_FILE &&
        (event->system.flags | handle->flags) & SYSTEM_WRITES)
        files_note_use(system, process, handle, event, true);
}

/* Messages */

void traffic_mark_message(struct system *system, struct step *step, const struct event *event)
{
    const struct wire *message = event->message.value;

    if (flows_is_empty(system->flows))
        return;

    const struct flow_list *found = flows_begin_search(system->flows, event->at);
    struct arena arena = {0};

    for (const struct wire *value = message; value < message + message->extent; value++) {
        if (value->type == WIRE_STRING && value->size >= FLOW_SHORTEST + 2) {
            flows_search(system->flows, wire_text(value, &arena));
            arena_reset(&arena);
        }
    }

    pending_spell_flows(&system->pending, step, found);
    arena_free(&arena);
}
