/* Groups steps under the call or phase that they belong to, and folds the noise in each group. */
#include "mcpsift/show.h"

#include <math.h>

#include "base/memory.h"
#include "judge/compare/key.h"
#include "report/show/rows.h"
#include "step/brief.h"
#include "step/servers.h"

enum {
    PROCESSES_SHOWN = 200,
    PROCESSES_SHOWN_WITH_ALL = 50000,
    FOLD_LABEL_LIMIT = 32,
    FOLD_LABEL_SIZE = 40,
    OPEN_CALL_LIMIT = 65536,
    FOLDED_TARGET_LIMIT = 65536,
};

static const char *const phase_headings[] = {
    [PHASE_INSTALL] = "Install",
    [PHASE_STARTUP] = "Start-up",
    [PHASE_CALL] = "A call",
    [PHASE_AMBIGUOUS] = "One of",
    [PHASE_IDLE] = "Idle",
    [PHASE_SHUTDOWN] = "Shutdown",
    [PHASE_UNKNOWN] = "Not tied to a call",
};

/* What the lines being written are under. */
struct timeline_heading {
    bool is_open;
    enum phase phase;
    int64_t call;
    uint64_t others; /* tells apart the sets of calls of `ambiguous` */
};

struct timeline {
    struct sink sink;
    const struct show_options *options;
    struct timeline_rows rows;
    size_t runs;

    /* Of the current run. */
    bool in_run;
    json_t *servers; /* see step/servers.h */
    bool picked;
    bool has_folded;
    size_t shown;
    struct timeline_heading heading;
    struct table folds; /* a label -> how many since the last were written */
    struct table folded_targets;
    struct table open_calls;
    struct family_tree family;
};

static void fold(struct timeline *timeline, struct bytes label)
{
    bool has_room = timeline->folds.count < FOLD_LABEL_LIMIT;
    key_count(&timeline->folds, has_room ? bytes_head(label, FOLD_LABEL_SIZE) : BYTES("others"));
    timeline->has_folded = true;
}

/* A file that two programs read is one file. */
static void fold_effect(struct timeline *timeline, const struct effect *effect)
{
    struct table *targets = &timeline->folded_targets;
    const uint64_t key[] = {table_hash(effect->fold), table_hash(effect->target)};

    if (table_find(targets, TABLE_KEY(key)))
        return;

    if (targets->count < FOLDED_TARGET_LIMIT)
        table_put(targets, TABLE_KEY(key));
    fold(timeline, effect->fold);
}

static void write_folds(struct timeline *timeline)
{
    struct page *page = &timeline->rows.page;

    if (!timeline->folds.count)
        return;

    page_pad(page, ROW_DETAIL_COLUMN, 0);
    page_add(page, STYLE_DIM, BYTES("folded:"));

    size_t margin = page->column + 1;

    TABLE_EACH (entry, &timeline->folds) {
        brief_tally(&page->draft, (uintptr_t)entry->value, entry->key);
        buffer_add_string(&page->draft, entry->newer ? "," : "");
        if (page->column + page->draft.size >= ROW_PLACE_COLUMN)
            page_end_line(page);

        page_pad(page, margin, 1);
        page_add_draft(page, STYLE_DIM);
    }

    page_end_line(page);
    table_free(&timeline->folds, NULL);
    table_free(&timeline->folded_targets, NULL);
}

static void open_heading(struct timeline *timeline, struct timeline_heading heading)
{
    write_folds(timeline);
    timeline->heading = heading;
    timeline->shown++;
}

static void write_heading(struct timeline *timeline, struct step *step,
                          struct timeline_heading heading)
{
    struct timeline_rows *rows = &timeline->rows;
    const struct wire *calls = step_scan(step, step_head(step)->calls);
    int64_t number = 0;

    row_begin(rows, step_head(step)->time, ROW_HEADING_COLUMN);
    if (heading.call)
        row_add_call(rows, step);
    else
        page_add(&rows->page, STYLE_BOLD, bytes_of(phase_headings[heading.phase]));

    WIRE_EACH_ELEMENT (call, calls) {
        if (wire_integer(call, &number))
            page_say(&rows->page, STYLE_CYAN, " #{}", number);
    }

    if (step_head(step)->after)
        page_say(&rows->page, STYLE_PLAIN, ", after #{}", step_head(step)->after);
    if (heading.call && !timeline->picked)
        page_add(&rows->page, STYLE_DIM,
                 table_find(&timeline->open_calls, TABLE_KEY(heading.call))
                     ? BYTES(", continued")
                     : BYTES(", after its reply"));
    page_end_line(&rows->page);
}

