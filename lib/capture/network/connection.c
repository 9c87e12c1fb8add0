#include "capture/network/connection.h"

#if HAS_STAND_IN
#include <microhttpd.h>
#include <openssl/err.h>
#include <sys/socket.h>

#include "base/ascii.h"
#include "base/moment.h"
#include "capture/network/authority.h"
#include "redact/looks.h"

enum {
    TLS_HANDSHAKE_RECORD = 0x16,
    LONGEST_METHOD = 24,
};

/* In seconds. */
static const double idle_limit = 300;
static const double refusal_time = 0.5;
static const double greeting_wait = 1; /* at a port where the protocol may not be HTTP */

struct connection_state {
    struct client_connection *connection;
    struct relay_end client;
    double began;
    size_t earlier_requests; /* to that host, over HTTPS */

    /* The start of what has come since all was last understood. */
    struct buffer first_bytes;
};

static struct patience patience_of(const struct connection_state *state, double seconds)
{
    return (struct patience){seconds, &state->connection->setting->is_stopping};
}

static void note_unopened(struct connection_state *state, enum unopened_reason reason)
{
    archive_add_unopened(state->connection->setting->archive, &state->connection->ends, reason,
                         buffer_bytes(&state->first_bytes));
}

static void count_piece(void *owner, struct bytes piece)
{
    struct connection_state *state = owner;
    struct buffer *first = &state->first_bytes;

    if (state->connection->received <= state->connection->understood)
        buffer_clear(first);

    buffer_add(first, bytes_head(piece, FIRST_BYTES_READ - first->size));
    state->connection->received += piece.size;
}

/*
 * Replaces the first bytes. A client may open a connection to a web port long before it
 * needs it.
 */
static ssize_t peek(struct connection_state *state)
{
    bool is_web = addresses_is_usual_port(state->connection->ends.port);

    buffer_clear(&state->first_bytes);

    ssize_t size =
        relay_peek(&state->client, buffer_reserve(&state->first_bytes, FIRST_BYTES_READ),
                   FIRST_BYTES_READ, patience_of(state, is_web ? idle_limit : greeting_wait));

    state->first_bytes.size = size > 0 ? (size_t)size : 0;
    return size == RELAY_TIMED_OUT && is_web ? RELAY_ENDED : size;
}

/* The parser would wait for the end of a line that other protocols never send. */
static bool may_be_http(struct bytes first)
{
    struct bytes method = looks_take_word(first, "");
    struct bytes rest = bytes_from(first, method.size);

    return method.size && method.size <= LONGEST_METHOD && is_letter(*method.data) &&
           (rest.size <= 1 || bytes_starts(rest, " /") || bytes_starts(rest, " http") ||
            bytes_is(method, "CONNECT") || bytes_is(method, "OPTIONS"));
}

static void serve_http(struct connection_state *state)
{
    struct client_connection *connection = state->connection;
    struct relay_end parser = {-1};
    struct MHD_Daemon *daemon = NULL;
    int pair[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, pair) == 0) {
        parser.socket = pair[0];
        daemon = requests_start(connection, pair[1]);
    }

    if (daemon) {
        relay_run(&state->client, &parser, patience_of(state, idle_limit), count_piece, state);
        MHD_stop_daemon(daemon);
    }
    relay_end_free(&parser);

    /* Old clients send an empty line after a body. */
    if (!daemon)
        note_unopened(state, UNOPENED_CONNECTIONS);
    else if (connection->received > connection->understood + strlen("\r\n"))
        note_unopened(state, UNOPENED_PROTOCOL);
}

static void serve_other(struct connection_state *state, enum unopened_reason reason)
{
#ifdef HAVE_LIBCURL
    struct client_connection *connection = state->connection;
    struct relay_end host = {-1};

    connection->ends.is_passed_on =
        connection->allowed && real_host_connect(&host, connection, state->client.tls);
    if (connection->ends.is_passed_on)
        relay_run(&state->client, &host, patience_of(state, idle_limit), count_piece, state);
    relay_end_free(&host);
#endif
    note_unopened(state, reason);
}

static bool has_alert(void)
{
    unsigned long cause = ERR_peek_last_error();

    return ERR_GET_LIB(cause) == ERR_LIB_SSL && ERR_GET_REASON(cause) > SSL_AD_REASON_OFFSET;
}

/*
 * Node and others check a certificate after the handshake, and hang up at once. A spare connection
 * ends with no request too, but it is kept for a while, or its request went over another.
 */
static void note_hang_up(struct connection_state *state)
{
    size_t requests = state->connection->ends.host->https_requests;
    bool is_spare = requests > state->earlier_requests ||
                    (requests && moment_steady() - state->began > refusal_time);

    if (has_alert())
        note_unopened(state, UNOPENED_CERTIFICATE);
    else if (!is_spare)
        note_unopened(state, UNOPENED_HANDSHAKE);
}

/* As peek, for what is inside. */
static ssize_t open_tls(struct connection_state *state)
{
    struct client_connection *connection = state->connection;
    struct buffer hello = {0};

    buffer_set(&hello, buffer_bytes(&state->first_bytes));
    connection->is_tls = true;
    state->client.tls = authority_begin_session(connection->setting->network->authority,
                                                connection->socket, connection->ends.host->name);

    bool is_open = relay_shake_hands(&state->client, patience_of(state, idle_limit));
    ssize_t size = is_open ? peek(state) : RELAY_ENDED;

    if (size == RELAY_ENDED) {
        buffer_set(&state->first_bytes, buffer_bytes(&hello));
        note_hang_up(state);
    }
    buffer_free(&hello);
    return size;
}

void connection_serve(struct client_connection *connection)
{
    struct served_host *host = connection->ends.host;
    struct connection_state state = {
        connection, {connection->socket}, moment_steady(), host->https_requests};

    if (!host->is_shared)
        connection->allowed =
            network_allowed(connection->setting->network, host->name, connection->ends.port);

    ssize_t size = peek(&state);

    if (size > 0 && *state.first_bytes.data == TLS_HANDSHAKE_RECORD)
        size = open_tls(&state);

    struct bytes first = {buffer_string(&state.first_bytes), state.first_bytes.size};

    if (size == RELAY_TIMED_OUT)
        serve_other(&state, UNOPENED_SILENT);
    else if (connection->allowed && strcasestr(first.data, "\r\nUpgrade: websocket"))
        serve_other(&state, UNOPENED_UPGRADE);
    else if (size > 0 && may_be_http(first))
        serve_http(&state);
    else if (size > 0)
        serve_other(&state, bytes_starts(first, "PRI * ") ? UNOPENED_HTTP2 : UNOPENED_PROTOCOL);

    SSL_free(state.client.tls);
    buffer_free(&state.first_bytes);
}

#endif
