/* The output channel that VS Code keeps for each MCP server. */
#include "base/utf8.h"
#include "input/common/head.h"
#include "input/common/remark.h"
#include "input/common/shortened.h"
#include "input/common/value.h"

enum {
    LABEL_SIZE_LIMIT = 256,
};

struct vscode_state {
    struct buffer server;
    bool any_message;
};

static enum side take_sender(struct bytes *text)
{
    if (bytes_skip(text, "[editor -> server] "))
        return SIDE_CLIENT;
    return bytes_skip(text, "[server -> editor] ") ? SIDE_SERVER : SIDE_UNKNOWN;
}

static bool is_vscode_line(struct bytes line)
{
    static const char *const phrases[] = {
        "Connection state: ",
        "[server stderr]",
        "Failed to parse message: \"",
        "Waiting for server to respond to `",
        "Server exited before responding to `",
        "Starting server from ",
        NULL,
    };
    struct log_remark remark = remark_parse(line);

    return take_sender(&remark.text) != SIDE_UNKNOWN ||
           (remark.level.data && remark_is_among(remark.text, phrases));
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
    struct bytes text = wire_text(value_parse(reader, quoted), &reader->arena);

    text = bytes_trim(text.data ? text : quoted);
    if (text.size)
        remark_emit_stray(reader, like, text);
}

static bool vscode_advance(struct reader *reader)
{
    struct vscode_state *state = reader->state;
    struct source_line line;

    if (!remark_next_line(reader, &line)) {
        if (!state->any_message)
            reader_gap(reader, 1, "unseen", BYTES_ABSENT,
                       "VS Code logs messages only at the debug level; set that for the server's "
                       "output channel with \"Developer: Set Log Level\", and run the task again");
        return false;
    }

    struct event event = reader_event(reader, EVENT_MESSAGE, line.number);
    struct log_remark remark = remark_parse(line.text);
    struct bytes text = remark.text;

    event.when = remark.when;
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
