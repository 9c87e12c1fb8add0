/* What the recordings could show and what they cannot, where their lines went, and the notes. */
#include <math.h>

#include "report/document.h"
#include "report/sections.h"

enum {
    SKIPPED_SHOWN = 8,
};

struct line_counts {
    int64_t total;
    int64_t shown;
    int64_t not_understood;
};

static int64_t count_within(const json_t *number, int64_t most)
{
    json_int_t count = json_integer_value(number);

    return count < 0 ? 0 : count > most ? most : count;
}

static json_t *lines_object(struct line_counts lines)
{
    return json_pack("{s:I, s:I, s:I, s:I}", "total", (json_int_t)lines.total, "shown",
                     (json_int_t)lines.shown, "folded",
                     (json_int_t)(lines.total - lines.shown - lines.not_understood),
                     "not_understood", (json_int_t)lines.not_understood);
}

static json_t *coverage_object(const struct coverage *coverage)
{
    json_t *object = json_object();

    for (enum aspect aspect = 0; aspect < ASPECT_COUNT; aspect++)
        json_object_set_new(object, aspect_names[aspect],
                            json_string(extent_names[coverage->of[aspect]]));

    return object;
}

static struct line_counts add_run(struct builder *builder, size_t index)
{
    const struct compared_run *run = &builder->comparison->runs.items[index];
    const json_t *counted = json_object_get(run->end, "lines");
    json_t *sources = json_object_get(run->end, "sources");
    struct line_counts lines = {
        .total = count_within(json_object_get(counted, "total"), INT64_C(1) << 40)};
    struct coverage coverage;

    lines.not_understood = count_within(json_object_get(counted, "not_understood"), lines.total);
    lines.shown = (int64_t)builder->shown[index].count;
    if (lines.shown > lines.total - lines.not_understood)
        lines.shown = lines.total - lines.not_understood;

    for (enum aspect aspect = 0; aspect < ASPECT_COUNT; aspect++)
        coverage.of[aspect] = compared_run_extent(run, aspect);

    json_t *object = json_pack("{s:o, s:b, s:o, s:o, s:o}", "name", tree_string(run->name),
                               "complete", compared_run_is_whole(run), "coverage",
                               coverage_object(&coverage), "lines", lines_object(lines), "sources",
                               json_is_array(sources) ? json_incref(sources) : json_array());

    tree_set_text(object, "format", tree_get_text(run->begin, "format"));
    if (comparison_has_sides(builder->comparison))
        tree_set_text(object, "side", bytes_of(run_set_names[run->set]));
    if (isfinite((run->last_time - run->first_time) * 1e6))
        json_object_set_new(object, "duration",
                            json_real(round((run->last_time - run->first_time) * 1e6) / 1e6));

    json_array_append_new(json_object_get(builder->report, "runs"), object);
    return lines;
}

static void write_summary(struct builder *builder)
{
    static const struct {
        enum extent extent;
        const char *words;
    } grades[] = {
        {EXTENT_FULL, "full"},
        {EXTENT_PARTIAL, "partial"},
        {EXTENT_NONE, "could not have been seen"},
    };

    for (size_t index = 0; index < COUNT_OF(grades); index++) {
        size_t mark = builder->text.size;

        buffer_add_string(&builder->text, mark ? "; " : "");
        if (builder_write_aspects(builder, ASPECT_PROTOCOL, grades[index].extent))
            buffer_printf(&builder->text, ": %s", grades[index].words);
        else
            builder->text.size = mark;
    }
}

static json_t *list_gaps(struct builder *builder)
{
    json_t *gaps = json_array();

    for (size_t index = 0; index < builder->comparison->gaps.count; index++)
        json_array_append_new(
            gaps, compared_to_tree(builder->comparison, builder->comparison->gaps.items[index]));

    return gaps;
}

/* Runs repeat the same secrets, so each kind has the count of the run with most. */
static json_t *count_redactions(const struct comparison *comparison)
{
    json_t *counts = json_object();
    const char *kind;
    json_t *count;

    for (size_t run = 0; run < comparison->runs.count; run++) {
        json_object_foreach (json_object_get(comparison->runs.items[run].end, "redacted"), kind,
                             count) {
            if (json_integer_value(count) > json_integer_value(json_object_get(counts, kind)))
                json_object_set(counts, kind, count);
        }
    }
    return counts;
}

