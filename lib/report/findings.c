#include "report/findings.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/terminal.h"
#include "judge/compare/hosts.h"
#include "judge/rules/catalog.h"
#include "step/brief.h"
#include "step/vocabulary.h"

enum {
    /* Of a long chain, text shows the first call and so many of the last. */
    NEAREST_LINKS = 4,
};

/* Why a run gave some rules nothing to work on. */
enum blind_spot {
    BLIND_EMPTY,
    BLIND_NO_PROTOCOL,
    BLIND_NO_CONTRACT,
    BLIND_NO_TIMES,
    BLIND_NO_EFFECTS,
    BLIND_PARTIAL,
    BLIND_CUT,
    BLIND_REVIEW,
    BLIND_COUNT,
};

static const char *const blind_spots[] = {
    [BLIND_EMPTY] = "anything, since the recording is empty",
    [BLIND_NO_PROTOCOL] = "calls, since the recording holds none",
    [BLIND_NO_CONTRACT] = "tool names, schemas and claims, since no list of tools was recorded",
    [BLIND_NO_TIMES] = "timeouts, since the recording has no times",
    [BLIND_NO_EFFECTS] = "claims against effects, since the recording could not show effects",
    [BLIND_PARTIAL] = "what the recording could show only in part; `mcpsift report` says what",
    [BLIND_CUT] = "the end of the run, since its steps were cut short",
    [BLIND_REVIEW] = "the effects that were marked for review; `mcpsift report` lists them",
};

struct block_facts {
    bool has_calls;
    bool has_tool_calls;
    bool has_tools;
    bool has_times;
    bool has_review;
};

struct findings_text {
    struct sink sink;
    FILE *stream;
    struct error *error;
    bool color;

    size_t levels[LEVEL_UNKNOWN];
    size_t unchecked;
    size_t runs;
    size_t calls;
    size_t blind_runs[BLIND_COUNT];
    struct block_facts block;

    struct buffer out;
    struct buffer sentence;
    struct wire_scanner numbers;
    struct wire_scanner names;
};

bool findings_include(struct step *step)
{
    return step->type == STEP_FINDING ||
           (step->type == STEP_GAP && step_is(step, "kind", "unchecked"));
}

static void add(struct findings_text *text, enum style style, struct bytes words)
{
    terminal_add(&text->out, text->color, style, words);
}

static void add_chain(struct findings_text *text, struct step *step)
{
    const struct wire *numbers = step_wire(step, "chain", &text->numbers);
    const struct wire *names = step_wire(step, "chain_tools", &text->names);
    const struct wire *name = wire_first(names, WIRE_ARRAY);

    if (!name)
        return;

    buffer_add_string(&text->out, "    Chain: ");

    size_t place = 0;

    WIRE_EACH_ELEMENT (number, numbers) {
        if (place == 0 || place + NEAREST_LINKS >= numbers->count) {
            add(text, STYLE_PLAIN, wire_text(name, &step->arena));
            buffer_add_string(&text->out, " (call ");
            add(text, STYLE_PLAIN, wire_source(number));
            buffer_add_string(&text->out, ") -> ");
        } else if (place == 1) {
            buffer_printf(&text->out, "%u more -> ", numbers->count - 1 - NEAREST_LINKS);
        }

        name = name ? wire_after(names, name) : NULL;
        place++;
    }

    buffer_add_string(&text->out, "this call, ");
    add(text, STYLE_PLAIN, step_text(step, "chain_grade"));
    buffer_add_byte(&text->out, '\n');
}

/* The first line is as compilers write theirs, so that editors can jump to the place. */
static void add_heading(struct findings_text *text, struct step *step, const char *level,
                        enum style style)
{
    struct bytes server = step_text(step, "server");
    bool is_labelled = server.size && !bytes_is(server, "server");
    int64_t call = step_integer(step, "call", 0);
    int64_t count = step_integer(step, "count", 1);

    add(text, STYLE_BOLD, step_text(step, step_has(step, "at") ? "at" : "run"));
    buffer_add_string(&text->out, ": ");
    add(text, style, bytes_of(level));

    if (step_has(step, "rule")) {
        buffer_add_string(&text->out, ": ");
        add(text, STYLE_BOLD, step_text(step, "rule"));
    }

    if (is_labelled) {
        buffer_add_string(&text->out, ", server ");
        add(text, STYLE_PLAIN, server);
    }

    if (call > 0)
        buffer_printf(&text->out, ", call %lld", (long long)call);
    if (count > 1)
        buffer_printf(&text->out, ", %lld times", (long long)count);

    buffer_add_byte(&text->out, '\n');
}

static void add_sentence(struct findings_text *text, struct bytes sentence)
{
    if (!sentence.size)
        return;

    buffer_clear(&text->sentence);
    hosts_write(&text->sentence, sentence, false);

    buffer_add_string(&text->out, "    ");
    add(text, STYLE_PLAIN, buffer_bytes(&text->sentence));
    buffer_add_byte(&text->out, '\n');
}

