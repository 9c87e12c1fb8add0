#include "mcpsift/diff.h"

#include "base/memory.h"
#include "judge/compare/inputs.h"
#include "judge/doubts.h"
#include "report/diff/outline.h"
#include "report/page.h"

enum {
    CALL_LIMIT = 100000,
    EFFECT_LIMIT = 50000,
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

static void diff_put(struct sink *sink, struct step *step)
{
    struct diff *diff = (struct diff *)sink;

    doubts_take(diff->doubts, step);
    comparison_take(diff->comparison, step);
}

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

static void write_diff(struct diff *diff)
{
    bool json = bytes_is(bytes_of(diff->options->format), "json");
    const json_t *doubts = doubts_finish(diff->doubts);
    struct diff_summary summary;

    comparison_finish(diff->comparison);
    diff_summary_build(&summary, diff->comparison, doubts,
                       diff->options->all && !json ? STANDING_SAME : STANDING_DIFFERENT);
    *diff->status = summary.status;

    if (json)
        write_json(diff, &summary, doubts);
    else
        diff_outline_write(&diff->page, &summary);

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
