#include "mcpsift/diff.h"

#include "base/memory.h"
#include "judge/compare/compare.h"
#include "judge/compare/inputs.h"
#include "judge/compare/paths.h"
#include "judge/doubts.h"
#include "report/columns.h"
#include "report/diff/outline.h"
#include "report/document.h"

enum {
    CODE_CHANGES_SHOWN = 20,
    CALL_LIMIT = 100000,
    EFFECT_LIMIT = 50000,

    PATHS_SHOWN = 8,
    TARGET_WIDTH = 48,
    INDENT = 2,
    LABEL_WIDTH = 9,
};

const char *const diff_formats[] = {"text", "json", NULL};

struct diff {
    struct sink sink;
    const struct diff_options *options;
    struct comparison *comparison;
    struct doubts *doubts;
    struct page page;
    enum status *status;
};

/* Text */

struct diff_writer {
    struct page *page;
    struct bytes directory;
    struct columns columns;
    size_t inputs;                 /* written so far */
    bool has_begun[OUTLINE_GROUP]; /* the sections that come before the groups */
};

static void write_labelled(struct page *page, const char *label, enum style style,
                           struct bytes text)
{
    page_add(page, STYLE_BOLD, bytes_of(label));
    page_pad(page, LABEL_WIDTH, 0);
    page_wrap(page, style, text);
}

static void write_input(void *context, const json_t *change)
{
    struct diff_writer *writer = context;
    struct page *page = writer->page;

    paths_describe(&page->draft, change, "what");
    write_labelled(page, writer->inputs++ ? "" : "INPUT", STYLE_PLAIN, page_take_draft(page));

    for (const char *const *key = (const char *[]){"files", "dependencies", NULL}; *key; key++) {
        if (report_size(change, *key)) {
            page_pad(page, LABEL_WIDTH, 0);
            page_prose(page, STYLE_PLAIN, "{}: {}", *key,
                       listed(json_object_get(change, *key), CODE_CHANGES_SHOWN));
        }
    }
}

static void write_head(struct diff_writer *writer, const struct diff_summary *summary)
{
    size_t index;
    const json_t *warning;

    page_fold(writer->page, STYLE_BOLD, buffer_bytes(&summary->title), 0);
    page_end_line(writer->page);
    page_end_line(writer->page);

    write_labelled(writer->page, "RESULT",
                   summary->status == STATUS_CLEAN ? STYLE_GREEN : STYLE_YELLOW,
                   buffer_bytes(&summary->result));
    inputs_visit(summary->comparison, write_input, writer);
    json_array_foreach (summary->warnings, index, warning)
        write_labelled(writer->page, index ? "" : "WARNING", STYLE_YELLOW, tree_text(warning));
}

/* Ends the section before it, whose rows line up among themselves. */
static void write_heading(struct diff_writer *writer, struct bytes heading)
{
    columns_write(&writer->columns, writer->page, INDENT);
    page_end_line(writer->page);
    page_fold(writer->page, STYLE_BOLD, heading, 2 * INDENT);
    page_end_line(writer->page);
}

/* One row: what it is, its verdict or outcome, in how many runs, and where. */
static void add_row(struct diff_writer *writer, struct bytes mark, struct bytes kind,
                    struct bytes text, struct bytes word, const json_t *line)
{
    struct columns *columns = &writer->columns;
    enum style style = bytes_is(mark, "+")   ? STYLE_GREEN
                       : bytes_is(mark, "-") ? STYLE_RED
                                             : STYLE_YELLOW;

    columns_add(columns, FIT_COLUMN, style, mark);
    columns_add(columns, FIT_COLUMN, STYLE_PLAIN, kind);
    columns_add(columns, FIT_COLUMN, STYLE_PLAIN, text);
    columns_add(columns, FIT_COLUMN, bytes_is(word, "review") ? STYLE_RED : STYLE_PLAIN, word);

    say(&writer->page->draft, "{}/{}", member(line, "seen"), member(line, "runs"));
    columns_add(columns, FIT_COLUMN, STYLE_PLAIN, page_take_draft(writer->page));
    columns_add(columns, FIT_COLUMN, STYLE_PLAIN, tree_get_text(line, "stability"));
    columns_add(columns, FIT_WHOLE, STYLE_DIM,
                evidence_shorten(writer->directory, tree_get_text(line, "at")));
}

