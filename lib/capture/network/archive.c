#include "capture/network/archive.h"

#include <pthread.h>

#include "base/memory.h"
#include "base/moment.h"
#include "base/url.h"
#include "base/utf8.h"
#include "capture/http/headers.h"
#include "capture/process/program.h"
#include "redact/finder.h"
#include "json/tree.h"

#define OPENING                                                                                    \
    "{\"log\":{\"version\":\"1.2\",\"creator\":{\"name\":\"mcpsift\",\"version\":"                 \
    "\"" MCPSIFT_VERSION "\"},\"entries\":["
#define CLOSING "\n]}}\n"

enum {
    /* Each takes memory until the audit ends. Later ones are overwritten in the archive alone. */
    CREDENTIAL_LIMIT = 1000,
    LONGEST_CREDENTIAL = 16 << 10,
};

static const struct {
    const char *name;
    const char *message;
} reasons[] = {
    [UNOPENED_CERTIFICATE] = {"certificate", "the client refused the stand-in's certificate"},
    [UNOPENED_HANDSHAKE] = {"handshake", "the client sent no request after its TLS handshake "
                                         "began; it may have refused the certificate"},
    [UNOPENED_HTTP2] = {"http2", "the client speaks only HTTP/2, as gRPC does"},
    [UNOPENED_PROTOCOL] = {"protocol", "the client sent something other than HTTP"},
    [UNOPENED_SILENT] = {"silent", "the client waited for a greeting, as those of some databases "
                                   "and mail servers do"},
    [UNOPENED_UPGRADE] = {"upgrade", "the client asked for a WebSocket or a tunnel"},
    [UNOPENED_ENCODING] = {"encoding", "a request's body has a coding that this build cannot undo"},
    [UNOPENED_SIZE] = {"size", "a request's body is past the limit, and only its start was kept"},
    [UNOPENED_CONNECTIONS] = {"connections", "too many connections were open at once"},
};

struct http_archive {
    pthread_mutex_t lock;
    struct log_file *log;
    bool has_real_hosts;

    /* Redaction's search for credentials. */
    struct secrets secrets;
    struct redact_settings settings;
    struct finder *finder;
    struct scrubber *followed;
    size_t learnt;
};

/* Credentials */

static bool is_credential(struct http_archive *archive, struct bytes value)
{
    return value.size >= SCRUBBER_TRACKED && !scrubber_finds(archive->followed, value) &&
           !scrubber_knows(archive->log->scrubber, value);
}

/* Tells the scrubber of the credentials in `json`, and overwrites those that it has no room for. */
static void learn(struct http_archive *archive, struct buffer *json)
{
    const struct marks *marks = finder_search(archive->finder, buffer_bytes(json), FIND_NEW);

    for (size_t index = 0; index < marks->count; index++) {
        const struct mark *mark = &marks->items[index];
        struct bytes value = secret_value(mark->secret);

        if (!is_credential(archive, value))
            continue;

        if (archive->learnt < CREDENTIAL_LIMIT && value.size <= LONGEST_CREDENTIAL) {
            scrubber_add(archive->log->scrubber, BYTES("credential"), value);
            archive->learnt++;
        } else {
            memset(json->data + (mark->start - json->data), '1', (size_t)(mark->end - mark->start));
        }
    }

    if (secrets_are_full(&archive->secrets))
        secrets_make_room(&archive->secrets);
}

/* The parts of an entry */

static void add_pair(json_t *pairs, struct bytes name, struct bytes value)
{
    json_array_append_new(pairs, json_pack("{so so}", "name", tree_string(name), "value",
                                           tree_string(value.data ? value : BYTES(""))));
}

static json_t *header_pairs(const struct words *headers)
{
    json_t *pairs = json_array();

    for (size_t index = 0; headers && index < headers->count; index++) {
        struct bytes value = bytes_of(headers->items[index]);
        struct bytes name = bytes_cut(&value, ':');

        add_pair(pairs, name, bytes_trim(value));
    }
    return pairs;
}

