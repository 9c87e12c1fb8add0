/* The head of a report: its result, a failed server's last words, and what the recorder advises. */
#include "report/sections.h"
#include "step/servers.h"

enum {
    DOUBTS_SHOWN = 3,
    ADVICE_LIMIT = 10,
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

        json_t *brief = json_copy(doubt);

        say_as(brief, "run", "{}", evidence_shorten(builder->directory, run));
        doubt_write_among(&builder->text, brief, comparison->runs.count);
        wording_set(doubt, "text", &builder->text);
        json_decref(brief);
    }
    return doubts;
}

static void write_doubts(struct buffer *out, const json_t *doubts)
{
    size_t count = json_array_size(doubts);

    for (size_t index = 0; index < count && index < DOUBTS_SHOWN; index++) {
        say(out, "{}{}.", index ? " Also, " : "", member(json_array_get(doubts, index), "text"));
    }

    if (count > DOUBTS_SHOWN)
        say(out, " --format json lists {} more.", count - DOUBTS_SHOWN);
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
        say(out, "{} {} more that this report cannot list", listed ? ", and" : ":", unlisted);
    buffer_add_byte(out, '.');
}

static size_t count_tools(const json_t *tools)
{
    return report_size(tools, "exercised") + report_size(tools, "failed") +
           report_size(tools, "not_called");
}

static void write_clean(struct buffer *out, const json_t *tools)
{
    size_t exercised = report_size(tools, "exercised");

    if (!exercised)
        say(out, "Nothing to review in these calls.");
    else if (report_count(tools, "listed"))
        say(out, "Nothing to review in {} of {}.", exercised, counted(count_tools(tools), "tool"));
    else
        say(out, "Nothing to review in {}.", counted(exercised, "tool"));
}

static void write_untested(struct buffer *out, const json_t *tools, bool with_total)
{
    size_t all = count_tools(tools);
    size_t untested = all - report_size(tools, "exercised");
    size_t told = untested ? untested : all;
    const char *verb = told == 1 ? "was" : "were";

    if (!report_count(tools, "listed") && all)
        say(out, " The recording holds no list of tools, so the server may have more.");
    else if (with_total && all)
        say(out, " {} of {} {}{} exercised.", told, counted(all, "tool"), verb,
            untested ? " not" : "");
    else if (untested)
        say(out, " {} {} not exercised.", counted(untested, "tool"), verb);
}

static void write_accepted(struct buffer *out, const json_t *report)
{
    size_t accepted = report_size(report, "accepted");
    size_t unused = report_size(report, "accept_unused");

    if (accepted)
        say(out, " The policy accepts {}.", counted(accepted, "thing"));
    if (unused)
        say(out, " No item matches {} of the entries in the policy's \"accept\".", unused);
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
    const json_t *tools = json_object_get(json_object_get(builder->report, "scope"), "tools");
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
    write_untested(out, tools, has_review || in_doubt || !report_size(tools, "exercised"));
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

/* How a server failed */

static void add_last_words(struct builder *builder, size_t run, const json_t *manifest)
{
    json_t *lines = brief_last_words(manifest);

    if (json_array_size(lines))
        json_object_set_new(builder->report, "stderr",
                            comparison_normalise_tree(builder->comparison, run, lines));
    json_decref(lines);
}

/* Advice is not normalised: it names paths that the user has to type. `advice` is a set. */
static void gather_advice(json_t *advice, const json_t *ending)
{
    TREE_EACH (sentence, json_object_get(ending, "advice")) {
        if (json_object_size(advice) < ADVICE_LIMIT)
            set_add(advice, tree_text(sentence));
    }
}

/* The last words are of the first server that had a problem, or else of the first with any. */
static void build_ending(struct builder *builder)
{
    json_t *advice = json_object();
    bool has_problem = false;

    for (size_t run = 0; run < builder->comparison->runs.count; run++) {
        json_t *servers = servers_of(builder->comparison->runs.items[run].begin);

        TREE_EACH (server, servers) {
            const json_t *manifest = json_object_get(server, "manifest");
            const json_t *ending = json_object_get(manifest, "ending");
            bool is_first_problem = !has_problem && json_object_get(ending, "problem") &&
                                    json_object_get(ending, "stderr_tail");

            if (is_first_problem || !json_object_get(builder->report, "stderr"))
                add_last_words(builder, run, manifest);

            has_problem |= is_first_problem;
            gather_advice(advice, ending);
        }
        json_decref(servers);
    }

    if (json_object_size(advice))
        json_object_set_new(builder->report, "advice", set_to_list(json_incref(advice)));
    json_decref(advice);
}

static void write_stderr(struct layout *layout)
{
    layout_lines(layout, &(struct element){.kind = ELEMENT_QUOTE},
                 json_object_get(layout->report, "stderr"));
}

static void write_advice(struct layout *layout)
{
    layout_lines(layout, &(struct element){ELEMENT_ITEM, .label = BYTES("Next")},
                 json_object_get(layout->report, "advice"));
}

const struct section stderr_section = {"stderr", "End of standard error", build_ending,
                                       write_stderr, false};
const struct section advice_section = {"advice", "What may help", NULL, write_advice, false};
