/* What the recordings could show and what they cannot, where their lines went, and the notes. */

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
    builder_set_seconds(object, "duration", run->last_time - run->first_time);

    json_array_append_new(json_object_get(builder->report, "runs"), object);
    return lines;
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

    for (size_t run = 0; run < comparison->runs.count; run++) {
        TREE_EACH_MEMBER (kind, count,
                          json_object_get(comparison->runs.items[run].end, "redacted")) {
            if (json_integer_value(count) > json_integer_value(json_object_get(counts, kind)))
                json_object_set(counts, kind, count);
        }
    }
    return counts;
}

static void add_accounting(const struct comparison *comparison, json_t *capture)
{
    const json_t *lines = json_object_get(capture, "lines");
    json_t *kinds = json_array();
    bool was_on =
        comparison->runs.count && json_object_get(comparison->runs.items[0].begin, "redaction");
    const char *otherwise = was_on ? " Nothing was found to redact." : " Redaction was off.";

    TREE_EACH_MEMBER (kind, count, json_object_get(capture, "redacted"))
        say_among(kinds, "{} {}{}", count, kind,
                  json_integer_value(count) > 1 && !bytes_ends(bytes_of(kind), "s") ? "s" : "");

    say_as(capture, "accounting",
           "{} read: {} shown, {} folded, {} not understood.{ Redacted: %.}{}",
           counted(report_count(lines, "total"), "line"), member(lines, "shown"),
           member(lines, "folded"), member(lines, "not_understood"),
           listed(kinds, json_array_size(kinds)), json_array_size(kinds) ? "" : otherwise);
    json_decref(kinds);
}

/* Moves `builder->text`, unless it is blank, into a set of sentences. */
static void add_limit(struct builder *builder, json_t *limits)
{
    struct bytes sentence = bytes_trim(buffer_bytes(&builder->text));

    if (sentence.size) {
        buffer_add_string(&builder->text, bytes_ends(sentence, ".") ? "" : ".");
        set_add(limits, buffer_bytes(&builder->text));
    }
    buffer_clear(&builder->text);
}

static void add_limit_if(json_t *limits, bool applies, const char *sentence)
{
    if (applies)
        set_add(limits, bytes_of(sentence));
}

static void add_run_limits(struct builder *builder, json_t *limits, size_t index)
{
    const struct compared_run *run = &builder->comparison->runs.items[index];
    struct bytes stopped = tree_get_text(builder_manifest(builder, index, "capture"), "stopped");

    TREE_EACH (assumed, json_object_get(run->end, "assumed")) {
        builder_write(builder, index, tree_text(assumed));
        add_limit(builder, limits);
    }

    say(&builder->text, "{Not read, since they are in no known format: %}",
        listed(json_object_get(run->begin, "skipped"), SKIPPED_SHOWN));
    add_limit(builder, limits);
    say(&builder->text, "{The recording ended early: %}", stopped);
    add_limit(builder, limits);

    add_limit_if(limits, report_flag(run->end, "joined"),
                 "Calls and effects come from separate logs and were joined by time and process "
                 "family, which is weaker than one trace that holds both.");
    add_limit_if(limits, report_flag(builder_manifest(builder, index, "http"), "remote"),
                 "The server is remote, so its effects could not have been seen.");
    add_limit_if(limits, report_flag(run->begin, "digests_only"),
                 "Arguments and results were reduced to digests, so nothing that needs their text "
                 "was checked.");
}

