/* The events of a stream must not depend on where its pieces end. */
#include <stdlib.h>

#include "input/common/event_stream.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void note(struct buffer *out, const struct stream_event *event)
{
    buffer_add_integer(out, (int64_t)event->line);
    buffer_add(out, event->type);
    buffer_add(out, event->data);
}

static void read_in_pieces(struct bytes text, size_t size, struct buffer *out)
{
    struct event_stream stream = {.keep_foreign = true};
    struct stream_event event;

    for (; text.size; text = bytes_from(text, size)) {
        struct bytes piece = bytes_head(text, size);

        while (event_stream_take(&stream, &piece, &event))
            note(out, &event);
    }
    while (event_stream_finish(&stream, &event))
        note(out, &event);
    event_stream_free(&stream);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes text = {(const char *)data, size};
    struct buffer whole = {0};
    struct buffer split = {0};

    read_in_pieces(text, size, &whole);
    read_in_pieces(text, 1 + size % 7, &split);
    if (!bytes_equal(buffer_bytes(&whole), buffer_bytes(&split)))
        abort();

    buffer_free(&whole);
    buffer_free(&split);
    return 0;
}
