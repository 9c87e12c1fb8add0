#include "capture/network/replies.h"

#include "base/ascii.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/url.h"
#include "capture/http/headers.h"
#include "capture/process/program.h"
#include "capture/run/run.h"
#include "input/common/records.h"
#include "input/formats.h"

enum {
    FIRST_FINAL_STATUS = 200,
    NOT_MODIFIED = 304,
    LAST_STATUS = 599,

    /* How much of a query or a body is compared. */
    TERM_LIMIT = 4096,
};

/* What a query or a body is made of, as sorted hashes. */
struct term_set {
    uint64_t *items;
    size_t count;
    size_t capacity;
};

struct recorded_reply {
    size_t number;
    struct bytes path;
    struct term_set query;
    struct term_set request_body;

    unsigned status;
    struct words headers;
    struct bytes body;

    struct recorded_reply *earlier;
};

/* Closeness */

static int ascending(const void *left, const void *right)
{
    uint64_t first = *(const uint64_t *)left;
    uint64_t second = *(const uint64_t *)right;

    return (first > second) - (first < second);
}

/* Each word, and each with the one before it, which ties a value to its name in any format. */
static struct term_set terms_of(struct bytes escaped)
{
    struct term_set terms = {0};
    struct buffer text = {0};
    uint64_t before = 0;

    url_unescape(&text, escaped);
    for (struct bytes rest = buffer_bytes(&text); rest.size && terms.count < TERM_LIMIT;) {
        struct bytes word = {rest.data, 0};

        while (word.size < rest.size &&
               (is_alphanumeric(rest.data[word.size]) || rest.data[word.size] & 0x80))
            word.size++;

        if (word.size) {
            uint64_t hash = table_hash(word);

            LIST_ADD(&terms, hash);
            LIST_ADD(&terms, hash ^ before << 1);
            before = hash;
        }
        rest = bytes_from(rest, word.size + 1);
    }

    if (terms.count)
        qsort(terms.items, terms.count, sizeof *terms.items, ascending);
    buffer_free(&text);
    return terms;
}

/* How many terms only one of them has. */
static size_t distance(const struct term_set *left, const struct term_set *right)
{
    size_t shared = 0;

    for (size_t one = 0, other = 0; one < left->count && other < right->count;) {
        int order = ascending(&left->items[one], &right->items[other]);

        shared += order == 0;
        one += order <= 0;
        other += order >= 0;
    }
    return left->count + right->count - 2 * shared;
}

static struct bytes origin_key(struct arena *arena, struct bytes method, const struct url *url)
{
    struct bytes key = arena_printf(
        arena, bytes_contains(url->host, ":") ? "%.*s %.*s://[%.*s]:%u" : "%.*s %.*s://%.*s:%u",
        BYTES_PRINTF(method), BYTES_PRINTF(url->scheme), BYTES_PRINTF(url->host), url_port(url));

    for (size_t index = 0; index < key.size; index++)
        ((char *)key.data)[index] = to_lower(key.data[index]);
    return key;
}

/* A secret was stored as its stand-in, and may be another one now. */
static bool is_same_path(struct bytes asked, struct bytes recorded, struct scrubber *scrubber)
{
    while (asked.size && recorded.size) {
        struct bytes part = bytes_cut(&asked, '/');

        if (!bytes_equal(part, bytes_cut(&recorded, '/')) && !scrubber_replaces(scrubber, part))
            return false;
    }
    return !asked.size && !recorded.size;
}

static void give(const struct recorded_reply *reply, struct web_exchange *exchange)
{
    exchange->status = reply->status;
    exchange->replied = "replay";
    buffer_set(&exchange->response.body, reply->body);

    words_add_from(&exchange->response.headers, &reply->headers, 0);
}

bool replies_answer(const struct recorded_replies *replies, bool *used, struct scrubber *scrubber,
                    struct web_exchange *exchange)
{
    struct url url = url_split(bytes_of(exchange->url));
    const struct recorded_reply *reply = table_get(
        &replies->by_origin, origin_key(&exchange->arena, bytes_of(exchange->method), &url));

    if (!reply)
        return false;

    struct term_set query = terms_of(url.query);
    struct term_set body = terms_of(buffer_bytes(&exchange->request.body));
    const struct recorded_reply *best = NULL;
    size_t least = SIZE_MAX;

    /* From the last to the first. */
    for (; reply; reply = reply->earlier) {
        if (!is_same_path(url_web_path(&url), reply->path, scrubber))
            continue;

        size_t apart = distance(&query, &reply->query) + distance(&body, &reply->request_body);

        if (apart < least || (apart == least && !used[reply->number])) {
            best = reply;
            least = apart;
        }
    }

    if (best) {
        used[best->number] = true;
        give(best, exchange);
    }
    free(query.items);
    free(body.items);
    return best != NULL;
}

/* Loading */

