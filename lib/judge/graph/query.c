#include "judge/graph/query.h"

#include <math.h>

#include "base/memory.h"

static enum grade weaker(enum grade left, enum grade right)
{
    return left < right ? left : right;
}

enum grade visits_grade(const struct visits *visits)
{
    enum grade grade = GRADE_OBSERVED;

    for (size_t index = 0; index < visits->count; index++)
        grade = weaker(grade, visits->items[index].grade);

    return grade;
}

enum grade graph_grade(const struct graph *graph)
{
    enum grade grade = GRADE_OBSERVED;

    for (size_t index = 0; index < graph->edges.count; index++)
        grade = weaker(grade, graph->edges.items[index].grade);

    return grade;
}

/* The edges that lead on from a call, in the direction of a walk. */
static size_t onward_count(const struct graph *graph, size_t call, bool upstream)
{
    return (upstream ? graph->calls.items[call].causes : graph->calls.items[call].dependents).count;
}

static const struct graph_edge *onward(const struct graph *graph, size_t call, bool upstream,
                                       size_t index)
{
    return upstream ? &graph->edges.items[graph->calls.items[call].causes.first + index]
                    : graph_dependent(graph, call, index);
}

static const struct graph_edge **new_branches(const struct graph *graph)
{
    return memory_new((graph->calls.count + 1) * sizeof(struct graph_edge *));
}

/* Lists the tree in which `branches` gives the edge by which each call is reached. */
static void list_tree(struct visits *visits, const struct graph *graph, size_t root,
                      const struct graph_edge **branches, bool upstream)
{
    struct visits stack = {0};

    LIST_ADD(&stack,
             (struct graph_visit){.call = (uint32_t)root, .grade = GRADE_OBSERVED, .last = true});

    while (stack.count) {
        struct graph_visit visit = stack.items[--stack.count];
        size_t height = stack.count;

        LIST_ADD(visits, visit);
        for (size_t index = onward_count(graph, visit.call, upstream); index--;) {
            const struct graph_edge *edge = onward(graph, visit.call, upstream, index);
            uint32_t next = upstream ? edge->from : edge->to;

            if (branches[next] == edge)
                LIST_ADD(&stack, (struct graph_visit){edge, next, visit.depth + 1,
                                                      weaker(visit.grade, edge->grade),
                                                      stack.count == height});
        }
    }

    free(stack.items);
}

struct visits graph_chains(const struct graph *graph)
{
    const struct graph_edge **branches = new_branches(graph);
    struct visits visits = {0};

    for (size_t call = 0; call < graph->calls.count; call++)
        branches[call] = graph_main_cause(graph, call);

    for (size_t call = 0; call < graph->calls.count; call++) {
        if (!branches[call] && graph->calls.items[call].dependents.count)
            list_tree(&visits, graph, call, branches, false);
    }

    free(branches);
    return visits;
}

static struct visits reach(const struct graph *graph, size_t start, bool upstream)
{
    size_t count = graph->calls.count;
    const struct graph_edge **branches = new_branches(graph);
    enum grade *grades = memory_new((count + 1) * sizeof *grades);
    struct visits visits = {0};

    grades[start] = GRADE_OBSERVED;

    for (size_t place = 0; place < count; place++) {
        size_t call = graph->order[upstream ? count - 1 - place : place];

        if (call != start && !branches[call])
            continue;

        for (size_t index = 0; index < onward_count(graph, call, upstream); index++) {
            const struct graph_edge *edge = onward(graph, call, upstream, index);
            size_t next = upstream ? edge->from : edge->to;
            enum grade grade = weaker(grades[call], edge->grade);

            /* A direct edge is not given up for a detour that is no stronger. */
            if (!branches[next] || grade > grades[next]) {
                branches[next] = edge;
                grades[next] = grade;
            }
        }
    }

    list_tree(&visits, graph, start, branches, upstream);
    free(branches);
    free(grades);
    return visits;
}

struct visits graph_downstream(const struct graph *graph, size_t call)
{
    return reach(graph, call, false);
}

struct visits graph_upstream(const struct graph *graph, size_t call)
{
    return reach(graph, call, true);
}

