/* The first and the last step of a block, which describe the recordings themselves. */
#include "assemble/assembler.h"

/* The run step */

static json_t *list_formats(const struct assembly *assembly)
{
    json_t *names = json_array();
    struct table seen = {0};

    for (size_t index = 0; index < assembly->count; index++) {
        if (assembly->recordings[index].format)
            table_put(&seen, bytes_of(assembly->recordings[index].format->name));
    }
    TABLE_EACH (entry, &seen)
        json_array_append_new(names, tree_string(entry->key));

    table_free(&seen, NULL);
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

void assembler_write_run(struct assembler *assembler)
{
    const struct assembly *assembly = assembler->assembly;
    json_t *formats = list_formats(assembly);
    struct step run = {0};
    const char *name;
    json_t *fact;

    step_begin(&run, STEP_RUN, assembler->block.run);
    step_set_integer(&run, "version", STEP_STREAM_VERSION);
    step_set_tree(&run, "format", json_array_get(formats, 0));
    if (json_array_size(formats) > 1)
        step_set_tree(&run, "formats", formats);

    set_options(&run, assembly->options);
    json_object_foreach ((json_t *)assembly->facts, name, fact)
        step_set_tree(&run, name, fact);

    block_put(&assembler->block, &run);
    step_free(&run);
    json_decref(formats);
}

/* The end step */

static void report_damage(struct assembler *assembler, const struct log *log,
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
        const struct log *log = &assembler->logs[index];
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
        const struct log *log = &assembler->logs[index];

        if (!log->reader || log->recording->is_setup ||
            format_is_system_log(log->reader->format) == by_transcripts)
            continue;

        enum extent own = log->reader->coverage.of[aspect];

        if (by_transcripts ? own < extent : own > extent)
            extent = own;
    }
    return extent < assembler->block.ceiling.of[aspect] ? extent
                                                        : assembler->block.ceiling.of[aspect];
}

void assembler_write_end(struct assembler *assembler)
{
    json_t *coverage = json_object();

    set_sources(assembler);
    block_finish(&assembler->block);

    for (enum aspect aspect = 0; aspect < ASPECT_COUNT; aspect++) {
        enum extent extent = assembler->has_events ? extent_of(assembler, aspect) : EXTENT_NONE;

        tree_set_text(coverage, aspect_names[aspect], bytes_of(extent_names[extent]));
    }

    step_set_tree(&assembler->end, "coverage", coverage);
    if (assembler->transcripts && assembler->system_logs)
        step_set_boolean(&assembler->end, "joined", true);
    if (!assembler->has_events)
        step_set_boolean(&assembler->end, "empty", true);

    if (!error_is_set(assembler->error))
        block_put(&assembler->block, &assembler->end);
    json_decref(coverage);
}
