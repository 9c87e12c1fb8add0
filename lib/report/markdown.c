/* The report as GitHub's Markdown. It is written again with less detail until it fits. */
#include "base/escape.h"
#include "report/markup.h"
#include "report/phrases.h"
#include "report/render.h"
#include "step/brief.h"

enum {
    ISSUE_SIZE = 65536,
    JOB_SUMMARY_SIZE = 1 << 20,
};

/* How much is shown. What is to be reviewed is the last to go. */
struct detail {
    size_t folded_items;
    size_t rows; /* of effects or processes, in each call or phase */
    size_t calls;
    size_t sentences; /* in each list */
    size_t review;
    size_t text; /* bytes in each piece of recorded text */
};

static const struct detail details[] = {
    {SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX, 4000},
    {20, SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX, 4000},
    {0, 200, SIZE_MAX, 100, SIZE_MAX, 2000},
    {0, 30, SIZE_MAX, 30, SIZE_MAX, 1000},
    {0, 30, 100, 30, SIZE_MAX, 1000},
    {0, 10, 50, 20, SIZE_MAX, 1000},
    {0, 5, 20, 15, SIZE_MAX, 600},
    {0, 5, 10, 15, 100, 600},
    {0, 3, 5, 10, 50, 400},
    {0, 0, 0, 10, 20, 300},
    {0, 0, 0, 4, 5, 200},
    {0, 0, 0, 1, 1, 60},
};

struct writer {
    struct buffer *out;
    const json_t *report;
    const struct detail *detail;
    struct buffer text;
    struct buffer cut;
    json_t *introduced;
};

static void add(struct writer *writer, const char *markup)
{
    buffer_add_string(writer->out, markup);
}

static struct bytes shortened(struct writer *writer, struct bytes text)
{
    buffer_clear(&writer->cut);
    brief_text(&writer->cut, text, writer->detail->text);
    return buffer_bytes(&writer->cut);
}

static void add_prose(struct writer *writer, struct bytes text, enum markup_place place)
{
    markup_prose(writer->out, shortened(writer, text), place);
}

static void add_code(struct writer *writer, struct bytes text, enum markup_place place)
{
    markup_code(writer->out, shortened(writer, text), place);
}

/* Adds what was composed in `writer->text`. */
static void add_text(struct writer *writer)
{
    add_prose(writer, buffer_bytes(&writer->text), MARKUP_IN_LINE);
    buffer_clear(&writer->text);
}

static void add_place(struct writer *writer, const json_t *claim, const char *key,
                      enum markup_place place)
{
    add_code(writer, report_short_place(writer->report, tree_get_text(claim, key)), place);
}

static size_t shown_of(const json_t *array, size_t limit)
{
    return json_array_size(array) < limit ? json_array_size(array) : limit;
}

static void add_left_out(struct writer *writer, const json_t *array, size_t limit, const char *noun)
{
    if (json_array_size(array) <= limit)
        return;

    add(writer, "\n*Left out to fit: ");
    brief_count(writer->out, json_array_size(array) - limit, noun);
    add(writer, ". The text, HTML and JSON reports have all.*\n");
}

static void add_item(struct writer *writer, const char *opening, struct bytes text)
{
    if (!text.size)
        return;

    add(writer, opening);
    add_prose(writer, text, MARKUP_IN_LINE);
    add(writer, "\n");
}

static void add_items(struct writer *writer, const char *opening, const json_t *sentences)
{
    for (size_t index = 0; index < shown_of(sentences, writer->detail->sentences); index++)
        add_item(writer, opening, tree_text(json_array_get(sentences, index)));

    add_left_out(writer, sentences, writer->detail->sentences, "line");
}

static void write_head(struct writer *writer)
{
    const json_t *report = writer->report;
    size_t index;
    const json_t *fact;

    add_item(writer, "# ", tree_get_text(report, "title"));
    add_item(writer, "\n**Result:** ", tree_get_text(json_object_get(report, "result"), "summary"));
    add_item(writer, "\n- **Capture:** ",
             tree_get_text(json_object_get(report, "capture"), "summary"));

    json_array_foreach (json_object_get(json_object_get(report, "scope"), "facts"), index, fact) {
        add(writer, "- **");
        add_prose(writer, tree_get_text(fact, "label"), MARKUP_IN_LINE);
        add_item(writer, ":** ", tree_get_text(fact, "text"));
    }
}

static void write_review(struct writer *writer)
{
    const json_t *review = json_object_get(writer->report, "review");

    if (json_array_size(review))
        add(writer, "\n## To review\n");

    for (size_t index = 0; index < shown_of(review, writer->detail->review); index++) {
        const json_t *entry = json_array_get(review, index);

        buffer_printf(writer->out, "\n### %zu. ", index + 1);
        report_write_title(&writer->text, entry);
        add_code(writer, buffer_bytes(&writer->text), MARKUP_IN_LINE);
        buffer_clear(&writer->text);
        add(writer, "\n\n- ");
        report_write_circumstances(&writer->text, entry);
        add_text(writer);
        add(writer, "\n- Seen in ");
        report_write_share(writer->out, entry);
        add(writer, json_object_get(entry, "at") ? " runs, first at " : " runs");
        add_place(writer, entry, "at", MARKUP_IN_LINE);
        add(writer, ".\n");
        add_items(writer, "- ", json_object_get(entry, "details"));
        add_item(writer, "- **Next:** ", tree_get_text(entry, "next"));
    }
    add_left_out(writer, review, writer->detail->review, "further item");
}

