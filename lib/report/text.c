/* The report for a terminal. */
#include <ctype.h>

#include "report/columns.h"
#include "report/phrases.h"
#include "report/render.h"

enum {
    INDENT = 2,
    TARGET_COLUMN = 2,
    TARGET_WIDTH = 40,
    REASON_COLUMN = 4,
    HEADING_WIDTH = 64,
    LABEL_WIDTH = 9,
    PROCESSES_SHOWN = 12,
    REVIEW_SHOWN = 50,
};

struct writer {
    const json_t *report;
    bool all;
    bool has_folded;
    struct page page;
    struct buffer text;

    /* The tools whose contract has been shown. */
    json_t *introduced;
};

/* What was composed in `writer->text`, until something else is. */
static struct bytes take_text(struct writer *writer)
{
    struct bytes text = buffer_bytes(&writer->text);

    buffer_clear(&writer->text);
    return text;
}

static struct bytes place_of(const struct writer *writer, const json_t *claim, const char *key)
{
    return report_short_place(writer->report, tree_get_text(claim, key));
}

static struct bytes share_of(struct writer *writer, const json_t *claim)
{
    buffer_clear(&writer->text);
    report_write_share(&writer->text, claim);
    return take_text(writer);
}

static void write_section(struct writer *writer, const char *title)
{
    page_end_line(&writer->page);
    page_add(&writer->page, STYLE_BOLD, bytes_of(title));
    page_end_line(&writer->page);
}

static void write_prose(struct writer *writer, size_t indent, enum style style, struct bytes text)
{
    if (!text.size)
        return;

    page_pad(&writer->page, indent, 0);
    buffer_set(&writer->page.draft, text);
    page_wrap_draft(&writer->page, style);
}

static void write_sentences(struct writer *writer, size_t indent, const char *bullet,
                            const json_t *sentences)
{
    size_t index;
    const json_t *sentence;

    json_array_foreach (sentences, index, sentence) {
        page_pad(&writer->page, indent, 0);
        page_add(&writer->page, STYLE_PLAIN, bytes_of(bullet));
        write_prose(writer, indent, STYLE_PLAIN, tree_text(sentence));
    }
}

static void write_fact(struct writer *writer, struct bytes label, enum style style,
                       struct bytes text)
{
    for (size_t index = 0; index < label.size; index++)
        buffer_add_byte(&writer->page.draft, (char)toupper((unsigned char)label.data[index]));

    page_add_draft(&writer->page, STYLE_BOLD);
    write_prose(writer, LABEL_WIDTH, style, text);
}

static void write_head(struct writer *writer)
{
    const json_t *report = writer->report;
    const json_t *result = json_object_get(report, "result");
    struct bytes status = tree_get_text(result, "status");
    enum style style = bytes_is(status, "review")         ? STYLE_RED
                       : bytes_is(status, "inconclusive") ? STYLE_YELLOW
                                                          : STYLE_GREEN;
    size_t index;
    const json_t *fact;

    page_add(&writer->page, STYLE_BOLD, tree_get_text(report, "title"));
    page_end_line(&writer->page);
    page_end_line(&writer->page);

    write_fact(writer, BYTES("Result"), style, tree_get_text(result, "summary"));
    write_fact(writer, BYTES("Capture"), STYLE_PLAIN,
               tree_get_text(json_object_get(report, "capture"), "summary"));

    json_array_foreach (json_object_get(json_object_get(report, "scope"), "facts"), index, fact)
        write_fact(writer, tree_get_text(fact, "label"), STYLE_PLAIN, tree_get_text(fact, "text"));
}

/* Goes to a column, on the next line if this one is past it. */
static void move_to(struct writer *writer, size_t column)
{
    if (writer->page.column + INDENT > column)
        page_end_line(&writer->page);
    page_pad(&writer->page, column, 0);
}

