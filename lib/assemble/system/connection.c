#include "assemble/system/connection.h"

#include "assemble/system/packet.h"
#include "base/memory.h"
#include "base/url.h"

enum {
    OPENING_WRITES = 3, /* SOCKS names its target after a greeting and a password */
    TLS_CONTROL_SIZE = 64,
};

struct socket *socket_new(struct connections *connections, enum address_family family,
                          bool datagram)
{
    struct socket *socket = memory_new(sizeof *socket);

    socket->connections = connections;
    socket->family = family;
    socket->datagram = datagram;
    return socket;
}

struct socket *socket_shown(struct connections *connections, struct bytes shown)
{
    struct socket *socket = socket_new(connections, ADDRESS_NONE, bytes_starts(shown, "UDP"));
    struct bytes rest = bytes_after(shown, "->");

    if (bytes_starts(shown, "UNIX") || !bytes_ends(rest, "]"))
        return socket;

    struct url peer = url_split_at_authority(bytes_head(rest, rest.size - 1));

    if (url_read_port(peer.port, &socket->peer_port)) {
        socket->family = ADDRESS_INTERNET;
        buffer_set(&socket->peer, address_plain(peer.host));
    }
    return socket;
}

void socket_close(struct socket *socket)
{
    connection_settle(socket);
    buffer_free(&socket->peer);
    buffer_free(&socket->local);
    arena_free(&socket->connection.arena);
    free(socket);
}

bool connection_is_to_resolver(const struct socket *socket)
{
    return socket->family == ADDRESS_INTERNET && socket->peer_port == DNS_PORT &&
           hosts_is_resolver(&socket->connections->hosts, buffer_bytes(&socket->peer));
}

static void hold(struct socket *socket, const struct author *author, const struct effect *effect)
{
    pending_postpone(socket->connections->pending, &socket->connection, author, effect);
    table_put(&socket->connections->held, TABLE_KEY(socket))->value = socket;
    socket->is_held = true;
}

void connection_drop(struct socket *socket)
{
    if (socket->is_held)
        table_forget(&socket->connections->held, TABLE_KEY(socket));
    socket->is_held = false;
}

void connection_add(struct socket *socket)
{
    connection_drop(socket);
    socket->mark = socket->connection.author->occasion.mark;

    pending_add_postponed(socket->connections->pending, &socket->connection);
}

/* The C library connects UDP sockets only to learn its own address, and sends nothing. */
static bool is_worth_adding(const struct socket *socket)
{
    struct bytes peer = buffer_bytes(&socket->peer);

    if (socket->connection.effect.ok != TRUTH_FALSE)
        return socket->datagram ? socket->family == ADDRESS_UNIX
                                : !connection_is_to_resolver(socket);

    return !socket->datagram || socket->family == ADDRESS_UNIX ||
           !(address_is_loopback(peer) || hosts_name_of(&socket->connections->hosts, peer));
}

void connection_settle(struct socket *socket)
{
    if (socket->is_held && is_worth_adding(socket))
        connection_add(socket);

    connection_drop(socket);
}

void connections_settle(struct connections *connections)
{
    while (connections->held.oldest)
        connection_settle(connections->held.oldest->value);
}

void connections_free(struct connections *connections)
{
    table_free(&connections->held, NULL);
    hosts_free(&connections->hosts);
}

static void name_connection(struct socket *socket, struct bytes name, const char *named_by)
{
    struct effect *effect = &socket->connection.effect;
    struct arena *arena = &socket->connection.arena;

    effect->target = host_endpoint(arena, name, socket->peer_port);
    effect->address = arena_copy(arena, buffer_bytes(&socket->peer));
    effect->named_by = bytes_of(named_by);
}

void connection_begin(struct socket *socket, const struct author *author, const struct event *event,
                      struct address address, struct bytes target)
{
    struct effect effect = effect_of_event(event, OP_CONNECT);

    effect.target = target;
    if (address.family == ADDRESS_INTERNET)
        effect.protocol = socket->datagram ? BYTES("udp") : BYTES("tcp");

    connection_settle(socket);
    hold(socket, author, &effect);

    socket->family = address.family;
    socket->peer_port = address.port;
    socket->writes = 0;
    socket->mark = 0;
    socket->is_proxied = false;
    buffer_set(&socket->peer, bytes_head(address_plain(address.host), HOST_SIZE_LIMIT));

    const struct host_name *known =
        hosts_name_of(&socket->connections->hosts, buffer_bytes(&socket->peer));

