/*
 * A format is one file that defines a `struct format`, and one row in input/formats.c. A reader is
 * a format at work on one source.
 */
#ifndef INPUT_READER_H
#define INPUT_READER_H

#include "input/event.h"
#include "input/source.h"

struct reader;

/* How sure a format is of a recording. The surest wins, and of equals the first in the table. */
enum likeness {
    LIKENESS_NONE,
    LIKENESS_WEAK,    /* nothing against it: JSON-RPC somewhere in the text, say */
    LIKENESS_STRONG,  /* its general shape */
    LIKENESS_CERTAIN, /* a mark that only this producer writes */
};

struct format {
    const char *name; /* for --from, and `format` in the `run` step */
    const char *summary;

    /* What such a recording shows at best. A reader lowers its own copy as it learns better. */
    struct coverage coverage;

    /* Whether the log holds a whole machine's processes and not just the server's. */
    bool whole_machine;

    /* Whether it holds the server's own HTTP requests. Those are placed among the other logs. */
    bool is_http_log;

    /* `head` is the start of the text and may end anywhere. */
    enum likeness (*recognise)(struct bytes head);

    /* The size of `reader->state`, which starts zeroed. */
    size_t state_size;

    /* Reads one record, or a few, and emits their events. False when there is no more. */
    bool (*advance)(struct reader *reader);

    /* Frees what the state points to, and emits nothing. May be NULL. */
    void (*close)(struct reader *reader);
};

struct reader {
    const struct format *format;
    struct source *source;
    struct event_sink *sink;
    struct error *error; /* only for trouble that ends the reading; the rest are gaps */
    void *state;

    struct wire_scanner scanner;
    struct arena arena; /* reset before each advance */

    struct coverage coverage;
    uint64_t lines_not_understood;
    uint64_t last_line_not_understood;
};

/* Borrows all of its arguments. */
struct reader *reader_new(const struct format *format, struct source *source,
                          struct event_sink *sink, struct error *error);
bool reader_advance(struct reader *reader);
void reader_free(struct reader *reader);

/* An event of that kind at that line of the source, for the format to fill in and emit. */
static inline struct event reader_event(const struct reader *reader, enum event_kind kind,
                                        uint64_t line)
{
    struct place at = {source_name(reader->source), line};

    if (kind == EVENT_MESSAGE)
        return (struct event){kind, at, .message.from = SIDE_UNKNOWN};
    if (kind == EVENT_CALL)
        return (struct event){kind, at, .call.outcome = OUTCOME_UNKNOWN};

    /* An initialiser zeroes only the member that it names, and this is the largest. */
    return (struct event){kind, at, .system = {0}};
}

static inline void reader_emit(struct reader *reader, const struct event *event)
{
    reader->sink->put(reader->sink, event);
}

/*
 * Emits a gap. With a payload, which is the text that could not be read, its line also counts as
 * not understood.
 */
void reader_gap(struct reader *reader, uint64_t line, const char *kind, struct bytes payload,
                const char *format, ...) PRINTF_LIKE(5, 6);

/* The next line that is not blank. One past the length limit becomes a gap and is skipped. */
bool reader_next_line(struct reader *reader, struct source_line *line);

/*
 * Emits the messages in text that was on the wire, and a gap for whatever else is there. `like`
 * is a message event that lacks only its value. Uses `reader->scanner`.
 */
void reader_emit_wire_text(struct reader *reader, const struct event *like, struct bytes text);

/*
 * The same for text in a program's own log, where whatever is no message may be the logger's doing
 * and is nobody's fault.
 */
void reader_emit_logged_text(struct reader *reader, const struct event *like, struct bytes text);

/* Whether the value has the members of a JSON-RPC message, or is a batch that starts with one. */
bool reader_is_message(const struct wire *value);

#endif