static void write_review_entry(struct writer *writer, const json_t *entry, size_t number,
                               int digits)
{
    struct page *page = &writer->page;
    struct bytes next = tree_get_text(entry, "next");

    if (number > 1)
        page_end_line(page);
    page_printf(page, STYLE_PLAIN, "  %*zu. ", digits, number);

    size_t indent = page->column;

    report_write_title(&page->draft, entry);
    page_add_draft(page,
                   bytes_is(tree_get_text(entry, "level"), "error") ? STYLE_RED : STYLE_YELLOW);
    move_to(writer, HEADING_WIDTH + INDENT);
    page_add(page, STYLE_PLAIN, share_of(writer, entry));
    page_pad(page, 0, INDENT);
    page_add(page, STYLE_DIM, place_of(writer, entry, "at"));
    page_end_line(page);

    report_write_circumstances(&writer->text, entry);
    write_prose(writer, indent, STYLE_PLAIN, take_text(writer));
    write_sentences(writer, indent, "", json_object_get(entry, "details"));

    if (next.size) {
        page_pad(page, indent, 0);
        page_add(page, STYLE_BOLD, BYTES("Next: "));
        write_prose(writer, indent, STYLE_PLAIN, next);
    }
}

static void write_review(struct writer *writer)
{
    const json_t *review = json_object_get(writer->report, "review");
    size_t count = json_array_size(review);
    size_t shown = writer->all || count <= REVIEW_SHOWN ? count : REVIEW_SHOWN;

    if (count)
        write_section(writer, "TO REVIEW");

    for (size_t index = 0; index < shown; index++)
        write_review_entry(writer, json_array_get(review, index), index + 1,
                           snprintf(NULL, 0, "%zu", shown));

    if (shown < count) {
        page_end_line(&writer->page);
        page_printf(&writer->page, STYLE_RED,
                    "  and %zu more (--all shows them here; effects are also listed below)",
                    count - shown);
        page_end_line(&writer->page);
    }
}

static void write_variation(struct writer *writer)
{
    const json_t *variation = json_object_get(writer->report, "variation");

    if (!variation)
        return;

    write_section(writer, "WHAT CHANGED");
    write_sentences(writer, INDENT, "Input: ", json_object_get(variation, "changes"));
    write_sentences(writer, INDENT, "- ", json_object_get(variation, "consequences"));
    if (!json_array_size(json_object_get(variation, "consequences")))
        write_prose(writer, INDENT, STYLE_PLAIN,
                    BYTES("No result or effect was seen to differ between the sets."));
    write_prose(writer, INDENT, STYLE_YELLOW, tree_get_text(variation, "warning"));
}

static void add_label(struct columns *columns, enum style style, struct bytes label)
{
    char padded[LABEL_WIDTH + 1];

    snprintf(padded, sizeof padded, "%-*.*s", LABEL_WIDTH, BYTES_PRINTF(label));
    columns_add(columns, style, bytes_of(padded));
}

static void add_prose(struct columns *columns, const char *label, enum style style,
                      struct bytes text)
{
    if (!text.size)
        return;

    add_label(columns, STYLE_DIM, bytes_of(label));
    columns_add_prose(columns, style, text);
}

static void add_details(struct columns *columns, const json_t *claim)
{
    size_t index;
    const json_t *detail;

    json_array_foreach (json_object_get(claim, "details"), index, detail)
        add_prose(columns, "", STYLE_CYAN, tree_text(detail));
}

static void add_processes(struct writer *writer, struct columns *columns, const json_t *processes)
{
    size_t count = json_array_size(processes);
    size_t shown = writer->all || count <= PROCESSES_SHOWN ? count : PROCESSES_SHOWN;

    for (size_t index = 0; index < shown; index++) {
        const json_t *process = json_array_get(processes, index);
        struct bytes ending = tree_get_text(process, "ending");

        add_label(columns, STYLE_DIM, index ? BYTES("") : BYTES("process"));
        buffer_printf(&writer->text, "%*s%s  (",
                      2 * (int)json_integer_value(json_object_get(process, "depth")), "",
                      tree_get_text(process, "command").data);
        if (ending.size)
            buffer_printf(&writer->text, "%s, ", ending.data);
        report_write_share(&writer->text, process);
        buffer_printf(&writer->text, ", %.*s)", BYTES_PRINTF(place_of(writer, process, "at")));
        columns_add_rest(columns, STYLE_PLAIN, take_text(writer));
    }

    if (shown < count)
        buffer_printf(&writer->text, "and %zu more (--all shows them)", count - shown);
    add_prose(columns, "", STYLE_DIM, take_text(writer));
}

