/* The output channel that VS Code keeps for each MCP server. */
#include "base/utf8.h"
#include "input/common/head.h"
#include "input/common/remark.h"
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

static void read_complaint(struct reader *reader, const struct event *like, struct bytes quoted)
{
    struct bytes text = wire_text(value_parse(reader, quoted), &reader->arena);

    text = bytes_trim(text.data ? text : quoted);
    if (text.size)
        remark_emit_stray(reader, like, text);
}

static void take_line(struct reader *reader, struct event *event, struct bytes line)
{
    struct vscode_state *state = reader->state;
    struct log_remark remark = remark_parse(line);
    struct bytes text = remark.text;

    event->when = remark.when;
    event->message.server = state->server.size ? buffer_bytes(&state->server) : BYTES_ABSENT;
    event->message.from = take_sender(&text);

    if (event->message.from != SIDE_UNKNOWN) {
        state->any_message = true;
        event->message.value = wire_parse(&reader->scanner, text);

        /* The editor parsed the message before it logged it, so any fault is the log's. */
        if (event->message.value)
            reader_emit(reader, event);
        else
            remark_emit_shortened(reader, event, text, BYTES_ABSENT);
    } else if (bytes_skip(&text, "Failed to parse message: ")) {
        read_complaint(reader, event, text);
    } else if (bytes_skip(&text, "Starting server ") && !bytes_ends(text, " extension host")) {
        buffer_set(&state->server, utf8_head(text, LABEL_SIZE_LIMIT));
    }
}

static bool finish(struct reader *reader)
{
    if (!((struct vscode_state *)reader->state)->any_message)
        reader_gap(reader, 1, "unseen", BYTES_ABSENT,
                   "VS Code logs messages only at the debug level; set that for the server's "
                   "output channel with \"Developer: Set Log Level\", and run the task again");
    return false;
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
    .take_line = take_line,
    .finish = finish,
    .close = vscode_close,
};
