#include "capture/client/channel.h"

#ifdef HAVE_LIBCURL
#include "base/memory.h"
#include "base/utf8.h"
#include "capture/client/protocol.h"
#include "capture/http/headers.h"
#include "capture/http/transfer.h"
#include "capture/process/program.h"
#include "capture/process/system.h"

enum {
    QUOTE_SIZE = 200,

    /* A server can ask faster than it can be answered. */
    WAITING_ANSWER_LIMIT = 100,
};

/* Seconds that a message which needs no reply, or a stream's headers, may hold up the next one. */
static const double patience = 2;

/* The fewest seconds between two looks at a stream that keeps ending. */
static const double shortest_pause = 0.05;
static const double listening_pause = 1;

struct http_channel {
    struct channel channel;
    const struct endpoint *endpoint;
    struct transcript *transcript;
    CURLM *multi;
    struct buffer session;
    unsigned long exchanges;

    /* One of each at a time: a request, another message, and the stream that answers neither. */
    struct transfer *request;
    struct transfer *notice;
    struct transfer *stream;

    json_t *outgoing;
    double clear_at;      /* when the next may leave, if `notice` or `stream` has no status yet */
    double resume_at;     /* when a request whose stream broke is taken up again */
    double reopen_at;     /* the same for `stream` */
    json_t *subscription; /* the request that opens `stream`, in the stateless protocol */
    bool request_sent;
    bool wants_stream;
    struct buffer complaint; /* the body of a refusal */

    json_t *incoming; /* the text of each message */
    size_t taken;     /* how many of those have been handed out */
};

static bool has_numeric_id(struct bytes text)
{
    struct wire_scanner scanner = {0};
    bool found = wire_type_of(wire_get(wire_parse(&scanner, text), "id")) == WIRE_NUMBER;

    wire_scanner_free(&scanner);
    return found;
}

/* A poll may follow a call that was carried out, so only the call's own status counts. */
static bool has_ended_session(const struct http_channel *http, const struct transfer *transfer)
{
    return transfer->status == 404 && http->session.size && http->channel.version &&
           !transfer->events.id.size;
}

static void take_message(struct transfer *transfer, struct bytes text)
{
    struct http_channel *http = transfer->owner;
    struct bytes session = headers_find(&transfer->headers, HEADER_SESSION);

    if (!http->session.size)
        buffer_set(&http->session, session);

    /* An HTTP refusal is no part of the conversation, unless it is the reply to the request. */
    if (transfer->status >= 300) {
        if (transfer != http->request)
            return;

        buffer_set(&http->complaint, utf8_head(bytes_trim(text), QUOTE_SIZE));
        if (!has_numeric_id(text) || has_ended_session(http, transfer))
            return;
    }

    transcript_add(http->transcript, SIDE_SERVER,
                   &(struct carrier){.exchange = transfer->number, .status = transfer->status},
                   text);
    json_array_append_new(http->incoming, json_stringn_nocheck(text.data, text.size));
}

static void drop(struct transfer **transfer)
{
    if (*transfer)
        transfer_free(*transfer);
    free(*transfer);
    *transfer = NULL;
}

/* `message` and `last_event` may be NULL. The transfer replaces the one in `slot`. */
static void start(struct http_channel *http, struct transfer **slot, const char *method,
                  const json_t *message, const char *last_event)
{
    struct arena arena = {0};
    struct words headers = {0};
    struct buffer body = {0};
    const char *stated = protocol_stated_version(message).data;
    const char *version = stated ? stated : http->channel.version;

    words_add_all(&headers, WORDS("Accept: " MEDIA_JSON ", " MEDIA_EVENTS,
                                  "User-Agent: mcpsift/" MCPSIFT_VERSION));
    if (version)
        words_add(&headers, arena_printf(&arena, HEADER_VERSION ": %s", version).data);
    if (http->session.size && !stated)
        words_add(&headers,
                  arena_printf(&arena, HEADER_SESSION ": %s", buffer_string(&http->session)).data);
    if (last_event)
        words_add(&headers, arena_printf(&arena, "Last-Event-ID: %s", last_event).data);
    if (stated)
        headers_add_mirrors(&headers, &arena, message, http->channel.tools);

    if (message) {
        words_add(&headers, "Content-Type: " MEDIA_JSON);
        tree_write(&body, message, 0);
        transcript_add(http->transcript, SIDE_CLIENT,
                       &(struct carrier){.exchange = ++http->exchanges}, buffer_bytes(&body));
    }

    drop(slot);
    *slot = memory_new(sizeof **slot);
    **slot = (struct transfer){take_message, http, .number = message ? http->exchanges : 0};
    transfer_start(*slot, &(struct transfer_request){method, http->endpoint->url, &headers,
                                                     message ? buffer_bytes(&body) : BYTES_ABSENT,
                                                     http->endpoint, http->multi});

    buffer_free(&body);
    free(headers.items);
    arena_free(&arena);
}

