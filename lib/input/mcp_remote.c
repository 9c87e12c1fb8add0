/*
 * The log of mcp-remote, which relays between a stdio client and a remote server. Its standard
 * error has a request's method and a reply's id. Its debug file adds a line of details to each.
 */
#include <stdio.h>

#include "base/ascii.h"
#include "base/memory.h"
#include "base/url.h"
#include "input/common/head.h"
#include "input/common/remark.h"
#include "input/common/tool_uses.h"
#include "input/common/value.h"

enum {
    RELAY_LIMIT = 256,
    ARROW_SIZE_LIMIT = 16, /* with room for what a wrong encoding makes of it */
    HOST_SIZE_LIMIT = 256,
};

/* "[TIME][PID] TEXT". Only --debug adds the time. */
struct remote_entry {
    struct moment when;
    struct bytes pid;
    struct bytes text;
};

/* The requests of one side, which are taken to have consecutive ids until a reply disagrees. */
struct numbering {
    int64_t sent;
    int64_t open;
    int64_t offset; /* of a request's id from its place among those sent */
    bool has_offset;
};

/* One process. Several may write to one log. */
struct remote_process {
    struct numbering of[2];
    char host[HOST_SIZE_LIMIT];
};

struct remote_state {
    struct table relays;
    bool has_details;
    bool has_times;
};

static bool parse_entry(struct bytes line, struct remote_entry *entry)
{
    *entry = (struct remote_entry){.text = bytes_trim(line)};

    if (!bytes_skip(&entry->text, "["))
        return false;
    if (moment_take_date_time(&entry->text, &entry->when) && !bytes_skip(&entry->text, "]["))
        return false;

    entry->pid = bytes_cut(&entry->text, ']');
    entry->text = bytes_trim(entry->text);
    return entry->pid.size && entry->pid.size < INTEGER_SIZE && bytes_has_only(entry->pid, DIGITS);
}

/* Moves past `from`, an arrow and `to`. */
static bool skip_route(struct bytes *text, const char *from, const char *to)
{
    struct bytes rest = *text;

    if (!bytes_skip(&rest, from))
        return false;

    const char *end = bytes_find(bytes_head(rest, ARROW_SIZE_LIMIT + strlen(to)), bytes_of(to));

    if (end)
        *text = bytes_between(end + strlen(to), bytes_end(rest));
    return end != NULL;
}

static enum side take_summary_sender(struct bytes *text)
{
    if (skip_route(text, "[Local", "Remote] "))
        return SIDE_CLIENT;
    return skip_route(text, "[Remote", "Local] ") ? SIDE_SERVER : SIDE_UNKNOWN;
}

static enum side take_details_sender(struct bytes *text)
{
    if (skip_route(text, "Local ", " Remote message "))
        return SIDE_CLIENT;
    return skip_route(text, "Remote ", " Local message ") ? SIDE_SERVER : SIDE_UNKNOWN;
}

/* On standard error, the details are printed as JavaScript and over several lines. */
static bool is_details_line(struct bytes line)
{
    struct remote_entry entry;

    return parse_entry(line, &entry) && take_details_sender(&entry.text) != SIDE_UNKNOWN &&
           bytes_starts(entry.text, "{\"");
}

static bool is_remote_line(struct bytes line)
{
    static const char *const phrases[] = {
        "Using transport strategy: ",
        "Connected to remote server using ",
        "Proxy established successfully",
        "Error from remote server",
        NULL,
    };
    struct remote_entry entry;

    return parse_entry(line, &entry) && (take_summary_sender(&entry.text) != SIDE_UNKNOWN ||
                                         take_details_sender(&entry.text) != SIDE_UNKNOWN ||
                                         remark_is_among(entry.text, phrases));
}

static bool is_timed_line(struct bytes line)
{
    struct remote_entry entry;

    return parse_entry(line, &entry) && entry.when.clock != CLOCK_KIND_NONE;
}

static enum likeness remote_recognise(struct bytes head)
{
    return head_has_lines(head, is_remote_line) ? LIKENESS_CERTAIN : LIKENESS_NONE;
}

static struct remote_process *find_relay(struct remote_state *state, struct bytes pid)
{
    struct table_entry *entry = table_put(&state->relays, pid);

    if (!entry->value)
        entry->value = memory_new(sizeof(struct remote_process));

    table_touch(&state->relays, entry);
    if (state->relays.count > RELAY_LIMIT)
        free(table_remove(&state->relays, state->relays.oldest));
    return entry->value;
}

/* The debug file */

static void read_details(struct reader *reader, struct event *event, struct bytes text)
{
    const struct wire *details = value_parse(reader, text);
    const struct wire *method = wire_get(details, "method");
    const struct wire *error = wire_get(details, "error");
    struct bytes params = value_text(reader, details, "params");
    struct buffer json = {0};

    if (!method && !wire_get(details, "id")) {
        reader_lose(reader, event->at.line, "not-understood", text,
                    "the details of a message are cut, or have neither a method nor an id");
        return;
    }

    value_add_text(&json, "jsonrpc", BYTES("2.0"));
    value_add_json(&json, "id", wire_source(wire_get(details, "id")));
    value_add_json(&json, "method", wire_source(method));
    value_add_json(&json, "error", wire_source(error));
    value_add_json(&json, "result", method || error ? BYTES_ABSENT : BYTES("{}"));
    value_add_json(&json, "params", params);

    /* Only the first 500 characters of the params are logged, and none of the server's. */
    if (params.data && !wire_parse(&reader->scanner, params)) {
        remark_emit_shortened(reader, event, buffer_bytes(&json), BYTES_ABSENT);
        buffer_free(&json);
        return;
    }

    if (!error && !(method && event->message.from == SIDE_CLIENT))
        event->message.content = CONTENT_OMITTED;
    event->message.value = value_close(reader, &json);
    reader_emit(reader, event);
}

