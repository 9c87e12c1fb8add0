#include "assemble/assembler.h"

#include "assemble/join.h"
#include "assemble/known.h"
#include "assemble/system.h"
#include "base/memory.h"
#include "input/formats.h"

/* One recording as it is being read. */
struct open_recording {
    struct event_sink sink;
    struct assembler *assembler;
    const struct recording *recording;
    struct reader *reader;

    /* An HTTP log's next event, which waits for the other logs to reach its time. */
    struct kept_event *waiting;
};

struct assembler {
    const struct assembly *assembly;
    struct error *error;
    struct open_recording *logs;

    struct block block;
    struct conversation *conversation;
    struct system *system;
    struct join *join;
    int64_t clock_offset;
    struct step end;

    size_t transcripts;
    size_t system_logs;
    size_t http_logs;
    bool has_events;
};

bool format_is_system_log(const struct format *format)
{
    return format && !format->is_http_log &&
           (format->coverage.of[ASPECT_PROCESS] || format->coverage.of[ASPECT_FILE] ||
            format->coverage.of[ASPECT_NETWORK]);
}

/* The run step */

static json_t *list_formats(const struct assembly *assembly)
{
    json_t *names = json_array();

    for (size_t index = 0; index < assembly->count; index++) {
        const struct format *format = assembly->recordings[index].format;
        json_t *name = json_string(format ? format->name : NULL);

        if (name && !tree_has_element(names, name))
            json_array_append(names, name);
        json_decref(name);
    }
    return names;
}

static void set_options(struct step *run, const struct input_options *options)
{
    if (options->follow)
        step_set_boolean(run, "follow", true);
    if (options->digests_only)
        step_set_boolean(run, "digests_only", true);
    if (options->pid)
        step_set_integer(run, "pid", options->pid);

    step_set_string(run, "exe", options->exe);
    step_set_string(run, "clock_offset", options->clock_offset);
}

static void write_run(struct assembler *assembler)
{
    const struct assembly *assembly = assembler->assembly;
    json_t *names = list_formats(assembly);
    struct step run = {0};
    const char *name;
    json_t *fact;

    step_begin(&run, STEP_RUN, assembler->block.run);
    step_set_integer(&run, "version", STEP_STREAM_VERSION);
    step_set_tree(&run, "format", json_array_get(names, 0));
    if (json_array_size(names) > 1)
        step_set_tree(&run, "formats", names);

    set_options(&run, assembly->options);
    json_object_foreach ((json_t *)assembly->facts, name, fact)
        step_set_tree(&run, name, fact);

    block_put(&assembler->block, &run);
    step_free(&run);
    json_decref(names);
}

/* The end step */

static void report_damage(struct assembler *assembler, const struct open_recording *log,
                          const struct source_summary *summary)
{
    struct place at = {source_name(log->recording->source), summary->lines ? summary->lines : 1};
    const struct gap_event gap = {.kind = "truncated", .message = bytes_of(summary->damage)};

    block_gap(&assembler->block, at, (struct moment){0}, &gap);
    coverage_lower_all(&assembler->block.ceiling);
}

static void set_sources(struct assembler *assembler)
{
    json_t *sources = json_array();
    uint64_t total = 0;
    uint64_t not_understood = assembler->block.lines_not_understood;

    for (size_t index = 0; index < assembler->assembly->count; index++) {
        const struct open_recording *log = &assembler->logs[index];
        struct source_summary summary = source_finish(log->recording->source);

        if (summary.damage)
            report_damage(assembler, log, &summary);

        total += summary.lines;
        not_understood += log->reader ? log->reader->lines_not_understood : 0;
        json_array_append_new(sources,
                              json_pack("{s:o, s:s*, s:I, s:s, s:I}", "name",
                                        tree_string(bytes_of(source_name(log->recording->source))),
                                        "format", log->reader ? log->reader->format->name : NULL,
                                        "size", (json_int_t)summary.size, "digest",
                                        summary.digest.hex, "lines", (json_int_t)summary.lines));
    }

    json_t *lines = json_pack("{s:I, s:I}", "total", (json_int_t)total, "not_understood",
                              (json_int_t)(not_understood < total ? not_understood : total));

    step_set_tree(&assembler->end, "sources", sources);
    step_set_tree(&assembler->end, "lines", lines);
    json_decref(sources);
    json_decref(lines);
}

/*
 * Transcripts are parts of one conversation, so the poorest decides. System logs complete each
 * other, as the files of strace -ff do, so the richest does.
 */
static enum extent extent_of(const struct assembler *assembler, enum aspect aspect)
{
    bool by_transcripts = aspect == ASPECT_PROTOCOL && assembler->transcripts;
    enum extent extent = by_transcripts ? EXTENT_FULL : EXTENT_NONE;

    for (size_t index = 0; index < assembler->assembly->count; index++) {
        const struct open_recording *log = &assembler->logs[index];

        if (!log->reader || log->recording->is_setup ||
            (format_is_system_log(log->reader->format) || log->reader->format->is_http_log) ==
                by_transcripts)
            continue;

        enum extent own = log->reader->coverage.of[aspect];

        if (by_transcripts ? own < extent : own > extent)
            extent = own;
    }
    return extent < assembler->block.ceiling.of[aspect] ? extent
                                                        : assembler->block.ceiling.of[aspect];
}

