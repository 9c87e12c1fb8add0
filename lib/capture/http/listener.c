#include "capture/http/listener.h"

#include "base/url.h"
#include "json/tree.h"

#ifdef HAVE_LIBMICROHTTPD
#include <netinet/in.h>

#include "base/memory.h"
#include "capture/http/headers.h"

struct MHD_Response *listener_response(const char *media_type, struct bytes body)
{
    struct MHD_Response *response = memory_require(
        MHD_create_response_from_buffer(body.size, (void *)body.data, MHD_RESPMEM_MUST_COPY));

    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, media_type);
    return response;
}

struct MHD_Response *listener_json(const json_t *value)
{
    struct buffer text = {0};

    if (value)
        tree_write(&text, value, 0);

    struct MHD_Response *response = listener_response("application/json", buffer_bytes(&text));

    buffer_free(&text);
    return response;
}

enum MHD_Result listener_send(struct exchange *exchange, unsigned status,
                              struct MHD_Response *response)
{
    enum MHD_Result result = MHD_queue_response(exchange->connection, status, response);

    MHD_destroy_response(response);
    return result;
}

enum MHD_Result listener_refuse(struct exchange *exchange, unsigned status, const char *reason)
{
    return listener_send(exchange, status, listener_response("text/plain", bytes_of(reason)));
}

static void *begin_exchange(void *unused, const char *target, struct MHD_Connection *connection)
{
    struct exchange *exchange = memory_new(sizeof *exchange);

    (void)unused;
    exchange->connection = connection;
    exchange->target = arena_copy(&exchange->arena, bytes_of(target)).data;
    return exchange;
}

static void end_exchange(void *unused, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode why)
{
    struct exchange *exchange = *state;

    (void)unused;
    (void)connection;
    (void)why;
    if (!exchange)
        return;

    free(exchange->headers.items);
    buffer_free(&exchange->body);
    arena_free(&exchange->arena);
    free(exchange);
}

static enum MHD_Result keep_header(void *state, enum MHD_ValueKind kind, const char *name,
                                   const char *value)
{
    struct exchange *exchange = state;

    (void)kind;
    words_add(&exchange->headers,
              arena_printf(&exchange->arena, "%s: %s", name, value ? value : "").data);
    return MHD_YES;
}

static bool is_local(struct bytes address)
{
    struct url url = url_split(address);

    return url_is_web(&url) && url_is_loopback(&url);
}

static bool is_from_elsewhere(struct exchange *exchange)
{
    struct bytes origin = headers_find(&exchange->headers, "Origin");
    struct bytes host = headers_find(&exchange->headers, "Host");

    return (origin.data && !is_local(origin)) ||
           !is_local(arena_printf(&exchange->arena, "http://%.*s", BYTES_PRINTF(host)));
}

/* Called once for the headers, once for each piece of the body, and once more at its end. */
static enum MHD_Result take_piece(void *owner, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *piece,
                                  size_t *size, void **state)
{
    const struct listener *listener = owner;
    struct exchange *exchange = *state;

    (void)path;
    (void)version;
    if (!exchange->method) {
        exchange->method = method;
        MHD_get_connection_values(connection, MHD_HEADER_KIND, keep_header, exchange);
        return MHD_YES;
    }

    if (*size) {
        buffer_add(&exchange->body, (struct bytes){piece, *size});
        *size = 0;
        return exchange->body.size <= WIRE_SIZE_LIMIT ? MHD_YES : MHD_NO;
    }

    if (is_from_elsewhere(exchange))
        return listener_refuse(exchange, MHD_HTTP_FORBIDDEN, "Only for programs on this machine\n");
    return listener->answer(listener->owner, exchange);
}

bool listener_start(struct listener *listener, const char *port, struct error *error)
{
    if (!url_read_port(bytes_of(port), &listener->port))
        return error_set(error, "'%s' is not a port number", port);

    struct sockaddr_in address = {
        .sin_family = AF_INET,
        .sin_port = htons(listener->port),
        .sin_addr = {htonl(INADDR_LOOPBACK)},
    };

    listener->daemon =
        MHD_start_daemon(MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC,
                         listener->port, NULL, NULL, take_piece, listener, MHD_OPTION_SOCK_ADDR,
                         &address, MHD_OPTION_URI_LOG_CALLBACK, begin_exchange, NULL,
                         MHD_OPTION_NOTIFY_COMPLETED, end_exchange, NULL, MHD_OPTION_END);
    if (!listener->daemon)
        return error_set_system(error, "cannot listen on 127.0.0.1:%s", port);

    listener->port = MHD_get_daemon_info(listener->daemon, MHD_DAEMON_INFO_BIND_PORT)->port;
    return true;
}

void listener_stop(struct listener *listener)
{
    if (listener->daemon)
        MHD_stop_daemon(listener->daemon);
    listener->daemon = NULL;
}

#endif
