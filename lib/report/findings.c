#include "report/findings.h"

#include "base/memory.h"
#include "base/terminal.h"
#include "base/utf8.h"
#include "judge/compare/hosts.h"
#include "judge/rules/catalog.h"
#include "report/page.h"
#include "step/step.h"
#include "step/vocabulary.h"

enum {
    /* Of a long chain, text shows the first call and so many of the last. */
    NEAREST_LINKS = 4,
    MARGIN = 4,

    LIST_WIDTH = 80,
    LIST_INDENT = 6,
};

/* Why a run gave some rules nothing to work on. */
enum unchecked_part {
    UNCHECKED_NO_CONTRACT,
    UNCHECKED_NO_TIMES,
    UNCHECKED_NO_EFFECTS,
    UNCHECKED_PARTIAL,
    UNCHECKED_REVIEW,
    UNCHECKED_COUNT,
};

static const char *const unchecked_parts[] = {
    [UNCHECKED_NO_CONTRACT] = "tool names, schemas and claims, since no list of tools was recorded",
    [UNCHECKED_NO_TIMES] = "timeouts, since the recording has no times",
    [UNCHECKED_NO_EFFECTS] = "claims against effects, since the recording could not show effects",
    [UNCHECKED_PARTIAL] = "what the recording could show only in part; `mcpsift report` says what",
    [UNCHECKED_REVIEW] = "the effects that were marked for review; `mcpsift report` lists them",
};

struct block_facts {
    bool has_tool_calls;
    bool has_tools;
    bool has_times;
    bool has_review;
    bool is_inconclusive;
};

struct findings_text {
    struct sink sink;
    struct page page;

    size_t levels[LEVEL_UNKNOWN];
    size_t gaps;
    size_t inconclusive_runs;
    size_t runs;
    size_t calls;
    size_t unchecked_runs[UNCHECKED_COUNT];
    struct block_facts block;
};

bool findings_include(struct step *step)
{
    return step->type == STEP_FINDING ||
           (step->type == STEP_GAP &&
            (step_is(step, "kind", "unchecked") || step_is(step, "kind", "inconclusive")));
}

static void add_chain(struct findings_text *text, struct step *step)
{
    struct page *page = &text->page;
    const struct wire *numbers = step_wire(step, "chain");
    const struct wire *names = step_wire(step, "chain_tools");
    const struct wire *name = wire_first(names, WIRE_ARRAY);
    size_t place = 0;

    if (!name)
        return;

    buffer_add_string(&page->draft, "Chain: ");

    WIRE_EACH_ELEMENT (number, numbers) {
        if (place == 0 || place + NEAREST_LINKS >= numbers->count) {
            say(&page->draft, "{} (call {}) -> ", wire_text(name, &step->arena),
                wire_source(number));
        } else if (place == 1) {
            say(&page->draft, "{} more -> ", numbers->count - 1 - NEAREST_LINKS);
        }

        name = name ? wire_after(names, name) : NULL;
        place++;
    }

    say(&page->draft, "this call, {}", step_text(step, "chain_grade"));
    page_pad(page, MARGIN, 0);
    page_add_draft(page, STYLE_PLAIN);
    page_end_line(page);
}

/* The first line is as compilers write theirs, so that editors can jump to the place. */
static void add_heading(struct page *page, struct step *step, struct bytes level, enum style style)
{
    const struct step_head *head = step_head(step);
    struct bytes name = step_text(step, step_has(step, "doubt") ? "doubt" : "rule");
    int64_t count = step_integer(step, "count", 1);

    page_add(page, STYLE_BOLD, head->at.data ? head->at : head->run);
    page_add(page, STYLE_PLAIN, BYTES(": "));
    page_add(page, style, level);
    page_add(page, STYLE_PLAIN, name.data ? BYTES(": ") : BYTES(""));
    page_add(page, STYLE_BOLD, name);

    if (!bytes_is(head->server, "server"))
        page_say(page, STYLE_PLAIN, "{, server %}", head->server);

    if (head->call > 0)
        page_say(page, STYLE_PLAIN, ", call {}", head->call);
    if (count > 1)
        page_say(page, STYLE_PLAIN, ", {} times", count);

    page_end_line(page);
}

