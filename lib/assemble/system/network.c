#include "assemble/system/network.h"

#include "assemble/system/packet.h"
#include "assemble/system/state.h"
#include "base/memory.h"

enum {
    DNS_REPLY_LIMIT = 4096,
};

static struct handle *socket_new(enum address_family family, bool datagram)
{
    struct handle *handle = handle_new(HANDLE_SOCKET, BYTES_ABSENT);

    handle->socket = memory_new(sizeof *handle->socket);
    handle->socket->family = family;
    handle->socket->datagram = datagram;

    return handle;
}

struct handle *network_socket_shown(struct bytes shown)
{
    struct handle *handle = socket_new(ADDRESS_NONE, bytes_starts(shown, "UDP"));
    const char *arrow = bytes_find(shown, BYTES("->"));
    int64_t port;

    if (!arrow || bytes_starts(shown, "UNIX") || !bytes_ends(shown, "]"))
        return handle;

    struct bytes rest = bytes_between(arrow + 2, shown.data + shown.size - 1);
    bool bracketed = bytes_skip(&rest, "[");
    struct bytes host = bytes_cut(&rest, bracketed ? ']' : ':');

    bytes_skip(&rest, ":");
    if (bytes_to_integer(rest, &port)) {
        handle->socket->family = ADDRESS_INTERNET;
        handle->socket->peer_port = (uint16_t)port;
        buffer_set(&handle->socket->peer, address_plain(host));
    }

    return handle;
}

void network_close(struct system *system, struct socket *socket)
{
    connection_settle(system, socket);
    buffer_free(&socket->peer);
    buffer_free(&socket->local);
    arena_free(&socket->connection.arena);
    free(socket);
}

/* A UDP client may choose its own port. Once it is connected, it hears only its peer. */
static void withdraw_listener(struct system *system, struct process *process, struct socket *socket)
{
    struct entry *listener = docket_find(&system->docket, process_actor(system, process), OP_LISTEN,
                                         RESULT_OK, buffer_bytes(&socket->local));

    if (listener && bytes_is(listener->effect.texts[EFFECT_PROTOCOL], "udp"))
        listener->count--;
    buffer_clear(&socket->local);
}

static void take_connect(struct system *system, struct process *process, struct socket *socket,
                         const struct event *event)
{
    const struct system_event *connect = &event->system;

    if (!address_has_target(connect->address))
        return;

    if (socket->datagram && socket->local.size && !socket->has_heard && !connect->failed)
        withdraw_listener(system, process, socket);

    /* Some programs ask again until the connection is made. */
    if (socket->datagram || !connection_is_to(socket, connect->address) ||
        socket->connection.effect.result != RESULT_UNKNOWN)
        connection_begin(system, process, socket, event, connect->address);

    if (!(connect->flags & SYSTEM_NO_RESULT))
        connection_set_result(socket, connect->failed, connect->error);
    if (socket->connection.effect.result == RESULT_FAILED)
        connection_settle(system, socket);
}

static void add_listener(struct system *system, struct process *process,
                         const struct socket *socket, const struct event *event)
{
    struct effect effect = effect_begin(process_actor(system, process), event, OP_LISTEN);

    effect.target = buffer_bytes(&socket->local);
    if (socket->family != ADDRESS_UNIX)
        effect.texts[EFFECT_PROTOCOL] = socket->datagram ? BYTES("udp") : BYTES("tcp");

    docket_add(&system->docket, &effect);
}

static void take_bind(struct system *system, struct process *process, struct socket *socket,
                      const struct event *event)
{
    const struct system_event *bind = &event->system;

    if (address_has_target(bind->address)) {
        socket->family = bind->address.family;
        buffer_set(&socket->local, address_target(system, process, bind->address));
    } else if (bind->action == SYSTEM_BIND) {
        return;
    } else if (!socket->local.size) {
        /* A socket that listens without being bound is given some port on every address. */
        buffer_set(&socket->local, BYTES("0.0.0.0:0"));
    }

    /* A client binds too, to choose its address, but leaves the port to the kernel. */
    bool is_chosen = bind->address.port || bind->address.family == ADDRESS_UNIX;

    if (bind->action == SYSTEM_LISTEN || (is_chosen && (bind->failed || socket->datagram)))
        add_listener(system, process, socket, event);
}