static void take_effect(struct timeline *timeline, struct step *step)
{
    const struct effect *effect = step_effect(step);
    struct timeline_heading was = timeline->heading;
    struct timeline_heading heading = {
        .is_open = true,
        .phase = effect->head.phase,
        .call = effect->head.call,
        .others = effect->head.calls.data ? table_hash(effect->head.calls) : 0,
    };

    if (!was.is_open || was.phase != heading.phase || was.call != heading.call ||
        was.others != heading.others) {
        open_heading(timeline, heading);
        write_heading(timeline, step, heading);
    }

    /* A stream may come from anywhere, so its `fold` is not trusted to spare what matters. */
    bool matters = effect->verdict == VERDICT_REVIEW || effect->head.carries.data;

    if (!timeline->options->all && !matters && effect->fold.size)
        fold_effect(timeline, effect);
    else
        row_effect(&timeline->rows, step);
}

/* What only keeps a connection going is noise, unless someone picked it. */
static bool folds_routine(const struct timeline *timeline)
{
    return !timeline->options->all && !timeline->picked;
}

static void begin_call(struct timeline *timeline, struct step *step, int64_t number)
{
    open_heading(timeline,
                 (struct timeline_heading){.is_open = true, .phase = PHASE_CALL, .call = number});
    row_request(&timeline->rows, step);

    table_put(&timeline->open_calls, TABLE_KEY(number));
    if (timeline->open_calls.count > OPEN_CALL_LIMIT)
        table_remove(&timeline->open_calls, timeline->open_calls.oldest);
}

static void take_call(struct timeline *timeline, struct step *step)
{
    const struct call *call = step_call(step);
    int64_t number = call->head.call;

    if (folds_routine(timeline) && !method_does_work(call->method)) {
        bool went_well = call->outcome == OUTCOME_OK || call->outcome == OUTCOME_ANSWERED;

        if (went_well)
            fold(timeline, BYTES("routine calls"));
        if (went_well || step->type == STEP_REQUEST)
            return;
    }

    if (!table_find(&timeline->open_calls, TABLE_KEY(number)))
        begin_call(timeline, step, number);
    if (step->type == STEP_REQUEST)
        return;

    write_folds(timeline);
    row_reply(&timeline->rows, step,
              !timeline->heading.is_open || timeline->heading.call != number);
    table_remove(&timeline->open_calls, table_find(&timeline->open_calls, TABLE_KEY(number)));
    timeline->heading.is_open = false;
}

/* The steps that are one row each, with the label of those that are routine. */
static const struct {
    void (*write)(struct timeline_rows *rows, struct step *step);
    const char *label;
} plain_rows[STEP_END] = {
    [STEP_SERVER] = {row_server},
    [STEP_TOOL] = {row_contract, "listed tools"},
    [STEP_PROMPT] = {row_contract, "listed prompts"},
    [STEP_RESOURCE] = {row_contract, "listed resources"},
    [STEP_NOTIFY] = {row_notification, "notifications"},
    [STEP_GAP] = {row_gap},
    [STEP_FINDING] = {row_finding},
};

static void take_plain(struct timeline *timeline, struct step *step)
{
    const char *label = plain_rows[step->type].label;

    if (label && folds_routine(timeline) &&
        !bytes_is(step_call(step)->method, "notifications/cancelled")) {
        fold(timeline, bytes_of(label));
    } else {
        plain_rows[step->type].write(&timeline->rows, step);
        timeline->shown++;
    }
}

static void write_remark(struct page *page, const char *label, enum style style)
{
    page_add(page, STYLE_BOLD, bytes_of(label));
    page_pad(page, ROW_HEADING_COLUMN, 1);
    page_wrap_draft(page, style);
}

static void begin_run(struct timeline *timeline, struct step *step)
{
    struct page *page = &timeline->rows.page;
    const struct wire *picks = step_wire(step, "picked");

    if (timeline->runs++)
        page_end_line(page);

    page_add(page, STYLE_BOLD, step_head(step)->run);
    WIRE_EACH_ELEMENT (pick, picks) {
        page_add(page, STYLE_YELLOW, BYTES(" | pick "));
        page_add(page, STYLE_YELLOW, wire_text(pick, &step->arena));
    }
    page_end_line(page);
    page_end_line(page);

    json_t *run = step_to_tree(step);

    timeline->servers = servers_of(run);
    json_decref(run);

    timeline->in_run = true;
    timeline->picked = picks != NULL;
    timeline->has_folded = false;
    timeline->shown = 0;
    timeline->heading.is_open = false;
    timeline->rows.first_time = NAN;
    timeline->family = (struct family_tree){
        .limit = timeline->options->all ? PROCESSES_SHOWN_WITH_ALL : PROCESSES_SHOWN,
        .by_pid.is_merged = step_has(step, "servers"),
    };
}