/* The best chain that ends in a call. */
struct leg {
    int64_t busy;  /* microseconds in which one of its calls was in flight */
    int64_t total; /* the sum of its durations: this decides among calls nested in a parent */
    double end;
    const struct graph_edge *edge;
};

static int64_t microseconds(double seconds)
{
    return seconds > 0 ? llround(fmin(seconds, 1e6) * 1e6) : 0;
}

static bool is_longer(struct leg left, struct leg right)
{
    return left.busy != right.busy ? left.busy > right.busy : left.total > right.total;
}

static struct leg extended(struct leg leg, const struct graph_call *call,
                           const struct graph_edge *edge)
{
    double end = call->start + call->duration;
    bool overlaps = leg.end > call->start;

    return (struct leg){leg.busy + microseconds(overlaps ? end - leg.end : call->duration),
                        leg.total + microseconds(call->duration), fmax(leg.end, end), edge};
}

/* Lists the chain that ends in `last`, from its start. */
static struct visits list_chain(const struct leg *legs, size_t last)
{
    size_t count = 1;

    for (size_t call = last; legs[call].edge; call = legs[call].edge->from)
        count++;

    struct visits visits = {memory_new(count * sizeof *visits.items), count, count};

    for (size_t call = last; count--;) {
        const struct graph_edge *edge = legs[call].edge;

        visits.items[count] = (struct graph_visit){edge, (uint32_t)call, (uint32_t)count,
                                                   edge ? edge->grade : GRADE_OBSERVED, true};
        call = edge ? edge->from : call;
    }
    for (size_t index = 1; index < visits.count; index++)
        visits.items[index].grade =
            weaker(visits.items[index].grade, visits.items[index - 1].grade);
    return visits;
}

struct visits graph_critical_path(const struct graph *graph, double *seconds)
{
    struct leg *legs = memory_new((graph->calls.count + 1) * sizeof *legs);
    struct leg best = {0};
    size_t last = GRAPH_NONE;

    for (size_t place = 0; place < graph->calls.count; place++) {
        size_t call = graph->order[place];
        const struct graph_call *details = &graph->calls.items[call];

        legs[call] = extended((struct leg){.end = NAN}, details, NULL);
        for (size_t index = 0; index < details->causes.count; index++) {
            const struct graph_edge *edge = onward(graph, call, true, index);
            struct leg leg = extended(legs[edge->from], details, edge);

            if (!legs[call].edge || is_longer(leg, legs[call]))
                legs[call] = leg;
        }

        if (is_longer(legs[call], best)) {
            best = legs[call];
            last = call;
        }
    }

    struct visits visits = last == GRAPH_NONE ? (struct visits){0} : list_chain(legs, last);

    *seconds = (double)best.busy / 1e6;
    free(legs);
    return visits;
}

double graph_length(const struct graph *graph)
{
    double first = NAN;
    double last = NAN;
    double total = 0;

    for (size_t index = 0; index < graph->calls.count; index++) {
        const struct graph_call *call = &graph->calls.items[index];

        first = fmin(first, call->start);
        last = fmax(last, call->start + fmax(call->duration, 0));
        total += fmax(call->duration, 0);
    }

    return last > first ? last - first : total;
}

/* Failed calls */

/* Adds a chain's failures as a group. `chain` starts at its root. */
static void add_group(struct failure_groups *groups, const struct graph *graph,
                      const struct graph_visit *chain, size_t count)
{
    struct failure_group group = {
        chain->call, {(uint32_t)groups->failures.count, 0}, GRADE_OBSERVED};

    for (size_t index = 0; index < count; index++) {
        if (!graph_call_failed(&graph->calls.items[chain[index].call]))
            continue;

        LIST_ADD(&groups->failures, chain[index]);
        group.failures.count++;
        group.grade = weaker(group.grade, chain[index].grade);
    }

    if (group.failures.count > (size_t)graph_call_failed(&graph->calls.items[group.root]))
        LIST_ADD(groups, group);
    else
        groups->failures.count = group.failures.first;
}

struct failure_groups graph_failure_groups(const struct graph *graph, const struct visits *chains)
{
    struct failure_groups groups = {0};

