#include "capture/http/proxy.h"

#include "capture/process/program.h"

#if defined(HAVE_LIBCURL) && defined(HAVE_LIBMICROHTTPD)
#include <poll.h>
#include <stdatomic.h>

#include "base/memory.h"
#include "base/url.h"
#include "capture/client/protocol.h"
#include "capture/http/headers.h"
#include "capture/http/listener.h"
#include "capture/http/sign_in.h"
#include "capture/http/transfer.h"
#include "capture/run/scrubber.h"
#include "redact/names.h"

enum {
    BLOCK_SIZE = 1 << 16,
};

struct proxy {
    struct listener listener;
    const struct endpoint *endpoint;
    struct url upstream;
    struct transcript *transcript;
    struct scrubber *scrubber;
    struct sign_in *sign_in;
    atomic_ulong exchanges;
    atomic_bool stopping;
};

/* One request on its way through. */
struct relay {
    struct transfer transfer;
    struct proxy *proxy;
    struct buffer session;
    int client;
    bool is_recorded;
    bool has_answer;
};

/*
 * Other bodies pass through unrecorded. They include the exchange of OAuth tokens. A client reads a
 * key that is spelt with escapes as it does any other.
 */
static bool is_protocol(struct bytes text)
{
    if (bytes_contains(text, "\"jsonrpc\""))
        return true;

    struct wire_scanner scanner = {0};
    const struct wire *value = wire_parse(&scanner, text);
    bool found = wire_get(value, "jsonrpc");

    WIRE_EACH_ELEMENT (message, value)
        found |= wire_get(message, "jsonrpc") != NULL;

    wire_scanner_free(&scanner);
    return found;
}

static void record(struct relay *relay, enum side from, long status, struct bytes text)
{
    struct carrier carrier = {buffer_bytes(&relay->session), relay->transfer.number, status};

    transcript_add(relay->proxy->transcript, from, &carrier, text);
}

static void take_message(struct transfer *transfer, struct bytes text)
{
    struct relay *relay = transfer->owner;

    if (!is_protocol(text))
        return;

    record(relay, SIDE_SERVER, transfer->status, text);
    relay->has_answer = true;
}

/* False if nobody is left to relay to. */
static bool advance(struct relay *relay)
{
    transfer_advance(relay->transfer.multi);
    return !relay->proxy->stopping &&
           poll(&(struct pollfd){relay->client, POLLRDHUP, 0}, 1, 0) == 0;
}

static ssize_t read_body(void *state, uint64_t offset, char *block, size_t room)
{
    struct relay *relay = state;
    struct transfer *transfer = &relay->transfer;

    (void)offset;
    while (!transfer->raw.size && !transfer->done) {
        if (!advance(relay))
            return MHD_CONTENT_READER_END_WITH_ERROR;
    }
    if (!transfer->raw.size)
        return error_is_set(&transfer->failure) ? MHD_CONTENT_READER_END_WITH_ERROR
                                                : MHD_CONTENT_READER_END_OF_STREAM;

    struct bytes piece = bytes_head(buffer_bytes(&transfer->raw), room);

    memcpy(block, piece.data, piece.size);
    buffer_drop(&transfer->raw, piece.size);
    return (ssize_t)piece.size;
}

static void free_relay(void *state)
{
    struct relay *relay = state;
    long status = relay->transfer.status;

    /* It comes after any message of the response, and so ends a call only if none did. */
    if (relay->is_recorded && (status != MHD_HTTP_OK || !relay->has_answer))
        record(relay, SIDE_SERVER, !status && relay->transfer.done ? MHD_HTTP_BAD_GATEWAY : status,
               BYTES_ABSENT);

    transfer_free(&relay->transfer);
    buffer_free(&relay->session);
    free(relay);
}

/* The endpoint keeps the query that the user gave it, which may be a key. */
static const char *upstream_url(const struct proxy *proxy, struct exchange *exchange)
{
    if (bytes_is(url_web_path(&proxy->upstream), exchange->target))
        return proxy->endpoint->url;

    return arena_printf(&exchange->arena, "%.*s://%.*s/%s", BYTES_PRINTF(proxy->upstream.scheme),
                        BYTES_PRINTF(proxy->upstream.authority),
                        exchange->target + (*exchange->target == '/'))
        .data;
}

