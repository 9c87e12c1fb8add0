#include "assemble/system/network.h"

#include "assemble/system/packet.h"
#include "assemble/system/paths.h"
#include "assemble/system/streams.h"

enum {
    DNS_REPLY_LIMIT = 4096,
};

/* Whether the address is of a kind that steps show. */
static bool address_has_target(struct address address)
{
    return (address.family == ADDRESS_INTERNET || address.family == ADDRESS_UNIX) &&
           address.host.size;
}

/* HOST:PORT or unix:PATH. */
static struct bytes address_target(struct system *system, struct live_process *process,
                                   struct address address)
{
    if (address.family == ADDRESS_INTERNET)
        return host_endpoint(&system->log.arena, address_plain(address.host), address.port);

    struct bytes path = bytes_head(address.host, HOST_SIZE_LIMIT);

    if (path.size && !bytes_starts(path, "@"))
        path = paths_resolve(system, process, &(struct system_path){.name = path}, true).target;

    return arena_printf(&system->log.arena, "unix:%.*s", BYTES_PRINTF(path));
}

static void begin_connection(struct system *system, struct live_process *process,
                             struct socket *socket, const struct event *event,
                             struct address address)
{
    struct bytes target = address_target(system, process, address);

    connection_begin(socket, process_author(process), event, address, target);
}

static struct socket *add_socket(struct system *system, struct live_process *process,
                                 struct descriptor descriptor, enum address_family family,
                                 uint32_t flags)
{
    struct socket *socket = socket_new(&system->connections, family, flags & SYSTEM_DATAGRAM);

    socket->flags = flags;
    descriptors_install(process->descriptors, descriptor, handle_new_socket(socket),
                        flags & SYSTEM_CLOSE_ON_EXEC);
    return socket;
}

/* A UDP client may choose its own port. Once it is connected, it hears only its peer. */
static void withdraw_listener(struct system *system, struct live_process *process,
                              struct socket *socket)
{
    struct pending_step *listener =
        pending_find(&system->pending, process_author(process), OP_LISTEN, TRUTH_TRUE,
                     buffer_bytes(&socket->local));

    if (listener && bytes_is(pending_effect(&system->pending, listener).protocol, "udp"))
        listener->count--;
    buffer_clear(&socket->local);
}

static void take_connect(struct system *system, struct live_process *process, struct socket *socket,
                         const struct event *event)
{
    const struct system_event *connect = &event->system;

    if (!address_has_target(connect->address))
        return;

    if (socket->datagram && socket->local.size && !socket->has_heard && !connect->failed)
        withdraw_listener(system, process, socket);

    /* Some programs ask again until the connection is made. */
    if (socket->datagram || !connection_is_to(socket, connect->address) ||
        socket->connection.effect.ok != TRUTH_UNSTATED)
        begin_connection(system, process, socket, event, connect->address);

    if (!(connect->flags & SYSTEM_NO_RESULT))
        connection_set_result(socket, connect->failed, connect->error);
    if (socket->connection.effect.ok == TRUTH_FALSE)
        connection_settle(socket);
}

static void add_listener(struct live_process *process, const struct socket *socket,
                         const struct event *event)
{
    struct effect effect = effect_of_event(event, OP_LISTEN);

    effect.target = buffer_bytes(&socket->local);
    if (socket->family != ADDRESS_UNIX)
        effect.protocol = socket->datagram ? BYTES("udp") : BYTES("tcp");

    process_add_effect(process, &effect);
}

static void take_bind(struct system *system, struct live_process *process, struct socket *socket,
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
        add_listener(process, socket, event);
}

static void take_accept(struct system *system, struct live_process *process,
                        const struct socket *listener, const struct system_event *accept)
{
    struct socket *socket = add_socket(system, process, accept->result, listener->family,
                                       accept->flags & SYSTEM_CLOSE_ON_EXEC);

    socket->accepted = true;
    buffer_set(&socket->local, buffer_bytes(&listener->local));
}

static struct pending_step *add_lookup(struct system *system, struct live_process *process,
                                       const struct event *event, struct bytes name,
                                       struct bytes resolver)
{
    struct effect effect = effect_of_event(event, OP_LOOKUP);

    /* Some resolvers vary the case of a name, against forged replies. */
    name = arena_copy(&system->log.arena, name);
    buffer_clear(&system->text);
    buffer_add_lower_case(&system->text, name);

    effect.target = buffer_bytes(&system->text);
    effect.resolver = resolver;

    /* A refusal is the answer to an earlier query, which did go out. */
    if (event->kind == EVENT_BYTES && event->bytes.error.size &&
        !bytes_is(event->bytes.error, "ECONNREFUSED")) {
        effect.ok = TRUTH_FALSE;
        effect.error = event->bytes.error;
    }

    return process_add_effect(process, &effect);
}

