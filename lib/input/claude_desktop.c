/*
 * Claude Desktop's mcp.log and mcp-server-NAME.log. The second also holds the server's standard
 * error, which may lack a newline and so run into the next entry.
 */
#include "base/ascii.h"
#include "base/table.h"
#include "input/common/head.h"
#include "input/common/remark.h"
#include "input/common/value.h"

enum {
    HANDSHAKE_LIMIT = 1024,
};

static const char *const levels[] = {"info", "error", "warn", "warning", "debug", NULL};

/* TIME [SERVER] [LEVEL] TEXT, with the brackets in either order. */
struct desktop_entry {
    struct moment when;
    struct bytes server;
    struct bytes level;
    struct bytes text;
};

static bool take_brackets(struct bytes *rest, struct desktop_entry *entry)
{
    enum {
        LONGEST_NAME = 256
    };

    for (int count = 0; count < 2 && bytes_starts(*rest, "["); count++) {
        const char *end = bytes_find(bytes_head(*rest, LONGEST_NAME), BYTES("] "));

        if (!end)
            break;

        struct bytes word = bytes_between(rest->data + 1, end);

        *(!entry->level.data && bytes_among(word, levels) ? &entry->level : &entry->server) = word;
        *rest = bytes_from(*rest, word.size + 3);
    }
    return entry->level.data != NULL;
}

static bool parse_entry(struct bytes line, struct desktop_entry *entry)
{
    const size_t time_size = strlen("2026-01-01T00:00:00.000");

    for (struct bytes rest = line; rest.size;) {
        const char *zone = bytes_find(rest, BYTES("Z ["));

        if (!zone)
            return false;

        size_t offset = (size_t)(zone - line.data);
        struct bytes text = bytes_from(line, offset < time_size ? 0 : offset - time_size);

        *entry = (struct desktop_entry){0};
        if (moment_take_date_time(&text, &entry->when) && bytes_skip(&text, " ") &&
            take_brackets(&text, entry)) {
            entry->text = text;
            return true;
        }
        rest = bytes_from(line, offset + 1);
    }
    return false;
}

static enum side take_sender(struct bytes *text)
{
    if (bytes_skip(text, "Message from client: "))
        return SIDE_CLIENT;
    return bytes_skip(text, "Message from server: ") ? SIDE_SERVER : SIDE_UNKNOWN;
}

/* The client quotes the start of whatever it could not parse on the server's standard output. */
static struct bytes find_complaint(const struct desktop_entry *entry)
{
    return bytes_is(entry->level, "error") ? remark_find_parse_error(entry->text) : BYTES_ABSENT;
}

static bool is_desktop_line(struct bytes line)
{
    struct desktop_entry entry;

    return parse_entry(line, &entry) && (take_sender(&entry.text) != SIDE_UNKNOWN ||
                                         bytes_starts(entry.text, "Initializing server..."));
}

/* All that an excerpt may have, though another program could write the same. */
static bool is_desktop_remark(struct bytes line)
{
    static const char *const phrases[] = {
        "Server started and connected", "Server transport closed", "Client transport closed",
        "Server disconnected",          "Shutting down server",    NULL,
    };
    struct desktop_entry entry;

    return parse_entry(line, &entry) && entry.server.data &&
           (find_complaint(&entry).data || remark_is_among(entry.text, phrases));
}

static enum likeness desktop_recognise(struct bytes head)
{
    if (head_has_lines(head, is_desktop_line))
        return LIKENESS_CERTAIN;
    return head_has_lines(head, is_desktop_remark) ? LIKENESS_WEAK : LIKENESS_NONE;
}

/* Some versions log `initialize` twice, though they send it once. */
static void emit_message(struct reader *reader, const struct event *event)
{
    struct table *handshakes = reader->state;

    if (!wire_is(wire_get(event->message.value, "method"), "initialize"))
        table_forget(handshakes, event->message.server);
    else if (table_find(handshakes, event->message.server))
        return;
    else if (handshakes->count < HANDSHAKE_LIMIT)
        table_put(handshakes, event->message.server);

    reader_emit(reader, event);
}

/* Takes NAME=VALUE, where the value is JSON or a bare word, and returns the value as JSON. */
static struct bytes take_setting(struct reader *reader, struct bytes *rest, const char *name)
{
    size_t stop;

    if (!bytes_skip(rest, name))
        return BYTES_ABSENT;

    struct bytes value = *rest;
    struct bytes word = bytes_cut(rest, ' ');