static void write_end(struct assembler *assembler)
{
    json_t *coverage = json_object();

    set_sources(assembler);
    block_finish(&assembler->block);

    for (enum aspect aspect = 0; aspect < ASPECT_COUNT; aspect++) {
        enum extent extent = assembler->has_events ? extent_of(assembler, aspect) : EXTENT_NONE;

        tree_set_text(coverage, aspect_names[aspect], bytes_of(extent_names[extent]));
    }

    step_set_tree(&assembler->end, "coverage", coverage);
    if (assembler->transcripts && assembler->block.has_system_log)
        step_set_boolean(&assembler->end, "joined", true);
    if (!assembler->has_events)
        step_set_boolean(&assembler->end, "empty", true);

    if (!error_is_set(assembler->error))
        block_put(&assembler->block, &assembler->end);
    json_decref(coverage);
}

/* Reading */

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

static void hold_event(struct event_sink *sink, const struct event *event)
{
    struct open_recording *log = (struct open_recording *)sink;
    struct block *block = &log->assembler->block;

    if (event->kind == EVENT_GAP) {
        block_gap(block, event->at, event->when, &event->gap);
        coverage_lower(&block->ceiling, ASPECT_NETWORK, EXTENT_PARTIAL);
        return;
    }

    log->waiting = kept_event_new(event);
}

/* Takes the HTTP requests that began up to that time. A join would copy every event of a trace. */
static void take_requests(struct assembler *assembler, int64_t until)
{
    for (size_t index = 0; index < assembler->assembly->count; index++) {
        struct open_recording *log = &assembler->logs[index];

        while (log->sink.put == hold_event && log->reader) {
            while (!log->waiting && reader_advance(log->reader))
                continue;
            if (!log->waiting || log->waiting->event.when.nanoseconds > until)
                break;

            assembler->has_events = true;
            system_take(assembler->system, &log->waiting->event);
            kept_event_free(log->waiting);
            log->waiting = NULL;
        }
    }
}

static void take_event(struct event_sink *sink, const struct event *event)
{
    struct open_recording *log = (struct open_recording *)sink;
    struct assembler *assembler = log->assembler;
    struct event copy;

    if (log->recording->label.size)
        event = labelled(log->recording, event, &copy);

    if (event->kind == EVENT_GAP) {
        block_gap(&assembler->block, event->at, event->when, &event->gap);
        return;
    }

    /* A request is placed by the writes before it, or else by the calls in flight. */
    if (assembler->http_logs && event->when.clock == CLOCK_KIND_EPOCH && !log->recording->is_setup)
        take_requests(assembler, event->when.nanoseconds - 1);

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
        struct open_recording *log = &assembler->logs[index];

        *log = (struct open_recording){{take_event}, assembler, recording, NULL};
        if (!recording->format)
            continue;

        log->reader =
            reader_new(recording->format, recording->source, &log->sink, assembler->error);
        if (recording->is_setup)
            continue;

        if (recording->format->is_http_log) {
            log->sink.put = hold_event;
            assembler->http_logs++;
        } else if (format_is_system_log(recording->format)) {
            assembler->system_logs++;
        } else {
            assembler->transcripts++;
        }
    }
    assembler->block.has_system_log = assembler->system_logs || assembler->http_logs;
}

static void begin_system(struct assembler *assembler, bool install)
{
    const struct assembly *assembly = assembler->assembly;
    struct system_options options = {
        .input = assembly->options,
        .sorter = assembly->sorter,
        .protocol_elsewhere = install || assembler->transcripts,
        .install = install,
        .has_processes = install || assembler->system_logs,
        .has_http_log = !install && assembler->http_logs,
        .directory = assembly->directory,
        .manifest = json_object_get(assembly->facts, "manifest"),
    };

    for (size_t index = 0; index < assembly->count; index++) {
        const struct format *format = assembly->recordings[index].format;

        if (format && assembly->recordings[index].is_setup == install) {
            options.whole_machine |= format->whole_machine;
            options.protocol_possible |= format->coverage.of[ASPECT_PROTOCOL] != EXTENT_NONE;
        }
    }
    assembler->system = system_new(&assembler->block, assembler->conversation, &options);
}

static void end_system(struct assembler *assembler)
{
    if (assembler->system)
        system_finish(assembler->system, &assembler->end);

    assembler->system = NULL;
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
        const struct open_recording *log = &assembler->logs[index];

        if (log->reader && !log->recording->is_setup && !log->reader->format->is_http_log)
            join_add(assembler->join, log->reader, format_is_system_log(log->recording->format));
    }
}

struct assembler *assembler_new(const struct assembly *assembly, int64_t *calls, struct sink *sink,
                                struct error *error)
{
    struct assembler *assembler = memory_new(sizeof *assembler);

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
    write_run(assembler);
    step_begin(&assembler->end, STEP_END, assembler->block.run);
    return assembler;
}

struct join *assembler_start(struct assembler *assembler, bool eager)
{
    known_tell_listed(&assembler->block, assembler->assembly->directory);
    assembler->conversation = conversation_new(&assembler->block, eager);

    for (size_t index = 0; index < assembler->assembly->count; index++) {
        const struct open_recording *log = &assembler->logs[index];

        if (log->reader && log->recording->is_setup) {
            begin_system(assembler, true);
            while (reader_advance(log->reader))
                continue;
            end_system(assembler);
        }
    }

    if (assembler->block.has_system_log)
        begin_system(assembler, false);
    join_logs(assembler);
    return assembler->join;
}

bool assembler_finish(struct assembler *assembler)
{
    join_finish(assembler->join);
    take_requests(assembler, INT64_MAX);

    bool has_events = assembler->has_events;

    end_system(assembler);

    if (!conversation_has_begun(assembler->conversation))
        coverage_lower(&assembler->block.ceiling, ASPECT_PROTOCOL, EXTENT_NONE);
    conversation_finish(assembler->conversation);
    write_end(assembler);

    for (size_t index = 0; index < assembler->assembly->count; index++)
        reader_free(assembler->logs[index].reader);
    free(assembler->logs);
    step_free(&assembler->end);
    free(assembler);
    return has_events;
}