static void add_effect(struct writer *writer, struct columns *columns, const json_t *effect)
{
    struct bytes verdict = tree_get_text(effect, "verdict");
    enum style style = page_verdict_style(vocabulary_find(verdict_names, verdict));

    add_label(columns, style, verdict);
    columns_add(columns, STYLE_PLAIN, tree_get_text(effect, "op"));
    columns_add(columns, style == STYLE_RED ? style : STYLE_PLAIN, tree_get_text(effect, "text"));
    columns_add(columns, STYLE_PLAIN, tree_get_text(effect, "class"));
    columns_add(columns, STYLE_PLAIN, tree_get_text(effect, "reason"));
    columns_add(columns, STYLE_PLAIN, share_of(writer, effect));
    columns_add_rest(columns, STYLE_DIM, place_of(writer, effect, "at"));

    /* The details of the others are under TO REVIEW. */
    if (style != STYLE_RED)
        add_details(columns, effect);
}

static void write_fold_items(struct writer *writer, const json_t *fold)
{
    struct columns columns = {.limits = {[1] = 2 * TARGET_WIDTH}};
    size_t index;
    const json_t *item;

    buffer_printf(&writer->text, "%s:", tree_get_text(fold, "label").data);
    if (json_array_size(json_object_get(fold, "items")))
        write_prose(writer, 2 * INDENT + LABEL_WIDTH, STYLE_DIM, buffer_bytes(&writer->text));
    buffer_clear(&writer->text);

    json_array_foreach (json_object_get(fold, "items"), index, item) {
        columns_add(&columns, STYLE_PLAIN, tree_get_text(item, "op"));
        buffer_printf(&writer->text, "%s%s", tree_get_text(item, "target").data,
                      json_is_true(json_object_get(item, "ok")) ? "" : " (failed)");
        columns_add(&columns, STYLE_PLAIN, take_text(writer));
        buffer_printf(&writer->text, "%lld/%zu", json_integer_value(json_object_get(item, "seen")),
                      json_array_size(json_object_get(writer->report, "runs")));
        columns_add(&columns, STYLE_PLAIN, take_text(writer));
        columns_add_rest(&columns, STYLE_DIM, place_of(writer, item, "at"));
    }
    columns_write(&columns, &writer->page, 3 * INDENT + LABEL_WIDTH);
}

/* Adds the processes, effects and folds of a call or a phase to `columns`, and writes them all. */
static void write_activity(struct writer *writer, struct columns *columns, const json_t *holder)
{
    size_t index;
    const json_t *item;

    columns->limits[TARGET_COLUMN] = TARGET_WIDTH;
    columns->spill = REASON_COLUMN;
    columns->spill_under = TARGET_COLUMN;
    add_processes(writer, columns, json_object_get(holder, "processes"));

    json_array_foreach (json_object_get(holder, "effects"), index, item)
        add_effect(writer, columns, item);

    buffer_add(&writer->text, tree_get_text(holder, "folded_summary"));
    if (writer->text.size && !writer->all && !writer->has_folded)
        buffer_add_string(&writer->text, " (--all shows them)");
    writer->has_folded |= writer->text.size > 0;

    add_prose(columns, "folded", STYLE_DIM, take_text(writer));
    add_prose(columns, "activity", STYLE_PLAIN, tree_get_text(holder, "nothing"));
    columns_write(columns, &writer->page, INDENT);

    json_array_foreach (json_object_get(holder, "folded"), index, item)
        write_fold_items(writer, item);
}

static void write_call_heading(struct writer *writer, const json_t *call)
{
    struct page *page = &writer->page;
    struct bytes outcome = tree_get_text(call, "outcome");
    json_int_t count = json_integer_value(json_object_get(call, "count"));

    page_end_line(page);
    page_add(page, STYLE_BOLD, tree_get_text(call, "heading"));
    if (count > 1)
        page_printf(page, STYLE_PLAIN, " (%lld times)", count);

    move_to(writer, HEADING_WIDTH + INDENT);
    page_add(page, page_outcome_style(vocabulary_find(outcome_names, outcome)), outcome);
    page_pad(page, 0, INDENT);
    page_add(page, STYLE_PLAIN, share_of(writer, call));
    page_pad(page, 0, INDENT);
    page_add(page, STYLE_PLAIN, tree_get_text(json_object_get(call, "result"), "agreement"));
    page_end_line(page);
}