static json_t *query_pairs(const char *url)
{
    json_t *pairs = json_array();
    struct buffer name = {0};
    struct buffer value = {0};

    for (struct bytes rest = url_split(bytes_of(url)).query; rest.size;) {
        struct bytes pair = bytes_cut(&rest, '&');

        buffer_clear(&name);
        buffer_clear(&value);
        url_unescape(&name, bytes_cut(&pair, '='));
        url_unescape(&value, pair);
        add_pair(pairs, buffer_bytes(&name), buffer_bytes(&value));
    }

    buffer_free(&name);
    buffer_free(&value);
    return pairs;
}

static bool is_text(struct bytes body)
{
    while (body.size) {
        if (utf8_take(&body) <= 0)
            return false;
    }
    return true;
}

static json_t *in_base64(struct bytes data)
{
    struct buffer text = {0};

    base64_encode(&text, data);

    return tree_adopt(&text);
}

/* HAR has `encoding` only for replies, so a request's is an extension. */
static json_t *describe_body(struct scrubber *scrubber, struct web_message *message,
                             const char *encoding_key)
{
    struct bytes media_type = headers_find(&message->headers, "Content-Type");

    codings_scrub_within(&message->body, scrubber);
    scrubber_apply(scrubber, message->body.data, message->body.size);

    /* The cut may have split a secret. */
    struct bytes body = buffer_bytes(&message->body);

    if (message->is_cut)
        body = utf8_head(body, body.size > FIRST_BYTES_READ ? body.size - FIRST_BYTES_READ : 0);

    bool is_binary = !is_text(body);

    return json_pack("{so so ss* so*}", "mimeType",
                     tree_string(media_type.data ? media_type : BYTES("")), "text",
                     is_binary ? in_base64(body) : tree_string(body), encoding_key,
                     is_binary ? "base64" : NULL, "_cut", message->is_cut ? json_true() : NULL);
}

static json_t *describe_request(struct scrubber *scrubber, struct web_exchange *exchange)
{
    struct web_message *request = &exchange->request;
    json_int_t size = (json_int_t)request->body.size;

    return json_pack("{so so so s[] so so so* si sI}", "method",
                     tree_string(bytes_of(exchange->method)), "url",
                     tree_string(bytes_of(exchange->url)), "httpVersion",
                     tree_string(bytes_of(exchange->version)), "cookies", "headers",
                     header_pairs(&request->headers), "queryString", query_pairs(exchange->url),
                     "postData", size ? describe_body(scrubber, request, "_encoding") : NULL,
                     "headersSize", -1, "bodySize", size);
}

static json_t *describe_response(struct scrubber *scrubber, struct web_exchange *exchange)
{
    struct web_message *response = &exchange->response;
    struct bytes location = headers_find(&response->headers, "Location");
    json_int_t size = (json_int_t)response->body.size;
    json_t *content = describe_body(scrubber, response, "encoding");

    json_object_set_new(content, "size", json_integer(size));
    return json_pack("{si ss ss s[] so so so si sI}", "status", (int)exchange->status, "statusText",
                     "", "httpVersion", "HTTP/1.1", "cookies", "headers",
                     header_pairs(&response->headers), "content", content, "redirectURL",
                     tree_string(location.data ? location : BYTES("")), "headersSize", -1,
                     "bodySize", size);
}

static json_t *describe_exchange(struct scrubber *scrubber,
                                 const struct archived_connection *connection,
                                 struct web_exchange *exchange)
{
    json_int_t milliseconds = (json_int_t)((moment_steady() - exchange->began) * 1000);

    return json_pack(
        "{ss sI so so s{} s{si sI si} ss so so* ss* so*}", "startedDateTime",
        exchange->started.text, "time", milliseconds, "request",
        describe_request(scrubber, exchange), "response", describe_response(scrubber, exchange),
        "cache", "timings", "send", 0, "wait", milliseconds, "receive", 0, "serverIPAddress",
        connection->host->address_text, "connection", json_sprintf("%u", connection->client_port),
        "_inode", connection->client_inode ? json_integer(connection->client_inode) : NULL,
        "_replied", exchange->replied, "_error", tree_string(bytes_of(exchange->failure)));
}