static void add_sentence(struct page *page, const char *label, struct bytes sentence)
{
    if (!sentence.size)
        return;

    buffer_add_string(&page->draft, label);
    hosts_write(&page->draft, sentence, false);
    page_pad(page, MARGIN, 0);
    page_add_draft(page, STYLE_PLAIN);
    page_end_line(page);
}

static void add_last_words(struct page *page, struct step *gap)
{
    json_t *lines = step_tree(gap, "stderr");
    json_t *advice = step_tree(gap, "advice");

    if (lines)
        add_sentence(page, "", BYTES("The server's standard error ends:"));
    page_quote(page, STYLE_PLAIN, lines, MARGIN);

    TREE_EACH (sentence, advice)
        add_sentence(page, "Next: ", tree_text(sentence));

    json_decref(lines);
    json_decref(advice);
}

static void print_finding(struct findings_text *text, struct step *step)
{
    static const enum style styles[] = {STYLE_RED, STYLE_YELLOW, STYLE_CYAN};
    unsigned level = vocabulary_find(level_names, step_text(step, "level")) % LEVEL_UNKNOWN;
    struct page *page = &text->page;

    if (step->type == STEP_GAP) {
        bool is_minor = step_boolean(step, "minor", false);

        text->gaps++;
        text->block.is_inconclusive |= !is_minor;
        add_heading(page, step, step_text(step, "kind"), is_minor ? STYLE_DIM : STYLE_YELLOW);
    } else {
        text->levels[level]++;
        add_heading(page, step, bytes_of(level_names[level]), styles[level]);
    }

    add_sentence(page, "", step_text(step, "help"));
    add_sentence(page, "", step_text(step, "message"));
    add_chain(text, step);
    add_last_words(page, step);
    page_flush(page);
}

static void end_block(struct findings_text *text, struct step *end)
{
    const struct wire *coverage = step_wire(end, "coverage");
    const struct block_facts *block = &text->block;
    size_t *unchecked = text->unchecked_runs;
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

    text->inconclusive_runs += block->is_inconclusive;
    unchecked[UNCHECKED_NO_CONTRACT] += block->has_tool_calls && !block->has_tools;
    unchecked[UNCHECKED_NO_TIMES] += block->has_tool_calls && !block->has_times;
    unchecked[UNCHECKED_NO_EFFECTS] += block->has_tool_calls && lacks_effects;
    unchecked[UNCHECKED_PARTIAL] += is_partial && !block->is_inconclusive;
    unchecked[UNCHECKED_REVIEW] += block->has_review;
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
        block->has_tool_calls |= step_head(step)->tool.data != NULL;
        block->has_times |=
            step_call(step)->duration.literal.data || step_head(step)->time.literal.data;
    } else if (step->type == STEP_EFFECT) {
        block->has_review |= step_effect(step)->verdict == VERDICT_REVIEW;
    } else if (step->type == STEP_TOOL) {
        block->has_tools = true;
    } else if (step->type == STEP_END) {
        end_block(text, step);
    }
}

static void print_summary(struct findings_text *text)
{
    struct buffer *out = &text->page.out;
    const size_t *levels = text->levels;

    if (levels[LEVEL_ERROR] + levels[LEVEL_WARNING] + levels[LEVEL_NOTE] + text->gaps)
        buffer_add_byte(out, '\n');
    say(out, "{}, {} and {} in {} of {}.\n", counted(levels[LEVEL_ERROR], "error"),
        counted(levels[LEVEL_WARNING], "warning"), counted(levels[LEVEL_NOTE], "note"),
        counted(text->calls, "call"), counted(text->runs, "run"));

    for (size_t part = 0; part < UNCHECKED_COUNT; part++) {
        size_t runs = text->unchecked_runs[part];

        if (runs && runs < text->runs)
            say(out, "Not checked in {} of them: {}.\n", runs, unchecked_parts[part]);
        else if (runs)
            say(out, "Not checked: {}.\n", unchecked_parts[part]);
    }

    if (text->inconclusive_runs && !levels[LEVEL_ERROR] && !levels[LEVEL_WARNING])
        say(out, "Inconclusive: {} cannot pass, as is said above.\n",
            counted(text->inconclusive_runs, "run"));
}

