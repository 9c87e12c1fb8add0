#include "assemble/system/connection.h"

#include "assemble/system/packet.h"
#include "assemble/system/state.h"

enum {
    HOST_LIMIT = 1024,
    OPENING_WRITES = 3, /* SOCKS names its target after a greeting and a password */
    TLS_CONTROL_SIZE = 64,
};

static struct bytes endpoint(struct system *system, struct bytes host, uint16_t port)
{
    bool bracketed = bytes_contains(host, ":");

    buffer_set(&system->text, bracketed ? BYTES("[") : BYTES(""));
    host_add(&system->text, bytes_head(host, HOST_LIMIT));
    buffer_printf(&system->text, "%s:%u", bracketed ? "]" : "", port);

    return arena_copy(&system->arena, buffer_bytes(&system->text));
}

struct bytes address_target(struct system *system, struct process *process, struct address address)
{
    if (address.family == ADDRESS_INTERNET)
        return endpoint(system, address_plain(address.host), address.port);

    struct bytes path = bytes_head(address.host, HOST_LIMIT);

    if (path.size && !bytes_starts(path, "@"))
        path = paths_resolve(system, process, &(struct system_path){.name = path}, true).target;

    return arena_printf(&system->arena, "unix:%.*s", BYTES_PRINTF(path));
}

bool address_has_target(struct address address)
{
    return (address.family == ADDRESS_INTERNET || address.family == ADDRESS_UNIX) &&
           address.host.size;
}

bool connection_is_to_resolver(const struct system *system, const struct socket *socket)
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

void connection_add(struct system *system, struct socket *socket)
{
    set_held(system, socket, false);
    socket->mark = socket->connection.effect.actor->occasion.mark;

    docket_add(&system->docket, &socket->connection.effect);
}

/* The C library connects UDP sockets only to learn its own address, and sends nothing. */
static bool is_worth_adding(const struct system *system, const struct socket *socket)
{
    struct bytes peer = buffer_bytes(&socket->peer);

    if (socket->connection.effect.result != RESULT_FAILED)
        return socket->datagram ? socket->family == ADDRESS_UNIX
                                : !connection_is_to_resolver(system, socket);

    return !socket->datagram || socket->family == ADDRESS_UNIX ||
           !(address_is_loopback(peer) || hosts_name_of(&system->hosts, peer));
}

void connection_settle(struct system *system, struct socket *socket)
{
    if (socket->is_held && is_worth_adding(system, socket))
        connection_add(system, socket);

    set_held(system, socket, false);
}

void connection_drop(struct system *system, struct socket *socket)
{
    set_held(system, socket, false);
}

void connections_settle(struct system *system)
{
    while (system->connecting.oldest)
        connection_settle(system, system->connecting.oldest->value);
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

void connection_begin(struct system *system, struct process *process, struct socket *socket,
                      const struct event *event, struct address address)
{
    struct effect effect = effect_begin(process_actor(system, process), event, OP_CONNECT);

    connection_settle(system, socket);
    effect.target = address_target(system, process, address);
    if (address.family == ADDRESS_INTERNET)
        effect.texts[EFFECT_PROTOCOL] = socket->datagram ? BYTES("udp") : BYTES("tcp");

    effect_postpone(&socket->connection, &effect);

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

void connection_set_result(struct socket *socket, bool failed, struct bytes error)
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

bool connection_is_to(const struct socket *socket, struct address address)
{
    return socket->connection.effect.actor && socket->peer_port == address.port &&
           bytes_equal(buffer_bytes(&socket->peer), address_plain(address.host));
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
    const struct postponed *connection = &socket->connection;
    struct effect effect = effect_begin(process_actor(system, process), event, OP_CONNECT);
    struct bytes proxy =
        socket->is_proxied ? connection->effect.texts[EFFECT_PROXY] : connection->effect.target;

    if (socket->is_held)
        connection_add(system, socket);

    effect.target = target;
    effect.result = RESULT_UNKNOWN;
    effect.texts[EFFECT_PROXY] = arena_copy(&system->arena, proxy);
    effect.texts[EFFECT_PROTOCOL] = BYTES("tcp");

    effect_postpone(&socket->connection, &effect);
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

struct entry *connection_send(struct system *system, struct process *process, struct socket *socket,
                              const struct event *event, struct bytes data)
{
    if (!event->bytes.failed || event->bytes.error.size)
        connection_set_result(socket, event->bytes.failed, event->bytes.error);
    if (!socket->datagram && (socket->writes < OPENING_WRITES || socket->is_proxied))
        read_opening(system, process, socket, event, data);
    socket->writes += socket->writes < OPENING_WRITES;
    if (socket->datagram)
        socket->connection.effect.marks |= MARK_SENT;

    if (socket->is_held)
        connection_add(system, socket);

    return use_again(system, process, socket, event, data);
}
