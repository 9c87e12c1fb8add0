#include <math.h>

#include "base/path.h"
#include "report/graph/answer.h"
#include "step/brief.h"

enum {
    OUTCOME_COLUMN = 68,
    EFFECTS_SHOWN = 5,
    OTHER_CAUSES_SHOWN = 8,
};

static const char *why_no_edges(const struct graph *graph)
{
    if (graph->weak_edges)
        return "every edge is weaker than --min-grade";
    if (graph->calls.count < 2)
        return graph->calls.count ? "there is only one call" : "there is no call that does work";
    if (!graph->has_payloads)
        return "the steps hold no results to find values in, and no call declares a parent";

    return "no distinctive value passed from a result to a later call, and no call declares a "
           "parent";
}

static void describe_edges(struct buffer *out, const struct graph *graph)
{
    size_t counts[GRADE_OBSERVED + 1] = {0};
    const char *separator = " (";

    for (size_t index = 0; index < graph->edges.count; index++)
        counts[graph->edges.items[index].grade]++;

    brief_count(out, graph->edges.count, "edge");
    for (size_t grade = COUNT_OF(counts); grade--;) {
        if (counts[grade]) {
            say(out, "{}{} {}", separator, counts[grade], grade_names[grade]);
            separator = ", ";
        }
    }

    say(out, ") link{} {} of {} calls{ on % servers}.", graph->edges.count == 1 ? "s" : "",
        graph->linked_calls, graph->calls.count,
        graph->server_count > 1 ? PIECE(graph->server_count) : NOTHING);
    if (graph->weak_edges)
        say(out, " --min-grade left out {}.", counted(graph->weak_edges, "edge"));
}

void graph_describe(struct buffer *out, const struct graph *graph)
{
    if (graph->edges.count)
        describe_edges(out, graph);
    else
        say(out,
            "Causal coverage is zero: {}. Chains, root causes and the critical path are withheld, "
            "since order in time is no evidence.",
            why_no_edges(graph));

    if (graph->partial)
        buffer_add_string(out, " Some values were past the window or a limit, so edges may be "
                               "missing or wrong.");
    if (graph->picked)
        buffer_add_string(out, " These are picked steps, so edges may be missing or wrong.");
}

static void add_heading(struct page *page, const char *heading)
{
    page_end_line(page);
    page_add(page, STYLE_BOLD, bytes_of(heading));
    page_end_line(page);
}

static void add_name(struct page *page, const struct graph *graph, const struct graph_call *call)
{
    page_say(page, STYLE_CYAN, "#{} ", call->number);
    if (graph->server_count > 1)
        page_say(page, STYLE_PLAIN, "{}: ", call->server);
    page_add(page, STYLE_BOLD, bytes_of(call->label));
}

static void add_place(struct page *page, const char *at)
{
    page_pad(page, 0, 2);
    page_add(page, STYLE_DIM, path_name(bytes_of(at)));
    page_end_line(page);
}

static void add_call(struct page *page, const struct graph *graph, const struct graph_call *call)
{
    add_name(page, graph, call);
    page_say(page, STYLE_PLAIN, " {}", call->input);
    page_pad(page, OUTCOME_COLUMN, 2);
    page_add(page, page_outcome_style(call->outcome), bytes_of(outcome_names[call->outcome]));

    if (!isnan(call->duration))
        page_say(page, STYLE_PLAIN, " in {}", lasting(call->duration));
    add_place(page, call->at);
}

static void begin_note(struct page *page, const struct page_branches *branches, bool has_children)
{
    page_rails(page, branches);
    page_add(page, STYLE_DIM, has_children ? BYTES("│   ") : BYTES("    "));
}

static void add_edge(struct page *page, const struct graph_edge *edge)
{
    page_line(page, STYLE_DIM, "#{} → #{} {}: {}", edge->from_number, edge->to_number,
              grade_names[edge->grade], edge->evidence);
}

static void add_other_causes(struct page *page, const struct graph *graph,
                             const struct graph_call *call)
{
    page_add(page, STYLE_DIM, BYTES("also fed by"));
    for (size_t index = 1; index < call->causes.count && index <= OTHER_CAUSES_SHOWN; index++) {
        const struct graph_edge *edge = &graph->edges.items[call->causes.first + index];

        page_say(page, STYLE_DIM, "{} #{} ({})", index > 1 ? "," : "", edge->from_number,
                 grade_names[edge->grade]);
    }

    if (call->causes.count > OTHER_CAUSES_SHOWN + 1)
        page_say(page, STYLE_DIM, " and {} more", call->causes.count - OTHER_CAUSES_SHOWN - 1);
    page_end_line(page);
}

