#include "capture/network/connection.h"
#include "capture/process/program.h"

#if HAS_STAND_IN && defined(HAVE_LIBCURL)
#include <fcntl.h>
#include <netdb.h>

#include "base/memory.h"
#include "base/url.h"
#include "capture/http/headers.h"
#include "capture/http/transfer.h"
#include "capture/process/system.h"

enum {
    CONNECT_SECONDS = 10,
};

struct real_request {
    struct transfer transfer;
    struct curl_slist *route;

    struct connection_setting *setting;
    struct web_exchange *exchange;

    /* How much of the transfer's `raw` has been searched, and how much of that has gone on. */
    size_t searched;
    size_t passed;
    size_t held;
};

static bool advance(struct real_request *request)
{
    if (request->transfer.done || request->setting->is_stopping)
        return false;

    transfer_advance(request->transfer.multi);
    buffer_free(&request->transfer.body);
    return true;
}

static void start(struct real_request *request, const struct client_connection *connection,
                  struct bytes body)
{
    struct web_exchange *exchange = request->exchange;
    const char *name = connection->allowed->name;
    struct words headers = headers_passed_on(&exchange->request.headers);

    request->transfer.keeps_raw = true;
    transfer_start(&request->transfer,
                   &(struct transfer_request){exchange->method, exchange->url, &headers, body});
    free(headers.items);

    /* "localhost" in the URL may mean either loopback address, of which one is allowed. */
    if (url_is_loopback(&(struct url){.host = bytes_of(name)}))
        request->route = memory_require(curl_slist_append(
            NULL,
            arena_printf(&exchange->arena, strchr(name, ':') ? "::[%s]:" : "::%s:", name).data));

    curl_easy_setopt(request->transfer.easy, CURLOPT_CONNECT_TO, request->route);
    curl_easy_setopt(request->transfer.easy, CURLOPT_ACCEPT_ENCODING, "");
    curl_easy_setopt(request->transfer.easy, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(request->transfer.easy, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
}

struct real_request *real_request_send(const struct client_connection *connection,
                                       struct web_exchange *exchange, struct bytes body)
{
    struct real_request *request = memory_new(sizeof *request);
    const struct transfer *transfer = &request->transfer;

    request->setting = connection->setting;
    request->exchange = exchange;
    start(request, connection, body);
    while (!transfer->status && advance(request))
        continue;

    if (!transfer->status) {
        exchange->failure =
            transfer->done ? arena_copy(&exchange->arena, bytes_of(transfer->failure.message)).data
                           : "the server ended first";
        real_request_free(request);
        return NULL;
    }

    /* libcurl undoes the coding. */
    exchange->status = (unsigned)transfer->status;
    EACH_WORD (header, &transfer->headers) {
        struct bytes line = bytes_of(header);

        if (header_is_passed_on(line, true))
            words_add(&exchange->response.headers, arena_copy(&exchange->arena, line).data);
    }

    archive_learn_issued(request->setting->archive, &exchange->response.headers, BYTES(""));
    return request;
}

static bool hold(struct real_request *request)
{
    return setting_hold(request->setting, &request->held,
                        request->transfer.raw.size + request->exchange->response.body.size);
}

/*
 * A credential is known only by its surroundings, so a body is held whole, and a stream by
 * lines.
 */
static size_t size_to_search(struct real_request *request)
{
    const struct transfer *transfer = &request->transfer;
    struct bytes raw = buffer_bytes(&transfer->raw);
    struct bytes type = headers_find(&transfer->headers, "Content-Type");
    const char *newline = memrchr(raw.data, '\n', raw.size);

    if (transfer->done || raw.size > BODY_LIMIT || !hold(request))
        return raw.size;

    bool is_stream = bytes_contains(type, "stream") || bytes_contains(type, "ndjson");

    return is_stream && newline ? (size_t)(newline + 1 - raw.data) : 0;
}

static void keep(struct real_request *request, struct bytes piece)
{
    struct web_message *response = &request->exchange->response;

    archive_learn_issued(request->setting->archive, NULL, piece);
    response->is_cut |= piece.size > BODY_LIMIT - response->body.size || !hold(request);
    if (!response->is_cut)
        buffer_add(&response->body, piece);
}

ssize_t real_request_read(struct real_request *request, char *out, size_t room)
{
    struct transfer *transfer = &request->transfer;

    if (request->passed == request->searched) {
        buffer_drop(&transfer->raw, request->passed);
        request->passed = 0;

        while (!(request->searched = size_to_search(request))) {
            if (!advance(request))
                return transfer->done && !error_is_set(&transfer->failure) ? REAL_REPLY_ENDED
                                                                           : REAL_REPLY_BROKEN;
        }
        keep(request, bytes_head(buffer_bytes(&transfer->raw), request->searched));
    }

    size_t left = request->searched - request->passed;
    size_t size = left < room ? left : room;

    memcpy(out, transfer->raw.data + request->passed, size);
    request->passed += size;
    return (ssize_t)size;
}

void real_request_free(struct real_request *request)
{
    if (!request)
        return;

    setting_hold(request->setting, &request->held, 0);
    transfer_free(&request->transfer);
    curl_slist_free_all(request->route);
    free(request);
}

static int connect_to(const char *name, uint16_t port)
{
    struct addrinfo *found = NULL;
    char service[INTEGER_SIZE];
    int line = -1;

    snprintf(service, sizeof service, "%u", port);
    if (getaddrinfo(name, service, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found) != 0)
        return -1;

    for (const struct addrinfo *next = found; next && line < 0; next = next->ai_next) {
        line = socket(next->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
        setsockopt(line, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){CONNECT_SECONDS, 0},
                   sizeof(struct timeval));
        if (connect(line, next->ai_addr, next->ai_addrlen) != 0 ||
            fcntl(line, F_SETFL, O_NONBLOCK) != 0)
            descriptor_close(&line);
    }

    freeaddrinfo(found);
    return line;
}

static SSL *begin_session(int socket, const char *name, const SSL *client)
{
    SSL_CTX *context = memory_require(SSL_CTX_new(TLS_client_method()));
    SSL *session = memory_require(SSL_new(context));
    struct buffer offer = {0};
    const unsigned char *protocol;
    unsigned size;

    SSL_CTX_set_default_verify_paths(context);
    SSL_CTX_free(context);
    SSL_set_verify(session, SSL_VERIFY_PEER, NULL);
    memory_require(SSL_set1_host(session, name) && SSL_set_fd(session, socket) ? session : NULL);
    SSL_set_connect_state(session);
    if (SSL_get_servername(client, TLSEXT_NAMETYPE_host_name))
        SSL_set_tlsext_host_name(session, (char *)name);

    SSL_get0_alpn_selected(client, &protocol, &size);
    buffer_add_byte(&offer, (char)size);
    buffer_add(&offer, (struct bytes){(const char *)protocol, size});
    if (size)
        SSL_set_alpn_protos(session, (const unsigned char *)offer.data, size + 1);

    buffer_free(&offer);
    return session;
}

bool real_host_connect(struct relay_end *end, const struct client_connection *connection,
                       const SSL *client)
{
    const char *name = connection->allowed->name;

    *end = (struct relay_end){connect_to(name, connection->ends.port)};
    if (end->socket < 0 || !client)
        return end->socket >= 0;

    end->tls = begin_session(end->socket, name, client);
    return relay_shake_hands(end,
                             (struct patience){CONNECT_SECONDS, &connection->setting->is_stopping});
}

#endif