/* Writing */

static void write_text(struct http_archive *archive, const char *text)
{
    char *copy = bytes_duplicate(bytes_of(text));

    log_write(archive->log, copy, strlen(copy));
    free(copy);
}

/* Takes over the entry. The comma waits for the next one, so that the last has none. */
static void write_entry(struct http_archive *archive, json_t *entry)
{
    struct buffer json = {0};

    tree_write(&json, entry, 0);
    json_decref(entry);
    if (archive->has_real_hosts || archive->learnt == CREDENTIAL_LIMIT)
        learn(archive, &json);

    write_text(archive, archive->log->size > strlen(OPENING) ? ",\n" : "\n");
    log_write(archive->log, json.data, json.size);
    buffer_free(&json);
}

void archive_add(struct http_archive *archive, const struct archived_connection *connection,
                 struct web_exchange *exchange)
{
    pthread_mutex_lock(&archive->lock);
    write_entry(archive, describe_exchange(archive->log->scrubber, connection, exchange));
    pthread_mutex_unlock(&archive->lock);
}

void archive_add_unopened(struct http_archive *archive,
                          const struct archived_connection *connection, enum unopened_reason reason,
                          struct bytes first_bytes)
{
    const char *name = connection->host->name;
    struct web_exchange filler = {
        .started = connection->started,
        .began = moment_steady(),
        .method = "CONNECT",
        .version = "",
        .replied = connection->is_passed_on ? "host" : NULL,
    };
    struct bytes first = arena_copy(&filler.arena, bytes_head(first_bytes, FIRST_BYTES_READ));

    filler.url = arena_printf(&filler.arena, strchr(name, ':') ? "tcp://[%s]:%u" : "tcp://%s:%u",
                              name, connection->port)
                     .data;
    scrubber_apply(archive->log->scrubber, (char *)first.data, first.size);

    json_t *entry = describe_exchange(archive->log->scrubber, connection, &filler);

    json_object_set_new(entry, "_unopened",
                        json_pack("{ss ss so si so}", "reason", reasons[reason].name, "message",
                                  reasons[reason].message, "name", tree_string(bytes_of(name)),
                                  "port", connection->port, "first_bytes",
                                  in_base64(bytes_head(first, FIRST_BYTES_KEPT))));

    pthread_mutex_lock(&archive->lock);
    write_entry(archive, entry);
    pthread_mutex_unlock(&archive->lock);
    web_exchange_free(&filler);
}

void archive_learn_issued(struct http_archive *archive, const struct words *headers,
                          struct bytes body)
{
    struct buffer json = {0};

    pthread_mutex_lock(&archive->lock);

    json_t *reply = json_pack("[oo]", header_pairs(headers), tree_string(body));

    tree_write(&json, reply, 0);
    json_decref(reply);
    learn(archive, &json);

    pthread_mutex_unlock(&archive->lock);
    buffer_free(&json);
}

struct http_archive *archive_begin(struct log_file *log, const struct words *followed,
                                   bool has_real_hosts)
{
    struct http_archive *archive = memory_new(sizeof *archive);

    pthread_mutex_init(&archive->lock, NULL);
    archive->log = log;
    archive->has_real_hosts = has_real_hosts;
    archive->finder = finder_new(&archive->secrets, &archive->settings);

    archive->followed = scrubber_new();
    scrubber_watch(archive->followed, BYTES(""), BYTES(MADE_UP_TOKEN));
    EACH_WORD (text, followed)
        scrubber_watch(archive->followed, BYTES(""), bytes_of(text));

    /* A server that is started again within a run adds to the same document. */
    if (log->size)
        log_take_back(log, strlen(CLOSING));
    else
        write_text(archive, OPENING);
    return archive;
}

void archive_end(struct http_archive *archive)
{
    if (!archive)
        return;

    write_text(archive, CLOSING);
    scrubber_free(archive->followed);
    finder_free(archive->finder);
    secrets_free(&archive->secrets);
    pthread_mutex_destroy(&archive->lock);
    free(archive);
}