/* What outlasts a call, or needs a look. */
static bool matters(const struct graph_effect *effect)
{
    bool lasts = operation_changes_files(effect->op) || effect->op == OP_CONNECT ||
                 effect->op == OP_REQUEST || effect->op == OP_EXEC;

    return !effect->is_process && (effect->verdict == VERDICT_REVIEW || (lasts && effect->ok));
}

static void add_effects(struct page *page, const struct graph *graph, const struct graph_call *call,
                        const struct page_branches *branches, bool has_children)
{
    size_t count = 0;

    for (size_t index = 0; index < call->effects.count; index++) {
        const struct graph_effect *effect = &graph->effects.items[call->effects.first + index];
        bool review = effect->verdict == VERDICT_REVIEW;

        if (!matters(effect) || (!review && count++ >= EFFECTS_SHOWN))
            continue;

        begin_note(page, branches, has_children);
        page_say(page, review ? STYLE_RED : STYLE_PLAIN, "{} {}{}{}",
                 effect->op == OP_UNKNOWN ? "?" : operation_names[effect->op], effect->target,
                 effect->ok ? "" : " (failed)", review ? " (review)" : "");
        add_place(page, effect->at);
    }

    if (count > EFFECTS_SHOWN) {
        begin_note(page, branches, has_children);
        page_line(page, STYLE_DIM, "and {}", counted(count - EFFECTS_SHOWN, "more effect"));
    }
}

static void add_visit(struct page *page, const struct answer *answer,
                      const struct graph_visit *visit, const struct page_branches *branches,
                      bool has_children)
{
    const struct graph *graph = answer->graph;
    const struct graph_call *call = &graph->calls.items[visit->call];

    add_call(page, graph, call);

    if (*call->failure) {
        begin_note(page, branches, has_children);
        page_add(page, STYLE_RED, bytes_of(call->failure));
        page_end_line(page);
    }
    if (visit->edge) {
        begin_note(page, branches, has_children);
        add_edge(page, visit->edge);
    }
    if (answer->question == QUESTION_OVERVIEW && call->causes.count > 1) {
        begin_note(page, branches, has_children);
        add_other_causes(page, graph, call);
    }
    if (answer->question == QUESTION_OVERVIEW && !visit->edge && !has_children) {
        begin_note(page, branches, has_children);
        add_edge(page, graph_dependent(graph, visit->call, 0));
    }
    add_effects(page, graph, call, branches, has_children);
}

static void add_trees(struct page *page, const struct answer *answer)
{
    const struct visits *visits = &answer->visits;
    struct page_branches branches = {0};

    for (size_t index = 0; index < visits->count; index++) {
        const struct graph_visit *visit = &visits->items[index];
        bool has_children = index + 1 < visits->count && visit[1].depth > visit->depth;

        if (index && !visit->depth)
            page_end_line(page);

        page_branch(page, &branches, visit->depth, visit->last);
        add_visit(page, answer, visit, &branches, has_children && visit->depth < PAGE_DEPTH_LIMIT);
    }
}

static void add_group(struct page *page, const struct answer *answer,
                      const struct failure_group *group)
{
    const struct graph *graph = answer->graph;

    add_name(page, graph, &graph->calls.items[group->root]);
    page_line(page, STYLE_PLAIN, " is the root of {} ({})",
              counted(group->failures.count, "failure"), grade_names[group->grade]);

    for (size_t index = 0; index < group->failures.count; index++) {
        const struct graph_visit *visit =
            &answer->groups.failures.items[group->failures.first + index];
        const struct graph_call *call = &graph->calls.items[visit->call];

        page_pad(page, 0, 4);
        add_name(page, graph, call);
        if (visit->edge && visit->edge->from != group->root)
            page_say(page, STYLE_PLAIN, ", through #{}", visit->edge->from_number);
        page_line(page, STYLE_RED, "  {}",
                  *call->failure ? call->failure : outcome_names[call->outcome]);
    }
}

static void add_overview(struct page *page, const struct answer *answer)
{
    const struct failure_groups *groups = &answer->groups;

    add_heading(page, "CHAINS");
    add_trees(page, answer);

    if (groups->count || groups->unexplained)
        add_heading(page, "FAILURES BY ROOT CAUSE");
    for (size_t index = 0; index < groups->count; index++)
        add_group(page, answer, &groups->items[index]);

    if (groups->unexplained)
        page_prose(page, STYLE_PLAIN, "{} with no known cause",
                   counted(groups->unexplained, "failure"));
}

