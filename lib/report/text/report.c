/* The report for a terminal. */
#include <ctype.h>

#include "report/phrases.h"
#include "report/render.h"
#include "report/text/writer.h"

enum {
    REVIEW_SHOWN = 50,
};

static void write_sentences(struct text_writer *writer, size_t indent, const char *bullet,
                            const json_t *sentences)
{
    size_t index;
    const json_t *sentence;

    json_array_foreach (sentences, index, sentence) {
        page_pad(&writer->page, indent, 0);
        page_add(&writer->page, STYLE_PLAIN, bytes_of(bullet));
        text_prose(writer, indent, STYLE_PLAIN, tree_text(sentence));
    }
}

static void write_fact(struct text_writer *writer, struct bytes label, enum style style,
                       struct bytes text)
{
    for (size_t index = 0; index < label.size; index++)
        buffer_add_byte(&writer->page.draft, (char)toupper((unsigned char)label.data[index]));

    page_add_draft(&writer->page, STYLE_BOLD);
    text_prose(writer, LABEL_WIDTH, style, text);
}

static void write_head(struct text_writer *writer)
{
    const json_t *report = writer->report;
    const json_t *result = json_object_get(report, "result");
    struct bytes status = tree_get_text(result, "status");
    enum style style = bytes_is(status, "review")         ? STYLE_RED
                       : bytes_is(status, "inconclusive") ? STYLE_YELLOW
                                                          : STYLE_GREEN;
    size_t index;
    const json_t *fact;

    page_fold(&writer->page, STYLE_BOLD, tree_get_text(report, "title"), INDENT);
    page_end_line(&writer->page);
    page_end_line(&writer->page);

    write_fact(writer, BYTES("Result"), style, tree_get_text(result, "summary"));
    write_fact(writer, BYTES("Capture"), STYLE_PLAIN,
               tree_get_text(json_object_get(report, "capture"), "summary"));

    json_array_foreach (json_object_get(json_object_get(report, "scope"), "facts"), index, fact)
        write_fact(writer, tree_get_text(fact, "label"), STYLE_PLAIN, tree_get_text(fact, "text"));
}

static void write_review_entry(struct text_writer *writer, const json_t *entry, size_t number,
                               int digits)
{
    struct page *page = &writer->page;
    struct bytes next = tree_get_text(entry, "next");

    if (number > 1)
        page_end_line(page);
    page_printf(page, STYLE_PLAIN, "  %*zu. ", digits, number);

    size_t indent = page->column;

    report_write_title(&page->draft, entry);
    page_add_draft(page,
                   bytes_is(tree_get_text(entry, "level"), "error") ? STYLE_RED : STYLE_YELLOW);
    text_begin_marks(writer);
    page_add(page, STYLE_PLAIN, text_share(writer, entry));
    page_pad(page, 0, INDENT);
    page_add(page, STYLE_DIM, text_place(writer, entry, "at"));
    page_end_line(page);

    report_write_circumstances(&writer->page.draft, entry);
    text_prose(writer, indent, STYLE_PLAIN, page_take_draft(&writer->page));
    write_sentences(writer, indent, "", json_object_get(entry, "details"));

    if (next.size) {
        page_pad(page, indent, 0);
        page_add(page, STYLE_BOLD, BYTES("Next: "));
        text_prose(writer, indent, STYLE_PLAIN, next);
    }
}

static void write_review(struct text_writer *writer)
{
    const json_t *review = json_object_get(writer->report, "review");
    size_t count = json_array_size(review);
    size_t shown = writer->all || count <= REVIEW_SHOWN ? count : REVIEW_SHOWN;

    if (count)
        text_section(writer, "TO REVIEW");

    for (size_t index = 0; index < shown; index++)
        write_review_entry(writer, json_array_get(review, index), index + 1,
                           snprintf(NULL, 0, "%zu", shown));

    if (shown < count) {
        page_end_line(&writer->page);
        page_printf(
            &writer->page, STYLE_RED,
            "  and %zu more to review (--all shows them here; effects are also listed below)",
            count - shown);
        page_end_line(&writer->page);
    }
}

static void write_variation(struct text_writer *writer)
{
    const json_t *variation = json_object_get(writer->report, "variation");

    if (!variation)
        return;

    text_section(writer, "WHAT CHANGED");
    write_sentences(writer, INDENT, "Input: ", json_object_get(variation, "changes"));
    write_sentences(writer, INDENT, "- ", json_object_get(variation, "consequences"));
    if (!json_array_size(json_object_get(variation, "consequences")))
        text_prose(writer, INDENT, STYLE_PLAIN, BYTES(REPORT_NO_CONSEQUENCE));
    text_prose(writer, INDENT, STYLE_YELLOW, tree_get_text(variation, "warning"));
}

static void write_ending(struct text_writer *writer)
{
    const json_t *lines = json_object_get(writer->report, "stderr");
    const json_t *advice = json_object_get(writer->report, "advice");

    if (lines || advice)
        text_section(writer, lines ? "END OF STANDARD ERROR" : "WHY IT MAY HAVE FAILED");

    page_quote(&writer->page, STYLE_PLAIN, lines, INDENT);
    write_sentences(writer, INDENT, "Next: ", advice);
}

/* Lines that are never wrapped. */
static void write_verbatim(struct text_writer *writer, const char *title, const json_t *lines)
{
    size_t index;
    const json_t *line;

    if (json_array_size(lines))
        text_section(writer, title);

    json_array_foreach (lines, index, line) {
        page_pad(&writer->page, INDENT, 0);
        page_add(&writer->page, STYLE_PLAIN, tree_text(line));
        page_end_line(&writer->page);
    }
}

/* Takes the reference to `sentences`. */
static void write_list(struct text_writer *writer, const char *title, json_t *sentences)
{
    if (json_array_size(sentences))
        text_section(writer, title);

    write_sentences(writer, INDENT, "- ", sentences);
    json_decref(sentences);
}

void render_text(struct buffer *out, const json_t *report, const struct report_options *options)
{
    struct text_writer writer = {
        .report = report,
        .all = options->all,
        .page = {.color = options->color, .out = *out},
        .introduced = json_object(),
    };

    write_head(&writer);
    write_ending(&writer);
    write_review(&writer);
    write_variation(&writer);
    text_calls(&writer, "CALLS", json_object_get(report, "calls"));
    text_calls(&writer, "THE SERVER'S OWN REQUESTS", json_object_get(report, "server_requests"));
    text_phases(&writer);
    write_list(&writer, "NOTES", report_notes(report));
    write_list(&writer, "CAUSES", report_causes(report));
    write_list(&writer, "LIMITS", report_limits(report));
    write_verbatim(&writer, "TO REPRODUCE", json_object_get(report, "reproduce"));

    *out = writer.page.out;
    buffer_free(&writer.page.draft);
    json_decref(writer.introduced);
}
