#include "capture/network/connection.h"
#include "capture/process/program.h"

#if HAS_STAND_IN
#include <microhttpd.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/moment.h"
#include "base/url.h"
#include "capture/http/headers.h"
#include "capture/network/exchange.h"
#include "redact/looks.h"

enum {
    HEADERS_LIMIT = 256 << 10,
    BLOCK_SIZE = 1 << 16,

    /* A chunk's size in hex, and two line ends. */
    CHUNK_FRAME_SIZE = 12,
};

struct served_request {
    struct client_connection *connection;
    struct web_exchange exchange;
    const char *target;

    size_t head_size;
    size_t body_size; /* as it was sent */
    size_t pieces;
    size_t held;

    bool is_opened;
    bool has_unknown_coding;
    struct real_request *real;
};

/* Reading */

static void *begin_request(void *connection, const char *target, struct MHD_Connection *line)
{
    struct served_request *request = memory_new(sizeof *request);

    (void)line;
    request->connection = connection;
    request->exchange.started = clock_timestamp();
    request->exchange.began = moment_steady();
    request->target = arena_copy(&request->exchange.arena, bytes_of(target)).data;
    return request;
}

static enum MHD_Result keep_header(void *owner, enum MHD_ValueKind kind, const char *name,
                                   const char *value)
{
    struct served_request *request = owner;
    struct web_exchange *exchange = &request->exchange;
    struct bytes line = arena_printf(&exchange->arena, "%s: %s", name, value ? value : "");

    if (kind == MHD_FOOTER_KIND)
        request->head_size += line.size + strlen("\r\n");

    words_add(&exchange->request.headers, line.data);
    return MHD_YES;
}

/* A Host header could name any host, so it counts only where an address has several names. */
static struct bytes host_of(const struct served_request *request)
{
    const struct served_host *host = request->connection->ends.host;
    struct url claimed =
        url_split_at_authority(headers_find(&request->exchange.request.headers, "Host"));
    bool is_loopback = url_is_loopback(&(struct url){.host = bytes_of(host->name)});

    if (is_loopback ? url_is_loopback(&claimed)
                    : host->is_shared && claimed.host.size &&
                          looks_take_word(claimed.host, ".-_").size == claimed.host.size)
        return claimed.host;
    return bytes_of(host->name);
}

static const char *url_of(struct served_request *request)
{
    const struct client_connection *connection = request->connection;
    struct bytes host = host_of(request);
    struct buffer url = {0};

    buffer_printf(&url, bytes_contains(host, ":") ? "%s://[%.*s]" : "%s://%.*s",
                  connection->is_tls ? "https" : "http", BYTES_PRINTF(host));
    if (connection->ends.port != (connection->is_tls ? HTTPS_PORT : HTTP_PORT))
        buffer_printf(&url, ":%u", connection->ends.port);
    buffer_printf(&url, "/%s", request->target + (*request->target == '/'));

    return arena_adopt(&request->exchange.arena, &url).data;
}

static void take_head(struct served_request *request, struct MHD_Connection *line,
                      const char *method, const char *version)
{
    struct web_exchange *exchange = &request->exchange;

    exchange->method = arena_copy(&exchange->arena, bytes_of(method)).data;
    exchange->version = arena_copy(&exchange->arena, bytes_of(version)).data;
    MHD_get_connection_values(line, MHD_HEADER_KIND, keep_header, request);
    exchange->url = url_of(request);
    request->head_size =
        MHD_get_connection_info(line, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE)->header_size;

    if (request->connection->is_tls)
        request->connection->ends.host->https_requests++;
}

static bool hold(struct served_request *request, size_t size)
{
    return setting_hold(request->connection->setting, &request->held, size);
}

static void take_piece(struct served_request *request, struct bytes piece)
{
    struct web_message *message = &request->exchange.request;
    size_t size = message->body.size + piece.size;

    request->body_size += piece.size;
    request->pieces++;
    message->is_cut = message->is_cut || size > BODY_LIMIT || !hold(request, size);
    if (!message->is_cut)
        buffer_add(&message->body, piece);
}

