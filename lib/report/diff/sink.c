#include "mcpsift/diff.h"

#include "base/memory.h"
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
    struct page page;
    enum status *status;
};

static void diff_put(struct sink *sink, struct step *step)
{
    comparison_take(((struct diff *)sink)->comparison, step);
}

static void write_line(struct page *page, const json_t *line)
{
    tree_write(&page->out, line, 0);
    page_end_line(page);
}

static void write_list(struct diff *diff, const struct compared_list *list)
{
    for (size_t index = 0; index < list->count && !error_is_set(diff->page.error); index++) {
        enum standing standing;
        json_t *line =
            differences_line(diff->comparison, list->items[index], STANDING_FOLDED, &standing);

        write_line(&diff->page, line);
        json_decref(line);
    }
}

static void write_json(struct diff *diff, const json_t *outline)
{
    json_t *summary = json_pack("{s:s, s:I, s:O, s:O, s:O}", "type", "summary", "runs",
                                (json_int_t)diff->comparison->runs.count, "differences",
                                json_object_get(outline, "differences"), "message",
                                json_object_get(outline, "summary"), "warnings",
                                json_object_get(outline, "warnings"));
    size_t index;
    const json_t *change;

    write_line(&diff->page, summary);
    json_decref(summary);

    json_array_foreach (json_object_get(outline, "changes"), index, change)
        write_line(&diff->page, change);

    write_list(diff, &diff->comparison->contract);
    write_list(diff, &diff->comparison->calls);
    write_list(diff, &diff->comparison->effects);
}

static size_t count_empty_runs(const struct comparison *comparison)
{
    size_t count = 0;

    for (size_t run = 0; run < comparison->runs.count; run++)
        count += json_is_true(json_object_get(comparison->runs.items[run].end, "empty"));

    return count;
}

static void write_diff(struct diff *diff)
{
    bool json = bytes_is(bytes_of(diff->options->format), "json");

    comparison_finish(diff->comparison);

    json_t *outline = diff_outline_build(
        diff->comparison, diff->options->all && !json ? STANDING_SAME : STANDING_DIFFERENT);

    size_t empty = count_empty_runs(diff->comparison);
    bool differs = json_integer_value(json_object_get(outline, "differences")) > 0;

    if (empty == diff->comparison->runs.count) {
        tree_set_text(outline, "summary", BYTES("Inconclusive: nothing was recorded."));
        *diff->status = STATUS_INCONCLUSIVE;
    } else if (empty && !differs) {
        tree_set_text(outline, "summary", BYTES("Inconclusive: not every run was recorded."));
        *diff->status = STATUS_INCONCLUSIVE;
    } else {
        *diff->status = differs ? STATUS_REVIEW : STATUS_CLEAN;
    }

    if (json)
        write_json(diff, outline);
    else
        diff_outline_write(&diff->page, outline);

    json_decref(outline);
}

static void diff_close(struct sink *sink)
{
    struct diff *diff = (struct diff *)sink;

    if (!error_is_set(diff->page.error))
        write_diff(diff);

    page_finish(&diff->page);
    comparison_free(diff->comparison);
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
        .page = {.stream = stream, .error = error, .color = options->color},
        .status = status,
    };
    return &diff->sink;
}
