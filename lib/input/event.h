/*
 * What a reader finds in a recording. Readers know nothing of pairing or classes. An event and all
 * that it points to are only lent to its receiver. Zeroed fields are unknown, but for the enums
 * `side` and `outcome`, which must be set.
 */
#ifndef INPUT_EVENT_H
#define INPUT_EVENT_H

#include "base/moment.h"
#include "input/system_event.h"
#include "step/vocabulary.h"
#include "json/wire.h"

/* FILE:LINE. The name lasts for the whole run. */
struct place {
    const char *file;
    uint64_t line;
};

enum content {
    CONTENT_WHOLE,
    CONTENT_ALTERED, /* the log cut or rewrote it: outcomes hold, digests would not */
    CONTENT_OMITTED, /* a stand-in with only the id, and the method or error code */
};

/* A value that was on the wire: a JSON-RPC message, a batch, or JSON that turns out to be neither.
 */
struct message_event {
    const struct wire *value;
    enum side from;
    enum content content;
    struct bytes server;     /* the log's label for the server */
    struct bytes connection; /* ids are paired within it: an HTTP session, say */
    struct bytes transport;  /* "stdio" or "http" */

    /* The log's number for an HTTP exchange. With no `value`, that has ended with this status. */
    int64_t exchange;
    int64_t status;
};

/* A call from a log that holds no messages. */
struct call_event {
    enum side from;
    enum outcome outcome; /* OUTCOME_UNKNOWN: read it from `result` or `error` */
    enum content content; /* of the result or error */
    bool arguments_altered;
    struct bytes server;
    struct bytes transport;
    struct bytes method;
    struct bytes tool;
    struct bytes error_type;
    const struct wire *id;
    const struct wire *arguments; /* or the params, for a method other than tools/call */
    const struct wire *result;
    const struct wire *error;
    const struct wire *fields; /* an object whose members go into the step as they are */
    struct moment ended;       /* the event's own time is the start */
    bool has_duration;         /* for a log that has durations and no times */
    int64_t duration;          /* nanoseconds */
};

/* An HTTP request that the server made, and what it got. Bodies have their encodings undone. */
struct http_event {
    struct bytes method;
    struct bytes url;
    struct bytes headers; /* "Name: value" on each line */
    struct bytes body;

    int64_t status;
    struct bytes reply;
    struct bytes replied; /* who gave it: "stand-in", "replay" or "host" */

    /* The two ends of its connection. */
    int64_t client_inode;
    int64_t client_port;
    struct bytes address;
};

/* Something that could not be read or seen. */
struct gap_event {
    const char *kind; /* a string that lasts for the whole run */
    struct bytes message;
    struct bytes payload;
    struct bytes server;
    struct bytes from;     /* "client" or "server", if the gap lies in what one of them sent */
    const struct wire *id; /* of the message concerned */
};

enum event_kind {
    EVENT_MESSAGE,
    EVENT_BYTES,
    EVENT_SYSTEM,
    EVENT_CALL,
    EVENT_HTTP,
    EVENT_GAP,
};

struct event {
    enum event_kind kind;
    struct place at;
    struct moment when;
    union {
        struct message_event message;
        struct bytes_event bytes;
        struct system_event system;
        struct call_event call;
        struct http_event http;
        struct gap_event gap;
    };
};

struct event_sink {
    void (*put)(struct event_sink *sink, const struct event *event);
};

/* Copies all that the event points to into `arena`, and returns the size of that. */
size_t event_keep(struct event *event, struct arena *arena);

/* An event with its own copy of all that it points to. */
struct kept_event {
    struct event event;
    struct arena arena;
    size_t size; /* of that copy */
};

struct kept_event *kept_event_new(const struct event *event);
void kept_event_free(void *kept);

#endif
