#include "input/common/event_stream.h"

#include "json/wire.h"

static void add_within_limit(struct event_stream *stream, struct buffer *buffer, struct bytes text)
{
    struct bytes kept = bytes_head(text, WIRE_SIZE_LIMIT - buffer->size);

    stream->too_long |= kept.size < text.size;
    buffer_add(buffer, kept);
}

static bool dispatch(struct event_stream *stream, struct stream_event *event)
{
    *event = (struct stream_event){
        .type = stream->type.size ? buffer_bytes(&stream->type) : BYTES("message"),
        .data = buffer_bytes(&stream->data),
        .line = stream->data_line,
        .too_long = stream->too_long,
    };
    stream->dispatched = true;
    return stream->data_line != 0;
}

static void forget_dispatched(struct event_stream *stream)
{
    if (!stream->dispatched)
        return;

    buffer_clear(&stream->type);
    buffer_clear(&stream->data);
    stream->data_line = 0;
    stream->dispatched = stream->too_long = false;
}

static void add_data(struct event_stream *stream, struct bytes value)
{
    if (stream->data_line)
        add_within_limit(stream, &stream->data, BYTES("\n"));
    else
        stream->data_line = stream->lines;

    add_within_limit(stream, &stream->data, value);
}

static bool take_line(struct event_stream *stream, struct bytes line, struct stream_event *event)
{
    forget_dispatched(stream);
    if (!stream->lines++)
        bytes_skip(&line, "\xEF\xBB\xBF");
    if (!bytes_trim(line).size)
        return dispatch(stream, event);

    struct bytes value = line;
    struct bytes name = bytes_cut(&value, ':');
    int64_t retry;

    bytes_skip(&value, " ");
    if (bytes_is(name, "data")) {
        add_data(stream, value);
    } else if (bytes_is(name, "event")) {
        buffer_set(&stream->type, bytes_trim(value));
    } else if (bytes_is(name, "id")) {
        if (!bytes_find(value, BYTES("\0")))
            buffer_set(&stream->id, value);
    } else if (bytes_is(name, "retry")) {
        if (bytes_to_integer(value, &retry) && retry >= 0)
            stream->retry = retry;
    } else if (name.size && stream->keep_foreign) {
        *event = (struct stream_event){.data = line, .line = stream->lines};
        return true;
    }
    return false;
}

/* The line stays where it is until the buffer is next added to. */
static struct bytes release_line(struct event_stream *stream)
{
    struct bytes line = buffer_bytes(&stream->line);

    buffer_clear(&stream->line);
    return line;
}

static size_t line_length(struct bytes text)
{
    size_t length = 0;

    while (length < text.size && text.data[length] != '\n' && text.data[length] != '\r')
        length++;
    return length;
}

bool event_stream_take(struct event_stream *stream, struct bytes *rest, struct stream_event *event)
{
    while (rest->size) {
        /* A piece may end between the two halves of a CRLF. */
        if (stream->after_return)
            bytes_skip(rest, "\n");

        size_t length = line_length(*rest);
        bool ended = length < rest->size;

        forget_dispatched(stream);
        add_within_limit(stream, &stream->line, bytes_head(*rest, length));
        stream->after_return = ended && rest->data[length] == '\r';
        *rest = bytes_from(*rest, length + 1);

        if (ended && take_line(stream, release_line(stream), event))
            return true;
    }
    return false;
}

bool event_stream_finish(struct event_stream *stream, struct stream_event *event)
{
    if (stream->line.size && take_line(stream, release_line(stream), event))
        return true;

    forget_dispatched(stream);
    return dispatch(stream, event);
}

void event_stream_free(struct event_stream *stream)
{
    buffer_free(&stream->id);
    buffer_free(&stream->line);
    buffer_free(&stream->type);
    buffer_free(&stream->data);
    *stream = (struct event_stream){0};
}
