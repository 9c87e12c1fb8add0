/* Each call and phase for a terminal: what is said of it, its processes, its effects and folds. */
#include "report/columns.h"
#include "report/phrases.h"
#include "report/render.h"
#include "report/text/writer.h"

enum {
    TEXT_COLUMN = 2 * INDENT + LABEL_WIDTH,
    PROCESSES_SHOWN = 12,

    /* Of the table of effects. */
    TARGET_COLUMN = 2,
    TARGET_WIDTH = 40,
    REASON_COLUMN = 4,
};

static void write_label(struct text_writer *writer, const char *label)
{
    page_pad(&writer->page, INDENT, 0);
    page_add(&writer->page, STYLE_DIM, bytes_of(label));
    page_pad(&writer->page, TEXT_COLUMN, 0);
}

static void write_row(struct text_writer *writer, const char *label, enum style style,
                      struct bytes text)
{
    if (!text.size)
        return;

    write_label(writer, label);
    page_wrap(&writer->page, style, text);
}

static void write_process(struct text_writer *writer, const json_t *process)
{
    struct page *page = &writer->page;
    size_t start =
        TEXT_COLUMN + INDENT * (size_t)json_integer_value(json_object_get(process, "depth"));

    /* Further in than a child, so that the two are not confused. */
    size_t margin = start + 2 * INDENT;

    page_pad(page, start, 0);
    page_fold(page, STYLE_PLAIN, tree_get_text(process, "command"), margin);

    buffer_add_byte(&page->draft, '(');
    report_write_fate(&page->draft, process);
    buffer_add_string(&page->draft, page->draft.size > 1 ? ", " : "");
    report_write_share(&page->draft, process);
    buffer_printf(&page->draft, ", %.*s)", BYTES_PRINTF(text_place(writer, process, "at")));

    if (page->column + INDENT + page->draft.size > PAGE_WIDTH)
        page_end_line(page);
    page_pad(page, page->column ? 0 : margin, INDENT);
    page_wrap_draft(page, STYLE_PLAIN);
}

static void write_processes(struct text_writer *writer, const json_t *processes)
{
    size_t count = json_array_size(processes);
    size_t shown = writer->all || count <= PROCESSES_SHOWN ? count : PROCESSES_SHOWN;

    for (size_t index = 0; index < shown; index++) {
        write_label(writer, index ? "" : "process");
        write_process(writer, json_array_get(processes, index));
    }

    if (shown < count)
        buffer_printf(&writer->page.draft, "and %zu more (--all shows them)", count - shown);
    write_row(writer, "", STYLE_DIM, page_take_draft(&writer->page));
}

static void add_effect(struct text_writer *writer, struct columns *columns, const json_t *effect)
{
    struct bytes verdict = tree_get_text(effect, "verdict");
    enum style style = page_verdict_style(vocabulary_find(verdict_names, verdict));

    buffer_printf(&writer->page.draft, "%-*.*s", LABEL_WIDTH,
                  BYTES_PRINTF(bytes_head(verdict, LABEL_WIDTH)));
    columns_add(columns, style, page_take_draft(&writer->page));
    columns_add(columns, STYLE_PLAIN, tree_get_text(effect, "op"));
    columns_add(columns, style == STYLE_RED ? style : STYLE_PLAIN, tree_get_text(effect, "text"));
    columns_add(columns, STYLE_PLAIN, tree_get_text(effect, "class"));
    columns_add(columns, STYLE_PLAIN, tree_get_text(effect, "reason"));
    columns_add(columns, STYLE_PLAIN, text_share(writer, effect));
    columns_add_rest(columns, STYLE_DIM, text_place(writer, effect, "at"));

    /* The details of one to review are under TO REVIEW. */
    const json_t *details = style == STYLE_RED ? NULL : json_object_get(effect, "details");

    for (size_t index = 0; index < json_array_size(details); index++) {
        columns_add(columns, STYLE_PLAIN, BYTES(""));
        columns_add_prose(columns, STYLE_CYAN, tree_text(json_array_get(details, index)));
    }
}

static void write_fold_items(struct text_writer *writer, const json_t *fold)
{
    struct page *page = &writer->page;
    const json_t *items = json_object_get(fold, "items");
    struct columns columns = {.limits = {[1] = 2 * TARGET_WIDTH}};
    size_t index;
    const json_t *item;

    if (!items)
        return;

    buffer_printf(&page->draft, "%s:", tree_get_text(fold, "label").data);
    write_row(writer, "", STYLE_DIM, page_take_draft(page));

    json_array_foreach (items, index, item) {
        columns_add(&columns, STYLE_PLAIN, tree_get_text(item, "op"));
        buffer_add(&page->draft, tree_get_text(item, "target"));
        buffer_add_string(&page->draft,
                          json_is_true(json_object_get(item, "ok")) ? "" : " (failed)");
        columns_add(&columns, STYLE_PLAIN, page_take_draft(page));
        buffer_printf(&page->draft, "%lld/%zu", json_integer_value(json_object_get(item, "seen")),
                      json_array_size(json_object_get(writer->report, "runs")));
        columns_add(&columns, STYLE_PLAIN, page_take_draft(page));
        columns_add_rest(&columns, STYLE_DIM, text_place(writer, item, "at"));
    }
    columns_write(&columns, page, TEXT_COLUMN + INDENT);

    report_write_unlisted(&page->draft, fold);
    text_prose(writer, TEXT_COLUMN + INDENT, STYLE_DIM, page_take_draft(page));
}