static void take_accept(struct system *system, struct process *process,
                        const struct socket *listener, const struct system_event *accept)
{
    struct handle *handle = socket_new(listener->family, false);

    handle->socket->accepted = true;
    buffer_set(&handle->socket->local, buffer_bytes(&listener->local));
    handle_install(system, process, accept->result, handle, accept->flags & SYSTEM_CLOSE_ON_EXEC);
}

static struct entry *add_lookup(struct system *system, struct process *process,
                                const struct event *event, struct bytes name, struct bytes resolver)
{
    struct effect effect = effect_begin(process_actor(system, process), event, OP_LOOKUP);

    /* Some resolvers vary the case of a name, against forged replies. */
    name = arena_copy(&system->arena, name);
    buffer_clear(&system->text);
    host_add(&system->text, name);

    effect.target = buffer_bytes(&system->text);
    effect.texts[EFFECT_RESOLVER] = resolver;

    /* A refusal is the answer to an earlier query, which did go out. */
    if (event->kind == EVENT_BYTES && event->bytes.error.size &&
        !bytes_is(event->bytes.error, "ECONNREFUSED")) {
        effect.result = RESULT_FAILED;
        effect.texts[EFFECT_ERRNO] = event->bytes.error;
    }

    return docket_add(&system->docket, &effect);
}

/* A log without descriptors is taken to have one socket in each process. */
static struct socket *socket_of(struct system *system, struct process *process,
                                const struct system_event *event)
{
    struct descriptor descriptor = event->descriptor;

    if (!descriptor.known)
        descriptor = (struct descriptor){.known = true, .number = INT32_MAX};

    struct handle *handle = handle_find(system, process, descriptor);

    if (handle && handle->socket)
        return handle->socket;

    /* The server's own streams may be sockets, and are asked for their errors. */
    if (descriptor.number < 0 || event->action == SYSTEM_CONNECTED ||
        bytes_is(event->error, "ENOTSOCK") || bytes_is(event->error, "EBADF"))
        return NULL;

    handle = socket_new(event->address.family, event->flags & SYSTEM_DATAGRAM);
    handle_install(system, process, descriptor, handle, false);
    return handle->socket;
}

static void take_on_socket(struct system *system, struct process *process, struct socket *socket,
                           const struct event *event)
{
    const struct system_event *call = &event->system;

    if (call->action == SYSTEM_ACCEPT) {
        take_accept(system, process, socket, call);
        if (call->result.known && socket->family == ADDRESS_INTERNET && !system->streams.speaker &&
            system->options.protocol_elsewhere && !system->options.install)
            streams_note_speaker(system, process);
    } else if (call->action == SYSTEM_CONNECTED) {
        if (socket->connection.effect.result == RESULT_UNKNOWN)
            connection_set_result(socket, call->failed, call->error);
    } else if (call->action != SYSTEM_CONNECT) {
        take_bind(system, process, socket, event);
    } else {
        take_connect(system, process, socket, event);

        /* No bytes will follow to say more. */
        if (!call->descriptor.known && socket->is_held)
            connection_add(system, socket);
    }
}