/* Call it with the setting's lock held. */
static void open_body(struct served_request *request)
{
    struct web_message *message = &request->exchange.request;

    if (request->is_opened)
        return;

    request->is_opened = true;
    request->has_unknown_coding = !codings_undo(message);
    if (!hold(request, message->body.size) && message->body.size > BLOCK_SIZE) {
        struct buffer whole = message->body;

        message->body = (struct buffer){0};
        message->is_cut = true;
        buffer_set(&message->body, bytes_head(buffer_bytes(&whole), BLOCK_SIZE));
        buffer_free(&whole);
        hold(request, BLOCK_SIZE);
    }
}

/* Answering */

static void stand_in_for_host(struct served_request *request)
{
    struct connection_setting *setting = request->connection->setting;
    struct web_exchange *exchange = &request->exchange;

    pthread_mutex_lock(&setting->lock);
    open_body(request);

    bool is_replayed = replies_answer(&setting->network->replies, setting->used_replies,
                                      setting->scrubber, exchange);

    if (!is_replayed)
        made_up_reply(exchange);
    pthread_mutex_unlock(&setting->lock);

    if (!is_replayed)
        return;

    struct bytes body = buffer_bytes(&exchange->response.body);

    archive_learn_issued(setting->archive, &exchange->response.headers, body);
    named_in_reply(setting->named, &exchange->response.headers, body);
}

#ifdef HAVE_LIBCURL
static ssize_t read_real_body(void *owner, uint64_t offset, char *block, size_t room)
{
    struct served_request *request = owner;
    struct web_message *response = &request->exchange.response;
    size_t before = response->body.size;
    ssize_t size = real_request_read(request->real, block, room);

    (void)offset;
    named_in_reply(request->connection->setting->named, NULL,
                   bytes_from(buffer_bytes(&response->body), before));

    if (size == REAL_REPLY_ENDED)
        return MHD_CONTENT_READER_END_OF_STREAM;
    return size == REAL_REPLY_BROKEN ? MHD_CONTENT_READER_END_WITH_ERROR : size;
}

/* NULL if the host gave no reply, and the exchange has one that says so. */
static struct MHD_Response *ask_real_host(struct served_request *request)
{
    struct web_exchange *exchange = &request->exchange;
    const struct web_message *message = &exchange->request;
    bool has_body = message->body.size || headers_find(&message->headers, "Content-Length").data;

    exchange->replied = "host";
    if (message->is_cut)
        exchange->failure = "the request is past the stand-in's limit of size";
    else
        request->real = real_request_send(request->connection, exchange,
                                          has_body ? buffer_bytes(&message->body) : BYTES_ABSENT);

    if (request->real) {
        named_in_reply(request->connection->setting->named, &exchange->response.headers, BYTES(""));
        return memory_require(MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK_SIZE,
                                                                read_real_body, request, NULL));
    }

    exchange->status = MHD_HTTP_BAD_GATEWAY;
    buffer_printf(&exchange->response.body, "%s\n", exchange->failure);
    words_add(&exchange->response.headers, "Content-Type: text/plain");
    return NULL;
}
#else
/* Such a build allows no host. */
static struct MHD_Response *ask_real_host(struct served_request *request)
{
    (void)request;
    return NULL;
}
#endif

/* What would follow is no HTTP. An offer to go on in HTTP/2 is simply not taken up. */
static bool asks_for_upgrade(const struct web_exchange *exchange)
{
    struct bytes protocol = headers_find(&exchange->request.headers, "Upgrade");

    return strcmp(exchange->method, "CONNECT") == 0 ||
           (protocol.size && !bytes_is(protocol, "h2c") && !bytes_starts(protocol, "TLS/"));
}

static enum MHD_Result answer(struct served_request *request, struct MHD_Connection *line)
{
    struct web_exchange *exchange = &request->exchange;
    const struct buffer *body = &exchange->response.body;
    struct MHD_Response *response = NULL;
    struct bytes name;
    struct bytes value;

    MHD_get_connection_values(line, MHD_FOOTER_KIND, keep_header, request);
    request->connection->setting->answered++;

