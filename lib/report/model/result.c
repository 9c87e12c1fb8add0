/* The report's verdict: something to review, nothing, or no conclusion. */
#include "report/model/builder.h"

static const struct {
    const char *kind;
    const char *noun;
} review_kinds[] = {
    {"effect", "effect"},
    {"flow", "result"},
    {"outcome", "outcome"},
    {"finding", "finding"},
};

static bool sees_effects(const struct compared_run *run)
{
    return compared_run_extent(run, ASPECT_PROCESS) || compared_run_extent(run, ASPECT_FILE) ||
           compared_run_extent(run, ASPECT_NETWORK);
}

static bool failed_its_task(const struct builder *builder, size_t run)
{
    size_t index;
    const json_t *step;

    json_array_foreach (json_object_get(builder_manifest(builder, run, "task"), "steps"), index,
                        step) {
        if (json_is_false(json_object_get(step, "met")) && !task_step_passed_unexpectedly(step))
            return true;
    }
    return false;
}

/* Why a run cannot be called clean, as what follows its name. NULL if it can. */
static const char *doubt_about(const struct builder *builder, size_t index)
{
    const struct compared_run *run = &builder->comparison->runs.items[index];

    if (compared_run_fault(run))
        return compared_run_fault(run);
    if (json_is_false(builder_manifest(builder, index, "complete")) ||
        json_object_get(builder_manifest(builder, index, "capture"), "stopped"))
        return "ended early";
    if (json_object_get(builder_manifest(builder, index, "ending"), "problem"))
        return "went wrong";
    if (!compared_run_extent(run, ASPECT_PROTOCOL))
        return "holds no protocol, so no effect can be tied to a call";
    if (!sees_effects(run))
        return "could not have shown what the server did to processes, files or the network";
    if (failed_its_task(builder, index))
        return "has a call that did not end as the task expected";
    if (!run->exercised_calls)
        return "holds no call that succeeded";

    return NULL;
}

/* Appends a clause about the first run that is in doubt. False if none is. */
static bool write_doubt(struct builder *builder)
{
    const struct comparison *comparison = builder->comparison;
    const char *doubt = NULL;
    size_t first = 0;
    size_t alike = 0;

    for (size_t run = 0; run < comparison->runs.count; run++) {
        const char *found = doubt_about(builder, run);

        if (found && !doubt) {
            doubt = found;
            first = run;
        }
        alike += found && found == doubt;
    }

    if (!comparison->runs.count)
        doubt = "is empty";
    if (!doubt)
        return false;

    if (comparison->runs.count < 2)
        buffer_add_string(&builder->text, "the recording");
    else if (alike == comparison->runs.count)
        buffer_add_string(&builder->text, "each recording");
    else
        builder_write_place(builder, comparison->runs.items[first].name);
    buffer_printf(&builder->text, " %s", doubt);

    struct bytes problem = tree_get_text(builder_manifest(builder, first, "ending"), "problem");

    buffer_add_string(&builder->text, problem.size ? ": " : "");
    if (problem.size)
        builder_write(builder, first, problem);
    if (!bytes_ends(buffer_bytes(&builder->text), "."))
        buffer_add_byte(&builder->text, '.');

    return true;
}

static void write_review_counts(struct builder *builder, const json_t *review)
{
    struct buffer *out = &builder->text;
    size_t counts[COUNT_OF(review_kinds)] = {0};
    size_t kinds = 0;
    json_int_t unlisted = 0;
    size_t index;
    const json_t *entry;

    json_array_foreach (review, index, entry) {
        unlisted += json_integer_value(json_object_get(entry, "count"));
        for (size_t kind = 0; kind < COUNT_OF(review_kinds); kind++) {
            if (bytes_is(tree_get_text(entry, "kind"), review_kinds[kind].kind))
                kinds += counts[kind]++ == 0;
        }
    }

    for (size_t kind = 0, written = 0; kind < COUNT_OF(review_kinds); kind++) {
        if (!counts[kind])
            continue;
        buffer_add_string(out, wording_separator(written++, kinds));
        brief_count(out, counts[kind], review_kinds[kind].noun);
    }

    buffer_add_string(out, kinds ? " to review" : "Something to review");
    if (unlisted)
        buffer_printf(out, "%s %lld more that this report cannot list", kinds ? ", and" : ":",
                      unlisted);
    buffer_add_byte(out, '.');
}

struct tool_counts {
    size_t exercised;
    size_t all;
    bool listed;
};

static struct tool_counts count_tools(const struct builder *builder)
{
    const json_t *tools = json_object_get(json_object_get(builder->report, "scope"), "tools");
    size_t exercised = json_array_size(json_object_get(tools, "exercised"));

    return (struct tool_counts){
        .exercised = exercised,
        .all = exercised + json_array_size(json_object_get(tools, "failed")) +
               json_array_size(json_object_get(tools, "not_called")),
        .listed = json_integer_value(json_object_get(tools, "listed")) > 0,
    };
}

static void write_clean(struct buffer *out, struct tool_counts tools)
{
    buffer_add_string(out, "Nothing to review in ");
    if (!tools.exercised) {
        buffer_add_string(out, "these calls.");
        return;
    }

    if (tools.listed)
        buffer_printf(out, "%zu of ", tools.exercised);
    brief_count(out, tools.listed ? tools.all : tools.exercised, "tool");
    buffer_add_byte(out, '.');
}

static void write_untested(struct buffer *out, struct tool_counts tools, bool with_total)
{
    size_t untested = tools.all - tools.exercised;

    if (!tools.listed && tools.all) {
        buffer_add_string(out,
                          " The recording holds no list of tools, so the server may have more.");
    } else if (untested) {
        buffer_add_byte(out, ' ');
        if (with_total)
            buffer_printf(out, "%zu of ", untested);
        brief_count(out, with_total ? tools.all : untested, "tool");
        buffer_printf(out, " %s not exercised.", untested == 1 ? "was" : "were");
    }
}

static void write_weak_capture(struct builder *builder)
{
    for (size_t aspect = 0; aspect < ASPECT_COUNT; aspect++) {
        if (builder->coverage.of[aspect] != EXTENT_FULL) {
            buffer_add_string(&builder->text,
                              " The capture is not full, so there may be more than was seen.");
            return;
        }
    }
}

void builder_add_result(struct builder *builder)
{
    const json_t *review = json_object_get(builder->report, "review");
    json_t *result = json_object_get(builder->report, "result");
    struct tool_counts tools = count_tools(builder);
    struct buffer *out = &builder->text;
    bool has_review = json_array_size(review) > 0;

    if (has_review)
        write_review_counts(builder, review);

    size_t mark = out->size;

    buffer_add_string(out, has_review ? " There may be more, since " : "Inconclusive: ");

    bool in_doubt = write_doubt(builder);

    if (!in_doubt)
        out->size = mark;
    if (!in_doubt && !has_review)
        write_clean(out, tools);

    write_untested(out, tools, has_review || in_doubt || !tools.exercised);
    if (!in_doubt)
        write_weak_capture(builder);

    tree_set_text(result, "status",
                  bytes_of(has_review ? "review"
                           : in_doubt ? "inconclusive"
                                      : "nothing-to-review"));
    wording_set(result, "summary", out);
}
