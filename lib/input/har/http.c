/* An HTTP archive of the requests that a server made: the stand-in's, a proxy's or a browser's. */
#include "base/encoding.h"
#include "input/common/head.h"
#include "input/common/value.h"
#include "input/formats.h"

static const char *const encoding_keys[] = {"encoding", "_encoding", NULL};

static bool is_ours(const struct wire *first)
{
    return wire_is(wire_get(wire_get(wire_get(first, "log"), "creator"), "name"), "mcpsift");
}

static enum likeness http_recognise(struct bytes head)
{
    return head_opens_with(head, is_ours) ? LIKENESS_CERTAIN : LIKENESS_NONE;
}

/* HTTP/2 puts the parts of the URL among the headers, each after a colon. */
static struct bytes headers_of(struct reader *reader, const struct wire *request)
{
    const struct wire *headers = wire_get(request, "headers");
    struct buffer lines = {0};

    WIRE_EACH_ELEMENT (header, headers) {
        struct bytes name = value_text(reader, header, "name");
        struct bytes value = value_text(reader, header, "value");

        if (!bytes_starts(name, ":"))
            buffer_printf(&lines, "%.*s: %.*s\n", BYTES_PRINTF(name), BYTES_PRINTF(value));
    }
    return arena_adopt(&reader->arena, &lines);
}

/* A browser may list a form's fields in place of its text. */
static struct bytes body_of(struct reader *reader, const struct wire *body)
{
    const struct wire *fields = wire_get(body, "params");
    struct bytes text = value_text(reader, body, "text");
    struct buffer made = {0};

    if (text.size) {
        bool is_encoded = wire_is(wire_get_any(body, encoding_keys), "base64");

        if (!is_encoded || !base64_decode(&made, text))
            buffer_set(&made, text);
        return arena_adopt(&reader->arena, &made);
    }

    WIRE_EACH_ELEMENT (field, fields) {
        struct bytes name = value_text(reader, field, "name");
        struct bytes value = value_text(reader, field, "value");

        buffer_printf(&made, "%s%.*s=%.*s", made.size ? "&" : "", BYTES_PRINTF(name),
                      BYTES_PRINTF(value));
    }
    return arena_adopt(&reader->arena, &made);
}

static void report_unopened(struct reader *reader, const struct record *entry,
                            const struct wire *unopened)
{
    struct bytes name = value_text(reader, unopened, "name");
    struct bytes cause = value_text(reader, unopened, "message");

    reader_gap(reader, entry->line, "unseen", BYTES_ABSENT,
               "what was sent to %.*s:%d was not seen, since %.*s", BYTES_PRINTF(name),
               (int)value_integer(unopened, "port", 0),
               BYTES_PRINTF(cause.size ? cause : BYTES("it could not be opened")));
}

static void read_entry(struct reader *reader, const struct record *entry)
{
    const struct wire *request = wire_get(entry->value, "request");
    const struct wire *response = wire_get(entry->value, "response");
    struct bytes replied = value_text(reader, entry->value, "_replied");
    struct event event = reader_event(reader, EVENT_HTTP, entry->line);

    event.when = value_time(reader, wire_get(entry->value, "startedDateTime"), entry->line);
    event.http = (struct http_event){
        .method = value_text(reader, request, "method"),
        .url = value_text(reader, request, "url"),
        .headers = headers_of(reader, request),
        .body = body_of(reader, wire_get(request, "postData")),
        .status = value_integer(response, "status", 0),
        .reply = body_of(reader, wire_get(response, "content")),
        .replied = replied.size ? replied : BYTES("host"),
        .address = value_text(reader, entry->value, "serverIPAddress"),

        .client_inode = value_integer(entry->value, "_inode", 0),

        /* Other programs number their connections in ways of their own. */
        .client_port = replied.size ? value_integer(entry->value, "connection", 0) : 0,
    };

    if (value_is_true(wire_get(request, "postData"), "_cut"))
        reader_gap(reader, entry->line, "truncated", BYTES_ABSENT,
                   "only the start of a request's body was kept");

    if (event.http.method.size && event.http.url.size)
        reader_emit(reader, &event);
    else
        reader_lose(reader, entry->line, "not-understood", BYTES_ABSENT,
                    "an entry has no method or no URL");
}

static void take_entry(struct reader *reader, const struct record *entry)
{
    const struct wire *unopened = wire_get(entry->value, "_unopened");

    if (unopened)
        report_unopened(reader, entry, unopened);
    else
        read_entry(reader, entry);
}

const struct format http_format = {
    .name = "http",
    .summary = "an HTTP archive of the requests that a server made",
    .coverage = {{[ASPECT_NETWORK] = EXTENT_PARTIAL}},
    .is_http_log = true,
    .recognise = http_recognise,
    .take_record = take_entry,
    .plan = &har_plan,
};