    for (size_t start = 0, end = 1; start < chains->count; start = end++) {
        while (end < chains->count && chains->items[end].depth)
            end++;
        add_group(&groups, graph, &chains->items[start], end - start);
    }

    for (size_t index = 0; index < graph->calls.count; index++)
        groups.unexplained += graph_call_failed(&graph->calls.items[index]);
    groups.unexplained -= groups.failures.count;

    return groups;
}

void failure_groups_free(struct failure_groups *groups)
{
    free(groups->items);
    free(groups->failures.items);
}

static void count_in(struct outcome_counts *counts, const struct graph_call *call)
{
    if (call->outcome == OUTCOME_OK && !counts->succeeded++)
        counts->example_success = call->number;
    if (graph_call_failed(call) && !counts->failed++)
        counts->example_failure = call->number;
}

/* A value by its number, or a file by its writer and the evidence, which is a shared string. */
struct passed_value {
    int64_t from;
    int64_t value;
    const char *file;
};

static struct passed_value passed_by(const struct graph_edge *edge)
{
    return (struct passed_value){edge->from_number, edge->value,
                                 edge->value ? NULL : edge->evidence};
}

/* Whether `call` was given any of those values. Those that it succeeded on get a value. */
static bool shares_value(const struct graph *graph, const struct graph_call *call,
                         struct table *given)
{
    bool shares = false;

    for (size_t index = 0; index < call->causes.count; index++) {
        struct passed_value passed = passed_by(&graph->edges.items[call->causes.first + index]);
        struct table_entry *entry = table_find(given, TABLE_KEY(passed));

        shares = shares || entry;
        if (entry && call->outcome == OUTCOME_OK)
            entry->value = entry;
    }

    return shares;
}

static struct blame blame_of(const struct diagnosis *found, const struct graph_call *call,
                             const struct table *given)
{
    bool has_untried = false;

    TABLE_EACH (entry, given)
        has_untried = has_untried || !entry->value;

    if (!graph_call_failed(call))
        return (struct blame){"none", "This call did not fail."};
    if (found->same_call.succeeded)
        return (struct blame){"state", "The same call succeeded at another time, which points to "
                                       "state or timing and not to its input."};
    if (given->count && !has_untried)
        return (struct blame){"processing", "Other calls succeeded on what it was given, which "
                                            "points to bad processing rather than bad data."};
    if (has_untried && (found->same_value.failed || found->same_tool.succeeded))
        return (struct blame){"data",
                              "Another tool failed on the same value, or this one succeeded on "
                              "others, which points to bad data rather than bad processing."};
    if (has_untried && found->same_value.succeeded)
        return (struct blame){"unknown",
                              "Other calls succeeded on part of what it was given. The rest was "
                              "not tried elsewhere, so it could be data or processing."};

    return (struct blame){"unknown",
                          "No other call tells bad data from bad processing. To find out, give the "
                          "same value to another tool, or other input to this one."};
}

struct diagnosis graph_diagnose(const struct graph *graph, size_t call)
{
    const struct graph_call *subject = &graph->calls.items[call];
    struct diagnosis found = {0};
    struct table given = {0};

    for (size_t index = 0; index < subject->causes.count; index++) {
        const struct graph_edge *edge = &graph->edges.items[subject->causes.first + index];
        struct passed_value passed = passed_by(edge);

        if (edge->grade != GRADE_DECLARED)
            table_put(&given, TABLE_KEY(passed));
    }

    for (size_t index = 0; index < graph->calls.count; index++) {
        const struct graph_call *other = &graph->calls.items[index];
        bool same_tool = other->server == subject->server && other->label == subject->label;

        if (index == call)
            continue;

        /* Another failure of this tool on this value could be the fault of either. */
        bool same_value = shares_value(graph, other, &given);

        if (same_tool && subject->input_hash && other->input_hash == subject->input_hash)
            count_in(&found.same_call, other);
        else if (same_value && (!same_tool || other->outcome == OUTCOME_OK))
            count_in(&found.same_value, other);
        else if (same_tool && !same_value)
            count_in(&found.same_tool, other);
    }

    found.blame = blame_of(&found, subject, &given);
    table_free(&given, NULL);
    return found;
}
