/* The output channel that VS Code keeps for each MCP server. */
#include "base/utf8.h"
#include "input/common/head.h"
#include "input/common/shortened.h"
#include "input/common/value.h"

enum {
    LABEL_SIZE_LIMIT = 256,
};

struct vscode_state {
    struct buffer server;
    bool any_message;
};

/* Moves past "TIME [LEVEL] ", which an excerpt may lack. */
static struct bytes skip_heading(struct bytes line, struct moment *when)
{
    static const char *const levels[] = {"[trace]", "[debug]", "[info]", "[warning]", "[error]"};

    moment_take_date_time(&line, when);
    line = bytes_trim(line);
    for (size_t index = 0; index < COUNT_OF(levels); index++)
        bytes_skip(&line, levels[index]);
    return bytes_trim(line);
}

static enum side take_sender(struct bytes *text)
{
    if (bytes_skip(text, "[editor -> server] "))
        return SIDE_CLIENT;
    return bytes_skip(text, "[server -> editor] ") ? SIDE_SERVER : SIDE_UNKNOWN;
}

static bool is_vscode_line(struct bytes line)
{
    struct moment when = {0};
    struct bytes text = skip_heading(line, &when);

    return take_sender(&text) != SIDE_UNKNOWN ||
           (when.clock == CLOCK_KIND_LOCAL && bytes_starts(text, "Connection state: "));
}

static enum likeness vscode_recognise(struct bytes head)
{
    return head_has_lines(head, is_vscode_line) ? LIKENESS_CERTAIN : LIKENESS_NONE;
}

static void read_message(struct reader *reader, struct event *event, struct bytes text)
{
    event->message.value = wire_parse(&reader->scanner, text);

    /* The editor parsed the message before it logged it, so any fault is the log's. */
    if (event->message.value)
        reader_emit(reader, event);
    else
        shortened_emit(reader, event, text, BYTES_ABSENT);
}

static void read_complaint(struct reader *reader, const struct event *like, struct bytes quoted)
{
    struct event event = reader_event(reader, EVENT_GAP, like->at.line);
    struct bytes text = wire_text(value_parse(reader, quoted), &reader->arena);

    event.when = like->when;
    event.gap = (struct gap_event){
        .kind = "stray-text",
        .message = BYTES("the editor could not parse a line of the server's standard output"),
        .payload = bytes_trim(text.data ? text : quoted),
        .server = like->message.server,
        .from = BYTES("server"),
    };
    if (event.gap.payload.size)
        reader_emit(reader, &event);
}

static bool vscode_advance(struct reader *reader)
{
    struct vscode_state *state = reader->state;
    struct source_line line;

    if (!reader_next_line(reader, &line)) {
        if (!state->any_message)
            reader_gap(reader, 1, "unseen", BYTES_ABSENT,
                       "VS Code logs messages only at the debug level; set that for the server's "
                       "output channel with \"Developer: Set Log Level\", and run the task again");
        return false;
    }

    struct event event = reader_event(reader, EVENT_MESSAGE, line.number);
    struct bytes text = skip_heading(line.text, &event.when);

    event.message.server = state->server.size ? buffer_bytes(&state->server) : BYTES_ABSENT;
    event.message.from = take_sender(&text);

    if (event.message.from != SIDE_UNKNOWN) {
        state->any_message = true;
        read_message(reader, &event, text);
    } else if (bytes_skip(&text, "Failed to parse message: ")) {
        read_complaint(reader, &event, text);
    } else if (bytes_skip(&text, "Starting server ") && !bytes_ends(text, " extension host")) {
        buffer_set(&state->server, utf8_head(text, LABEL_SIZE_LIMIT));
    }
    return true;
}

static void vscode_close(struct reader *reader)
{
    buffer_free(&((struct vscode_state *)reader->state)->server);
}

const struct format vscode_format = {
    .name = "vscode",
    .summary = "VS Code's output channel for an MCP server",
    .coverage = {{[ASPECT_PROTOCOL] = EXTENT_FULL}},
    .recognise = vscode_recognise,
    .state_size = sizeof(struct vscode_state),
    .advance = vscode_advance,
    .close = vscode_close,
};