void network_take(struct system *system, struct process *process, const struct event *event)
{
    const struct system_event *call = &event->system;

    if (call->action == SYSTEM_SOCKET) {
        struct handle *handle = socket_new(call->address.family, call->flags & SYSTEM_DATAGRAM);

        handle->socket->flags = call->flags;
        system->has_netlink |= (call->flags & SYSTEM_NETLINK) != 0;
        handle_install(system, process, call->result, handle, call->flags & SYSTEM_CLOSE_ON_EXEC);
        if (call->address.family == ADDRESS_RAW && process->watched)
            sight_admit(system, BLIND_RAW_SOCKET, BYTES_ABSENT);
        return;
    }

    if (!process->watched)
        return;

    if (call->action == SYSTEM_LOOKUP) {
        if (call->text.size)
            add_lookup(system, process, event, call->text, BYTES_ABSENT);
        return;
    }

    struct socket *socket = socket_of(system, process, call);

    if (socket)
        take_on_socket(system, process, socket, event);
}

/* True if the bytes are a lookup, or may be one, and nothing more. */
static bool take_query(struct system *system, struct process *process, struct socket *socket,
                       const struct event *event, struct bytes data, struct entry **entry)
{
    struct bytes local = socket->family == ADDRESS_UNIX ? packet_local_query(data) : BYTES_ABSENT;
    struct bytes resolver = socket->connection.effect.target;

    if (local.size)
        *entry = add_lookup(system, process, event, local, resolver);
    if (socket->family != ADDRESS_INTERNET || socket->peer_port != DNS_PORT)
        return local.size;

    /* Over TCP, a length comes first, and may be written by itself. */
    if (packet_dns_query(bytes_from(data, socket->datagram ? 0 : 2), &system->text) ||
        (!socket->datagram && packet_dns_query(data, &system->text)))
        *entry = add_lookup(system, process, event, buffer_bytes(&system->text), resolver);
    else if (data.size < event->bytes.size && !event->bytes.failed)
        sight_admit(system, BLIND_SHORT_DNS, BYTES_ABSENT);
    else if (socket->datagram || data.size > 2)
        return false;

    return connection_is_to_resolver(system, socket);
}

struct entry *network_send(struct system *system, struct process *process, struct socket *socket,
                           const struct event *event, struct bytes data)
{
    struct address peer = event->bytes.peer;
    struct entry *lookup = NULL;

    if (!address_has_target(peer) && !socket->connection.effect.actor)
        peer = (struct address){socket->family, socket->peer_port,
                                arena_copy(&system->arena, buffer_bytes(&socket->peer))};
    if (address_has_target(peer) && !connection_is_to(socket, peer))
        connection_begin(system, process, socket, event, peer);
    if (!socket->connection.effect.actor)
        return NULL;

    if (take_query(system, process, socket, event, data, &lookup)) {
        connection_drop(system, socket);
        return lookup;
    }

    struct entry *connection = connection_send(system, process, socket, event, data);

    return lookup ? lookup : connection;
}

void network_receive(struct system *system, struct socket *socket, const struct bytes_event *bytes)
{
    struct address peer = bytes->peer;

    if (!address_has_target(peer))
        peer = (struct address){socket->family, socket->peer_port, buffer_bytes(&socket->peer)};

    socket->has_heard = true;
    if (socket->connection.effect.result == RESULT_UNKNOWN && bytes->size)
        connection_set_result(socket, false, BYTES_ABSENT);

    /* A socket that hears before it speaks, from nowhere that it connected to, was accepted. */
    if (!socket->connection.effect.actor && !socket->datagram && !socket->accepted) {
        socket->accepted = true;
        buffer_clear(&socket->peer);
    }

    if (peer.family != ADDRESS_INTERNET || peer.port != DNS_PORT ||
        !hosts_is_resolver(&system->hosts, address_plain(peer.host)))
        return;

    buffer_clear(&system->data);
    bytes_event_decode(bytes, DNS_REPLY_LIMIT, &system->data);

    struct bytes reply = buffer_bytes(&system->data);
    bool has_length =
        !socket->datagram && reply.size > 2 &&
        (size_t)((uint8_t)reply.data[0] << 8 | (uint8_t)reply.data[1]) <= reply.size - 2;

    hosts_learn_reply(&system->hosts, bytes_from(reply, has_length ? 2 : 0));
}
