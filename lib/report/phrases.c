#include "report/phrases.h"

#include <ctype.h>

#include "judge/compare/wording.h"
#include "report/render.h"

void report_write_share(struct buffer *out, const json_t *claim)
{
    struct bytes side = tree_get_text(claim, "side");

    buffer_printf(out, "%lld/%lld", json_integer_value(json_object_get(claim, "seen")),
                  json_integer_value(json_object_get(claim, "runs")));
    if (side.size && !bytes_is(side, "both"))
        buffer_add_string(out, bytes_is(side, "left") ? " of set 1" : " of set 2");
}

static void end_sentence(struct buffer *out)
{
    if (out->size && !bytes_ends(buffer_bytes(out), "."))
        buffer_add_byte(out, '.');
}

/* A finding's message is a sentence that names its tool, so its call goes in the title. */
static bool is_finding(const json_t *entry)
{
    return bytes_is(tree_get_text(entry, "kind"), "finding");
}

void report_write_title(struct buffer *out, const json_t *entry)
{
    buffer_add(out, tree_get_text(entry, "title"));
    if (is_finding(entry) && tree_get_text(entry, "where").size)
        buffer_printf(out, " %s", tree_get_text(entry, "where").data);
}

void report_write_circumstances(struct buffer *out, const json_t *entry)
{
    struct bytes where = is_finding(entry) ? BYTES_ABSENT : tree_get_text(entry, "where");
    struct bytes reason = tree_get_text(entry, "reason");

    if (where.size)
        buffer_printf(out, "%c%s%s", toupper((unsigned char)where.data[0]), where.data + 1,
                      reason.size ? ": " : "");
    buffer_add(out, reason);
    end_sentence(out);
}

void report_write_contract(struct buffer *out, const json_t *call, json_t *introduced)
{
    const json_t *contract = json_object_get(call, "contract");
    struct bytes description = tree_get_text(contract, "description");
    struct bytes hints = tree_get_text(contract, "hints");
    struct digest identity = contract ? tree_digest(contract) : (struct digest){""};

    if (!contract || json_object_get(introduced, identity.hex))
        return;
    json_object_set_new(introduced, identity.hex, json_true());

    if (description.size) {
        buffer_add_byte(out, '"');
        buffer_add(out, description);
        buffer_add_byte(out, '"');
    } else {
        buffer_add_string(out, "No description.");
    }
    if (hints.size)
        buffer_printf(out, " Claims: %s.", hints.data);
}

struct bytes report_outcome(const json_t *call)
{
    bool is_late = json_is_true(json_object_get(json_object_get(call, "result"), "late"));

    return is_late ? BYTES("too late") : tree_get_text(call, "outcome");
}

void report_write_fate(struct buffer *out, const json_t *process)
{
    struct bytes ending = tree_get_text(process, "ending");

    if (json_is_true(json_object_get(process, "arguments_vary")))
        buffer_printf(out, "arguments vary between runs%s", ending.size ? ", " : "");
    buffer_add(out, ending);
}

void report_write_unlisted(struct buffer *out, const json_t *fold)
{
    json_int_t unlisted = json_integer_value(json_object_get(fold, "count")) -
                          (json_int_t)json_array_size(json_object_get(fold, "items"));

    if (unlisted > 0)
        buffer_printf(out, "and %lld more, which mcpsift effects lists", unlisted);
}

/* "stray-text: What was wrong. (4 times, 3/3, run1.strace:12)" */
static void add_remark(json_t *sentences, const json_t *report, const json_t *claim,
                       const char *name_key)
{
    struct bytes at = report_short_place(report, tree_get_text(claim, "at"));
    struct bytes where = tree_get_text(claim, "where");
    json_int_t count = json_integer_value(json_object_get(claim, "count"));
    struct buffer text = {0};

    buffer_add(&text, tree_get_text(claim, name_key));
    if (where.size)
        buffer_printf(&text, " %s", where.data);
    buffer_add_string(&text, ": ");
    buffer_add(&text, tree_get_text(claim, "message"));

    buffer_add_string(&text, " (");
    if (count > 1)
        buffer_printf(&text, "%lld times, ", count);
    report_write_share(&text, claim);
    buffer_printf(&text, "%s%.*s)", at.size ? ", " : "", BYTES_PRINTF(at));

    wording_append(sentences, &text);
    buffer_free(&text);
}

json_t *report_notes(const json_t *report)
{
    json_t *sentences = json_array();
    size_t index;
    const json_t *finding;

    json_array_foreach (json_object_get(report, "findings"), index, finding) {
        if (bytes_is(tree_get_text(finding, "level"), "note"))
            add_remark(sentences, report, finding, "rule");
    }
    return sentences;
}

/* With one call there is nothing that could have caused it. */
json_t *report_causes(const json_t *report)
{
    const json_t *graph = json_object_get(report, "graph");
    json_t *sentences = json_array();

    if (json_integer_value(json_object_get(graph, "calls")) < 2)
        return sentences;

    /* Most tasks have no edge, and one line says that. */
    if (json_array_size(json_object_get(graph, "sentences")) == 1 &&
        !json_integer_value(json_object_get(graph, "edges")))
        json_array_append_new(sentences,
                              json_string("No call was seen to feed another, so no "
                                          "chain, root cause or critical path is given."));
    else
        json_array_extend(sentences, json_object_get(graph, "sentences"));

    return sentences;
}

json_t *report_limits(const json_t *report)
{
    const json_t *capture = json_object_get(report, "capture");
    struct bytes directory = tree_get_text(capture, "directory");
    json_t *sentences = json_array();
    struct buffer text = {0};
    size_t index;
    const json_t *gap;

    json_array_foreach (json_object_get(capture, "gaps"), index, gap)
        add_remark(sentences, report, gap, "kind");
    json_array_extend(sentences, json_object_get(capture, "limits"));

    buffer_add(&text, tree_get_text(capture, "accounting"));
    if (directory.size)
        buffer_printf(&text, " Each FILE:LINE is under %s", directory.data);
    wording_append(sentences, &text);

    buffer_free(&text);
    return sentences;
}
