/* The findings of every level, of which errors and warnings need review. */
#include "judge/compare/names.h"
#include "report/document.h"
#include "report/sections/reviewer.h"

enum {
    CHAIN_SHOWN = 6,
};

static void note_chain(struct builder *builder, json_t *entry, const json_t *finding)
{
    const json_t *tools = json_object_get(finding, "chain_tools");
    json_t *steps = json_array();
    size_t index;
    const json_t *number;

    json_array_foreach (json_object_get(finding, "chain"), index, number) {
        buffer_printf(&builder->text, "#%lld %.*s", json_integer_value(number),
                      BYTES_PRINTF(tree_text(json_array_get(tools, index))));
        wording_append(steps, &builder->text);
    }

    if (json_array_size(steps)) {
        buffer_add_string(&builder->text, "Led to by ");
        wording_list(&builder->text, steps, CHAIN_SHOWN);
        if (tree_get_text(finding, "chain_grade").size)
            buffer_printf(&builder->text, " (%s)", tree_get_text(finding, "chain_grade").data);
        buffer_add_byte(&builder->text, '.');
        builder_add_detail(builder, entry);
    }
    json_decref(steps);
}

static void review_finding(struct reviewer *reviewer, const struct compared *finding,
                           const json_t *tree)
{
    struct builder *builder = reviewer->builder;
    const struct rule *rule = rule_find(finding->name);
    bool warning = bytes_is(tree_get_text(tree, "level"), "warning");

    buffer_printf(&builder->text, "finding %.*s %.*s %.*s %.*s ", BYTES_PRINTF(finding->name),
                  BYTES_PRINTF(tree_get_text(tree, "tool")),
                  BYTES_PRINTF(tree_get_text(tree, "target")),
                  BYTES_PRINTF(tree_get_text(tree, "path")));
    names_write_rough(&builder->text, tree_get_text(tree, "message"));

    json_t *entry =
        review_begin(reviewer, warning ? GRAVITY_WARNING : GRAVITY_ERROR, "finding", finding, tree);

    if (!entry)
        return;

    buffer_printf(&builder->text, "%s (%s)", tree_get_text(tree, "rule").data,
                  warning ? "warning" : "error");
    wording_set(entry, "title", &builder->text);
    review_copy(entry, "rule", tree, "rule");
    review_copy(entry, "reason", tree, "message");
    tree_set_text(entry, "next", rule ? bytes_of(rule->next) : tree_get_text(tree, "help"));
    note_chain(builder, entry, tree);
}

static void add_finding(struct reviewer *reviewer, const struct compared *finding)
{
    struct builder *builder = reviewer->builder;
    json_t *tree = builder_claim(builder, finding, 'f', finding->index + 1);

    if (!bytes_among(tree_get_text(tree, "level"), level_names))
        tree_set_text(tree, "level", BYTES("error"));
    if (!tree_get_text(tree, "rule").size)
        tree_set_text(tree, "rule", BYTES("unnamed"));
    if (!tree_get_text(tree, "message").data)
        tree_set_text(tree, "message", BYTES(""));

    if (finding->call) {
        review_copy(tree, "call_id", builder->calls[finding->call->index], "id");
        wording_where(&builder->text, finding);
        wording_set(tree, "where", &builder->text);
    }

    json_array_append_new(json_object_get(builder->report, "findings"), tree);
    if (finding->verdict == VERDICT_REVIEW)
        review_finding(reviewer, finding, tree);
}

void review_findings(struct reviewer *reviewer)
{
    const struct compared_list *findings = &reviewer->builder->comparison->findings;

    for (size_t index = 0; index < findings->count; index++)
        add_finding(reviewer, findings->items[index]);
}

/* "stray-text: What was wrong. (4 times, 3/3, run1.strace:12)" */
void section_add_remark(struct layout *layout, json_t *sentences, const json_t *claim,
                        const char *name)
{
    struct bytes at = layout_place(layout, claim, "at");
    struct bytes where = tree_get_text(claim, "where");
    struct buffer *text = &layout->draft;

    buffer_add(text, tree_get_text(claim, name));
    if (where.size)
        buffer_printf(text, " %s", where.data);
    buffer_add_string(text, ": ");
    buffer_add(text, tree_get_text(claim, "message"));

    buffer_add_string(text, " (");
    if (report_count(claim, "count") > 1)
        buffer_printf(text, "%zu times, ", report_count(claim, "count"));
    report_write_share(text, claim);
    buffer_printf(text, "%s%.*s)", at.size ? ", " : "", BYTES_PRINTF(at));
    wording_append(sentences, text);
}

static void write_notes(struct layout *layout)
{
    json_t *sentences = json_array();
    size_t index;
    const json_t *finding;

    json_array_foreach (json_object_get(layout->report, "findings"), index, finding) {
        if (bytes_is(tree_get_text(finding, "level"), "note"))
            section_add_remark(layout, sentences, finding, "rule");
    }

    layout_lines(layout, &(struct element){.kind = ELEMENT_ITEM}, sentences);
    json_decref(sentences);
}

const struct section notes_section = {"notes", "Notes", NULL, write_notes};