static void write_call(struct writer *writer, const json_t *call)
{
    const json_t *result = json_object_get(call, "result");
    struct bytes at = place_of(writer, call, json_object_get(call, "reply_at") ? "reply_at" : "at");
    struct columns columns = {0};

    write_call_heading(writer, call);

    report_write_contract(&writer->text, call, writer->introduced);
    add_prose(&columns, "contract", STYLE_PLAIN, take_text(writer));

    buffer_add(&writer->text, tree_get_text(result, "summary"));
    if (at.size)
        buffer_printf(&writer->text, " (%.*s)", BYTES_PRINTF(at));
    add_prose(&columns, "result", STYLE_PLAIN, take_text(writer));
    add_prose(&columns, "failure", STYLE_PLAIN, tree_get_text(result, "failure"));
    add_details(&columns, call);
    write_activity(writer, &columns, call);
}

static void write_calls(struct writer *writer, const char *title, const json_t *calls)
{
    size_t index;
    const json_t *call;

    if (json_array_size(calls))
        write_section(writer, title);

    json_array_foreach (calls, index, call)
        write_call(writer, call);
}

static void write_phases(struct writer *writer)
{
    const json_t *phases = json_object_get(writer->report, "phases");
    size_t index;
    const json_t *phase;

    if (json_array_size(phases))
        write_section(writer, "OUTSIDE CALLS");

    json_array_foreach (phases, index, phase) {
        struct columns columns = {0};

        page_add(&writer->page, STYLE_BOLD, tree_get_text(phase, "label"));
        if (json_object_get(phase, "nothing")) {
            write_prose(writer, 2 * INDENT + LABEL_WIDTH, STYLE_PLAIN,
                        tree_get_text(phase, "nothing"));
        } else {
            page_end_line(&writer->page);
            write_activity(writer, &columns, phase);
        }
    }

    if (json_object_get(writer->report, "routine") && json_array_size(phases)) {
        page_add(&writer->page, STYLE_BOLD, BYTES("Protocol"));
        write_prose(writer, 2 * INDENT + LABEL_WIDTH, STYLE_PLAIN,
                    tree_get_text(writer->report, "routine"));
    }
}

/* Lines that are never wrapped. */
static void write_verbatim(struct writer *writer, const char *title, const json_t *lines)
{
    size_t index;
    const json_t *line;

    if (json_array_size(lines))
        write_section(writer, title);

    json_array_foreach (lines, index, line) {
        page_pad(&writer->page, INDENT, 0);
        page_add(&writer->page, STYLE_PLAIN, tree_text(line));
        page_end_line(&writer->page);
    }
}

/* Takes the reference to `sentences`. */
static void write_list(struct writer *writer, const char *title, json_t *sentences)
{
    if (json_array_size(sentences))
        write_section(writer, title);

    write_sentences(writer, INDENT, "- ", sentences);
    json_decref(sentences);
}

void render_text(struct buffer *out, const json_t *report, const struct report_options *options)
{
    struct writer writer = {
        .report = report,
        .all = options->all,
        .page = {.color = options->color, .out = *out},
        .introduced = json_object(),
    };

    write_head(&writer);
    write_review(&writer);
    write_variation(&writer);
    write_verbatim(&writer, "END OF STANDARD ERROR", json_object_get(report, "stderr"));
    write_calls(&writer, "CALLS", json_object_get(report, "calls"));
    write_calls(&writer, "THE SERVER'S OWN REQUESTS", json_object_get(report, "server_requests"));
    write_phases(&writer);
    write_list(&writer, "NOTES", report_notes(report));
    write_list(&writer, "CAUSES", report_causes(report));
    write_list(&writer, "LIMITS", report_limits(report));
    write_verbatim(&writer, "TO REPRODUCE", json_object_get(report, "reproduce"));

    *out = writer.page.out;
    buffer_free(&writer.page.draft);
    buffer_free(&writer.text);
    json_decref(writer.introduced);
}