static void add_counts(struct page *page, const char *label, struct outcome_counts counts)
{
    page_add(page, STYLE_PLAIN, bytes_of(label));
    page_pad(page, 36, 2);

    if (counts.succeeded)
        page_say(page, STYLE_GREEN, "{} succeeded ({}#{})  ", counts.succeeded,
                 counts.succeeded > 1 ? "first " : "", counts.example_success);
    if (counts.failed)
        page_say(page, STYLE_RED, "{} failed ({}#{})", counts.failed,
                 counts.failed > 1 ? "first " : "", counts.example_failure);
    if (!counts.succeeded && !counts.failed)
        page_add(page, STYLE_DIM, BYTES("none"));
    page_end_line(page);
}

static void add_root_causes(struct page *page, const struct answer *answer)
{
    add_heading(page, "UPSTREAM");
    add_trees(page, answer);

    add_heading(page, "ROOT CAUSES");
    for (size_t index = 1; index < answer->visits.count; index++) {
        const struct graph_visit *visit = &answer->visits.items[index];

        if (!graph_main_cause(answer->graph, visit->call)) {
            add_name(page, answer->graph, &answer->graph->calls.items[visit->call]);
            page_say(page, STYLE_PLAIN, " ({})", grade_names[visit->grade]);
            add_place(page, answer->graph->calls.items[visit->call].at);
        }
    }
    if (answer->visits.count == 1) {
        page_add(page, STYLE_PLAIN, BYTES("No edge leads to this call."));
        page_end_line(page);
    }

    add_heading(page, "OTHER CALLS");
    add_counts(page, "The same tool and arguments", answer->diagnosis.same_call);
    add_counts(page, "Given the same value", answer->diagnosis.same_value);
    add_counts(page, "The same tool with other input", answer->diagnosis.same_tool);
    page_end_line(page);
    page_prose(page, STYLE_BOLD, "{}", answer->diagnosis.blame.sentence);
}

static void add_slice(struct page *page, const struct answer *answer)
{
    const struct graph *graph = answer->graph;
    size_t suspect = 0;

    for (size_t index = 1; index < answer->visits.count; index++)
        suspect += !graph_call_failed(&graph->calls.items[answer->visits.items[index].call]);

    add_heading(page, "BLAST RADIUS");
    add_trees(page, answer);
    page_end_line(page);

    if (answer->visits.count == 1)
        page_prose(page, STYLE_BOLD, "No edge leads on from this call.");
    else
        page_prose(page, STYLE_BOLD,
                   "It reaches {} ({}): {} failed, and {} {} suspect if it was wrong.",
                   counted(answer->visits.count - 1, "call"),
                   grade_names[visits_grade(&answer->visits)], answer->visits.count - 1 - suspect,
                   counted(suspect, "result"), suspect == 1 ? "is" : "are");
}

static void add_critical_path(struct page *page, const struct answer *answer)
{
    const struct visits *path = &answer->visits;

    add_heading(page, "CRITICAL PATH");
    if (!path->count || answer->run_seconds <= 0) {
        page_prose(page, STYLE_PLAIN, "Withheld: the recording has no durations.");
        return;
    }

    for (size_t index = 0; index < path->count; index++) {
        const struct graph_call *call = &answer->graph->calls.items[path->items[index].call];

        buffer_printf(&page->draft, "%3.0f%%  ",
                      100 * fmax(call->duration, 0) / answer->run_seconds);
        page_add_draft(page, STYLE_PLAIN);
        add_call(page, answer->graph, call);
        if (path->items[index].edge) {
            page_pad(page, 0, 10);
            add_edge(page, path->items[index].edge);
        }
    }

    page_end_line(page);
    say(&page->draft, "{}{} of the run's {}",
        path->count > 1 ? "These calls took " : "This call took ", lasting(answer->path_seconds),
        lasting(answer->run_seconds));
    buffer_printf(&page->draft, ", or %.0f%% (%s).",
                  100 * answer->path_seconds / answer->run_seconds,
                  grade_names[visits_grade(path)]);
    page_wrap_draft(page, STYLE_BOLD);
}

void answer_as_text(struct page *page, const struct answer *answer)
{
    static void (*const sections[])(struct page *, const struct answer *) = {
        [QUESTION_OVERVIEW] = add_overview,
        [QUESTION_ROOT_CAUSES] = add_root_causes,
        [QUESTION_SLICE] = add_slice,
        [QUESTION_CRITICAL_PATH] = add_critical_path,
    };

    page_add(page, STYLE_BOLD, bytes_of(answer->graph->run));
    page_end_line(page);
    graph_describe(&page->draft, answer->graph);
    page_wrap_draft(page, STYLE_PLAIN);

    if (!answer->withheld)
        sections[answer->question](page, answer);
}
