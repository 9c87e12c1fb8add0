#include "assemble/assemble.h"

#include "assemble/assembler.h"
#include "assemble/known.h"
#include "base/memory.h"

bool format_is_system_log(const struct format *format)
{
    return format && (format->coverage.of[ASPECT_PROCESS] || format->coverage.of[ASPECT_FILE] ||
                      format->coverage.of[ASPECT_NETWORK]);
}

static void relabel(const struct recording *recording, struct bytes *server)
{
    if (!server->size || bytes_equal(*server, recording->replaced_label))
        *server = recording->label;
}

static const struct event *labelled(const struct recording *recording, const struct event *event,
                                    struct event *copy)
{
    *copy = *event;
    if (event->kind == EVENT_MESSAGE)
        relabel(recording, &copy->message.server);
    else if (event->kind == EVENT_CALL)
        relabel(recording, &copy->call.server);
    else if (event->kind == EVENT_GAP)
        relabel(recording, &copy->gap.server);
    return copy;
}

static void take_event(struct event_sink *sink, const struct event *event)
{
    struct log *log = (struct log *)sink;
    struct assembler *assembler = log->assembler;
    struct event copy;

    if (log->recording->label.size)
        event = labelled(log->recording, event, &copy);

    if (event->kind == EVENT_GAP) {
        block_gap(&assembler->block, event->at, event->when, &event->gap);
        return;
    }

    assembler->has_events = true;
    if (event->kind == EVENT_MESSAGE)
        conversation_take_message(assembler->conversation, event);
    else if (event->kind == EVENT_CALL)
        conversation_take_call(assembler->conversation, event);
    else if (assembler->system)
        system_take(assembler->system, event);
}

static void open_logs(struct assembler *assembler)
{
    const struct assembly *assembly = assembler->assembly;

    assembler->logs = memory_new(assembly->count * sizeof *assembler->logs);

    for (size_t index = 0; index < assembly->count; index++) {
        const struct recording *recording = &assembly->recordings[index];
        struct log *log = &assembler->logs[index];

        *log = (struct log){{take_event}, assembler, recording, NULL};
        if (!recording->format)
            continue;

        log->reader =
            reader_new(recording->format, recording->source, &log->sink, assembler->error);
        if (recording->is_setup)
            continue;

        if (format_is_system_log(recording->format))
            assembler->system_logs++;
        else
            assembler->transcripts++;
    }
    assembler->block.has_system_log = assembler->system_logs > 0;
}

static void begin_system(struct assembler *assembler, bool install)
{
    const struct assembly *assembly = assembler->assembly;
    struct system_options *options = &assembler->system_options;

    *options = (struct system_options){
        .input = assembly->options,
        .protocol_elsewhere = install || assembler->transcripts,
        .install = install,
        .directory = assembly->directory,
        .manifest = json_object_get(assembly->facts, "manifest"),
    };

    for (size_t index = 0; index < assembly->count; index++) {
        const struct format *format = assembly->recordings[index].format;

        if (format && assembly->recordings[index].is_setup == install) {
            options->whole_machine |= format->whole_machine;
            options->protocol_possible |= format->coverage.of[ASPECT_PROTOCOL] != EXTENT_NONE;
        }
    }
    assembler->system = system_new(&assembler->block, assembler->conversation, options);
}

static void end_system(struct assembler *assembler)
{
    if (assembler->system)
        system_finish(assembler->system, &assembler->end);

    assembler->system = NULL;
}

static void read_whole(struct reader *reader)
{
    while (reader_advance(reader))
        continue;
}

static bool parse_offset(const char *text, int64_t *offset, struct error *error)
{
    struct bytes rest = bytes_of(text);
    bool negative = bytes_skip(&rest, "-");
    struct moment size;

    if (!negative)
        bytes_skip(&rest, "+");
    if (!moment_take_seconds(&rest, CLOCK_KIND_RELATIVE, &size) || rest.size)
        return error_set(error, "--clock-offset takes seconds, such as -7200, not '%s'", text);

    *offset = negative ? -size.nanoseconds : size.nanoseconds;
    return true;
}

static void join_logs(struct assembler *assembler)
{
    const char *offset = assembler->assembly->options->clock_offset;

    assembler->join = join_new(assembler->conversation, offset ? &assembler->clock_offset : NULL,
                               assembler->error);
    if (offset && !parse_offset(offset, &assembler->clock_offset, assembler->error))
        return;

    for (size_t index = 0; index < assembler->assembly->count; index++) {
        const struct log *log = &assembler->logs[index];

        if (log->reader && !log->recording->is_setup)
            join_add(assembler->join, log->reader, format_is_system_log(log->recording->format));
    }
}

void assembler_begin(struct assembler *assembler, const struct assembly *assembly, int64_t *calls,
                     struct sink *sink, struct error *error)
{
    *assembler = (struct assembler){
        .assembly = assembly,
        .error = error,
        .block =
            {
                .sink = sink,
                .run = bytes_of(assembly->name),
                .digests_only = assembly->options->digests_only,
                .ceiling = {{EXTENT_FULL, EXTENT_FULL, EXTENT_FULL, EXTENT_FULL}},
            },
    };
    assembler->block.calls = calls;

    open_logs(assembler);
    assembler_write_run(assembler);
    step_begin(&assembler->end, STEP_END, assembler->block.run);
}

void assembler_start(struct assembler *assembler, bool eager)
{
    known_tell_listed(&assembler->block, assembler->assembly->directory);
    assembler->conversation = conversation_new(&assembler->block, eager);

    for (size_t index = 0; index < assembler->assembly->count; index++) {
        const struct log *log = &assembler->logs[index];

        if (log->reader && log->recording->is_setup) {
            begin_system(assembler, true);
            read_whole(log->reader);
            end_system(assembler);
        }
    }

    if (assembler->system_logs)
        begin_system(assembler, false);
    join_logs(assembler);
}

void assembler_finish(struct assembler *assembler)
{
    join_finish(assembler->join);
    end_system(assembler);

    if (!conversation_has_begun(assembler->conversation))
        coverage_lower(&assembler->block.ceiling, ASPECT_PROTOCOL, EXTENT_NONE);
    conversation_finish(assembler->conversation);
    assembler_write_end(assembler);

    for (size_t index = 0; index < assembler->assembly->count; index++)
        reader_free(assembler->logs[index].reader);
    free(assembler->logs);
    step_free(&assembler->end);
}

bool assemble_run(const struct assembly *assembly, struct sink *sink, struct error *error)
{
    struct assembler assembler;
    int64_t calls = 0;

    assembler_begin(&assembler, assembly, &calls, sink, error);
    assembler_start(&assembler, assembly->options->follow);
    join_run(assembler.join);
    assembler_finish(&assembler);
    return assembler.has_events;
}
