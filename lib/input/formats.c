#include "input/formats.h"

#include "base/memory.h"
#include "input/common/records.h"
#include "input/common/remark.h"
#include "input/common/tool_uses.h"

extern const struct format agentsight_format;
extern const struct format auditable_format;
extern const struct format auditd_format;
extern const struct format claude_code_format;
extern const struct format claude_desktop_format;
extern const struct format codex_format;
extern const struct format cursor_format;
extern const struct format envelope_format;
extern const struct format kavach_format;
extern const struct format mcp_remote_format;
extern const struct format otlp_format;
extern const struct format prefixed_format;
extern const struct format python_sdk_format;
extern const struct format sse_format;
extern const struct format strace_format;
extern const struct format vscode_format;

/* Of two that are equally sure, the earlier wins: a client's log can quote a server's own log. */
const struct format *const formats[] = {
    &strace_format,     &claude_desktop_format, &vscode_format,     &cursor_format,
    &mcp_remote_format, &claude_code_format,    &codex_format,      &http_format,
    &har_format,        &otlp_format,           &auditd_format,     &agentsight_format,
    &auditable_format,  &envelope_format,       &python_sdk_format, &sse_format,
    &prefixed_format,   &kavach_format,         &jsonrpc_format,    NULL,
};

const struct format *format_named(const char *name)
{
    const struct format *const *format = formats;

    while (*format && strcmp((*format)->name, name) != 0)
        format++;
    return *format;
}

const struct format *format_recognise(struct bytes head)
{
    const struct format *surest = NULL;
    enum likeness highest = LIKENESS_NONE;

    for (size_t index = 0; formats[index] && highest != LIKENESS_CERTAIN; index++) {
        enum likeness likeness = formats[index]->recognise(head);

        if (likeness > highest) {
            surest = formats[index];
            highest = likeness;
        }
    }
    return surest;
}

/* Reading */

struct reader *reader_new(const struct format *format, struct source *source,
                          struct event_sink *sink, struct error *error)
{
    struct reader *reader = memory_new(sizeof *reader);

    *reader = (struct reader){format, source, sink, error, memory_new(format->state_size)};
    reader->uses = tool_uses_new();
    if (!format->whole_machine)
        reader->coverage = format->coverage;
    if (format->take_record)
        reader->records = records_new(reader, format->plan);
    return reader;
}

static bool read_line(struct reader *reader)
{
    struct source_line line;

    if (!remark_next_line(reader, &line))
        return false;

    struct event like = reader_event(reader, EVENT_MESSAGE, line.number);

    reader->format->take_line(reader, &like, line.text);
    return true;
}

static bool read_record(struct reader *reader)
{
    struct record record;

    if (!records_next(reader->records, &record))
        return false;

    reader->format->take_record(reader, &record);
    return true;
}

/* False when the stage has nothing left to do. */
static bool work_on_stage(struct reader *reader)
{
    const struct format *format = reader->format;

    switch (reader->stage) {
    case READER_NEW:
        if (format->begin)
            format->begin(reader);
        return false;
    case READER_READING:
        if (format->advance)
            return format->advance(reader);
        return format->take_line ? read_line(reader) : read_record(reader);
    case READER_FINISHING:
        return format->finish && format->finish(reader);
    default:
        return tool_uses_abandon_oldest(reader) || reader_emit_held(reader);
    }
}

bool reader_advance(struct reader *reader)
{
    for (; reader->stage != READER_DONE && !error_is_set(reader->error); reader->stage++) {
        arena_reset(&reader->arena);
        if (work_on_stage(reader))
            return true;
    }
    return false;
}

void reader_free(struct reader *reader)
{
    if (!reader)
        return;

    if (reader->format->close)
        reader->format->close(reader);
    records_free(reader->records);
    tool_uses_free(reader->uses);
    backlog_free(&reader->backlog, kept_event_free);
    table_free(&reader->told, NULL);
    wire_scanner_free(&reader->scanner);
    arena_free(&reader->arena);
    free(reader->state);
    free(reader);
}
