/*
 * A format is one file that defines a `struct format`, and one row in input/formats.c. A reader is
 * a format at work on one source.
 */
#ifndef INPUT_READER_H
#define INPUT_READER_H

#include "base/table.h"
#include "input/backlog.h"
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

/* Where a log keeps its JSON records. Each list of keys ends with NULL, or is NULL. */
struct records_plan {
    const char *const *lists;   /* arrays of records */
    const char *const *through; /* objects, or arrays of objects, on the way to them */
    const char *const *members; /* other values to report whole */

    /* Tells a document from a first record, in a format that has both. NULL if it has one form. */
    bool (*is_document)(const struct wire *first);

    /* Records hold credentials, so a gap never quotes one. */
    bool confidential;

    /* For a log that may also be an SQLite database: where its rows are, and what orders them. */
    const char *table;
    const char *time_column;
};

/*
 * `value` lasts until the next record is read. A plan with `members` is also told where each
 * object under a `through` key begins, by a record with no value.
 */
struct record {
    const char *key; /* from the plan, or "" outside a document */
    const struct wire *value;
    uint64_t line;
};

struct format {
    const char *name; /* for --from, and `format` in the `run` step */
    const char *summary;

    /* What such a recording shows at best. A reader lowers its own copy as it learns better. */
    struct coverage coverage;

    /*
     * Whether the log holds a whole machine's processes and not just the server's. Such a log does
     * not say what was watched, so its reader starts with no coverage and adds what appears.
     */
    bool whole_machine;

    /* Whether it holds the server's own HTTP requests. Those are placed among the other logs. */
    bool is_http_log;

    /* `head` is the start of the text and may end anywhere. */
    enum likeness (*recognise)(struct bytes head);

    /* The size of `reader->state`, which starts zeroed. */
    size_t state_size;

    /*
     * A format has one of these three ways to read, and emits or holds what it finds.
     *
     * `take_line` is for an application's log. It gets each line that is not blank, as
     * remark_next_line gives it, with a message event that has only its place.
     * `take_record` is for JSON, and gets each record that `plan` leads to. That may be NULL.
     * `advance` reads a little of the source by itself, and returns false when there is no more.
     */
    void (*take_line)(struct reader *reader, struct event *like, struct bytes text);
    void (*take_record)(struct reader *reader, const struct record *record);
    const struct records_plan *plan;
    bool (*advance)(struct reader *reader);

    /*
     * Any of these may be NULL. `begin` comes before the reading, and `finish` after it, for as
     * long as it returns true. `close` frees what the state points to, and emits nothing.
     */
    void (*begin)(struct reader *reader);
    bool (*finish)(struct reader *reader);
    void (*close)(struct reader *reader);
};

enum reader_stage {
    READER_NEW,
    READER_READING,
    READER_FINISHING,
    READER_EMPTYING, /* of open calls and held events */
    READER_DONE,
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

    enum reader_stage stage;
    struct records *records;
    struct tool_uses *uses;
    struct backlog backlog; /* of struct kept_event */
    struct table told;      /* the messages of gaps that come only once */
};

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

/* For a log that is out of order: emits a copy of the event when its time has come. */
void reader_hold(struct reader *reader, const struct event *event);

/* Emits the earliest of those now. False if there is none. */
bool reader_emit_held(struct reader *reader);

/*
 * Emits a gap. With a payload, which is the text that could not be read, its line also counts as
 * not understood.
 */
void reader_gap(struct reader *reader, uint64_t line, const char *kind, struct bytes payload,
                const char *format, ...) PRINTF_LIKE(5, 6);

/* A gap that says something of the whole log, and so is emitted only the first time. */
void reader_gap_once(struct reader *reader, uint64_t line, const char *kind, const char *message);

/* A gap with the place, the time and the server of `like`, which is a message event. */
void reader_gap_at(struct reader *reader, const struct event *like, struct gap_event gap);

/* Reports a record or line that is of no use, and lowers the coverage, since it may have been. */
void reader_lose(struct reader *reader, uint64_t line, const char *kind, struct bytes text,
                 const char *why);

/* The next line that is not blank. One past the length limit becomes a gap and is skipped. */
bool reader_next_line(struct reader *reader, struct source_line *line);

enum text_origin {
    TEXT_FROM_WIRE, /* whatever is no message is its sender's fault, and makes a gap */
    TEXT_FROM_LOG,  /* it may be the logger's doing */
};

/* Emits the messages in the text. `like` lacks only its value. Uses `reader->scanner`. */
void reader_emit_text(struct reader *reader, const struct event *like, struct bytes text,
                      enum text_origin origin);

/* Whether the value has the members of a JSON-RPC message, or is a batch that starts with one. */
bool reader_is_message(const struct wire *value);

#endif
