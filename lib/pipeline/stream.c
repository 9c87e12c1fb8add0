#include "pipeline/stream.h"

#include <inttypes.h>

#include "assemble/block.h"
#include "base/memory.h"

enum {
    TITLE_LINE_LIMIT = 8,
};

struct stream_reader {
    struct source *source;
    struct error *error;
    struct wire_scanner scanner;
    struct step step;

    struct block block;
    struct buffer run;
    bool inside_block;
    bool is_damaged;
    bool has_calls;
    bool has_effects;
    bool has_content;
};

bool stream_recognise(struct bytes head)
{
    struct wire_scanner scanner = {0};
    bool recognised = false;

    for (int lines = 0; head.size && lines < TITLE_LINE_LIMIT && !recognised;) {
        struct bytes line = bytes_trim(bytes_cut(&head, '\n'));
        const struct wire *value = wire_parse(&scanner, line);

        /* The first line of a picked stream may be longer than the head. */
        recognised = (wire_type_of(wire_get(value, "type")) == WIRE_STRING &&
                      wire_type_of(wire_get(value, "run")) == WIRE_STRING) ||
                     bytes_starts(line, "{\"type\":\"run\",\"run\":");
        lines += value ? TITLE_LINE_LIMIT : line.size > 0;
    }

    wire_scanner_free(&scanner);
    return recognised;
}

static void report(struct stream_reader *stream, uint64_t line, const char *kind, const char *cause)
{
    const struct gap_event gap = {.kind = kind, .message = bytes_of(cause)};

    block_gap(&stream->block, (struct place){source_name(stream->source), line}, (struct moment){0},
              &gap);
    stream->is_damaged = true;
}

static void put_end(struct stream_reader *stream, struct step *end)
{
    block_finish(&stream->block);

    /* Lines that were lost may have held anything. */
    if (stream->is_damaged) {
        json_t *coverage = step_tree(end, "coverage");

        for (const char *const *aspect = aspect_names; *aspect; aspect++) {
            if (bytes_is(tree_get_text(coverage, *aspect), "full"))
                tree_set_text(coverage, *aspect, BYTES("partial"));
        }
        step_set_tree(end, "coverage", coverage);
        json_decref(coverage);
    }

    stream->has_content |= !step_boolean(end, "empty", false);
    stream->inside_block = false;
    block_put(&stream->block, end);
}

static void end_cut_block(struct stream_reader *stream, uint64_t line)
{
    const char *effects = stream->has_effects ? "partial" : "none";
    json_t *coverage =
        json_pack("{s:s, s:s, s:s, s:s}", "protocol", stream->has_calls ? "partial" : "none",
                  "process", effects, "file", effects, "network", effects);
    struct step end = {0};

    report(stream, line, "truncated", "the steps of this run stop before their `end` line");
    step_begin(&end, STEP_END, stream->block.run);
    step_set_tree(&end, "coverage", coverage);
    step_set_boolean(&end, "cut", true);
    put_end(stream, &end);

    step_free(&end);
    json_decref(coverage);
}

static void begin_block(struct stream_reader *stream, uint64_t line)
{
    if (stream->inside_block)
        end_cut_block(stream, line);

    buffer_set(&stream->run, step_head(&stream->step)->run);
    stream->block.run = buffer_bytes(&stream->run);
    stream->inside_block = true;
    stream->is_damaged = stream->has_calls = stream->has_effects = false;
}

static void begin_headless_block(struct stream_reader *stream, uint64_t line)
{
    struct step run = {0};

    begin_block(stream, line);
    step_begin(&run, STEP_RUN, stream->block.run);
    step_set_integer(&run, "version", STEP_STREAM_VERSION);
    block_put(&stream->block, &run);
    report(stream, line, "truncated", "the steps of this run begin without their `run` line");
    step_free(&run);
}

static void take_step(struct stream_reader *stream, uint64_t line)
{
    struct step *step = &stream->step;
    int64_t version = step->type == STEP_RUN ? step_integer(step, "version", 1) : 1;

    if (version > STEP_STREAM_VERSION) {
        error_set(stream->error,
                  "%s:%" PRIu64 ": steps of version %" PRId64 " need a newer mcpsift",
                  source_name(stream->source), line, version);
        return;
    }

    if (step->type == STEP_RUN)
        begin_block(stream, line);
    else if (!stream->inside_block)
        begin_headless_block(stream, line);

    stream->has_calls |= step->type == STEP_CALL;
    stream->has_effects |= step->type == STEP_EFFECT;

    if (step->type == STEP_END)
        put_end(stream, step);
    else
        block_put(&stream->block, step);
}

bool stream_read(struct source *source, struct sink *sink, struct error *error)
{
    struct stream_reader stream = {.source = source, .error = error, .block = {.sink = sink}};
    struct source_line line = {0};
    uint64_t last = 1;

    while (source_next_line(source, &line)) {
        /* Streams that a Windows editor saved may be joined with cat. */
        bytes_skip(&line.text, "\xef\xbb\xbf");
        last = line.number;

        if (step_from_wire(&stream.step, wire_parse(&stream.scanner, line.text)))
            take_step(&stream, last);
        else if (stream.inside_block && bytes_trim(line.text).size)
            report(&stream, last, "not-understood", "a line of the step stream is not a step");
        else if (!stream.inside_block && bytes_starts(line.text, "{"))
            error_set(error, "%s:%" PRIu64 ": this line is not a step", source_name(source), last);
    }

    if (stream.inside_block && !error_is_set(error))
        end_cut_block(&stream, last);

    table_free(&stream.block.gap_counts, free);
    step_free(&stream.block.gap);
    step_free(&stream.step);
    buffer_free(&stream.run);
    wire_scanner_free(&stream.scanner);
    return stream.has_content;
}
