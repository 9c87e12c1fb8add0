#include "assemble/system/network.h"

#include "assemble/system/packet.h"
#include "assemble/system/state.h"
#include "base/memory.h"

enum {
    DNS_PORT = 53,
    DNS_REPLY_LIMIT = 4096,
    HOST_LIMIT = 1024,
    OPENING_WRITES = 3, /* SOCKS names its target after a greeting and a password */
    TLS_CONTROL_SIZE = 64,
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

static struct bytes endpoint(struct system *system, struct bytes host, uint16_t port)
{
    bool bracketed = bytes_contains(host, ":");

    buffer_set(&system->text, bracketed ? BYTES("[") : BYTES(""));
    host_add(&system->text, bytes_head(host, HOST_LIMIT));
    buffer_printf(&system->text, "%s:%u", bracketed ? "]" : "", port);

    return arena_copy(&system->arena, buffer_bytes(&system->text));
}

static struct bytes target_of(struct system *system, struct process *process, struct address address)
{
    if (address.family == ADDRESS_INTERNET)
        return endpoint(system, address_plain(address.host), address.port);

    struct bytes path = bytes_head(address.host, HOST_LIMIT);

    if (path.size && !bytes_starts(path, "@"))
        path = paths_resolve(system, process, &(struct system_path){.name = path}, true).target;

    return arena_printf(&system->arena, "unix:%.*s", BYTES_PRINTF(path));
}

static bool has_target(struct address address)
{
    return (address.family == ADDRESS_INTERNET || address.family == ADDRESS_UNIX) &&
           address.host.size;
}

static bool is_resolver(const struct system *system, const struct socket *socket)
{
    return socket->family == ADDRESS_INTERNET && socket->peer_port == DNS_PORT &&
           hosts_is_resolver(&system->hosts, buffer_bytes(&socket->peer));
}

static void set_held(struct system *system, struct socket *socket, bool held)
{
    if (held)
        table_put(&system->connecting, TABLE_KEY(socket))->value = socket;
    else if (socket->is_held)
        table_remove(&system->connecting, table_find(&system->connecting, TABLE_KEY(socket)));

    socket->is_held = held;
}

static struct entry *add_connection(struct system *system, struct socket *socket)
{
    set_held(system, socket, false);
    socket->mark = socket->connection.effect.actor->occasion.mark;