/* How the server ended, where the recorder saw something wrong with that. */
static void write_ending(struct page *page, const json_t *server)
{
    const json_t *manifest = json_object_get(server, "manifest");
    const json_t *ending = json_object_get(manifest, "ending");
    struct bytes label = tree_get_text(server, "server");
    json_t *lines = brief_last_words(manifest);

    buffer_add(&page->draft, tree_get_text(ending, "problem"));
    if (page->draft.size)
        write_remark(page, "Problem", STYLE_RED);

    if (json_array_size(lines)) {
        say(&page->draft, "the last words of {}:", label.size ? label : BYTES("the server"));
        write_remark(page, "Stderr", STYLE_PLAIN);
        page_quote(page, STYLE_PLAIN, lines, ROW_HEADING_COLUMN);
    }

    TREE_EACH (advice, json_object_get(ending, "advice")) {
        buffer_add(&page->draft, tree_text(advice));
        write_remark(page, "Next", STYLE_PLAIN);
    }
    json_decref(lines);
}

/* `end` is NULL if the block was cut short. */
static void end_run(struct timeline *timeline, struct step *end)
{
    struct page *page = &timeline->rows.page;

    if (!timeline->in_run)
        return;

    write_folds(timeline);
    if (timeline->shown || timeline->has_folded)
        page_end_line(page);
    family_tree_write(&timeline->family, page);
    for (size_t index = 0; index < json_array_size(timeline->servers); index++)
        write_ending(page, json_array_get(timeline->servers, index));

    if (timeline->has_folded) {
        buffer_add_string(&page->draft, "--all lists what is folded");
        write_remark(page, "Folded", STYLE_DIM);
    }
    if (end && step_integer(end, "left_out", 0) > 0) {
        say(&page->draft, "{} left out", counted((size_t)step_integer(end, "left_out", 0), "step"));
        write_remark(page, "Picked", STYLE_PLAIN);
    }

    if (end && !step_boolean(end, "empty", false)) {
        row_coverage(&timeline->rows, end);
    } else {
        buffer_add_string(&page->draft, end ? "nothing was recorded" : "the steps were cut short");
        write_remark(page, "Capture", STYLE_YELLOW);
    }

    timeline->in_run = false;
    json_decref(timeline->servers);
    table_free(&timeline->open_calls, NULL);
    family_tree_free(&timeline->family);
    page_flush(page);
}

static void put(struct sink *sink, struct step *step)
{
    struct timeline *timeline = (struct timeline *)sink;

    if (step->type == STEP_RUN)
        end_run(timeline, NULL);
    if (!timeline->in_run)
        begin_run(timeline, step);
    if (isnan(timeline->rows.first_time))
        timeline->rows.first_time = seconds_value(step_head(step)->time);

    if (step->type == STEP_REQUEST || step->type == STEP_CALL)
        take_call(timeline, step);
    else if (step->type == STEP_EFFECT)
        take_effect(timeline, step);
    else if (step->type == STEP_PROCESS)
        family_tree_take(&timeline->family, &timeline->rows, step);
    else if (step->type == STEP_END)
        end_run(timeline, step);
    else if (plain_rows[step->type].write)
        take_plain(timeline, step);
}

static void flush(struct sink *sink)
{
    page_flush(&((struct timeline *)sink)->rows.page);
}

static void close_timeline(struct sink *sink)
{
    struct timeline *timeline = (struct timeline *)sink;

    end_run(timeline, NULL);
    page_finish(&timeline->rows.page);
    free(timeline);
}

struct sink *show_sink_new(const struct show_options *options, FILE *stream, struct error *error)
{
    struct timeline *timeline = memory_new(sizeof *timeline);

    timeline->sink = (struct sink){.put = put, .close = close_timeline, .wait = flush};
    timeline->options = options;
    timeline->rows.all = options->all;
    timeline->rows.page = (struct page){.stream = stream, .error = error, .color = options->color};
    return &timeline->sink;
}
