/* What changed between two sets of runs. Results are named, never quoted. */
#include "judge/compare/inputs.h"
#include "judge/compare/paths.h"
#include "report/diff/outline.h"
#include "report/sections.h"

struct variation {
    struct builder *builder;
    json_t *changes;
    json_t *sentences;
};

static const char *side_words(const json_t *line)
{
    struct bytes side = tree_get_text(line, "side");

    if (bytes_is(side, "both"))
        return "Differs";

    return bytes_is(side, "left") ? "Only in set 1" : "Only in set 2";
}

static void add_change(void *context, const json_t *change)
{
    struct variation *variation = context;

    paths_describe(&variation->builder->text, change, "what");
    wording_append(variation->changes, &variation->builder->text);
}

static void add_declaration(json_t *sentences, const json_t *line)
{
    json_t *paths = json_array();

    TREE_EACH (difference, json_object_get(line, "differences"))
        json_array_append(paths, json_object_get(difference, "path"));
    say_among(sentences, "{}: {} {}{, in its %}", side_words(line), member(line, "type"),
              member(line, "text"), listed(paths, 4));
    json_decref(paths);
}

static void add_call(json_t *sentences, const json_t *group)
{
    const json_t *call = json_object_get(group, "call");
    const json_t *results = json_object_get(call, "results");
    struct bytes before = tree_get_text(json_array_get(results, 0), "outcome");
    struct bytes after =
        tree_get_text(json_array_get(results, json_array_size(results) - 1), "outcome");
    bool in_both = report_is(call, "side", "both");

    if (bytes_equal(before, after))
        before = after = BYTES("");
    if (call && (!in_both || report_flag(call, "result_differs")))
        say_among(sentences, "{}: {}{}{, from %}{ to %}", side_words(call),
                  in_both ? "the result of " : "", member(group, "heading"), before, after);
}

static void add_consequence(void *context, enum outline_part part, json_t *line)
{
    struct variation *variation = context;
    struct bytes at = evidence_shorten(variation->builder->directory, tree_get_text(line, "at"));

    if (part == OUTLINE_DECLARATION)
        add_declaration(variation->sentences, line);
    else if (part == OUTLINE_GROUP)
        add_call(variation->sentences, line);
    else if (part == OUTLINE_EFFECT && !json_object_get(line, "fold"))
        say_among(variation->sentences, "{}: {} {} {} ({}/{}, {})", side_words(line),
                  member(line, "op"), member(line, "text"), member(line, "where"),
                  member(line, "seen"), member(line, "runs"), at);
}

static void build_variation(struct builder *builder)
{
    if (!comparison_has_sides(builder->comparison))
        return;

    struct variation variation = {builder, json_array(), json_array()};
    json_t *tree =
        json_pack("{so so}", "changes", variation.changes, "consequences", variation.sentences);
    struct diff_summary summary;

    diff_summary_build(&summary, builder->comparison, NULL, STANDING_DIFFERENT);
    inputs_visit(builder->comparison, add_change, &variation);
    diff_outline_visit(&summary, add_consequence, &variation);

    TREE_EACH (warning, summary.warnings)
        say(&builder->text, builder->text.size ? " {}" : "{}", warning);
    if (builder->text.size)
        wording_set(tree, "warning", &builder->text);

    json_object_set_new(builder->report, "variation", tree);
    diff_summary_free(&summary);
}

static void write_variation(struct layout *layout)
{
    const json_t *variation = json_object_get(layout->report, "variation");
    const json_t *consequences = json_object_get(variation, "consequences");
    struct bytes warning = tree_get_text(variation, "warning");

    if (!variation)
        return;

    layout_lines(layout, &(struct element){ELEMENT_ITEM, .label = BYTES("Input")},
                 json_object_get(variation, "changes"));
    layout_lines(layout, &(struct element){.kind = ELEMENT_ITEM}, consequences);

    if (!json_array_size(consequences))
        layout_put(layout, &(struct element){ELEMENT_REMARK, .text = BYTES(REPORT_NO_CONSEQUENCE)});
    if (warning.size)
        layout_put(layout, &(struct element){ELEMENT_REMARK, BYTES("Warning"), warning,
                                             .style = STYLE_YELLOW});
}

const struct section variation_section = {"variation", "What changed", build_variation,
                                          write_variation, false};
