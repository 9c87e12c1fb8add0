/* The report as GitHub's Markdown. It is written again with less detail until it fits. */
#include "report/markdown/writer.h"
#include "report/phrases.h"
#include "report/render.h"
#include "step/brief.h"

enum {
    ISSUE_SIZE = 65536,
    JOB_SUMMARY_SIZE = 1 << 20,
    RESULT_LIMIT = 1000,
};

static const struct md_detail details[] = {
    {SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX, 4000},
    {20, SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX, 4000},
    {0, 200, SIZE_MAX, 100, SIZE_MAX, 2000},
    {0, 30, SIZE_MAX, 30, SIZE_MAX, 1000},
    {0, 30, 100, 30, SIZE_MAX, 1000},
    {0, 10, 50, 20, SIZE_MAX, 1000},
    {0, 5, 20, 15, SIZE_MAX, 600},
    {0, 5, 10, 15, 100, 600},
    {0, 3, 5, 10, 50, 400},
    {0, 0, 0, 10, 20, 300},
    {0, 0, 0, 4, 5, 200},
    {0, 0, 0, 1, 1, 60},
};

static void write_head(struct md_writer *writer)
{
    const json_t *report = writer->report;
    size_t index;
    const json_t *fact;

    md_item(writer, "# ", tree_get_text(report, "title"));

    /* However tight the room, this says how much there is to review. */
    brief_text(&writer->text, tree_get_text(json_object_get(report, "result"), "summary"),
               RESULT_LIMIT);
    md_add(writer, "\n**Result:** ");
    markup_prose(writer->out, buffer_bytes(&writer->text), MARKUP_IN_LINE);
    buffer_clear(&writer->text);

    md_item(writer, "\n\n- **Capture:** ",
            tree_get_text(json_object_get(report, "capture"), "summary"));

    json_array_foreach (json_object_get(json_object_get(report, "scope"), "facts"), index, fact) {
        md_add(writer, "- **");
        md_prose(writer, tree_get_text(fact, "label"), MARKUP_IN_LINE);
        md_item(writer, ":** ", tree_get_text(fact, "text"));
    }
}

static void write_review(struct md_writer *writer)
{
    const json_t *review = json_object_get(writer->report, "review");

    if (json_array_size(review))
        md_add(writer, "\n## To review\n");

    for (size_t index = 0; index < md_shown(review, writer->detail->review); index++) {
        const json_t *entry = json_array_get(review, index);

        buffer_printf(writer->out, "\n### %zu. ", index + 1);
        report_write_title(&writer->text, entry);
        md_code(writer, buffer_bytes(&writer->text), MARKUP_IN_LINE);
        buffer_clear(&writer->text);
        md_add(writer, "\n\n- ");
        report_write_circumstances(&writer->text, entry);
        md_text(writer);
        md_add(writer, "\n- Seen in ");
        report_write_share(writer->out, entry);
        md_add(writer, json_object_get(entry, "at") ? " runs, first at " : " runs");
        md_place(writer, entry, "at", MARKUP_IN_LINE);
        md_add(writer, ".\n");
        md_items(writer, "- ", json_object_get(entry, "details"));
        md_item(writer, "- **Next:** ", tree_get_text(entry, "next"));
    }
    md_left_out(writer, review, writer->detail->review, "further item");
}

static void write_variation(struct md_writer *writer)
{
    const json_t *variation = json_object_get(writer->report, "variation");

    if (!variation)
        return;

    md_add(writer, "\n## What changed\n\n");
    md_items(writer, "- **Input:** ", json_object_get(variation, "changes"));
    md_items(writer, "- ", json_object_get(variation, "consequences"));
    if (!json_array_size(json_object_get(variation, "consequences")))
        md_add(writer, "- " REPORT_NO_CONSEQUENCE "\n");
    md_item(writer, "- **Warning:** ", tree_get_text(variation, "warning"));
}

static void write_ending(struct md_writer *writer)
{
    const json_t *lines = json_object_get(writer->report, "stderr");
    const json_t *advice = json_object_get(writer->report, "advice");

    if (lines || advice)
        md_add(writer, lines ? "\n## End of standard error\n" : "\n## Why it may have failed\n");

    md_verbatim(writer, "    | ", lines);
    md_add(writer, advice ? "\n" : "");
    md_items(writer, "- **Next:** ", advice);
}

static void write_reproduction(struct md_writer *writer)
{
    const json_t *commands = json_object_get(writer->report, "reproduce");

    md_add(writer, json_array_size(commands) ? "\n## To reproduce\n" : "");
    md_verbatim(writer, "    ", commands);
}

/* Takes the reference to `sentences`. */
static void write_list(struct md_writer *writer, const char *title, json_t *sentences)
{
    if (json_array_size(sentences))
        buffer_printf(writer->out, "\n## %s\n\n", title);

    md_items(writer, "- ", sentences);
    json_decref(sentences);
}

static void write_report(struct buffer *out, const json_t *report, const struct md_detail *detail)
{
    struct md_writer writer = {
        .out = out, .report = report, .detail = detail, .introduced = json_object()};

    write_head(&writer);
    write_ending(&writer);
    write_review(&writer);
    write_variation(&writer);
    md_calls(&writer, "Calls", json_object_get(report, "calls"));
    md_calls(&writer, "The server's own requests", json_object_get(report, "server_requests"));
    md_phases(&writer);
    write_list(&writer, "Notes", report_notes(report));
    write_list(&writer, "Causes", report_causes(report));
    write_list(&writer, "Limits", report_limits(report));
    write_reproduction(&writer);

    buffer_free(&writer.text);
    buffer_free(&writer.cut);
    json_decref(writer.introduced);
}

void render_markdown(struct buffer *out, const json_t *report, const struct report_options *options)
{
    size_t usual = options->all ? JOB_SUMMARY_SIZE : ISSUE_SIZE;
    size_t limit = options->size_limit > 0 ? (size_t)options->size_limit : usual;
    size_t start = out->size;

    for (size_t index = 0; index < COUNT_OF(details); index++) {
        out->size = start;
        write_report(out, report, &details[index]);
        if (out->size - start <= limit)
            return;
    }
}