static bool is_request(const json_t *message)
{
    return json_object_get(message, "id") && json_object_get(message, "method");
}

static bool is_unheard(const struct transfer *transfer)
{
    return transfer && !transfer->status && !transfer->done;
}

static bool is_method(const json_t *message, const char *method)
{
    return bytes_is(tree_get_text(message, "method"), method);
}

/* Goes on from the last event. That id and the wait hold until the server sends others. */
static void resume(struct http_channel *http, struct transfer **slot)
{
    struct event_stream *events = &(*slot)->events;
    struct buffer id = events->id;
    int64_t retry = events->retry;
    unsigned long number = (*slot)->number;

    events->id = (struct buffer){0};
    start(http, slot, "GET", NULL, id.size ? buffer_string(&id) : NULL);
    (*slot)->events.id = id;
    (*slot)->events.retry = retry;
    (*slot)->number = number;
}

/* Whether the wait that the server asked for is over. `moment` is 0 before the wait and after. */
static bool has_waited(double *moment, const struct transfer *transfer, double shortest)
{
    double asked = (double)transfer->events.retry / 1000;

    if (*moment == 0)
        *moment = moment_steady() + (asked > shortest ? asked : shortest);
    if (moment_steady() < *moment)
        return false;

    *moment = 0;
    return true;
}

/* A server that offers no such stream says so with its status, and is not asked again. */
static void keep_listening(struct http_channel *http)
{
    const struct transfer *stream = http->stream;

    if (stream && stream->done && stream->streams && http->channel.version &&
        has_waited(&http->reopen_at, stream,
                   stream->events.retry ? shortest_pause : listening_pause))
        resume(http, &http->stream);
}

/* The stateless protocol cancels a request by closing its stream, and has no message for that. */
static void close_cancelled(struct http_channel *http, const json_t *notice)
{
    const json_t *id = json_object_get(json_object_get(notice, "params"), "requestId");

    if (json_equal(id, json_object_get(http->subscription, "id"))) {
        drop(&http->stream);
    } else {
        drop(&http->request);
        http->request_sent = false;
    }
}

/* Each message has a connection of its own, so only waiting keeps them in order. */
static void send_next(struct http_channel *http)
{
    json_t *message = json_array_get(http->outgoing, 0);

    if ((is_unheard(http->notice) || is_unheard(http->stream)) && moment_steady() < http->clear_at)
        return;

    if (http->wants_stream) {
        start(http, &http->stream, "GET", NULL, NULL);
        http->wants_stream = false;
        http->clear_at = moment_steady() + patience;
        return;
    }

    if (is_method(message, METHOD_LISTEN)) {
        start(http, &http->stream, "POST", message, NULL);
        http->subscription = json_incref(message);
        http->clear_at = moment_steady() + patience;
    } else if (is_request(message)) {
        start(http, &http->request, "POST", message, NULL);
        http->request_sent = true;
    } else if (is_method(message, METHOD_CANCELLED) && !http->channel.version) {
        close_cancelled(http, message);
    } else if (message) {
        start(http, &http->notice, "POST", message, NULL);
        http->wants_stream = is_method(message, "notifications/initialized");
        http->clear_at = moment_steady() + patience;
    }
    json_array_remove(http->outgoing, 0);
}

static void queue_message(struct channel *channel, const json_t *message)
{
    struct http_channel *http = (struct http_channel *)channel;

    if (is_request(message)) {
        http->request_sent = channel->rejected = channel->session_ended = false;
        http->resume_at = 0;
        buffer_clear(&http->complaint);
    } else if (json_array_size(http->outgoing) >= WAITING_ANSWER_LIMIT) {
        return;
    }
    json_array_append_new(http->outgoing, json_deep_copy(message));
}