/* A log without descriptors is taken to have one socket in each process. */
static struct socket *socket_of(struct system *system, struct live_process *process,
                                const struct system_event *event)
{
    struct descriptor descriptor = event->descriptor;

    if (!descriptor.known)
        descriptor = (struct descriptor){.known = true, .number = INT32_MAX};

    struct handle *handle = paths_handle(system, process, descriptor);

    if (handle && handle->socket)
        return handle->socket;

    /* The server's own streams may be sockets, and are asked for their errors. */
    if (descriptor.number < 0 || event->action == SYSTEM_CONNECTED ||
        bytes_is(event->error, "ENOTSOCK") || bytes_is(event->error, "EBADF"))
        return NULL;

    return add_socket(system, process, descriptor, event->address.family,
                      event->flags & SYSTEM_DATAGRAM);
}

static void take_on_socket(struct system *system, struct live_process *process,
                           struct socket *socket, const struct event *event)
{
    const struct system_event *call = &event->system;

    if (call->action == SYSTEM_ACCEPT) {
        take_accept(system, process, socket, call);
        if (call->result.known && socket->family == ADDRESS_INTERNET && !system->family.speaker &&
            system->log.options.protocol_elsewhere && !system->log.options.install)
            streams_note_speaker(system, process);
    } else if (call->action == SYSTEM_CONNECTED) {
        if (socket->connection.effect.ok == TRUTH_UNSTATED)
            connection_set_result(socket, call->failed, call->error);
    } else if (call->action != SYSTEM_CONNECT) {
        take_bind(system, process, socket, event);
    } else {
        take_connect(system, process, socket, event);

        /* No bytes will follow to say more. */
        if (!call->descriptor.known && socket->is_held)
            connection_add(socket);
    }
}

void network_take(struct system *system, struct live_process *process, const struct event *event)
{
    const struct system_event *call = &event->system;

    if (call->action == SYSTEM_SOCKET) {
        add_socket(system, process, call->result, call->address.family, call->flags);
        if (call->address.family == ADDRESS_RAW && process->watched)
            system_log_admit(&system->log, BLIND_RAW_SOCKET, BYTES_ABSENT);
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
static bool take_query(struct system *system, struct live_process *process, struct socket *socket,
                       const struct event *event, struct bytes data, struct pending_step **held)
{
    struct bytes local = socket->family == ADDRESS_UNIX ? packet_local_query(data) : BYTES_ABSENT;
    struct bytes resolver = socket->connection.effect.target;

    if (local.size)
        *held = add_lookup(system, process, event, local, resolver);
    if (socket->family != ADDRESS_INTERNET || socket->peer_port != DNS_PORT)
        return local.size;

    /* Over TCP, a length comes first, and may be written by itself. */
    if (packet_dns_query(bytes_from(data, socket->datagram ? 0 : 2), &system->text) ||
        (!socket->datagram && packet_dns_query(data, &system->text)))
        *held = add_lookup(system, process, event, buffer_bytes(&system->text), resolver);
    else if (data.size < event->bytes.size && !event->bytes.failed)
        system_log_admit(&system->log, BLIND_SHORT_DNS, BYTES_ABSENT);
    else if (socket->datagram || data.size > 2)
        return false;

    return connection_is_to_resolver(socket);
}

struct pending_step *network_send(struct system *system, struct live_process *process,
                                  struct socket *socket, const struct event *event,
                                  struct bytes data)
{
    struct address peer = event->bytes.peer;
    struct pending_step *lookup = NULL;

    if (!address_has_target(peer) && !socket->connection.author)
        peer = (struct address){socket->family, socket->peer_port,
                                arena_copy(&system->log.arena, buffer_bytes(&socket->peer))};
    if (address_has_target(peer) && !connection_is_to(socket, peer))
        begin_connection(system, process, socket, event, peer);
    if (!socket->connection.author)
        return NULL;

    if (take_query(system, process, socket, event, data, &lookup)) {
        connection_drop(socket);
        return lookup;
    }

    struct pending_step *connection = connection_send(socket, process_author(process), event, data);

    return lookup ? lookup : connection;
}

void network_receive(struct system *system, struct socket *socket, const struct bytes_event *bytes)
{
    struct address peer = bytes->peer;

    if (!address_has_target(peer))
        peer = (struct address){socket->family, socket->peer_port, buffer_bytes(&socket->peer)};

    socket->has_heard = true;
    if (socket->connection.effect.ok == TRUTH_UNSTATED && bytes->size)
        connection_set_result(socket, false, BYTES_ABSENT);

    /* A socket that hears before it speaks, from nowhere that it connected to, was accepted. */
    if (!socket->connection.author && !socket->datagram && !socket->accepted) {
        socket->accepted = true;
        buffer_clear(&socket->peer);
    }

    if (peer.family != ADDRESS_INTERNET || peer.port != DNS_PORT ||
        !hosts_is_resolver(&system->connections.hosts, address_plain(peer.host)))
        return;

    struct bytes reply = system_decode(system, bytes, DNS_REPLY_LIMIT);
    bool has_length =
        !socket->datagram && reply.size > 2 &&
        (size_t)((uint8_t)reply.data[0] << 8 | (uint8_t)reply.data[1]) <= reply.size - 2;

    hosts_learn_reply(&system->connections.hosts, bytes_from(reply, has_length ? 2 : 0));
}