    if (asks_for_upgrade(exchange))
        exchange->status = MHD_HTTP_NOT_IMPLEMENTED;
    else if (request->connection->allowed)
        response = ask_real_host(request);
    else
        stand_in_for_host(request);

    if (!response)
        response = memory_require(
            MHD_create_response_from_buffer(body->size, body->data, MHD_RESPMEM_PERSISTENT));

    EACH_WORD (header, &exchange->response.headers) {
        if (header_split(bytes_of(header), &name, &value))
            MHD_add_response_header(response, arena_copy(&exchange->arena, name).data, value.data);
    }

    enum MHD_Result result = MHD_queue_response(line, exchange->status, response);

    MHD_destroy_response(response);
    return result;
}

/* Called once for the head, once for each piece of the body, and once more at its end. */
static enum MHD_Result take_part(void *unused, struct MHD_Connection *line, const char *path,
                                 const char *method, const char *version, const char *piece,
                                 size_t *size, void **state)
{
    struct served_request *request = *state;

    (void)unused;
    (void)path;
    if (!request->exchange.method)
        take_head(request, line, method, version);
    else if (*size)
        take_piece(request, (struct bytes){piece, *size});
    else
        return answer(request, line);

    *size = 0;
    return MHD_YES;
}

/* Recording */

/* The parser does not say how long the frames of chunks were, so they get an allowance. */
static void count_understood(const struct served_request *request)
{
    struct client_connection *connection = request->connection;
    bool is_chunked = headers_find(&request->exchange.request.headers, "Transfer-Encoding").data;
    size_t total = connection->understood + request->head_size + request->body_size +
                   (is_chunked ? (request->pieces + 1) * CHUNK_FRAME_SIZE : 0);
    size_t received = connection->received;

    connection->understood = total < received ? total : received;
}

static void record(struct served_request *request)
{
    struct client_connection *connection = request->connection;
    struct connection_setting *setting = connection->setting;
    struct web_exchange *exchange = &request->exchange;
    struct archived_connection ends = connection->ends;

    pthread_mutex_lock(&setting->lock);
    open_body(request);
    pthread_mutex_unlock(&setting->lock);

    exchange->replied = exchange->replied ? exchange->replied : "stand-in";
    archive_add(setting->archive, &ends, exchange);

    ends.started = exchange->started;
    if (asks_for_upgrade(exchange))
        archive_add_unopened(setting->archive, &ends, UNOPENED_UPGRADE, BYTES(""));
    if (request->has_unknown_coding)
        archive_add_unopened(setting->archive, &ends, UNOPENED_ENCODING, BYTES(""));
    if (exchange->request.is_cut)
        archive_add_unopened(setting->archive, &ends, UNOPENED_SIZE, BYTES(""));
}

/* However it ended: a client that hangs up has still sent what it sent. */
static void end_request(void *unused, struct MHD_Connection *line, void **state,
                        enum MHD_RequestTerminationCode why)
{
    struct served_request *request = *state;

    (void)unused;
    (void)line;
    (void)why;
    if (!request)
        return;

    if (request->exchange.method) {
        count_understood(request);
        record(request);
    }

#ifdef HAVE_LIBCURL
    real_request_free(request->real);
#endif
    hold(request, 0);
    web_exchange_free(&request->exchange);
    free(request);
    *state = NULL;
}

/* A daemon for each connection, so that one that waits for a real host holds up no other. */
struct MHD_Daemon *requests_start(struct client_connection *connection, int socket)
{
    struct MHD_Daemon *daemon =
        MHD_start_daemon(MHD_USE_NO_LISTEN_SOCKET | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0,
                         NULL, NULL, take_part, NULL, MHD_OPTION_URI_LOG_CALLBACK, begin_request,
                         connection, MHD_OPTION_NOTIFY_COMPLETED, end_request, NULL,
                         MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)HEADERS_LIMIT, MHD_OPTION_END);

    if (!daemon) {
        close(socket);
        return NULL;
    }

    if (MHD_add_connection(daemon, socket, &connection->ends.host->address.any,
                           sizeof connection->ends.host->address.six) == MHD_YES)
        return daemon;

    MHD_stop_daemon(daemon);
    return NULL;
}

#endif
