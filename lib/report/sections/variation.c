/* What changed between two sets of runs. Results are named, never quoted. */
#include "judge/compare/paths.h"
#include "report/diff/outline.h"
#include "report/document.h"
#include "report/sections.h"

static const char *side_words(const json_t *line)
{
    struct bytes side = tree_get_text(line, "side");

    if (bytes_is(side, "both"))
        return "Differs";

    return bytes_is(side, "left") ? "Only in set 1" : "Only in set 2";
}

static void add_declaration(struct builder *builder, json_t *sentences, const json_t *line)
{
    json_t *paths = json_array();

    TREE_EACH (difference, json_object_get(line, "differences"))
        json_array_append(paths, json_object_get(difference, "path"));

    buffer_printf(&builder->text, "%s: %s %s%s", side_words(line), tree_get_text(line, "type").data,
                  tree_get_text(line, "text").data, json_array_size(paths) ? ", in its " : "");
    wording_list(&builder->text, paths, 4);
    wording_append(sentences, &builder->text);
    json_decref(paths);
}

static void add_call(struct builder *builder, json_t *sentences, const json_t *group)
{
    const json_t *call = json_object_get(group, "call");
    const json_t *results = json_object_get(call, "results");
    struct bytes before = tree_get_text(json_array_get(results, 0), "outcome");
    struct bytes after =
        tree_get_text(json_array_get(results, json_array_size(results) - 1), "outcome");
    bool in_both = bytes_is(tree_get_text(call, "side"), "both");

    if (!call || (in_both && !json_is_true(json_object_get(call, "result_differs"))))
        return;

    buffer_printf(&builder->text, "%s: %s%s", side_words(call), in_both ? "the result of " : "",
                  tree_get_text(group, "heading").data);
    if (!bytes_equal(before, after))
        buffer_printf(&builder->text, ", from %.*s to %.*s", BYTES_PRINTF(before),
                      BYTES_PRINTF(after));
    wording_append(sentences, &builder->text);
}

static void add_effects(struct builder *builder, json_t *sentences, const json_t *effects)
{
    TREE_EACH (effect, effects) {
        if (json_object_get(effect, "fold"))
            continue;

        buffer_printf(&builder->text, "%s: %.*s %s %s (%lld/%lld, ", side_words(effect),
                      BYTES_PRINTF(tree_get_text(effect, "op")), tree_get_text(effect, "text").data,
                      tree_get_text(effect, "where").data,
                      json_integer_value(json_object_get(effect, "seen")),
                      json_integer_value(json_object_get(effect, "runs")));
        builder_write_place(builder, tree_get_text(effect, "at"));
        buffer_add_byte(&builder->text, ')');
        wording_append(sentences, &builder->text);
    }
}

static void build_variation(struct builder *builder)
{
    if (!comparison_has_sides(builder->comparison))
        return;

    json_t *outline = diff_outline_build(builder->comparison, STANDING_DIFFERENT);
    json_t *changes = json_array();
    json_t *sentences = json_array();
    json_t *variation = json_pack("{s:o, s:o}", "changes", changes, "consequences", sentences);
    size_t index;
    const json_t *item;

    json_array_foreach (json_object_get(outline, "changes"), index, item) {
        paths_describe(&builder->text, item, "what");
        wording_append(changes, &builder->text);
    }

    json_array_foreach (json_object_get(outline, "warnings"), index, item)
        buffer_printf(&builder->text, "%s%s", index ? " " : "", tree_text(item).data);
    if (builder->text.size)
        wording_set(variation, "warning", &builder->text);

    json_array_foreach (json_object_get(outline, "contract"), index, item)
        add_declaration(builder, sentences, item);

    json_array_foreach (json_object_get(outline, "groups"), index, item) {
        add_call(builder, sentences, item);
        add_effects(builder, sentences, json_object_get(item, "effects"));
    }

    json_object_set_new(builder->report, "variation", variation);
    json_decref(outline);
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