static void print_finding(struct findings_text *text, struct step *step)
{
    static const enum style styles[] = {STYLE_RED, STYLE_YELLOW, STYLE_CYAN};
    unsigned level = vocabulary_find(level_names, step_text(step, "level")) % LEVEL_UNKNOWN;

    buffer_clear(&text->out);

    if (step->type == STEP_GAP) {
        text->unchecked++;
        add_heading(text, step, "unchecked", STYLE_DIM);
    } else {
        text->levels[level]++;
        add_heading(text, step, level_names[level], styles[level]);
    }

    add_sentence(text, step_text(step, "help"));
    add_sentence(text, step_text(step, "message"));
    add_chain(text, step);
    file_print(text->stream, buffer_bytes(&text->out), text->error);
}

static void end_block(struct findings_text *text, struct step *end)
{
    const struct wire *coverage = step_wire(end, "coverage", &text->numbers);
    const struct block_facts *block = &text->block;
    size_t *blind = text->blind_runs;
    bool is_partial = false;
    bool lacks_effects = true;

    for (unsigned aspect = 0; aspect < ASPECT_COUNT; aspect++) {
        const struct wire *extent = wire_get(coverage, aspect_names[aspect]);

        is_partial |= wire_is(extent, "partial");
        if (aspect == ASPECT_FILE || aspect == ASPECT_NETWORK)
            lacks_effects &= wire_is(extent, "none");
    }

    is_partial |= !lacks_effects && (wire_is(wire_get(coverage, "file"), "none") ||
                                     wire_is(wire_get(coverage, "network"), "none"));

    if (step_boolean(end, "empty", false)) {
        blind[BLIND_EMPTY]++;
    } else {
        blind[BLIND_NO_PROTOCOL] += !block->has_calls;
        blind[BLIND_NO_CONTRACT] += block->has_tool_calls && !block->has_tools;
        blind[BLIND_NO_TIMES] += block->has_tool_calls && !block->has_times;
        blind[BLIND_NO_EFFECTS] += block->has_tool_calls && lacks_effects;
        blind[BLIND_PARTIAL] += is_partial;
        blind[BLIND_CUT] += step_boolean(end, "cut", false);
        blind[BLIND_REVIEW] += block->has_review;
    }
}

static void put(struct sink *sink, struct step *step)
{
    struct findings_text *text = (struct findings_text *)sink;
    struct block_facts *block = &text->block;

    if (findings_include(step)) {
        print_finding(text, step);
    } else if (step->type == STEP_RUN) {
        text->runs++;
        *block = (struct block_facts){0};
    } else if (step->type == STEP_CALL) {
        text->calls++;
        block->has_calls = true;
        block->has_tool_calls |= step_has(step, "tool");
        block->has_times |= step_has(step, "duration") || step_has(step, "time");
    } else if (step->type == STEP_EFFECT) {
        block->has_review |= step_is(step, "verdict", "review");
    } else if (step->type == STEP_TOOL) {
        block->has_tools = true;
    } else if (step->type == STEP_END) {
        end_block(text, step);
    }
}

static void add_count(struct buffer *out, size_t count, const char *noun, const char *after)
{
    brief_count(out, count, noun);
    buffer_add_string(out, after);
}

static void print_summary(struct findings_text *text)
{
    struct buffer *out = &text->out;
    const size_t *levels = text->levels;

    buffer_clear(out);
    if (levels[LEVEL_ERROR] + levels[LEVEL_WARNING] + levels[LEVEL_NOTE] + text->unchecked)
        buffer_add_byte(out, '\n');

    add_count(out, levels[LEVEL_ERROR], "error", ", ");
    add_count(out, levels[LEVEL_WARNING], "warning", " and ");
    add_count(out, levels[LEVEL_NOTE], "note", " in ");
    add_count(out, text->calls, "call", " of ");
    add_count(out, text->runs, "run", ".\n");

    for (size_t spot = 0; spot < BLIND_COUNT; spot++) {
        if (!text->blind_runs[spot])
            continue;

        buffer_add_string(out, "Not checked");
        if (text->blind_runs[spot] < text->runs)
            buffer_printf(out, " in %zu of them", text->blind_runs[spot]);
        buffer_printf(out, ": %s.\n", blind_spots[spot]);
    }

    file_print(text->stream, buffer_bytes(out), text->error);
}

static void close_text(struct sink *sink)
{
    struct findings_text *text = (struct findings_text *)sink;

    /* After trouble, a count would pass for a result. */
    if (!error_is_set(text->error))
        print_summary(text);

    buffer_free(&text->out);
    buffer_free(&text->sentence);
    wire_scanner_free(&text->numbers);
    wire_scanner_free(&text->names);
    free(text);
}

struct sink *findings_text_new(FILE *stream, struct error *error)
{
    struct findings_text *text = memory_new(sizeof *text);

    text->sink = (struct sink){.put = put, .close = close_text};
    text->stream = stream;
    text->error = error;
    text->color = terminal_takes_color(stream);
    return &text->sink;
}