/* A line of prose under the row before it, from the page's draft. */
static void add_remark(struct diff_writer *writer)
{
    columns_add(&writer->columns, FIT_COLUMN, STYLE_PLAIN, BYTES(""));
    columns_add(&writer->columns, FIT_COLUMN, STYLE_PLAIN, BYTES(""));
    columns_add(&writer->columns, FIT_WRAPPED, STYLE_CYAN, page_take_draft(writer->page));
}

static void add_paths(struct diff_writer *writer, const char *opening, const json_t *paths)
{
    size_t count = json_array_size(paths);

    for (size_t index = 0; index < count && index < PATHS_SHOWN; index++) {
        buffer_add_string(&writer->page->draft, opening);
        paths_describe(&writer->page->draft, json_array_get(paths, index), "path");
        add_remark(writer);
    }
    if (count > PATHS_SHOWN) {
        say(&writer->page->draft, "and {} more (--format json lists them)", count - PATHS_SHOWN);
        add_remark(writer);
    }
}

static void add_carries(struct diff_writer *writer, const json_t *line)
{
    if (!json_object_get(line, "carries"))
        return;

    say(&writer->page->draft, "carries {}", listed(json_object_get(line, "carries"), PATHS_SHOWN));
    add_remark(writer);
}

static void add_effect(struct diff_writer *writer, const json_t *effect)
{
    add_row(writer, tree_get_text(effect, "mark"), tree_get_text(effect, "op"),
            tree_get_text(effect, "text"), tree_get_text(effect, "verdict"), effect);
    add_paths(writer, "", json_object_get(effect, "differences"));
    add_carries(writer, effect);
}

static void add_results(struct diff_writer *writer, const json_t *call)
{
    const json_t *results = json_object_get(call, "results");

    for (size_t index = 0; index < json_array_size(results); index++) {
        const json_t *result = json_array_get(results, index);
        struct bytes side = tree_get_text(result, "side");
        struct bytes failure = tree_get_text(result, "failure");

        /* Of many results, the first and the last few are enough to show both sides. */
        if (index >= PATHS_SHOWN / 2 && index + PATHS_SHOWN / 2 < json_array_size(results))
            continue;

        add_row(writer,
                bytes_of(!side.size               ? "~"
                         : bytes_is(side, "left") ? "-"
                                                  : "+"),
                BYTES("result"), failure.size ? failure : tree_get_text(result, "summary"),
                tree_get_text(result, "outcome"), result);
    }
    if (json_array_size(results) > PATHS_SHOWN) {
        say(&writer->page->draft, "{} different results in all", json_array_size(results));
        add_remark(writer);
    }
    add_paths(writer, "", json_object_get(call, "differences"));
}

static void add_call(struct diff_writer *writer, const json_t *call)
{
    bool new_result = report_flag(call, "result_differs");
    bool in_all = json_equal(json_object_get(call, "seen"), json_object_get(call, "runs")) &&
                  report_is(call, "mark", "~");
    bool new_arguments =
        json_object_get(call, "argument_differences") && !json_object_get(call, "side");

    if (!new_result || !in_all || new_arguments) {
        add_row(writer, tree_get_text(call, "mark"), BYTES("call"), tree_get_text(call, "method"),
                new_result ? BYTES("") : tree_get_text(call, "outcome"), call);
        add_paths(writer, "argument ", json_object_get(call, "argument_differences"));
    }
    if (new_result)
        add_results(writer, call);

    add_paths(writer, "incidental: argument ", json_object_get(call, "argument_incidental"));
    add_paths(writer, "incidental: ", json_object_get(call, "incidental"));
    add_carries(writer, call);
}

static void add_declaration(struct diff_writer *writer, const json_t *line)
{
    add_row(writer, tree_get_text(line, "mark"), tree_get_text(line, "type"),
            tree_get_text(line, "text"), tree_get_text(line, "rule"), line);
    add_paths(writer, "", json_object_get(line, "differences"));
}

static void take_line(void *context, enum outline_part part, json_t *line)
{
    static const char *const headings[] = {
        [OUTLINE_DECLARATION] = "Contract",
        [OUTLINE_NOVELTY] = "New hosts and programs",
    };
    struct diff_writer *writer = context;

    if (part == OUTLINE_GROUP) {
        write_heading(writer, tree_get_text(line, "heading"));
    } else if (part < OUTLINE_GROUP && !writer->has_begun[part]) {
        write_heading(writer, bytes_of(headings[part]));
        writer->has_begun[part] = true;
    }

    if (part == OUTLINE_DECLARATION)
        add_declaration(writer, line);
    else if (part != OUTLINE_GROUP)
        add_effect(writer, line);
    else if (json_object_get(line, "call"))
        add_call(writer, json_object_get(line, "call"));
}