    if (known && address.port != DNS_PORT)
        name_connection(socket, buffer_bytes(&known->name), known->named_by);
}

void connection_set_result(struct socket *socket, bool failed, struct bytes error)
{
    struct effect *effect = &socket->connection.effect;
    bool undecided = bytes_is(error, "EINPROGRESS") || bytes_is(error, "EALREADY") ||
                     bytes_is(error, "EAGAIN") || bytes_is(error, "EINTR");

    if (!socket->is_held)
        return;

    failed = failed && !bytes_is(error, "EISCONN");
    effect->ok = undecided ? TRUTH_UNSTATED : failed ? TRUTH_FALSE : TRUTH_TRUE;
    effect->error = effect->ok == TRUTH_FALSE
                        ? arena_copy(&socket->connection.arena, bytes_head(error, 32))
                        : BYTES_ABSENT;
}

bool connection_is_to(const struct socket *socket, struct address address)
{
    return socket->connection.author && socket->peer_port == address.port &&
           bytes_equal(buffer_bytes(&socket->peer), address_plain(address.host));
}

/* A Host header or a TLS name is only the server's claim, so an answer from DNS outranks it. */
static void take_claim(struct socket *socket, struct bytes data)
{
    struct bytes peer = buffer_bytes(&socket->peer);
    const struct host_name *known = hosts_name_of(&socket->connections->hosts, peer);
    struct bytes tls = packet_tls_name(data);
    struct bytes claim = tls.size ? tls : packet_http_host(data);

    if (!claim.size || address_is_numeric(claim))
        return;

    if (known && hosts_has_pair(&socket->connections->hosts, peer, claim))
        name_connection(socket, claim, known->named_by);
    else if (!known && !address_is_loopback(peer))
        name_connection(socket, claim, tls.size ? "tls" : "http");
    else if (known)
        socket->connection.effect.claimed = arena_copy(&socket->connection.arena, claim);
}

/* The proxy is one connection, and the host that it is asked for is another. */
static void take_proxy_request(struct socket *socket, const struct author *author,
                               struct bytes host, uint16_t port)
{
    const struct effect *earlier = &socket->connection.effect;
    struct arena *arena = &socket->connections->pending->log->arena;
    struct effect effect = blank_effect;

    effect.op = OP_CONNECT;
    effect.target = host_endpoint(arena, host, port);
    effect.proxy = arena_copy(arena, socket->is_proxied ? earlier->proxy : earlier->target);
    effect.protocol = BYTES("tcp");

    if (socket->is_held)
        connection_add(socket);
    hold(socket, author, &effect);
    socket->is_proxied = true;
}

static void read_opening(struct socket *socket, const struct author *author, struct bytes data)
{
    uint16_t port;
    struct bytes host = packet_proxy_target(data, &port);

    if (host.size)
        take_proxy_request(socket, author, host, port);
    else if (socket->is_held && socket->family == ADDRESS_INTERNET)
        take_claim(socket, data);
}

/* Closing a TLS session, or keeping it alive, is not a new use of it. */
static bool is_housekeeping(const struct author *author, struct bytes data)
{
    return author->occasion.attribution.phase != PHASE_CALL && data.size <= TLS_CONTROL_SIZE &&
           (bytes_starts(data, "\27\3") || bytes_starts(data, "\25\3"));
}

static struct pending_step *use_again(struct socket *socket, const struct author *author,
                                      struct bytes data)
{
    struct pending *pending = socket->connections->pending;
    struct effect effect = socket->connection.effect;

    if (author->occasion.mark == socket->mark)
        return pending_ensure(pending, author, &effect);
    if (is_housekeeping(author, data))
        return NULL;

    effect.reused = socket->mark != 0;
    socket->mark = author->occasion.mark;
    return pending_add(pending, author, &effect);
}

struct pending_step *connection_send(struct socket *socket, const struct author *author,
                                     const struct event *event, struct bytes data)
{
    if (!event->bytes.failed || event->bytes.error.size)
        connection_set_result(socket, event->bytes.failed, event->bytes.error);
    if (!socket->datagram && (socket->writes < OPENING_WRITES || socket->is_proxied))
        read_opening(socket, author, data);
    socket->writes += socket->writes < OPENING_WRITES;
    if (socket->datagram)
        socket->connection.effect.sent = true;

    if (socket->is_held)
        connection_add(socket);

    return use_again(socket, author, data);
}
