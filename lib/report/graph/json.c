#include <math.h>

#include "report/graph/answer.h"

/* Lines are built as steps are, which is much quicker than a tree for each. */
struct lines {
    struct page *page;
    const struct graph *graph;
    struct step line;
};

static struct step *begin(struct lines *lines, const char *type)
{
    step_begin(&lines->line, STEP_CALL, bytes_of(lines->graph->run));
    step_set_string(&lines->line, "type", type);
    return &lines->line;
}

static void finish(struct lines *lines)
{
    step_write(&lines->page->out, &lines->line);
    lines->page->out.size--; /* the page ends its own lines */
    page_end_line(lines->page);
}

static void set_text(struct step *line, const char *name, const char *text)
{
    step_set_string(line, name, text && *text ? text : NULL);
}

static void set_seconds(struct step *line, const char *name, double seconds)
{
    if (seconds >= 0 && seconds < 9e9)
        step_set_seconds(line, name, 1000 * llround(seconds * 1e6));
}

static void set_tree(struct step *line, const char *name, json_t *tree)
{
    step_set_tree(line, name, tree);
    json_decref(tree);
}

static json_t *number_of(const struct graph *graph, size_t call)
{
    return json_integer(graph->calls.items[call].number);
}

static void write_summary(struct lines *lines, const struct answer *answer)
{
    const struct graph *graph = lines->graph;
    struct step *line = begin(lines, "graph");
    struct buffer *draft = &lines->page->draft;

    step_set_integer(line, "calls", (int64_t)graph->calls.count);
    step_set_integer(line, "linked", (int64_t)graph->linked_calls);
    step_set_integer(line, "edges", (int64_t)graph->edges.count);
    step_set_boolean(line, "withheld", answer->withheld);
    if (!answer->withheld)
        step_set_string(line, "grade", grade_names[graph_grade(graph)]);
    if (graph->partial || graph->picked)
        step_set_boolean(line, "partial", true);

    graph_describe(draft, graph);
    step_set_text(line, "message", buffer_bytes(draft));
    buffer_clear(draft);
    finish(lines);
}

static void write_effect(struct lines *lines, const struct graph_effect *effect)
{
    struct step *line = begin(lines, effect->is_process ? "process" : "effect");

    step_set_integer(line, "call", effect->call);
    if (effect->pid)
        step_set_integer(line, "pid", effect->pid);

    if (effect->is_process) {
        if (effect->parent)
            step_set_integer(line, "parent", effect->parent);
        set_text(line, "program", effect->target);
    } else {
        set_text(line, "op", operation_names[effect->op]);
        set_text(line, "target", effect->target);
        step_set_boolean(line, "ok", effect->ok);
        set_text(line, "verdict", verdict_names[effect->verdict]);
    }

    set_text(line, "at", effect->at);
    finish(lines);
}

static void write_call(struct lines *lines, const struct graph_call *call)
{
    struct step *line = begin(lines, "node");

    step_set_integer(line, "call", call->number);
    set_text(line, "server", call->server);
    set_text(line, "label", call->label);
    set_text(line, "outcome", outcome_names[call->outcome]);
    set_text(line, "failure", call->failure);
    set_seconds(line, "time", call->start);
    set_seconds(line, "duration", call->duration);
    set_text(line, "at", call->at);
    finish(lines);

    for (size_t index = 0; index < call->effects.count; index++)
        write_effect(lines, &lines->graph->effects.items[call->effects.first + index]);
}

static void write_edge(struct lines *lines, const struct graph_edge *edge)
{
    struct step *line = begin(lines, "edge");

    step_set_integer(line, "from", edge->from_number);
    step_set_integer(line, "to", edge->to_number);
    step_set_string(line, "grade", grade_names[edge->grade]);
    step_set_string(line, "evidence", edge->evidence);
    finish(lines);
}

static void write_groups(struct lines *lines, const struct answer *answer)
{
    for (size_t index = 0; index < answer->groups.count; index++) {
        const struct failure_group *group = &answer->groups.items[index];
        const struct graph_visit *failures = &answer->groups.failures.items[group->failures.first];
        struct step *line = begin(lines, "failures");
        json_t *calls = json_array();

        for (size_t failure = 0; failure < group->failures.count; failure++)
            json_array_append_new(calls, number_of(lines->graph, failures[failure].call));

        set_tree(line, "root", number_of(lines->graph, group->root));
        set_tree(line, "calls", calls);
        step_set_string(line, "grade", grade_names[group->grade]);
        finish(lines);
    }
}

