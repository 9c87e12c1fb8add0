/* The report's verdict: something to review, nothing, or no conclusion. */
#include "report/document.h"
#include "report/sections.h"

enum {
    DOUBTS_SHOWN = 3,
};

static size_t run_named(const struct comparison *comparison, struct bytes name)
{
    for (size_t run = 0; run < comparison->runs.count; run++) {
        if (bytes_equal(comparison->runs.items[run].name, name))
            return run;
    }
    return 0;
}

/* The doubts as the rest of the report writes things: with $PROJECT, and short names of runs. */
static json_t *list_doubts(struct builder *builder)
{
    const struct comparison *comparison = builder->comparison;
    json_t *doubts = json_deep_copy(builder->doubts);

    TREE_EACH (doubt, doubts) {
        struct bytes run = tree_get_text(doubt, "run");

        if (json_object_get(doubt, "detail")) {
            builder_write(builder, run_named(comparison, run), tree_get_text(doubt, "detail"));
            wording_set(doubt, "detail", &builder->text);
        }

        json_t *shortened = json_copy(doubt);

        builder_write_place(builder, run);
        wording_set(shortened, "run", &builder->text);
        doubt_write_among(&builder->text, shortened, comparison->runs.count);
        wording_set(doubt, "text", &builder->text);
        json_decref(shortened);
    }
    return doubts;
}

static void write_doubts(struct buffer *out, const json_t *doubts)
{
    size_t count = json_array_size(doubts);

    for (size_t index = 0; index < count && index < DOUBTS_SHOWN; index++) {
        buffer_add_string(out, index ? " Also, " : "");
        buffer_add(out, tree_get_text(json_array_get(doubts, index), "text"));
        buffer_add_byte(out, '.');
    }

    if (count > DOUBTS_SHOWN)
        buffer_printf(out, " --format json lists %zu more.", count - DOUBTS_SHOWN);
}

static void write_review_counts(struct buffer *out, const json_t *review)
{
    size_t listed = 0;
    size_t unlisted = 0;

    TREE_EACH (item, review) {
        listed += !json_object_get(item, "count");
        unlisted += report_count(item, "count");
    }

    if (listed)
        brief_count(out, listed, "thing");
    buffer_add_string(out, listed ? " to review" : "Something to review");
    if (unlisted)
        buffer_printf(out, "%s %zu more that this report cannot list", listed ? ", and" : ":",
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
    } else if (with_total && tools.all) {
        buffer_printf(out, " %zu of ", tools.all);
        brief_count(out, tools.all, "tool");
        buffer_printf(out, " %s exercised.", tools.all == 1 ? "was" : "were");
    }
}

static void write_accepted(struct buffer *out, const json_t *report)
{
    size_t accepted = json_array_size(json_object_get(report, "accepted"));
    size_t unused = json_array_size(json_object_get(report, "accept_unused"));

    if (accepted) {
        buffer_add_string(out, " The policy accepts ");
        brief_count(out, accepted, "thing");
        buffer_add_byte(out, '.');
    }
    if (unused)
        buffer_printf(out, " No item matches %zu of the entries in the policy's \"accept\".",
                      unused);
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
    json_t *doubts = list_doubts(builder);
    bool in_doubt = json_array_size(doubts) > 0;

    if (has_review)
        write_review_counts(out, review);
    if (in_doubt)
        buffer_add_string(out, has_review ? " There may be more, since " : "Inconclusive: ");
    else if (!has_review)
        write_clean(out, tools);

    write_doubts(out, doubts);
    write_accepted(out, builder->report);
    write_untested(out, tools, has_review || in_doubt || !tools.exercised);
    if (json_object_get(json_object_get(builder->report, "scope"), "made_up_replies"))
        buffer_add_string(out, " The stand-in made up replies to its requests.");
    if (!in_doubt)
        write_weak_capture(builder);

    tree_set_text(result, "status",
                  bytes_of(has_review ? "review"
                           : in_doubt ? "inconclusive"
                                      : "nothing-to-review"));
    wording_set(result, "summary", out);
    if (in_doubt)
        json_object_set(result, "doubts", doubts);
    json_decref(doubts);
}

static void write_head(struct layout *layout)
{
    const json_t *report = layout->report;
    const json_t *result = json_object_get(report, "result");
    struct bytes status = tree_get_text(result, "status");
    struct bytes capture = tree_get_text(json_object_get(report, "capture"), "summary");
    enum style style = bytes_is(status, "review")         ? STYLE_RED
                       : bytes_is(status, "inconclusive") ? STYLE_YELLOW
                                                          : STYLE_GREEN;

    layout_put(layout, &(struct element){ELEMENT_TITLE, .text = tree_get_text(report, "title")});
    layout_put(layout, &(struct element){ELEMENT_RESULT, BYTES("Result"),
                                         tree_get_text(result, "summary"), .style = style});
    layout_put(layout, &(struct element){ELEMENT_FACT, BYTES("Capture"), .text = capture});
}

const struct section head_section = {"head", NULL, NULL, write_head, false};
