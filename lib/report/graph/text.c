#include <math.h>

#include "base/path.h"
#include "judge/graph/summary.h"
#include "report/graph/answer.h"
#include "step/brief.h"

enum {
    OUTCOME_COLUMN = 68,
    EFFECTS_SHOWN = 5,
    OTHER_CAUSES_SHOWN = 8,
};

static void add_heading(struct page *page, const char *heading)
{
    page_end_line(page);
    page_add(page, STYLE_BOLD, bytes_of(heading));
    page_end_line(page);
}

static void add_name(struct page *page, const struct graph *graph, const struct graph_call *call)
{
    page_printf(page, STYLE_CYAN, "#%lld ", (long long)call->number);
    if (graph->server_count > 1)
        page_printf(page, STYLE_PLAIN, "%s: ", call->server);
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
    page_printf(page, STYLE_PLAIN, " %s", call->input);
    page_pad(page, OUTCOME_COLUMN, 2);
    page_add(page, page_outcome_style(call->outcome), bytes_of(outcome_names[call->outcome]));

    if (!isnan(call->duration)) {
        buffer_add_string(&page->draft, " in ");
        brief_seconds(&page->draft, call->duration);
        page_add_draft(page, STYLE_PLAIN);
    }
    add_place(page, call->at);
}

static void begin_note(struct page *page, const struct page_branches *branches, bool has_children)
{
    page_rails(page, branches);
    page_add(page, STYLE_DIM, has_children ? BYTES("│   ") : BYTES("    "));
}

static void add_edge(struct page *page, const struct graph_edge *edge)
{
    page_printf(page, STYLE_DIM, "#%lld → #%lld %s: %s", (long long)edge->from_number,
                (long long)edge->to_number, grade_names[edge->grade], edge->evidence);
    page_end_line(page);
}

static void add_other_causes(struct page *page, const struct graph *graph,
                             const struct graph_call *call)
{
    page_add(page, STYLE_DIM, BYTES("also fed by"));
    for (size_t index = 1; index < call->causes.count && index <= OTHER_CAUSES_SHOWN; index++) {
        const struct graph_edge *edge = &graph->edges.items[call->causes.first + index];

        page_printf(page, STYLE_DIM, "%s #%lld (%s)", index > 1 ? "," : "",
                    (long long)edge->from_number, grade_names[edge->grade]);
    }

    if (call->causes.count > OTHER_CAUSES_SHOWN + 1)
        page_printf(page, STYLE_DIM, " and %u more", call->causes.count - OTHER_CAUSES_SHOWN - 1);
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
        page_printf(page, review ? STYLE_RED : STYLE_PLAIN, "%s %s%s%s",
                    effect->op == OP_UNKNOWN ? "?" : operation_names[effect->op], effect->target,
                    effect->ok ? "" : " (failed)", review ? " (review)" : "");
        add_place(page, effect->at);
    }

    if (count > EFFECTS_SHOWN) {
        begin_note(page, branches, has_children);
        buffer_add_string(&page->draft, "and ");
        brief_count(&page->draft, count - EFFECTS_SHOWN, "more effect");
        page_add_draft(page, STYLE_DIM);
        page_end_line(page);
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
    buffer_add_string(&page->draft, " is the root of ");
    brief_count(&page->draft, group->failures.count, "failure");
    buffer_printf(&page->draft, " (%s)", grade_names[group->grade]);
    page_add_draft(page, STYLE_PLAIN);
    page_end_line(page);

    for (size_t index = 0; index < group->failures.count; index++) {
        const struct graph_visit *visit =
            &answer->groups.failures.items[group->failures.first + index];
        const struct graph_call *call = &graph->calls.items[visit->call];

        page_pad(page, 0, 4);
        add_name(page, graph, call);
        if (visit->edge && visit->edge->from != group->root)
            page_printf(page, STYLE_PLAIN, ", through #%lld", (long long)visit->edge->from_number);
        page_printf(page, STYLE_RED, "  %s",
                    *call->failure ? call->failure : outcome_names[call->outcome]);
        page_end_line(page);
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

    if (groups->unexplained) {
        brief_count(&page->draft, groups->unexplained, "failure");
        buffer_add_string(&page->draft, " with no known cause");
        page_wrap_draft(page, STYLE_PLAIN);
    }
}

static void add_counts(struct page *page, const char *label, struct outcome_counts counts)
{
    page_add(page, STYLE_PLAIN, bytes_of(label));
    page_pad(page, 36, 2);

    if (counts.succeeded)
        page_printf(page, STYLE_GREEN, "%zu succeeded (%s#%lld)  ", counts.succeeded,
                    counts.succeeded > 1 ? "first " : "", (long long)counts.example_success);
    if (counts.failed)
        page_printf(page, STYLE_RED, "%zu failed (%s#%lld)", counts.failed,
                    counts.failed > 1 ? "first " : "", (long long)counts.example_failure);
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
            page_printf(page, STYLE_PLAIN, " (%s)", grade_names[visit->grade]);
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
    buffer_add_string(&page->draft, answer->diagnosis.sentence);
    page_wrap_draft(page, STYLE_BOLD);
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

    if (answer->visits.count == 1) {
        buffer_add_string(&page->draft, "No edge leads on from this call.");
    } else {
        buffer_add_string(&page->draft, "It reaches ");
        brief_count(&page->draft, answer->visits.count - 1, "call");
        buffer_printf(&page->draft, " (%s): %zu failed, and ",
                      grade_names[visits_grade(&answer->visits)],
                      answer->visits.count - 1 - suspect);
        brief_count(&page->draft, suspect, "result");
        buffer_printf(&page->draft, " %s suspect if it was wrong.", suspect == 1 ? "is" : "are");
    }
    page_wrap_draft(page, STYLE_BOLD);
}

static void add_critical_path(struct page *page, const struct answer *answer)
{
    const struct visits *path = &answer->visits;

    add_heading(page, "CRITICAL PATH");
    if (!path->count || answer->run_seconds <= 0) {
        buffer_add_string(&page->draft, "Withheld: the recording has no durations.");
        page_wrap_draft(page, STYLE_PLAIN);
        return;
    }

    for (size_t index = 0; index < path->count; index++) {
        const struct graph_call *call = &answer->graph->calls.items[path->items[index].call];

        page_printf(page, STYLE_PLAIN, "%3.0f%%  ",
                    100 * fmax(call->duration, 0) / answer->run_seconds);
        add_call(page, answer->graph, call);
        if (path->items[index].edge) {
            page_pad(page, 0, 10);
            add_edge(page, path->items[index].edge);
        }
    }

    page_end_line(page);
    buffer_add_string(&page->draft, path->count > 1 ? "These calls took " : "This call took ");
    brief_seconds(&page->draft, answer->path_seconds);
    buffer_add_string(&page->draft, " of the run's ");
    brief_seconds(&page->draft, answer->run_seconds);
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
