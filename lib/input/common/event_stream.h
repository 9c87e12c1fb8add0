/*
 * Server-sent events, as the HTML standard defines them, from text in pieces of any size. A zeroed
 * struct is ready.
 */
#ifndef INPUT_COMMON_EVENT_STREAM_H
#define INPUT_COMMON_EVENT_STREAM_H

#include "base/buffer.h"

struct event_stream {
    /* Set this to be given the lines that are no field, which the standard ignores. */
    bool keep_foreign;

    /* The last `id` and `retry` (in milliseconds, or 0), for resuming the stream. */
    struct buffer id;
    int64_t retry;

    struct buffer line;
    struct buffer type;
    struct buffer data;
    uint64_t lines;
    uint64_t data_line;
    bool after_return;
    bool dispatched;
    bool too_long;
};

/* Its spans last until the stream is next used. */
struct stream_event {
    struct bytes type; /* "message" unless the event names another; absent for a foreign line */
    struct bytes data; /* may be empty */
    uint64_t line;     /* of the first `data` field, from 1 */
    bool too_long;     /* `data` stops at the limit on a message's size */
};

/* Takes text from `rest` up to the end of the next event. False when `rest` runs out first. */
bool event_stream_take(struct event_stream *stream, struct bytes *rest, struct stream_event *event);

/* At the end of the text, gives what no blank line has closed. Call it until it returns false. */
bool event_stream_finish(struct event_stream *stream, struct stream_event *event);

void event_stream_free(struct event_stream *stream);

#endif