static void write_accounting(struct builder *builder, struct line_counts lines, json_t *redacted)
{
    const struct comparison *comparison = builder->comparison;
    struct buffer *out = &builder->text;
    size_t written = 0;
    const char *kind;
    const json_t *count;

    brief_count(out, (size_t)lines.total, "line");
    buffer_printf(out, " read: %lld shown, %lld folded, %lld not understood.",
                  (long long)lines.shown,
                  (long long)(lines.total - lines.shown - lines.not_understood),
                  (long long)lines.not_understood);

    json_object_foreach (redacted, kind, count) {
        buffer_printf(out, "%s%lld %s%s",
                      written ? wording_separator(written, json_object_size(redacted))
                              : " Redacted: ",
                      json_integer_value(count), kind,
                      json_integer_value(count) > 1 && !bytes_ends(bytes_of(kind), "s") ? "s" : "");
        written++;
    }

    if (written)
        buffer_add_byte(out, '.');
    else if (comparison->runs.count &&
             json_object_get(comparison->runs.items[0].begin, "redaction"))
        buffer_add_string(out, " Nothing was found to redact.");
    else
        buffer_add_string(out, " Redaction was off.");
}

/* `limits` is a set of sentences. */
static void add_limit(struct builder *builder, json_t *limits)
{
    struct bytes sentence = bytes_trim(buffer_bytes(&builder->text));

    if (sentence.size && !bytes_ends(sentence, "."))
        buffer_add_byte(&builder->text, '.');
    if (sentence.size)
        json_object_setn_new(limits, builder->text.data, builder->text.size, json_true());

    buffer_clear(&builder->text);
}

static void add_limit_if(struct builder *builder, json_t *limits, bool applies,
                         const char *sentence)
{
    buffer_add_string(&builder->text, applies ? sentence : "");
    add_limit(builder, limits);
}

static void add_run_limits(struct builder *builder, json_t *limits, size_t index)
{
    const struct compared_run *run = &builder->comparison->runs.items[index];
    struct bytes stopped = tree_get_text(builder_manifest(builder, index, "capture"), "stopped");

    TREE_EACH (assumed, json_object_get(run->end, "assumed")) {
        builder_write(builder, index, tree_text(assumed));
        add_limit(builder, limits);
    }

    if (json_array_size(json_object_get(run->begin, "skipped"))) {
        buffer_add_string(&builder->text, "Not read, since they are in no known format: ");
        wording_list(&builder->text, json_object_get(run->begin, "skipped"), SKIPPED_SHOWN);
    }
    add_limit(builder, limits);

    if (stopped.size)
        buffer_printf(&builder->text, "The recording ended early: %s", stopped.data);
    add_limit(builder, limits);

    add_limit_if(builder, limits, json_is_true(json_object_get(run->end, "joined")),
                 "Calls and effects come from separate logs and were joined by time and process "
                 "family, which is weaker than one trace that holds both.");
    add_limit_if(builder, limits,
                 json_is_true(json_object_get(builder_manifest(builder, index, "http"), "remote")),
                 "The server is remote, so its effects could not have been seen.");
    add_limit_if(builder, limits, json_is_true(json_object_get(run->begin, "digests_only")),
                 "Arguments and results were reduced to digests, so nothing that needs their text "
                 "was checked.");
}

/* Two transcripts can be equal by right. Two logs of processes cannot. */
static bool has_copied_run(const struct comparison *comparison)
{
    struct table digests = {0};
    bool found = false;

    for (size_t index = 0; index < comparison->runs.count && !found; index++) {
        const struct compared_run *run = &comparison->runs.items[index];
        const json_t *sources = json_object_get(run->end, "sources");

        /* A set-up, which all runs share, is read first. */
        struct bytes digest =
            tree_get_text(json_array_get(sources, json_array_size(sources) - 1), "digest");

        if (!digest.size || !compared_run_extent(run, ASPECT_PROCESS))
            continue;

        found = table_find(&digests, digest) != NULL;
        table_put(&digests, digest);
    }

    table_free(&digests, NULL);
    return found;
}

/* Whether an HTTP log gave a request, or with `unplaced` one that no process is known to have made.
 */
static bool has_logged_request(const struct builder *builder, bool unplaced)
{
    for (size_t index = 0; index < builder->comparison->effects.count; index++) {
        const struct compared *effect = builder->comparison->effects.items[index];

        if (effect->op == OP_REQUEST && !json_object_get(builder->effects[index], "in_trace") &&
            !(unplaced && effect->sightings->pid))
            return true;
    }
    return false;
}