static void close_text(struct sink *sink)
{
    struct findings_text *text = (struct findings_text *)sink;

    /* After trouble, a count would pass for a result. */
    if (!error_is_set(text->page.error))
        print_summary(text);

    page_finish(&text->page);
    free(text);
}

struct sink *findings_text_new(FILE *stream, struct error *error)
{
    struct findings_text *text = memory_new(sizeof *text);

    text->sink = (struct sink){.put = put, .close = close_text};
    text->page = (struct page){stream, error, .color = terminal_takes_color(stream)};
    return &text->sink;
}

/* The list of rules */

/* The built-in rules come first. */
static struct rule rule_at(const struct settings *settings, size_t place)
{
    if (place < RULE_COUNT) {
        struct rule rule = rule_catalog[place];

        rule.level = settings->levels[place];
        return rule;
    }

    const struct custom_rule *custom = &settings->custom[place - RULE_COUNT];

    return (struct rule){
        .id = custom->id,
        .group = "From the policy",
        .level = custom->level,
        .summary = custom->response ? "A step was not followed by the response that it needs"
                                    : "A step that the policy forbids occurred",
        .help = custom->description,
    };
}

static const char *level_word(enum level level)
{
    return level == LEVEL_OFF ? "off" : level_names[level];
}

static void add_wrapped(struct buffer *out, struct bytes text)
{
    size_t column = 0;

    while (text.size) {
        struct bytes word = bytes_cut(&text, ' ');

        if (column && column + 1 + utf8_width(word) <= LIST_WIDTH) {
            buffer_add_byte(out, ' ');
            column++;
        } else {
            buffer_printf(out, "\n%*s", LIST_INDENT, "");
            column = LIST_INDENT;
        }

        terminal_add(out, false, STYLE_PLAIN, word);
        column += utf8_width(word);
    }
}

void rule_list_write_text(struct buffer *out, const struct settings *settings, bool color)
{
    struct buffer paragraph = {0};
    const char *group = "";

    for (size_t place = 0; place < RULE_COUNT + settings->custom_count; place++) {
        struct rule rule = rule_at(settings, place);

        if (strcmp(rule.group, group) != 0) {
            buffer_add_string(out, place ? "\n" : "");
            terminal_add(out, color, STYLE_CYAN, bytes_of(rule.group));
            buffer_add_byte(out, '\n');
            group = rule.group;
        }

        buffer_add_string(out, "\n  ");
        terminal_add(out, color, STYLE_BOLD, bytes_of(rule.id));
        say(out, " ({})", level_word(rule.level));

        buffer_clear(&paragraph);
        say(&paragraph, "{}. {} {}", rule.summary, rule.help, rule.next);
        add_wrapped(out, buffer_bytes(&paragraph));
        add_wrapped(out, bytes_of(rule.basis));
        buffer_add_byte(out, '\n');
    }

    buffer_free(&paragraph);
}

void rule_list_write_json(struct buffer *out, const struct settings *settings)
{
    for (size_t place = 0; place < RULE_COUNT + settings->custom_count; place++) {
        struct rule rule = rule_at(settings, place);
        json_t *line =
            json_pack("{ss ss ss ss ss ss* ss* ss*}", "type", "rule", "rule", rule.id, "group",
                      rule.group, "level", level_word(rule.level), "summary", rule.summary, "help",
                      rule.help, "next", rule.next, "basis", rule.basis);

        tree_write(out, line, 0);
        buffer_add_byte(out, '\n');
        json_decref(line);
    }
}