/* Standard error */

static struct bytes queue_of(struct reader *reader, const struct event *like, enum side asker)
{
    return arena_printf(&reader->arena, "%.*s %s", BYTES_PRINTF(like->message.connection),
                        side_names[asker]);
}

static void read_request(struct reader *reader, struct remote_process *relay,
                         const struct event *like, struct bytes method)
{
    enum side asker = like->message.from;
    struct numbering *numbering = &relay->of[asker == SIDE_SERVER];
    struct event event = tool_use_event(reader, like->at.line, like->when);

    event.call.from = asker;
    event.call.method = method;
    event.call.server = like->message.server;
    event.call.transport = like->message.transport;
    event.call.content = CONTENT_OMITTED;

    numbering->open++;
    tool_uses_begin(reader, tool_uses_id(reader, queue_of(reader, like, asker), ++numbering->sent),
                    &event);
}

/* The place among its side's requests of the one that this id answers, or 0. */
static int64_t expected_place(const struct numbering *numbering, struct bytes id)
{
    int64_t number;

    return numbering->has_offset && bytes_to_integer(id, &number) && number == (int32_t)number
               ? number - numbering->offset
               : 0;
}

static void read_reply(struct reader *reader, struct remote_process *relay,
                       const struct event *like, struct bytes id)
{
    enum side asker = like->message.from == SIDE_CLIENT ? SIDE_SERVER : SIDE_CLIENT;
    struct numbering *numbering = &relay->of[asker == SIDE_SERVER];
    struct bytes queue = queue_of(reader, like, asker);
    struct event event;
    int64_t number;

    if (!tool_uses_take(reader, tool_uses_id(reader, queue, expected_place(numbering, id)),
                        &event)) {
        int64_t place = tool_uses_take_first(reader, queue, &event);

        if (!place)
            return;
        if (numbering->open > 1)
            reader_gap(reader, like->at.line, "unseen", BYTES_ABSENT,
                       "a reply may be to any of several requests, and is given to the oldest");

        numbering->has_offset = bytes_to_integer(id, &number) && number == (int32_t)number;
        numbering->offset = numbering->has_offset ? number - place : 0;
    }

    numbering->open--;
    event.call.id = numbering->has_offset ? value_parse(reader, id) : NULL;
    event.call.outcome = OUTCOME_ANSWERED;
    event.call.ended = like->when;
    reader_hold(reader, &event);
}

static void read_summary(struct reader *reader, struct remote_process *relay,
                         const struct event *like, struct bytes text)
{
    struct bytes word = bytes_cut(&text, ' ');

    /* A reply that asks for more input is followed by the real one, or by an error of its own. */
    if (bytes_starts(word, "notifications/") || bytes_is(word, "undefined") || text.size)
        return;

    if (bytes_contains(word, "/") || bytes_is(word, "initialize") || bytes_is(word, "ping"))
        read_request(reader, relay, like, word);
    else
        read_reply(reader, relay, like, word);
}

/* The log */

static void begin(struct reader *reader)
{
    struct remote_state *state = reader->state;
    struct bytes head = source_peek(reader->source, 1);

    state->has_details = head_has_lines(head, is_details_line);
    state->has_times = head_has_lines(head, is_timed_line);

    reader_gap(reader, 1, "unseen", BYTES_ABSENT, "%s",
               state->has_details
                   ? "mcp-remote logs no results, so a tool's own error cannot be seen"
                   : "mcp-remote's standard error has no tool names, arguments or outcomes; with "
                     "--debug it writes more to a file in ~/.mcp-auth");
}

/* The rest of the URL may hold a key. */
static void note_host(struct remote_process *relay, struct bytes text)
{
    struct bytes url = bytes_after(text, "Connecting to remote server: ");

    snprintf(relay->host, sizeof relay->host, "%.*s", BYTES_PRINTF(url_split(url).address));
}

static void take_line(struct reader *reader, struct event *event, struct bytes line)
{
    struct remote_state *state = reader->state;
    struct remote_entry entry;

    /* With --debug, standard error has each line twice, and the second has the time. */
    if (!parse_entry(line, &entry) || (state->has_times && !entry.when.clock))
        return;

    struct remote_process *relay = find_relay(state, entry.pid);
    enum side from =
        state->has_details ? take_details_sender(&entry.text) : take_summary_sender(&entry.text);

    event->when = entry.when;
    event->message = (struct message_event){
        .from = from,
        .server = *relay->host ? bytes_of(relay->host) : BYTES_ABSENT,
        .connection = entry.pid,
        .transport = BYTES("http"),
    };

    if (from != SIDE_UNKNOWN && state->has_details)
        read_details(reader, event, entry.text);
    else if (from != SIDE_UNKNOWN)
        read_summary(reader, relay, event, entry.text);
    else if (!*relay->host)
        note_host(relay, entry.text);
}

static void remote_close(struct reader *reader)
{
    table_free(&((struct remote_state *)reader->state)->relays, free);
}

const struct format mcp_remote_format = {
    .name = "mcp-remote",
    .summary = "mcp-remote's standard error, or its debug file",
    .coverage = {{[ASPECT_PROTOCOL] = EXTENT_PARTIAL}},
    .recognise = remote_recognise,
    .state_size = sizeof(struct remote_state),
    .begin = begin,
    .take_line = take_line,
    .close = remote_close,
};