static struct relay *start_relay(struct proxy *proxy, struct exchange *exchange)
{
    struct relay *relay = memory_new(sizeof *relay);
    struct words headers = headers_passed_on(&exchange->headers);
    struct bytes name;
    struct bytes value;

    relay->transfer = (struct transfer){take_message, relay, true, .number = ++proxy->exchanges};
    relay->proxy = proxy;
    relay->client = MHD_get_connection_info(exchange->connection, MHD_CONNECTION_INFO_CONNECTION_FD)
                        ->connect_fd;
    buffer_set(&relay->session, headers_find(&exchange->headers, HEADER_SESSION));

    EACH_WORD (header, &headers) {
        header_split(bytes_of(header), &name, &value);
        if (names_secrecy(name, NULL).suspicion)
            credentials_add_header(proxy->scrubber, name, value);
    }

    relay->is_recorded = is_protocol(buffer_bytes(&exchange->body));
    if (relay->is_recorded)
        record(relay, SIDE_CLIENT, 0, buffer_bytes(&exchange->body));
    transfer_start(&relay->transfer,
                   &(struct transfer_request){exchange->method,
                                              upstream_url(proxy, exchange),
                                              &headers,
                                              {exchange->body.data, exchange->body.size},
                                              proxy->endpoint});
    free(headers.items);
    return relay;
}

static enum MHD_Result relay_exchange(struct proxy *proxy, struct exchange *exchange)
{
    struct relay *relay = start_relay(proxy, exchange);
    const struct transfer *transfer = &relay->transfer;
    struct bytes name;
    struct bytes value;

    while (!transfer->status && !transfer->done && advance(relay))
        continue;

    if (!transfer->status) {
        enum MHD_Result result =
            listener_refuse(exchange, MHD_HTTP_BAD_GATEWAY, transfer->failure.message);

        free_relay(relay);
        return result;
    }

    struct MHD_Response *response = memory_require(MHD_create_response_from_callback(
        MHD_SIZE_UNKNOWN, BLOCK_SIZE, read_body, relay, free_relay));

    EACH_WORD (header, &transfer->headers) {
        struct bytes line = bytes_of(header);

        if (!header_is_passed_on(line, false) || !header_split(line, &name, &value))
            continue;

        bool is_challenge = bytes_is_ignoring_case(name, MHD_HTTP_HEADER_WWW_AUTHENTICATE);

        MHD_add_response_header(response, arena_copy(&exchange->arena, name).data,
                                is_challenge ? sign_in_challenge(proxy->sign_in, exchange, value)
                                             : value.data);
    }
    return listener_send(exchange, (unsigned)transfer->status, response);
}

static enum MHD_Result answer(void *owner, struct exchange *exchange)
{
    struct proxy *proxy = owner;
    enum MHD_Result result;

    return sign_in_answer(proxy->sign_in, exchange, &result) ? result
                                                             : relay_exchange(proxy, exchange);
}

struct proxy *proxy_start(const char *port, const struct endpoint *endpoint,
                          struct transcript *transcript, struct scrubber *scrubber, uint16_t *bound,
                          struct error *error)
{
    if (!transfer_library_start(error))
        return NULL;

    struct proxy *proxy = memory_new(sizeof *proxy);

    proxy->listener = (struct listener){answer, .owner = proxy};
    proxy->endpoint = endpoint;
    proxy->transcript = transcript;
    proxy->scrubber = scrubber;
    proxy->sign_in = sign_in_new(endpoint);
    proxy->upstream = url_split(bytes_of(endpoint->url));

    if (!listener_start(&proxy->listener, port, error)) {
        proxy_stop(proxy);
        return NULL;
    }

    *bound = proxy->listener.port;
    return proxy;
}

void proxy_stop(struct proxy *proxy)
{
    proxy->stopping = true;
    listener_stop(&proxy->listener);
    sign_in_free(proxy->sign_in);
    curl_global_cleanup();
    free(proxy);
}

#else

struct proxy *proxy_start(const char *port, const struct endpoint *endpoint,
                          struct transcript *transcript, struct scrubber *scrubber, uint16_t *bound,
                          struct error *error)
{
    (void)port;
    (void)endpoint;
    (void)transcript;
    (void)scrubber;
    *bound = 0;
    error_set(error, "this build has no HTTP proxy; install libcurl4-openssl-dev and "
                     "libmicrohttpd-dev and build again");
    return NULL;
}

void proxy_stop(struct proxy *proxy)
{
    (void)proxy;
}

#endif
