#include "capture/http/transfer.h"

#include "capture/client/protocol.h"
#include "capture/process/program.h"

#ifdef HAVE_LIBCURL
#include "base/memory.h"
#include "base/url.h"
#include "capture/http/headers.h"
#include "capture/process/system.h"

static void *reallocate(void *memory, size_t size)
{
    return memory_resize(memory, 1, size);
}

static void *allocate(size_t size)
{
    return reallocate(NULL, size);
}

static void *allocate_zeroed(size_t count, size_t size)
{
    return memset(memory_resize(NULL, count, size), 0, count * size);
}

static char *duplicate(const char *text)
{
    return bytes_duplicate(bytes_of(text));
}

/* With its own allocator, libcurl would put our lack of memory down to the server. */
bool transfer_library_start(struct error *error)
{
    return curl_global_init_mem(CURL_GLOBAL_DEFAULT, allocate, free, reallocate, duplicate,
                                allocate_zeroed) == CURLE_OK ||
           error_set(error, "libcurl cannot start");
}

static size_t take_header(char *data, size_t size, size_t count, void *state)
{
    struct transfer *transfer = state;
    struct bytes line = bytes_trim((struct bytes){data, size * count});
    long status = 0;

    curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &status);
    if (status < 200 || transfer->status)
        return size * count;

    if (line.size) {
        words_add(&transfer->headers, arena_copy(&transfer->arena, line).data);
    } else {
        struct bytes type = headers_find(&transfer->headers, "Content-Type");

        transfer->status = status;
        transfer->streams = bytes_is_ignoring_case(bytes_trim(bytes_cut(&type, ';')), MEDIA_EVENTS);
    }
    return size * count;
}

static size_t take_body(char *data, size_t size, size_t count, void *state)
{
    struct transfer *transfer = state;
    struct bytes chunk = {data, size * count};
    struct stream_event event;

    if (transfer->keeps_raw)
        buffer_add(&transfer->raw, chunk);
    if (!transfer->streams && transfer->body.size <= WIRE_SIZE_LIMIT)
        buffer_add(&transfer->body, chunk);

    /* A proxy passes on what it cannot record, but a client has no use for the rest. */
    if (transfer->body.size > WIRE_SIZE_LIMIT && !transfer->keeps_raw) {
        error_set(&transfer->failure, "the reply is larger than %d MiB", WIRE_SIZE_LIMIT >> 20);
        return 0;
    }

    while (transfer->streams && event_stream_take(&transfer->events, &chunk, &event)) {
        if (transfer->take && event.data.size && bytes_is(event.type, "message"))
            transfer->take(transfer, event.data);
    }
    return size * count;
}

static curl_socket_t open_socket(void *state, curlsocktype purpose, struct curl_sockaddr *address)
{
    const struct endpoint *endpoint = state;

    (void)purpose;
    return endpoint->open_socket(endpoint->owner, address->family);
}

/* To curl, "Name:" removes a header and "Name;" sends it empty. */
static void add_headers(struct transfer *transfer, const struct words *headers,
                        const struct words *overriding)
{
    struct bytes name;
    struct bytes value;

    EACH_WORD (header, headers) {
        if (!header_split(bytes_of(header), &name, &value) ||
            headers_find(overriding, arena_copy(&transfer->arena, name).data).data)
            continue;

        struct bytes line = arena_printf(&transfer->arena, "%.*s%s%.*s", BYTES_PRINTF(name),
                                         value.size ? ": " : ";", BYTES_PRINTF(value));

        transfer->request_headers =
            memory_require(curl_slist_append(transfer->request_headers, line.data));
    }
}

static void set_route(CURL *easy, const struct endpoint *endpoint)
{
    const char *authorities = getenv("SSL_CERT_FILE");
    struct url url = url_split(bytes_of(endpoint->url));

    if (url_is_web(&url) && url_is_loopback(&url))
        curl_easy_setopt(easy, CURLOPT_NOPROXY, "*");
    if (authorities)
        curl_easy_setopt(easy, CURLOPT_CAINFO, authorities);
    if (endpoint->open_socket) {
        curl_easy_setopt(easy, CURLOPT_OPENSOCKETFUNCTION, open_socket);
        curl_easy_setopt(easy, CURLOPT_OPENSOCKETDATA, endpoint);
    }
}

void transfer_start(struct transfer *transfer, const struct transfer_request *request)
{
    const struct words none = {0};
    const struct endpoint plain = {request->url, &none};
    const struct endpoint *endpoint = request->endpoint ? request->endpoint : &plain;
    CURL *easy = memory_require(curl_easy_init());

    transfer->shares_multi = request->multi != NULL;
    transfer->multi = request->multi ? request->multi : memory_require(curl_multi_init());
    transfer->easy = easy;
    transfer->request_headers = memory_require(curl_slist_append(NULL, "Expect:"));
    add_headers(transfer, request->headers, endpoint->headers);
    add_headers(transfer, endpoint->headers, &none);
    set_route(easy, endpoint);

    curl_easy_setopt(easy, CURLOPT_URL, request->url);
    curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(easy, CURLOPT_NOBODY, (long)(strcmp(request->method, "HEAD") == 0));
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, transfer->request_headers);
    curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer->curl_failure);
    curl_easy_setopt(easy, CURLOPT_PRIVATE, transfer);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, take_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, transfer);

    /* curl sends a request again if a connection that it reused dies, and a call is no GET. */
    curl_easy_setopt(easy, CURLOPT_FORBID_REUSE, 1L);

    if (request->body.data) {
        curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.size);
        curl_easy_setopt(easy, CURLOPT_COPYPOSTFIELDS, request->body.data);
    }
    curl_multi_add_handle(transfer->multi, easy);
}

static void finish(const CURLMsg *news)
{
    char *state = NULL;

    curl_easy_getinfo(news->easy_handle, CURLINFO_PRIVATE, &state);
    struct transfer *transfer = (struct transfer *)state;

    transfer->done = true;
    if (news->data.result != CURLE_OK)
        error_set(&transfer->failure, "%s",
                  transfer->curl_failure[0] ? transfer->curl_failure
                                            : curl_easy_strerror(news->data.result));

    if (transfer->take && transfer->body.size)
        transfer->take(transfer, buffer_bytes(&transfer->body));
}

void transfer_advance(CURLM *multi)
{
    int count;

    curl_multi_poll(multi, NULL, 0, CLOCK_TICK_MILLISECONDS, NULL);
    curl_multi_perform(multi, &count);

    for (const CURLMsg *news; (news = curl_multi_info_read(multi, &count));)
        finish(news);
}

void transfer_free(struct transfer *transfer)
{
    curl_multi_remove_handle(transfer->multi, transfer->easy);
    curl_easy_cleanup(transfer->easy);
    if (!transfer->shares_multi)
        curl_multi_cleanup(transfer->multi);
    curl_slist_free_all(transfer->request_headers);
    event_stream_free(&transfer->events);
    buffer_free(&transfer->raw);
    buffer_free(&transfer->body);
    arena_free(&transfer->arena);
    free(transfer->headers.items);
}

#endif