static void write_activity(struct text_writer *writer, const json_t *holder)
{
    struct page *page = &writer->page;
    struct columns effects = {
        .limits = {[TARGET_COLUMN] = TARGET_WIDTH},
        .spill = REASON_COLUMN,
        .spill_under = TARGET_COLUMN,
    };
    size_t index;
    const json_t *item;

    write_processes(writer, json_object_get(holder, "processes"));

    json_array_foreach (json_object_get(holder, "effects"), index, item)
        add_effect(writer, &effects, item);
    columns_write(&effects, page, INDENT);

    if (json_object_get(holder, "folded_summary")) {
        write_label(writer, "folded");
        page_fold(page, STYLE_DIM, tree_get_text(holder, "folded_summary"), TEXT_COLUMN);
        if (!writer->all && !writer->has_folded)
            page_add_unbroken(page, STYLE_DIM, BYTES("(--all shows them)"), TEXT_COLUMN, 1);
        page_end_line(page);
        writer->has_folded = true;
    }
    write_row(writer, "activity", STYLE_PLAIN, tree_get_text(holder, "nothing"));

    json_array_foreach (json_object_get(holder, "folded"), index, item)
        write_fold_items(writer, item);
}

static void write_call_heading(struct text_writer *writer, const json_t *call)
{
    struct page *page = &writer->page;
    struct bytes outcome = report_outcome(call);
    json_int_t count = json_integer_value(json_object_get(call, "count"));

    page_end_line(page);
    page_fold(page, STYLE_BOLD, tree_get_text(call, "heading"), 2 * INDENT);
    if (count > 1) {
        buffer_printf(&page->draft, "(%lld times)", count);
        page_add_unbroken(page, STYLE_PLAIN, page_take_draft(page), 0, 1);
    }

    text_begin_marks(writer);
    page_add(page, page_outcome_style(vocabulary_find(outcome_names, outcome)), outcome);
    page_pad(page, 0, INDENT);
    page_add(page, STYLE_PLAIN, text_share(writer, call));
    page_pad(page, 0, INDENT);
    page_add(page, STYLE_PLAIN, tree_get_text(json_object_get(call, "result"), "agreement"));
    page_end_line(page);
}

static void write_call(struct text_writer *writer, const json_t *call)
{
    const json_t *result = json_object_get(call, "result");
    struct bytes at =
        text_place(writer, call, json_object_get(call, "reply_at") ? "reply_at" : "at");
    size_t index;
    const json_t *detail;

    write_call_heading(writer, call);

    report_write_contract(&writer->page.draft, call, writer->introduced);
    write_row(writer, "contract", STYLE_PLAIN, page_take_draft(&writer->page));

    buffer_add(&writer->page.draft, tree_get_text(result, "summary"));
    if (at.size)
        buffer_printf(&writer->page.draft, " (%.*s)", BYTES_PRINTF(at));
    write_row(writer, "result", STYLE_PLAIN, page_take_draft(&writer->page));
    write_row(writer, "failure", STYLE_PLAIN, tree_get_text(result, "failure"));
    page_quote(&writer->page, STYLE_PLAIN, json_object_get(result, "failure_lines"), TEXT_COLUMN);

    json_array_foreach (json_object_get(call, "details"), index, detail)
        write_row(writer, "", STYLE_CYAN, tree_text(detail));

    write_activity(writer, call);
}

void text_calls(struct text_writer *writer, const char *title, const json_t *calls)
{
    size_t index;
    const json_t *call;

    if (json_array_size(calls))
        text_section(writer, title);

    json_array_foreach (calls, index, call)
        write_call(writer, call);
}

void text_phases(struct text_writer *writer)
{
    const json_t *phases = json_object_get(writer->report, "phases");
    size_t index;
    const json_t *phase;

    if (json_array_size(phases))
        text_section(writer, "OUTSIDE CALLS");

    json_array_foreach (phases, index, phase) {
        page_add(&writer->page, STYLE_BOLD, tree_get_text(phase, "label"));
        if (json_object_get(phase, "nothing")) {
            text_prose(writer, TEXT_COLUMN, STYLE_PLAIN, tree_get_text(phase, "nothing"));
        } else {
            page_end_line(&writer->page);
            write_activity(writer, phase);
        }
    }

    if (json_object_get(writer->report, "routine") && json_array_size(phases)) {
        page_add(&writer->page, STYLE_BOLD, BYTES("Protocol"));
        text_prose(writer, TEXT_COLUMN, STYLE_PLAIN, tree_get_text(writer->report, "routine"));
    }
}
