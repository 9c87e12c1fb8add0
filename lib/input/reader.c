#include "input/reader.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/memory.h"
#include "json/frame.h"

struct reader *reader_new(const struct format *format, struct source *source,
                          struct event_sink *sink, struct error *error)
{
    struct reader *reader = memory_new(sizeof *reader);

    reader->format = format;
    reader->source = source;
    reader->sink = sink;
    reader->error = error;
    reader->state = memory_new(format->state_size);
    reader->coverage = format->coverage;
    return reader;
}

bool reader_advance(struct reader *reader)
{
    arena_reset(&reader->arena);
    return !error_is_set(reader->error) && reader->format->advance(reader);
}

void reader_free(struct reader *reader)
{
    if (!reader)
        return;

    if (reader->format->close)
        reader->format->close(reader);

    wire_scanner_free(&reader->scanner);
    arena_free(&reader->arena);
    free(reader->state);
    free(reader);
}

static void emit_gap(struct reader *reader, const struct event *event)
{
    if (event->gap.payload.data && event->at.line != reader->last_line_not_understood) {
        reader->lines_not_understood++;
        reader->last_line_not_understood = event->at.line;
    }
    reader_emit(reader, event);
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
    emit_gap(reader, &event);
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
    struct event event = reader_event(reader, EVENT_GAP, like->at.line);

    if (frame_hides_a_message(frame))
        coverage_lower(&reader->coverage, ASPECT_PROTOCOL, EXTENT_PARTIAL);

    event.when = like->when;
    event.gap = (struct gap_event){
        .kind = frame->kind,
        .message = bytes_of(frame->cause),
        .payload = frame->text,
        .server = like->message.server,
        .from = bytes_of(side_names[like->message.from]),
    };
    emit_gap(reader, &event);
}

void reader_emit_wire_text(struct reader *reader, const struct event *like, struct bytes text)
{
    struct event event = *like;
    struct frame frame;

    while (text.size) {
        if (!frame_take(&text, &reader->scanner, &frame))
            continue;

        event.message.value = frame.value;
        if (frame.value)
            reader_emit(reader, &event);
        else
            emit_fault(reader, like, &frame);
    }
}

bool reader_is_message(const struct wire *value)
{
    if (wire_type_of(value) == WIRE_ARRAY)
        value = wire_first(value, WIRE_ARRAY);

    return wire_get(value, "jsonrpc") ||
           (wire_get(value, "id") &&
            (wire_get(value, "method") || wire_get(value, "result") || wire_get(value, "error")));
}

void reader_emit_logged_text(struct reader *reader, const struct event *like, struct bytes text)
{
    struct event event = *like;
    struct frame frame;

    while (text.size) {
        if (!frame_take(&text, &reader->scanner, &frame))
            continue;

        event.message.value = frame.value;
        if (reader_is_message(frame.value)) {
            reader_emit(reader, &event);
        } else if (bytes_contains(frame.text, "\"jsonrpc\"")) {
            coverage_lower(&reader->coverage, ASPECT_PROTOCOL, EXTENT_PARTIAL);
            reader_gap(reader, like->at.line, "not-understood", frame.text,
                       "the log quotes a message in part, or in a form that is not known");
        }
    }
}