static void explain_silence(struct http_channel *http)
{
    const struct transfer *request = http->request;
    struct error *problem = &http->channel.problem;
    struct bytes location = headers_find(&request->headers, "Location");
    long status = request->status;

    if (status >= 300)
        transcript_add(http->transcript, SIDE_SERVER,
                       &(struct carrier){.exchange = request->number, .status = status},
                       BYTES_ABSENT);

    http->channel.rejected = status == 400;
    http->channel.session_ended = has_ended_session(http, request);
    if (http->channel.session_ended) {
        buffer_clear(&http->session);
        drop(&http->stream);
    }

    if (http->channel.session_ended)
        error_set(problem, "HTTP 404; the server has ended the session");
    else if (error_is_set(&request->failure))
        error_set(problem, "%s", request->failure.message);
    else if (status == 401 || status == 403)
        error_set(problem, "HTTP %ld; give the server's credentials with --header", status);
    else if (status >= 300 && location.size)
        error_set(problem, "HTTP %ld; give --url the address that it names, %.*s", status,
                  BYTES_PRINTF(utf8_head(location, QUOTE_SIZE)));
    else if (status == 404 || status == 405)
        error_set(problem,
                  "HTTP %ld; check the URL's path. The older HTTP+SSE transport can be "
                  "recorded only with `record --listen`",
                  status);
    else
        error_set(problem, "HTTP %ld %s", status, buffer_string(&http->complaint));
}

static enum channel_news receive_message(struct channel *channel, struct bytes *text)
{
    struct http_channel *http = (struct http_channel *)channel;

    if (http->taken == json_array_size(http->incoming)) {
        json_array_clear(http->incoming);
        http->taken = 0;
        send_next(http);
        keep_listening(http);
        transfer_advance(http->multi);
    }

    if (http->taken < json_array_size(http->incoming)) {
        *text = tree_text(json_array_get(http->incoming, http->taken++));
        return CHANNEL_MESSAGE;
    }

    if (!channel->awaiting_reply || !http->request_sent || !http->request->done)
        return CHANNEL_SILENT;

    /* A server may end a stream early and expect to be asked for the rest. */
    if (http->request->events.id.size && http->request->streams && channel->version) {
        if (has_waited(&http->resume_at, http->request, shortest_pause))
            resume(http, &http->request);
        return CHANNEL_SILENT;
    }

    explain_silence(http);
    return CHANNEL_CLOSED;
}

static void await_notice(struct http_channel *http)
{
    for (double deadline = moment_steady() + patience;
         is_unheard(http->notice) && moment_steady() < deadline;)
        transfer_advance(http->multi);
}

static void close_channel(struct channel *channel)
{
    struct http_channel *http = (struct http_channel *)channel;

    drop(&http->request);
    drop(&http->stream);

    await_notice(http);
    if (http->session.size) {
        start(http, &http->notice, "DELETE", NULL, NULL);
        await_notice(http);
    }

    drop(&http->notice);
    curl_multi_cleanup(http->multi);
    curl_global_cleanup();
    json_decref(http->subscription);
    json_decref(http->outgoing);
    json_decref(http->incoming);
    buffer_free(&http->session);
    buffer_free(&http->complaint);
    free(http);
}

struct channel *http_channel_new(const struct endpoint *endpoint, struct transcript *transcript,
                                 struct error *error)
{
    if (!transfer_library_start(error))
        return NULL;

    struct http_channel *http = memory_new(sizeof *http);

    http->channel =
        (struct channel){queue_message, receive_message, close_channel, .is_http = true};
    http->endpoint = endpoint;
    http->transcript = transcript;
    http->multi = memory_require(curl_multi_init());
    http->outgoing = json_array();
    http->incoming = json_array();
    return &http->channel;
}

#else

struct channel *http_channel_new(const struct endpoint *endpoint, struct transcript *transcript,
                                 struct error *error)
{
    (void)endpoint;
    (void)transcript;
    error_set(error, "this build has no HTTP client; install libcurl4-openssl-dev and build again");
    return NULL;
}

#endif
