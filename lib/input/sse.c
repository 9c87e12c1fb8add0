/* A raw stream of server-sent events, as curl prints it. It has only the server's half. */
#include "input/common/event_stream.h"
#include "input/common/head.h"
#include "input/reader.h"

static bool is_field(struct bytes line)
{
    return bytes_starts(line, "data:") || bytes_starts(line, "event:");
}

static enum likeness sse_recognise(struct bytes head)
{
    bool is_mcp = bytes_contains(head, "\"jsonrpc\"") || bytes_contains(head, "event: endpoint");

    return is_mcp && head_has_lines(head, is_field) ? LIKENESS_STRONG : LIKENESS_NONE;
}

static void read_event(struct reader *reader, const struct stream_event *found)
{
    struct event event = reader_event(reader, EVENT_MESSAGE, found->line);
    bool is_protocol = bytes_contains(found->data, "\"jsonrpc\"");

    event.message.from = SIDE_SERVER;
    event.message.transport = BYTES("http");

    /* Other lines are HTTP headers or plain JSON replies. An `endpoint` holds a session's id. */
    if (found->too_long)
        reader_lose(reader, found->line, "limit", BYTES_ABSENT,
                    "an event is past the limit on a message's size");
    else if (bytes_is(found->type, "message"))
        reader_emit_text(reader, &event, found->data, TEXT_FROM_WIRE);
    else if (is_protocol)
        reader_emit_text(reader, &event, found->data, TEXT_FROM_LOG);
}

static bool sse_advance(struct reader *reader)
{
    struct event_stream *stream = reader->state;
    struct bytes window = source_peek(reader->source, 1);
    struct bytes rest = window;
    struct stream_event event;

    stream->keep_foreign = true;
    if (!window.size && !event_stream_finish(stream, &event))
        return false;

    if (!window.size || event_stream_take(stream, &rest, &event))
        read_event(reader, &event);
    source_consume(reader->source, window.size - rest.size);
    return true;
}

static void sse_close(struct reader *reader)
{
    event_stream_free(reader->state);
}

const struct format sse_format = {
    .name = "sse",
    .summary = "a raw stream of server-sent events",
    .coverage = {{[ASPECT_PROTOCOL] = EXTENT_FULL}},
    .recognise = sse_recognise,
    .state_size = sizeof(struct event_stream),
    .advance = sse_advance,
    .close = sse_close,
};