/* Two transcripts, set-ups or lists of requests can be equal by right. Two whole runs cannot. */
static bool has_copied_run(const struct comparison *comparison)
{
    struct table seen = {0};
    struct buffer digests = {0};
    bool found = false;

    for (size_t index = 0; index < comparison->runs.count && !found; index++) {
        const struct compared_run *run = &comparison->runs.items[index];

        buffer_clear(&digests);
        TREE_EACH (source, json_object_get(run->end, "sources"))
            buffer_add(&digests, tree_get_text(source, "digest"));

        if (!digests.size || !compared_run_extent(run, ASPECT_PROCESS))
            continue;

        found = table_find(&seen, buffer_bytes(&digests)) != NULL;
        table_put(&seen, buffer_bytes(&digests));
    }

    table_free(&seen, NULL);
    buffer_free(&digests);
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
        limits, builder->coverage.of[ASPECT_NETWORK] != EXTENT_NONE,
        has_logged_request(builder, false)
            ? "Data is followed into requests as plain text, gzip, zlib, base64, base32, hex or "
              "URL encoding. What the server encrypts itself cannot be checked this way."
            : "Data is followed from a sensitive file only as plain text, base64, base32, hex or "
              "URL encoding. Encrypted traffic cannot be checked this way.");
    add_limit_if(limits, has_logged_request(builder, true),
                 "Requests that no process was seen to make were given to the calls in flight by "
                 "time alone, which is weaker: another program may have made them.");
    add_limit_if(limits, builder->phases[PHASE_INSTALL] != NULL,
                 "The set-up ran once, and every run started from its result.");
    add_limit_if(limits, has_copied_run(comparison),
                 "One recording was given more than once, and each copy counts as a run.");
    add_limit_if(limits, comparison->runs.count == 1,
                 "One run cannot show what happens only sometimes.");

    if (comparison_passed_call_limit(comparison))
        say(&builder->text,
            "Calls after the first {} of a run are judged like the others, but shown together by "
            "tool.",
            comparison->options.call_limit);
    add_limit(builder, limits);

    add_limit_if(limits, comparison_passed_other_limit(comparison),
                 "What is counted as \"further\" was judged, but was too much to list. "
                 "mcpsift effects and mcpsift check list it all.");
    add_limit_if(limits, true,
                 "The report covers these calls with these arguments. The server may act otherwise "
                 "on other input.");

    return set_to_list(limits);
}

void builder_add_capture(struct builder *builder)
{
    json_t *capture = json_object_get(builder->report, "capture");
    struct line_counts lines = {0};

    for (size_t run = 0; run < builder->comparison->runs.count; run++) {
        struct line_counts counts = add_run(builder, run);

        lines.total += counts.total;
        lines.shown += counts.shown;
        lines.not_understood += counts.not_understood;
    }

    builder_write_aspects(builder, ASPECT_PROTOCOL, EXTENT_FULL, ": full");
    builder_write_aspects(builder, ASPECT_PROTOCOL, EXTENT_PARTIAL, ": partial");
    builder_write_aspects(builder, ASPECT_PROTOCOL, EXTENT_NONE, ": could not have been seen");
    wording_set(capture, "summary", &builder->text);
    json_object_set_new(capture, "coverage", coverage_object(&builder->coverage));
    json_object_set_new(capture, "limits", list_limits(builder));
    json_object_set_new(capture, "gaps", list_gaps(builder));
    json_object_set_new(capture, "lines", lines_object(lines));
    json_object_set_new(capture, "redacted", count_redactions(builder->comparison));
    add_accounting(builder->comparison, capture);
    tree_set_text(capture, "directory", builder->directory);
}

/* "stray-text: What was wrong. (4 times, 3/3, run1.strace:12)" */
static void add_remark(struct layout *layout, json_t *sentences, const json_t *claim,
                       const char *name)
{
    size_t count = report_count(claim, "count");

    say_among(sentences, "{}{ %}: {} ({% times, }{}{, %})", member(claim, name),
              member(claim, "where"), member(claim, "message"), count > 1 ? PIECE(count) : NOTHING,
              written(report_write_share, claim), layout_place(layout, claim, "at"));
}

static void write_notes(struct layout *layout)
{
    json_t *sentences = json_array();
    json_t *rules = json_object();
    size_t notes = 0;

    TREE_EACH (finding, json_object_get(layout->report, "findings")) {
        struct bytes rule = tree_get_text(finding, "rule");

        if (!report_is(finding, "level", "note"))
            continue;

        /* A short report has the first of each rule. */
        if (!layout->is_short || !json_object_get(rules, rule.data))
            add_remark(layout, sentences, finding, "rule");
        set_add(rules, rule);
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
    json_t *sentences = json_array();

    TREE_EACH (gap, json_object_get(capture, "gaps"))
        add_remark(layout, sentences, gap, "kind");
    json_array_extend(sentences, json_object_get(capture, "limits"));

    say_among(sentences, "{}{ Each FILE:LINE is under %}", member(capture, "accounting"),
              member(capture, "directory"));

    layout_lines(layout, &(struct element){.kind = ELEMENT_ITEM}, sentences);
    json_decref(sentences);
}

const struct section notes_section = {"notes", "Notes", NULL, write_notes, false};
const struct section limits_section = {"limits", "Limits", NULL, write_limits, false};