static struct bytes body_of(const struct wire *content, struct arena *arena)
{
    struct bytes text = wire_text(wire_get(content, "text"), arena);
    struct buffer decoded = {0};

    if (wire_is(wire_get(content, "encoding"), "base64") && base64_decode(&decoded, text))
        text = buffer_bytes(&decoded);

    text = arena_copy(arena, text);
    buffer_free(&decoded);
    return text;
}

/* HAR holds a body with its codings undone. HTTP/2's ":status" is no header to header_split. */
static void read_headers(struct recorded_reply *reply, const struct wire *response,
                         struct arena *arena)
{
    struct bytes media_type = wire_text(wire_get(wire_get(response, "content"), "mimeType"), arena);

    WIRE_EACH_ELEMENT (header, wire_get(response, "headers")) {
        struct bytes name = wire_text(wire_get(header, "name"), arena);
        struct bytes value = wire_text(wire_get(header, "value"), arena);
        struct bytes line =
            arena_printf(arena, "%.*s: %.*s", BYTES_PRINTF(name), BYTES_PRINTF(value));

        if (header_is_passed_on(line, true))
            words_add(&reply->headers, line.data);
    }

    if (media_type.size && !headers_find(&reply->headers, "Content-Type").data)
        words_add(&reply->headers,
                  arena_printf(arena, "Content-Type: %.*s", BYTES_PRINTF(media_type)).data);
}

/* Not what was made up, failed or was cut, nor what tells a browser to use its cache. */
static void add_entry(struct recorded_replies *replies, const struct wire *entry,
                      struct arena *scratch)
{
    const struct wire *request = wire_get(entry, "request");
    const struct wire *response = wire_get(entry, "response");
    struct url url = url_split(wire_text(wire_get(request, "url"), scratch));
    int64_t status = 0;

    wire_integer(wire_get(response, "status"), &status);
    if (!url_is_web(&url) || status < FIRST_FINAL_STATUS || status > LAST_STATUS ||
        status == NOT_MODIFIED || wire_is(wire_get(entry, "_replied"), "stand-in") ||
        wire_get(entry, "_error") || wire_get(wire_get(response, "content"), "_cut"))
        return;

    struct bytes method = wire_text(wire_get(request, "method"), scratch);
    struct table_entry *origin = table_put(&replies->by_origin, origin_key(scratch, method, &url));
    struct recorded_reply *reply = arena_new(&replies->arena, sizeof *reply);

    *reply = (struct recorded_reply){
        .number = replies->count++,
        .path = arena_copy(&replies->arena, url_web_path(&url)),
        .query = terms_of(url.query),
        .request_body = terms_of(body_of(wire_get(request, "postData"), scratch)),
        .status = (unsigned)status,
        .body = arena_copy(&replies->arena, body_of(wire_get(response, "content"), scratch)),
        .earlier = origin->value,
    };
    read_headers(reply, response, &replies->arena);
    origin->value = reply;
}

static void ignore_gap(struct event_sink *sink, const struct event *event)
{
    (void)sink;
    (void)event;
}

/* As in analysis, a file may be compressed, and one that is cut gives the entries that it has. */
static void load_file(struct recorded_replies *replies, const char *path, struct error *error)
{
    struct event_sink sink = {ignore_gap};
    struct reader reader = {.source = source_open(path, false, error), &sink, error};
    struct record record;

    if (!reader.source)
        return;

    struct records *records = records_new(&reader, &har_plan);

    while (records_next(records, &record)) {
        add_entry(replies, record.value, &reader.arena);
        arena_reset(&reader.arena);
    }

    records_free(records);
    wire_scanner_free(&reader.scanner);
    arena_free(&reader.arena);
    source_close(reader.source);
}

static void load_runs(struct recorded_replies *replies, const char *directory, struct error *error)
{
    struct words names = {0};

    words_add(&names, ".");
    file_list(directory, &replies->arena, &names, error);

    EACH_WORD (name, &names) {
        const char *path =
            arena_printf(&replies->arena, "%s/%s/" RUN_ARCHIVE, directory, name).data;

        if (file_is_regular(path))
            load_file(replies, path, error);
    }
    free(names.items);
}

bool replies_load(struct recorded_replies *replies, const char *path, struct error *error)
{
    size_t before = replies->count;

    if (file_is_directory(path))
        load_runs(replies, path, error);
    else
        load_file(replies, path, error);

    if (replies->count == before)
        error_set(error,
                  "--replies %s: no real reply is there; name a HAR file, or the runs of an audit "
                  "with --allow-host",
                  path);
    return !error_is_set(error);
}

static void free_origin(void *last)
{
    for (struct recorded_reply *reply = last; reply; reply = reply->earlier) {
        free(reply->query.items);
        free(reply->request_body.items);
        free(reply->headers.items);
    }
}

void replies_free(struct recorded_replies *replies)
{
    table_free(&replies->by_origin, free_origin);
    arena_free(&replies->arena);
}
