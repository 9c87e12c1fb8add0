#include "input/reader.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/utf8.h"
#include "json/frame.h"

enum {
    QUOTED_SIZE = 200,
};

bool reader_emit_held(struct reader *reader)
{
    struct kept_event *kept = backlog_take(&reader->backlog);

    if (!kept)
        return false;

    reader_emit(reader, &kept->event);
    kept_event_free(kept);
    return true;
}

void reader_hold(struct reader *reader, const struct event *event)
{
    struct kept_event *kept = kept_event_new(event);

    backlog_add(&reader->backlog, event->when, kept, kept->size);
    while (backlog_is_due(&reader->backlog, source_is_followed(reader->source)))
        reader_emit_held(reader);
}

/* One line may hold many records. */
static void count_not_understood(struct reader *reader, uint64_t line)
{
    reader->lines_not_understood += line != reader->last_line_not_understood;
    reader->last_line_not_understood = line;
}

void reader_gap(struct reader *reader, uint64_t line, const char *kind, struct bytes payload,
                const char *format, ...)
{
    struct event event = reader_event(reader, EVENT_GAP, line);
    char message[1024];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    event.gap = (struct gap_event){.kind = kind, .message = bytes_of(message), .payload = payload};
    if (payload.data)
        count_not_understood(reader, line);
    reader_emit(reader, &event);
}

void reader_gap_once(struct reader *reader, uint64_t line, const char *kind, const char *message)
{
    if (table_find(&reader->told, bytes_of(message)))
        return;

    table_put(&reader->told, bytes_of(message));
    reader_gap(reader, line, kind, BYTES_ABSENT, "%s", message);
}

void reader_gap_at(struct reader *reader, const struct event *like, struct gap_event gap)
{
    gap.server = like->message.server;
    reader_emit(reader, &(struct event){EVENT_GAP, like->at, like->when, .gap = gap});
}

void reader_lose(struct reader *reader, uint64_t line, const char *kind, struct bytes text,
                 const char *why)
{
    coverage_lower_all(&reader->coverage);
    count_not_understood(reader, line);
    reader_gap(reader, line, kind, text.data ? utf8_head(text, QUOTED_SIZE) : text, "%s", why);
}

bool reader_next_line(struct reader *reader, struct source_line *line)
{
    while (source_next_line(reader->source, line)) {
        if (line->too_long) {
            reader_gap(reader, line->number, "limit", line->text,
                       "a line is past the limit of 128 MiB and was skipped");
            coverage_lower_all(&reader->coverage);
        } else if (bytes_trim(line->text).size) {
            return true;
        }
    }
    return false;
}

static void emit_fault(struct reader *reader, const struct event *like, const struct frame *frame)
{
    if (frame_hides_a_message(frame))
        coverage_lower(&reader->coverage, ASPECT_PROTOCOL, EXTENT_PARTIAL);

    count_not_understood(reader, like->at.line);
    reader_gap_at(reader, like,
                  (struct gap_event){frame->kind, bytes_of(frame->cause), frame->text,
                                     .from = bytes_of(side_names[like->message.from])});
}

bool reader_is_message(const struct wire *value)
{
    if (wire_type_of(value) == WIRE_ARRAY)
        value = wire_first(value, WIRE_ARRAY);

    return wire_get(value, "jsonrpc") ||
           (wire_get(value, "id") &&
            (wire_get(value, "method") || wire_get(value, "result") || wire_get(value, "error")));
}

void reader_emit_text(struct reader *reader, const struct event *like, struct bytes text,
                      enum text_origin origin)
{
    struct event event = *like;
    struct frame frame;

    while (text.size) {
        if (!frame_take(&text, &reader->scanner, &frame))
            continue;

        event.message.value = frame.value;
        if (frame.value && (origin == TEXT_FROM_WIRE || reader_is_message(frame.value))) {
            reader_emit(reader, &event);
        } else if (origin == TEXT_FROM_WIRE) {
            emit_fault(reader, like, &frame);
        } else if (bytes_contains(frame.text, "\"jsonrpc\"")) {
            coverage_lower(&reader->coverage, ASPECT_PROTOCOL, EXTENT_PARTIAL);
            reader_gap(reader, like->at.line, "not-understood", frame.text,
                       "the log quotes a message in part, or in a form that is not known");
        }
    }
}