    if (bytes_starts(value, "\"") && wire_scan(&reader->scanner, value, &stop) == WIRE_OK) {
        *rest = bytes_trim(bytes_from(value, stop));
        return bytes_head(value, stop);
    }
    if (wire_parse(&reader->scanner, word))
        return word;
    return arena_printf(&reader->arena, "\"%.*s\"", BYTES_PRINTF(word));
}

/* A stand-in for `method="tools/call" id=2 params`, `id=2 result` or `id=2 error(code=-32603)`. */
static const struct wire *parse_summary(struct reader *reader, struct bytes text)
{
    struct bytes method = take_setting(reader, &text, "method=");
    struct bytes id = take_setting(reader, &text, "id=");
    bool is_result = !method.data && id.data && bytes_starts(text, "result");
    bool is_error = !method.data && bytes_skip(&text, "error");
    struct buffer json = {0};
    int64_t code;

    if (!method.data && !is_result && !is_error)
        return NULL;

    value_add_text(&json, "jsonrpc", BYTES("2.0"));
    value_add_json(&json, "id", id);
    value_add_json(&json, "method", method);
    if (is_result)
        value_add_json(&json, "result", BYTES("{}"));
    else if (is_error && bytes_skip(&text, "(code=") && bytes_take_integer(&text, &code))
        value_add_json(&json, "error", wire_source(value_error(reader, code, BYTES(""))));
    else if (is_error)
        value_add_json(&json, "error", BYTES("{}"));
    return value_close(reader, &json);
}

static void read_summary(struct reader *reader, struct event *event, struct bytes text)
{
    event->message.value = parse_summary(reader, text);
    event->message.content = CONTENT_OMITTED;
    if (!event->message.value) {
        reader_lose(reader, event->at.line, "not-understood", text,
                    "a message is neither JSON nor a summary of a known form");
        return;
    }

    reader_gap_once(reader, event->at.line, "unseen",
                    "this version of Claude Desktop logs no tool names, arguments or results; to "
                    "record them, put `mcpsift record -o DIR --` before the server's command");
    coverage_lower(&reader->coverage, ASPECT_PROTOCOL, EXTENT_PARTIAL);
    emit_message(reader, event);
}

/* Splits "START...[N chars truncated]...END". False if the text has no such mark. */
static bool split_shortened(struct bytes text, struct bytes *start, struct bytes *end)
{
    const char *words = bytes_find(text, BYTES(" chars truncated]"));
    const char *count = words;

    while (count && count > text.data && is_digit(count[-1]))
        count--;
    if (count == words || !bytes_ends(bytes_between(text.data, count), "["))
        return false;

    *start = bytes_between(text.data, count - 1);
    *end = bytes_between(words, bytes_end(text));
    if (bytes_ends(*start, "..."))
        start->size -= strlen("...");
    return true;
}

static void read_message(struct reader *reader, struct event *event, struct bytes text)
{
    const struct bytes trailer = BYTES(" { metadata: undefined }");
    struct bytes start, end;
    size_t stop;

    text = bytes_trim(text);
    if (bytes_ends(text, trailer.data))
        text.size -= trailer.size;

    if (!bytes_starts(text, "{") && !bytes_starts(text, "[")) {
        read_summary(reader, event, text);
    } else if (split_shortened(text, &start, &end)) {
        remark_emit_shortened(reader, event, start, end);
    } else if (wire_scan(&reader->scanner, text, &stop) == WIRE_OK) {
        event->message.value = reader->scanner.values;
        emit_message(reader, event);
    } else {
        /* The client parsed the message before it logged it, so the fault is the log's. */
        remark_emit_shortened(reader, event, text, BYTES_ABSENT);
    }
}

static void take_line(struct reader *reader, struct event *event, struct bytes line)
{
    struct desktop_entry entry;

    if (!parse_entry(line, &entry))
        return;

    event->when = entry.when;
    event->message.server = entry.server;
    event->message.from = take_sender(&entry.text);

    if (event->message.from != SIDE_UNKNOWN)
        read_message(reader, event, entry.text);
    else if (bytes_starts(entry.text, "Initializing server"))
        table_forget(reader->state, entry.server);
    else if (find_complaint(&entry).data)
        remark_emit_stray(reader, event, find_complaint(&entry));
}

static void desktop_close(struct reader *reader)
{
    table_free(reader->state, NULL);
}

const struct format claude_desktop_format = {
    .name = "claude-desktop",
    .summary = "Claude Desktop's mcp.log and mcp-server-NAME.log",
    .coverage = {{[ASPECT_PROTOCOL] = EXTENT_FULL}},
    .recognise = desktop_recognise,
    .state_size = sizeof(struct table), /* the servers whose `initialize` awaits its reply */
    .take_line = take_line,
    .close = desktop_close,
};