static json_t *list_limits(struct builder *builder)
{
    const struct comparison *comparison = builder->comparison;
    json_t *limits = json_object();

    for (size_t run = 0; run < comparison->runs.count; run++)
        add_run_limits(builder, limits, run);

    add_limit_if(
        builder, limits, builder->coverage.of[ASPECT_NETWORK] != EXTENT_NONE,
        has_logged_request(builder, false)
            ? "Data is followed into requests as plain text, gzip, base64, base32, hex or URL "
              "encoding. What the server encrypts itself cannot be checked this way."
            : "Data is followed from a sensitive file only as plain text, base64, base32, hex or "
              "URL "
              "encoding. Encrypted traffic cannot be checked this way.");
    add_limit_if(builder, limits, has_logged_request(builder, true),
                 "Requests that no process was seen to make were given to the calls in flight by "
                 "time alone, which is weaker: another program may have made them.");
    add_limit_if(builder, limits, builder->phases[PHASE_INSTALL] != NULL,
                 "The set-up ran once, and every run started from its result.");
    add_limit_if(builder, limits, has_copied_run(comparison),
                 "One recording was given more than once, and each copy counts as a run.");
    add_limit_if(builder, limits, comparison->runs.count == 1,
                 "One run cannot show what happens only sometimes.");

    if (comparison_passed_call_limit(comparison))
        buffer_printf(&builder->text,
                      "Calls after the first %zu of a run are judged like the others, "
                      "but shown together by tool.",
                      comparison->options.call_limit);
    add_limit(builder, limits);

    add_limit_if(builder, limits, comparison_passed_other_limit(comparison),
                 "What is counted as \"further\" was judged, but was too much to list. "
                 "mcpsift effects and mcpsift check list it all.");
    add_limit_if(builder, limits, true,
                 "The report covers these calls with these arguments. The server may act otherwise "
                 "on other input.");

    return builder_list_set(limits);
}

void builder_add_capture(struct builder *builder)
{
    json_t *capture = json_object_get(builder->report, "capture");
    json_t *redacted = count_redactions(builder->comparison);
    struct line_counts lines = {0};

    for (size_t run = 0; run < builder->comparison->runs.count; run++) {
        struct line_counts counts = add_run(builder, run);

        lines.total += counts.total;
        lines.shown += counts.shown;
        lines.not_understood += counts.not_understood;
    }

    write_summary(builder);
    wording_set(capture, "summary", &builder->text);
    json_object_set_new(capture, "coverage", coverage_object(&builder->coverage));
    json_object_set_new(capture, "limits", list_limits(builder));
    json_object_set_new(capture, "gaps", list_gaps(builder));
    json_object_set_new(capture, "lines", lines_object(lines));
    json_object_set_new(capture, "redacted", redacted);
    write_accounting(builder, lines, redacted);
    wording_set(capture, "accounting", &builder->text);
    tree_set_text(capture, "directory", builder->directory);
}

/* "stray-text: What was wrong. (4 times, 3/3, run1.strace:12)" */
static void add_remark(struct layout *layout, json_t *sentences, const json_t *claim,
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
    json_t *rules = json_object();
    size_t notes = 0;

    TREE_EACH (finding, json_object_get(layout->report, "findings")) {
        struct bytes rule = tree_get_text(finding, "rule");

        if (!bytes_is(tree_get_text(finding, "level"), "note"))
            continue;

        /* A short report has the first of each rule. */
        if (!layout->is_short || !json_object_get(rules, rule.data))
            add_remark(layout, sentences, finding, "rule");
        builder_add_to_set(rules, rule);
        notes++;
    }

    for (size_t index = 0; index < layout_shown(layout, LIST_NOTES, sentences); index++)
        layout_item(layout, NULL, tree_text(json_array_get(sentences, index)));
    layout_put(layout,
               &(struct element){ELEMENT_END, .list = LIST_NOTES,
                                 .count = notes - layout_shown(layout, LIST_NOTES, sentences)});
    json_decref(rules);
    json_decref(sentences);
}

static void write_limits(struct layout *layout)
{
    const json_t *capture = json_object_get(layout->report, "capture");
    struct bytes directory = tree_get_text(capture, "directory");
    json_t *sentences = json_array();

    TREE_EACH (gap, json_object_get(capture, "gaps"))
        add_remark(layout, sentences, gap, "kind");
    json_array_extend(sentences, json_object_get(capture, "limits"));

    buffer_add(&layout->draft, tree_get_text(capture, "accounting"));
    if (directory.size)
        buffer_printf(&layout->draft, " Each FILE:LINE is under %s", directory.data);
    wording_append(sentences, &layout->draft);

    layout_lines(layout, &(struct element){.kind = ELEMENT_ITEM}, sentences);
    json_decref(sentences);
}

const struct section notes_section = {"notes", "Notes", NULL, write_notes, false};
const struct section limits_section = {"limits", "Limits", NULL, write_limits, false};
