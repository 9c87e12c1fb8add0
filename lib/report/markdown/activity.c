/* Each call and phase in Markdown, with its processes, effects and folds. */
#include "report/markdown/writer.h"
#include "report/phrases.h"

static void write_processes(struct md_writer *writer, const json_t *processes)
{
    json_int_t deepest = 0;

    for (size_t index = 0; index < md_shown(processes, writer->detail->rows); index++) {
        const json_t *process = json_array_get(processes, index);
        json_int_t depth = json_integer_value(json_object_get(process, "depth"));

        depth = depth < deepest ? depth : deepest;
        deepest = depth + 1;

        buffer_printf(writer->out, "%*s- %s", 2 * (int)depth, "", depth ? "" : "Process: ");
        md_code(writer, tree_get_text(process, "command"), MARKUP_IN_LINE);
        md_add(writer, " (");
        report_write_fate(&writer->text, process);
        buffer_add_string(&writer->text, writer->text.size ? ", " : "");
        report_write_share(&writer->text, process);
        md_text(writer);
        md_add(writer, ", ");
        md_place(writer, process, "at", MARKUP_IN_LINE);
        md_add(writer, ")\n");
    }
    md_left_out(writer, processes, writer->detail->rows, "process line");
}

static void write_effect(struct md_writer *writer, const json_t *effect)
{
    bool review = bytes_is(tree_get_text(effect, "verdict"), "review");
    size_t index;
    const json_t *sentence;

    md_add(writer, review ? "| **" : "| ");
    md_prose(writer, tree_get_text(effect, "verdict"), MARKUP_IN_CELL);
    md_add(writer, review ? "** | " : " | ");
    md_prose(writer, tree_get_text(effect, "op"), MARKUP_IN_CELL);
    md_add(writer, " | ");
    md_code(writer, tree_get_text(effect, "text"), MARKUP_IN_CELL);
    md_add(writer, " | ");
    md_prose(writer, tree_get_text(effect, "class"), MARKUP_IN_CELL);
    md_add(writer, " | ");
    md_prose(writer, tree_get_text(effect, "reason"), MARKUP_IN_CELL);

    json_array_foreach (review ? NULL : json_object_get(effect, "details"), index, sentence) {
        md_add(writer, index ? " " : ". ");
        md_prose(writer, tree_text(sentence), MARKUP_IN_CELL);
    }

    md_add(writer, " | ");
    report_write_share(writer->out, effect);
    md_add(writer, " | ");
    md_place(writer, effect, "at", MARKUP_IN_CELL);
    md_add(writer, " |\n");
}

static void write_fold(struct md_writer *writer, const json_t *fold)
{
    const json_t *items = json_object_get(fold, "items");

    if (!md_shown(items, writer->detail->folded_items))
        return;

    md_add(writer, "\n<details><summary>Folded effects</summary>\n\n");
    md_item(writer, "", tree_get_text(fold, "label"));
    md_add(writer, "\n");

    for (size_t index = 0; index < md_shown(items, writer->detail->folded_items); index++) {
        const json_t *item = json_array_get(items, index);

        buffer_printf(writer->out, "- %s ", tree_get_text(item, "op").data);
        md_code(writer, tree_get_text(item, "target"), MARKUP_IN_LINE);
        md_add(writer, json_is_true(json_object_get(item, "ok")) ? " at " : " (failed) at ");
        md_place(writer, item, "at", MARKUP_IN_LINE);
        md_add(writer, "\n");
    }

    report_write_unlisted(&writer->text, fold);
    md_item(writer, "- ", buffer_bytes(&writer->text));
    buffer_clear(&writer->text);
    md_left_out(writer, items, writer->detail->folded_items, "effect");
    md_add(writer, "\n</details>\n");
}

static void write_activity(struct md_writer *writer, const json_t *holder)
{
    const json_t *effects = json_object_get(holder, "effects");
    size_t index;
    const json_t *fold;

    md_item(writer, "- Folded: ", tree_get_text(holder, "folded_summary"));
    md_item(writer, "- Activity: ", tree_get_text(holder, "nothing"));
    write_processes(writer, json_object_get(holder, "processes"));

    if (md_shown(effects, writer->detail->rows))
        md_add(writer, "\n| Verdict | Op | Target | Class | Reason | Runs | Evidence |\n"
                       "|---|---|---|---|---|---|---|\n");
    for (index = 0; index < md_shown(effects, writer->detail->rows); index++)
        write_effect(writer, json_array_get(effects, index));
    md_left_out(writer, effects, writer->detail->rows, "effect");

    json_array_foreach (json_object_get(holder, "folded"), index, fold)
        write_fold(writer, fold);
}

static void write_call(struct md_writer *writer, const json_t *call)
{
    const json_t *result = json_object_get(call, "result");
    struct bytes agreement = tree_get_text(result, "agreement");
    json_int_t count = json_integer_value(json_object_get(call, "count"));

    md_add(writer, "\n### ");
    md_code(writer, tree_get_text(call, "heading"), MARKUP_IN_LINE);
    if (count > 1)
        buffer_printf(writer->out, " (%lld times)", count);
    md_add(writer, "\n\n");

    report_write_contract(&writer->text, call, writer->introduced);
    md_item(writer, "- Contract: ", buffer_bytes(&writer->text));

    buffer_set(&writer->text, report_outcome(call));
    buffer_add_string(&writer->text, ", ");
    report_write_share(&writer->text, call);
    buffer_printf(&writer->text, "%s%.*s; %s", agreement.size ? ", " : "", BYTES_PRINTF(agreement),
                  tree_get_text(result, "summary").data);
    md_add(writer, "- Result: ");
    md_text(writer);
    md_add(writer, json_object_get(call, "at") ? " at " : "");
    md_place(writer, call, json_object_get(call, "reply_at") ? "reply_at" : "at", MARKUP_IN_LINE);
    md_add(writer, "\n");

    if (json_object_get(result, "failure")) {
        md_add(writer, "- Failure: ");
        md_code(writer, tree_get_text(result, "failure"), MARKUP_IN_LINE);
        md_add(writer, "\n");
        md_verbatim(writer, "      | ", json_object_get(result, "failure_lines"));
    }
    md_items(writer, "- ", json_object_get(call, "details"));
    write_activity(writer, call);
}

void md_calls(struct md_writer *writer, const char *title, const json_t *calls)
{
    if (json_array_size(calls))
        buffer_printf(writer->out, "\n## %s\n", title);

    for (size_t index = 0; index < md_shown(calls, writer->detail->calls); index++)
        write_call(writer, json_array_get(calls, index));
    md_left_out(writer, calls, writer->detail->calls, "call");
}

void md_phases(struct md_writer *writer)
{
    const json_t *phases = json_object_get(writer->report, "phases");
    size_t index;
    const json_t *phase;

    if (json_array_size(phases))
        md_add(writer, "\n## Outside calls\n");
    md_item(writer, "\nProtocol: ", tree_get_text(writer->report, "routine"));

    json_array_foreach (phases, index, phase) {
        md_item(writer, "\n### ", tree_get_text(phase, "label"));
        md_add(writer, "\n");
        write_activity(writer, phase);
    }
}