static json_t *counts_of(struct outcome_counts counts)
{
    return json_pack("{sIsI}", "succeeded", (json_int_t)counts.succeeded, "failed",
                     (json_int_t)counts.failed);
}

static void write_root_causes(struct lines *lines, const struct answer *answer)
{
    const struct graph *graph = lines->graph;
    struct step *line = begin(lines, "root_causes");
    json_t *fed_by = json_array();
    json_t *roots = json_array();
    struct graph_range causes = graph->calls.items[answer->subject].causes;

    for (size_t index = 0; index < causes.count; index++)
        json_array_append_new(fed_by,
                              number_of(graph, graph->edges.items[causes.first + index].from));

    for (size_t index = 1; index < answer->visits.count; index++) {
        if (!graph_main_cause(graph, answer->visits.items[index].call))
            json_array_append_new(roots, number_of(graph, answer->visits.items[index].call));
    }

    set_tree(line, "call", number_of(graph, answer->subject));
    set_tree(line, "fed_by", fed_by);
    set_tree(line, "roots", roots);
    set_tree(line, "same_call", counts_of(answer->diagnosis.same_call));
    set_tree(line, "same_value", counts_of(answer->diagnosis.same_value));
    set_tree(line, "same_tool", counts_of(answer->diagnosis.same_tool));
    step_set_string(line, "blame", answer->diagnosis.blame.name);
    step_set_string(line, "message", answer->diagnosis.blame.sentence);
    if (causes.count)
        step_set_string(line, "grade", grade_names[visits_grade(&answer->visits)]);
    finish(lines);
}

static void write_slice(struct lines *lines, const struct answer *answer)
{
    struct step *line = begin(lines, "slice");
    json_t *suspect = json_array();
    json_t *failed = json_array();

    for (size_t call = 0; call < lines->graph->calls.count; call++) {
        if (answer->included[call] && call != answer->subject)
            json_array_append_new(graph_call_failed(&lines->graph->calls.items[call]) ? failed
                                                                                      : suspect,
                                  number_of(lines->graph, call));
    }

    set_tree(line, "call", number_of(lines->graph, answer->subject));
    set_tree(line, "suspect", suspect);
    set_tree(line, "failed", failed);
    if (answer->visits.count > 1)
        step_set_string(line, "grade", grade_names[visits_grade(&answer->visits)]);
    finish(lines);
}

static void write_critical_path(struct lines *lines, const struct answer *answer)
{
    struct step *line = begin(lines, "critical_path");

    if (!answer->visits.count || answer->run_seconds <= 0) {
        step_set_boolean(line, "withheld", true);
        step_set_string(line, "message", "The recording has no durations.");
        finish(lines);
        return;
    }

    json_t *calls = json_array();
    json_t *shares = json_array();

    for (size_t index = 0; index < answer->visits.count; index++) {
        size_t call = answer->visits.items[index].call;
        double share = fmax(lines->graph->calls.items[call].duration, 0) / answer->run_seconds;

        json_array_append_new(calls, number_of(lines->graph, call));
        json_array_append_new(shares, json_real(round(1e4 * fmin(share, 1)) / 1e4));
    }

    set_tree(line, "calls", calls);
    set_tree(line, "shares", shares);
    set_seconds(line, "duration", answer->path_seconds);
    set_seconds(line, "run_duration", answer->run_seconds);
    step_set_string(line, "grade", grade_names[visits_grade(&answer->visits)]);
    finish(lines);
}

void answer_as_json(struct page *page, const struct answer *answer)
{
    static void (*const figures[])(struct lines *, const struct answer *) = {
        [QUESTION_OVERVIEW] = write_groups,
        [QUESTION_ROOT_CAUSES] = write_root_causes,
        [QUESTION_SLICE] = write_slice,
        [QUESTION_CRITICAL_PATH] = write_critical_path,
    };
    const struct graph *graph = answer->graph;
    struct lines lines = {.page = page, .graph = graph};

    write_summary(&lines, answer);

    for (size_t call = 0; call < graph->calls.count; call++) {
        if (answer->included[call])
            write_call(&lines, &graph->calls.items[call]);
    }

    for (size_t index = 0; index < graph->edges.count; index++) {
        if (answer_has_edge(answer, &graph->edges.items[index]))
            write_edge(&lines, &graph->edges.items[index]);
    }

    if (!answer->withheld)
        figures[answer->question](&lines, answer);
    step_free(&lines.line);
}