static void write_variation(struct writer *writer)
{
    const json_t *variation = json_object_get(writer->report, "variation");

    if (!variation)
        return;

    add(writer, "\n## What changed\n\n");
    add_items(writer, "- **Input:** ", json_object_get(variation, "changes"));
    add_items(writer, "- ", json_object_get(variation, "consequences"));
    if (!json_array_size(json_object_get(variation, "consequences")))
        add(writer, "- No result or effect was seen to differ between the sets.\n");
    add_item(writer, "- **Warning:** ", tree_get_text(variation, "warning"));
}

/* Indented code cannot be ended from inside, as a fence could be. */
static void write_verbatim(struct writer *writer, const char *title, const json_t *lines)
{
    if (json_array_size(lines))
        buffer_printf(writer->out, "\n## %s\n\n", title);

    for (size_t index = 0; index < shown_of(lines, writer->detail->sentences); index++) {
        add(writer, "    ");
        escape_terminal(writer->out, shortened(writer, tree_text(json_array_get(lines, index))));
        add(writer, "\n");
    }
    add_left_out(writer, lines, writer->detail->sentences, "line");
}

static void write_processes(struct writer *writer, const json_t *processes)
{
    json_int_t deepest = 0;

    for (size_t index = 0; index < shown_of(processes, writer->detail->rows); index++) {
        const json_t *process = json_array_get(processes, index);
        json_int_t depth = json_integer_value(json_object_get(process, "depth"));

        depth = depth < deepest ? depth : deepest;
        deepest = depth + 1;

        buffer_printf(writer->out, "%*s- %s", 2 * (int)depth, "", depth ? "" : "Process: ");
        add_code(writer, tree_get_text(process, "command"), MARKUP_IN_LINE);
        add(writer, " (");
        add_prose(writer, tree_get_text(process, "ending"), MARKUP_IN_LINE);
        add(writer, json_object_get(process, "ending") ? ", " : "");
        report_write_share(writer->out, process);
        add(writer, ", ");
        add_place(writer, process, "at", MARKUP_IN_LINE);
        add(writer, ")\n");
    }
    add_left_out(writer, processes, writer->detail->rows, "process line");
}

static void write_effect(struct writer *writer, const json_t *effect)
{
    bool review = bytes_is(tree_get_text(effect, "verdict"), "review");
    size_t index;
    const json_t *sentence;

    add(writer, review ? "| **" : "| ");
    add_prose(writer, tree_get_text(effect, "verdict"), MARKUP_IN_CELL);
    add(writer, review ? "** | " : " | ");
    add_prose(writer, tree_get_text(effect, "op"), MARKUP_IN_CELL);
    add(writer, " | ");
    add_code(writer, tree_get_text(effect, "text"), MARKUP_IN_CELL);
    add(writer, " | ");
    add_prose(writer, tree_get_text(effect, "class"), MARKUP_IN_CELL);
    add(writer, " | ");
    add_prose(writer, tree_get_text(effect, "reason"), MARKUP_IN_CELL);

    json_array_foreach (review ? NULL : json_object_get(effect, "details"), index, sentence) {
        add(writer, index ? " " : ". ");
        add_prose(writer, tree_text(sentence), MARKUP_IN_CELL);
    }

    add(writer, " | ");
    report_write_share(writer->out, effect);
    add(writer, " | ");
    add_place(writer, effect, "at", MARKUP_IN_CELL);
    add(writer, " |\n");
}

static void write_fold(struct writer *writer, const json_t *fold)
{
    const json_t *items = json_object_get(fold, "items");

    if (!shown_of(items, writer->detail->folded_items))
        return;

    add(writer, "\n<details><summary>Folded effects</summary>\n\n");
    add_item(writer, "", tree_get_text(fold, "label"));
    add(writer, "\n");

    for (size_t index = 0; index < shown_of(items, writer->detail->folded_items); index++) {
        const json_t *item = json_array_get(items, index);

        buffer_printf(writer->out, "- %s ", tree_get_text(item, "op").data);
        add_code(writer, tree_get_text(item, "target"), MARKUP_IN_LINE);
        add(writer, json_is_true(json_object_get(item, "ok")) ? " at " : " (failed) at ");
        add_place(writer, item, "at", MARKUP_IN_LINE);
        add(writer, "\n");
    }
    add_left_out(writer, items, writer->detail->folded_items, "effect");
    add(writer, "\n</details>\n");
}