    return docket_add(&system->docket, &socket->connection.effect);
}

/* The C library connects datagram sockets only to learn its own address, and sends nothing. */
static bool is_worth_adding(const struct system *system, const struct socket *socket)
{
    struct bytes peer = buffer_bytes(&socket->peer);

    if (socket->connection.effect.result != RESULT_FAILED)
        return socket->datagram ? !system->sight.has_writes && socket->peer_port != DNS_PORT &&
                                      socket->family == ADDRESS_UNIX
                                : !is_resolver(system, socket);

    return !socket->datagram || socket->family == ADDRESS_UNIX ||
           !(address_is_loopback(peer) || hosts_name_of(&system->hosts, peer));
}

static void settle(struct system *system, struct socket *socket)
{
    if (socket->is_held && is_worth_adding(system, socket))
        add_connection(system, socket);

    set_held(system, socket, false);
}

void network_settle(struct system *system)
{
    while (system->connecting.oldest)
        settle(system, system->connecting.oldest->value);
}

static void empty_socket(struct system *system, struct socket *socket)
{
    settle(system, socket);
    buffer_free(&socket->peer);
    buffer_free(&socket->local);
    arena_free(&socket->connection.arena);
}

void network_close(struct system *system, struct socket *socket)
{
    empty_socket(system, socket);
    free(socket);
}

static void name_connection(struct system *system, struct socket *socket, struct bytes name,
                            const char *named_by)
{
    struct effect *effect = &socket->connection.effect;
    struct arena *arena = &socket->connection.arena;

    effect->target = arena_copy(arena, endpoint(system, name, socket->peer_port));
    effect->texts[EFFECT_ADDRESS] = arena_copy(arena, buffer_bytes(&socket->peer));
    effect->texts[EFFECT_NAMED_BY] = bytes_of(named_by);
}

static void begin_connection(struct system *system, struct process *process, struct socket *socket,
                             const struct event *event, struct address address)
{
    struct postponed *connection = &socket->connection;
    struct effect effect = effect_begin(process_actor(system, process), event, OP_CONNECT);

    settle(system, socket);
    effect.target = target_of(system, process, address);
    if (address.family == ADDRESS_INTERNET)
        effect.texts[EFFECT_PROTOCOL] = socket->datagram ? BYTES("udp") : BYTES("tcp");

    arena_reset(&connection->arena);
    connection->effect = effect;
    connection->effect.actor = actor_keep(effect.actor, &connection->arena);
    effect_keep(&connection->effect, &connection->arena);

    socket->family = address.family;
    socket->peer_port = address.port;
    socket->writes = 0;
    socket->mark = 0;
    socket->is_proxied = false;
    buffer_set(&socket->peer,
               arena_copy(&system->arena, bytes_head(address_plain(address.host), HOST_LIMIT)));
    set_held(system, socket, true);

    const struct host_name *known = hosts_name_of(&system->hosts, buffer_bytes(&socket->peer));

    if (known && address.port != DNS_PORT)
        name_connection(system, socket, buffer_bytes(&known->name), known->named_by);
}

static void set_result(struct socket *socket, bool failed, struct bytes error)
{
    struct effect *effect = &socket->connection.effect;
    bool undecided = bytes_is(error, "EINPROGRESS") || bytes_is(error, "EALREADY") ||
                     bytes_is(error, "EAGAIN") || bytes_is(error, "EINTR");

    if (!socket->is_held)
        return;

    failed = failed && !bytes_is(error, "EISCONN");
    effect->result = undecided ? RESULT_UNKNOWN : failed ? RESULT_FAILED : RESULT_OK;
    effect->texts[EFFECT_ERRNO] = effect->result == RESULT_FAILED
                                      ? arena_copy(&socket->connection.arena, bytes_head(error, 32))
                                      : BYTES_ABSENT;
}

static bool is_peer(const struct socket *socket, struct address address)
{
    return socket->connection.effect.actor && socket->peer_port == address.port &&
           bytes_equal(buffer_bytes(&socket->peer), address_plain(address.host));
}

static void take_connect(struct system *system, struct process *process, struct socket *socket,
                         const struct event *event)
{
    const struct system_event *connect = &event->system;

    if (!has_target(connect->address))
        return;

    /* Some programs ask again until the connection is made. */
    if (socket->datagram || !is_peer(socket, connect->address) ||
        socket->connection.effect.result != RESULT_UNKNOWN)
        begin_connection(system, process, socket, event, connect->address);

    if (!(connect->flags & SYSTEM_NO_RESULT))
        set_result(socket, connect->failed, connect->error);
    if (socket->connection.effect.result == RESULT_FAILED)
        settle(system, socket);
}

static void add_listener(struct system *system, struct process *process,
                         const struct socket *socket, const struct event *event)
{
    struct effect effect = effect_begin(process_actor(system, process), event, OP_LISTEN);

    /* A socket that listens without being bound is given some port on every address. */
    effect.target = socket->local.size ? buffer_bytes(&socket->local) : BYTES("0.0.0.0:0");
    if (socket->family != ADDRESS_UNIX)
        effect.texts[EFFECT_PROTOCOL] = socket->datagram ? BYTES("udp") : BYTES("tcp");

    docket_add(&system->docket, &effect);
}

static void take_bind(struct system *system, struct process *process, struct socket *socket,
                      const struct event *event)
{
    const struct system_event *bind = &event->system;

    if (has_target(bind->address)) {
        socket->family = bind->address.family;
        buffer_set(&socket->local, target_of(system, process, bind->address));
    } else if (bind->action == SYSTEM_BIND) {
        return;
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
            set_result(socket, call->failed, call->error);
    } else if (call->action != SYSTEM_CONNECT) {
        take_bind(system, process, socket, event);
    } else {
        take_connect(system, process, socket, event);

        /* No bytes will follow to say more. */
        if (!call->descriptor.known && socket->is_held)
            add_connection(system, socket);
    }
}

void network_take(struct system *system, struct process *process, const struct event *event)
{
    const struct system_event *call = &event->system;

    if (call->action == SYSTEM_SOCKET) {
        handle_install(system, process, call->result,
                       socket_new(call->address.family, call->flags & SYSTEM_DATAGRAM),
                       call->flags & SYSTEM_CLOSE_ON_EXEC);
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

/* A Host header or a TLS name is only the server's claim, so an answer from DNS outranks it. */
static void take_claim(struct system *system, struct socket *socket, struct bytes data)
{
    struct bytes peer = buffer_bytes(&socket->peer);
    const struct host_name *known = hosts_name_of(&system->hosts, peer);
    struct bytes tls = packet_tls_name(data);
    struct bytes claim = tls.size ? tls : packet_http_host(data);

    if (!claim.size || address_is_numeric(claim))
        return;

    if (known && hosts_has_pair(&system->hosts, peer, claim))
        name_connection(system, socket, claim, known->named_by);
    else if (!known && !address_is_loopback(peer))
        name_connection(system, socket, claim, tls.size ? "tls" : "http");
    else if (known)
        socket->connection.effect.texts[EFFECT_CLAIMED] =
            arena_copy(&socket->connection.arena, claim);
}

/* The proxy is one connection, and the host that it is asked for is another. */
static void take_proxy_request(struct system *system, struct process *process,
                               struct socket *socket, const struct event *event,
                               struct bytes target)
{
    struct postponed *connection = &socket->connection;
    struct effect effect = effect_begin(process_actor(system, process), event, OP_CONNECT);
    struct bytes proxy = socket->is_proxied ? connection->effect.texts[EFFECT_PROXY]
                                            : connection->effect.target;

    if (socket->is_held)
        add_connection(system, socket);

    effect.target = target;
    effect.result = RESULT_UNKNOWN;
    effect.texts[EFFECT_PROXY] = arena_copy(&system->arena, proxy);
    effect.texts[EFFECT_PROTOCOL] = BYTES("tcp");

    arena_reset(&connection->arena);
    connection->effect = effect;
    connection->effect.actor = actor_keep(effect.actor, &connection->arena);
    effect_keep(&connection->effect, &connection->arena);
    socket->is_proxied = true;
    set_held(system, socket, true);
}

static void read_opening(struct system *system, struct process *process, struct socket *socket,
                         const struct event *event, struct bytes data)
{
    uint16_t port;
    struct bytes host = packet_proxy_target(data, &port);

    if (host.size)
        take_proxy_request(system, process, socket, event, endpoint(system, host, port));
    else if (socket->is_held && socket->family == ADDRESS_INTERNET)
        take_claim(system, socket, data);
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

    return is_resolver(system, socket);
}

/* Closing a TLS session, or keeping it alive, is not a new use of it. */
static bool is_housekeeping(const struct actor *actor, struct bytes data)
{
    return actor->occasion.attribution.phase != PHASE_CALL && data.size <= TLS_CONTROL_SIZE &&
           (bytes_starts(data, "\27\3") || bytes_starts(data, "\25\3"));
}

static struct entry *use_again(struct system *system, struct process *process,
                               struct socket *socket, const struct event *event, struct bytes data)
{
    struct effect effect = socket->connection.effect;

    effect.actor = process_actor(system, process);
    if (effect.actor->occasion.mark == socket->mark)
        return docket_ensure(&system->docket, &effect);
    if (is_housekeeping(effect.actor, data))
        return NULL;

    effect.at = event->at;
    effect.when = event->when;
    effect.marks |= socket->mark ? MARK_REUSED : 0;
    socket->mark = effect.actor->occasion.mark;

    return docket_add(&system->docket, &effect);
}

struct entry *network_send(struct system *system, struct process *process, struct socket *socket,
                           const struct event *event, struct bytes data)
{
    struct address peer = event->bytes.peer;
    struct entry *lookup = NULL;

    if (!has_target(peer) && !socket->connection.effect.actor)
        peer = (struct address){socket->family, socket->peer_port,
                                arena_copy(&system->arena, buffer_bytes(&socket->peer))};
    if (has_target(peer) && !is_peer(socket, peer))
        begin_connection(system, process, socket, event, peer);
    if (!socket->connection.effect.actor)
        return NULL;

    if (take_query(system, process, socket, event, data, &lookup)) {
        set_held(system, socket, false);
        return lookup;
    }

    if (!event->bytes.failed || event->bytes.error.size)
        set_result(socket, event->bytes.failed, event->bytes.error);
    if (!socket->datagram && (socket->writes < OPENING_WRITES || socket->is_proxied))
        read_opening(system, process, socket, event, data);
    socket->writes += socket->writes < OPENING_WRITES;

    if (socket->is_held)
        add_connection(system, socket);

    struct entry *connection = use_again(system, process, socket, event, data);

    return lookup ? lookup : connection;
}

void network_receive(struct system *system, struct socket *socket, const struct bytes_event *bytes)
{
    struct address peer = bytes->peer;

    if (!has_target(peer))
        peer = (struct address){socket->family, socket->peer_port, buffer_bytes(&socket->peer)};

    if (socket->connection.effect.result == RESULT_UNKNOWN && bytes->size)
        set_result(socket, false, BYTES_ABSENT);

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
    bool has_length = !socket->datagram && reply.size > 2 &&
                      (size_t)((uint8_t)reply.data[0] << 8 | (uint8_t)reply.data[1]) <= reply.size - 2;

    hosts_learn_reply(&system->hosts, bytes_from(reply, has_length ? 2 : 0));
}