static void write_text(struct page *page, const struct diff_summary *summary)
{
    struct diff_writer writer = {
        .page = page,
        .directory = evidence_directory(summary->comparison),
        .columns.limits[2] = TARGET_WIDTH,
    };

    write_head(&writer, summary);
    diff_outline_visit(summary, take_line, &writer);
    columns_write(&writer.columns, page, INDENT);
}

/* JSON Lines */

static void write_line(void *context, const json_t *line)
{
    struct page *page = context;

    tree_write(&page->out, line, 0);
    page_end_line(page);
}

static void write_list(struct diff *diff, const struct compared_list *list)
{
    for (size_t index = 0; index < list->count && !error_is_set(diff->page.error); index++) {
        json_t *line = differences_line(diff->comparison, list->items[index]);

        write_line(&diff->page, line);
        json_decref(line);
    }
}

static void write_json(struct diff *diff, const struct diff_summary *summary, const json_t *doubts)
{
    json_t *line = json_pack(
        "{s:s, s:I, s:I, s:o, s:O}", "type", "summary", "runs",
        (json_int_t)diff->comparison->runs.count, "differences", (json_int_t)summary->differences,
        "message", tree_string(buffer_bytes(&summary->result)), "warnings", summary->warnings);

    if (summary->status == STATUS_INCONCLUSIVE)
        json_object_set_new(line, "inconclusive", json_true());
    if (json_array_size(doubts))
        json_object_set(line, "doubts", (json_t *)doubts);

    write_line(&diff->page, line);
    json_decref(line);

    inputs_visit(diff->comparison, write_line, &diff->page);
    write_list(diff, &diff->comparison->contract);
    write_list(diff, &diff->comparison->calls);
    write_list(diff, &diff->comparison->effects);
}

/* The sink */

static bool writes_json(const struct diff_options *options)
{
    return bytes_is(bytes_of(options->format), "json");
}

/* Only JSON has a line for each folded read. */
unsigned diff_stages(const struct diff_options *options)
{
    return STAGE_EFFECTS | STAGE_REDACT | (writes_json(options) ? 0U : STAGE_TALLY);
}

static void diff_put(struct sink *sink, struct step *step)
{
    struct diff *diff = (struct diff *)sink;

    doubts_take(diff->doubts, step);
    comparison_take(diff->comparison, step);
}

static void write_diff(struct diff *diff)
{
    bool json = writes_json(diff->options);
    const json_t *doubts = doubts_finish(diff->doubts);
    struct diff_summary summary;

    comparison_finish(diff->comparison);
    diff_summary_build(&summary, diff->comparison, doubts,
                       diff->options->all && !json ? STANDING_SAME : STANDING_DIFFERENT);
    *diff->status = summary.status;

    if (json)
        write_json(diff, &summary, doubts);
    else
        write_text(&diff->page, &summary);

    diff_summary_free(&summary);
}

static void diff_close(struct sink *sink)
{
    struct diff *diff = (struct diff *)sink;

    if (!error_is_set(diff->page.error))
        write_diff(diff);

    page_finish(&diff->page);
    comparison_free(diff->comparison);
    doubts_free(diff->doubts);
    free(diff);
}

struct sink *diff_new(const struct diff_options *options, FILE *stream, enum status *status,
                      struct error *error)
{
    struct diff *diff = memory_new(sizeof *diff);
    struct comparison_options limits = {
        .call_limit = CALL_LIMIT,
        .effect_limit = EFFECT_LIMIT,
        .folded_limit = EFFECT_LIMIT,
        .keep_payloads = true,
    };

    *status = STATUS_TROUBLE;
    *diff = (struct diff){
        .sink = {.put = diff_put, .close = diff_close},
        .options = options,
        .comparison = comparison_new(&limits),
        .doubts = doubts_new(PURPOSE_DIFF),
        .page = {.stream = stream, .error = error, .color = options->color},
        .status = status,
    };
    return &diff->sink;
}