static void write_activity(struct writer *writer, const json_t *holder)
{
    const json_t *effects = json_object_get(holder, "effects");
    size_t index;
    const json_t *fold;

    add_item(writer, "- Folded: ", tree_get_text(holder, "folded_summary"));
    add_item(writer, "- Activity: ", tree_get_text(holder, "nothing"));
    write_processes(writer, json_object_get(holder, "processes"));

    if (shown_of(effects, writer->detail->rows))
        add(writer, "\n| Verdict | Op | Target | Class | Reason | Runs | Evidence |\n"
                    "|---|---|---|---|---|---|---|\n");
    for (index = 0; index < shown_of(effects, writer->detail->rows); index++)
        write_effect(writer, json_array_get(effects, index));
    add_left_out(writer, effects, writer->detail->rows, "effect");

    json_array_foreach (json_object_get(holder, "folded"), index, fold)
        write_fold(writer, fold);
}

static void write_call(struct writer *writer, const json_t *call)
{
    const json_t *result = json_object_get(call, "result");
    struct bytes agreement = tree_get_text(result, "agreement");
    json_int_t count = json_integer_value(json_object_get(call, "count"));

    add(writer, "\n### ");
    add_code(writer, tree_get_text(call, "heading"), MARKUP_IN_LINE);
    if (count > 1)
        buffer_printf(writer->out, " (%lld times)", count);
    add(writer, "\n\n");

    report_write_contract(&writer->text, call, writer->introduced);
    add_item(writer, "- Contract: ", buffer_bytes(&writer->text));

    buffer_set(&writer->text, tree_get_text(call, "outcome"));
    buffer_add_string(&writer->text, ", ");
    report_write_share(&writer->text, call);
    buffer_printf(&writer->text, "%s%.*s; %s", agreement.size ? ", " : "", BYTES_PRINTF(agreement),
                  tree_get_text(result, "summary").data);
    add(writer, "- Result: ");
    add_text(writer);
    add(writer, json_object_get(call, "at") ? " at " : "");
    add_place(writer, call, json_object_get(call, "reply_at") ? "reply_at" : "at", MARKUP_IN_LINE);
    add(writer, "\n");

    if (json_object_get(result, "failure")) {
        add(writer, "- Failure: ");
        add_code(writer, tree_get_text(result, "failure"), MARKUP_IN_LINE);
        add(writer, "\n");
    }
    add_items(writer, "- ", json_object_get(call, "details"));
    write_activity(writer, call);
}

static void write_calls(struct writer *writer, const char *title, const json_t *calls)
{
    if (json_array_size(calls))
        buffer_printf(writer->out, "\n## %s\n", title);

    for (size_t index = 0; index < shown_of(calls, writer->detail->calls); index++)
        write_call(writer, json_array_get(calls, index));
    add_left_out(writer, calls, writer->detail->calls, "call");
}

static void write_phases(struct writer *writer)
{
    const json_t *phases = json_object_get(writer->report, "phases");
    size_t index;
    const json_t *phase;

    if (json_array_size(phases))
        add(writer, "\n## Outside calls\n");
    add_item(writer, "\nProtocol: ", tree_get_text(writer->report, "routine"));

    json_array_foreach (phases, index, phase) {
        add_item(writer, "\n### ", tree_get_text(phase, "label"));
        add(writer, "\n");
        write_activity(writer, phase);
    }
}

/* Takes the reference to `sentences`. */
static void write_list(struct writer *writer, const char *title, json_t *sentences)
{
    if (json_array_size(sentences))
        buffer_printf(writer->out, "\n## %s\n\n", title);

    add_items(writer, "- ", sentences);
    json_decref(sentences);
}

static void write_report(struct buffer *out, const json_t *report, const struct detail *detail)
{
    struct writer writer = {
        .out = out, .report = report, .detail = detail, .introduced = json_object()};

    write_head(&writer);
    write_review(&writer);
    write_variation(&writer);
    write_verbatim(&writer, "End of standard error", json_object_get(report, "stderr"));
    write_calls(&writer, "Calls", json_object_get(report, "calls"));
    write_calls(&writer, "The server's own requests", json_object_get(report, "server_requests"));
    write_phases(&writer);
    write_list(&writer, "Notes", report_notes(report));
    write_list(&writer, "Causes", report_causes(report));
    write_list(&writer, "Limits", report_limits(report));
    write_verbatim(&writer, "To reproduce", json_object_get(report, "reproduce"));

    buffer_free(&writer.text);
    buffer_free(&writer.cut);
    json_decref(writer.introduced);
}

void render_markdown(struct buffer *out, const json_t *report, const struct report_options *options)
{
    size_t usual = options->all ? JOB_SUMMARY_SIZE : ISSUE_SIZE;
    size_t limit = options->size_limit > 0 ? (size_t)options->size_limit : usual;
    size_t start = out->size;

    for (size_t index = 0; index < COUNT_OF(details); index++) {
        out->size = start;
        write_report(out, report, &details[index]);
        if (out->size - start <= limit)
            return;
    }
}
