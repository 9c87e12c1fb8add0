/* The questions of query.h that concern failed calls. */
#include "base/memory.h"
#include "judge/graph/query.h"

static const struct {
    const char *name;
    const char *sentence;
} blames[] = {
    [BLAME_UNKNOWN] = {"unknown",
                       "No other call tells bad data from bad processing. To find out, "
                       "give the same value to another tool, or other input to this one."},
    [BLAME_NOTHING] = {"none", "This call did not fail."},
    [BLAME_STATE] = {"state", "The same call succeeded at another time, which points to state or "
                              "timing and not to its input."},
    [BLAME_PROCESSING] = {"processing", "Other calls succeeded on what it was given, which points "
                                        "to bad processing rather than bad data."},
    [BLAME_UNTRIED] = {"unknown", "Other calls succeeded on part of what it was given. The rest "
                                  "was not tried elsewhere, so it could be data or processing."},
    [BLAME_DATA] = {"data", "Another tool failed on the same value, or this one succeeded on "
                            "others, which points to bad data rather than bad processing."},
};

/* Adds a chain's failures as a group. `chain` starts at its root. */
static void add_group(struct failure_groups *groups, const struct graph *graph,
                      const struct visit *chain, size_t count)
{
    struct failure_group group = {
        chain->call, {(uint32_t)groups->failures.count, 0}, GRADE_OBSERVED};

    for (size_t index = 0; index < count; index++) {
        if (!graph_call_failed(&graph->calls.items[chain[index].call]))
            continue;

        LIST_ADD(&groups->failures, chain[index]);
        group.failures.count++;
        if (chain[index].grade < group.grade)
            group.grade = chain[index].grade;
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

static void count_in(struct tally *tally, const struct graph_call *call)
{
    if (call->outcome == OUTCOME_OK && !tally->succeeded++)
        tally->example_success = call->number;
    if (graph_call_failed(call) && !tally->failed++)
        tally->example_failure = call->number;
}

/* A value by its number, or a file by its writer and the evidence, which is a shared string. */
struct delivery {
    int64_t from;
    int64_t value;
    const char *file;
};

static struct delivery delivery_of(const struct graph_edge *edge)
{
    return (struct delivery){edge->from_number, edge->value, edge->value ? NULL : edge->evidence};
}

/* Whether `call` was given any of the deliveries. Those that it succeeded on get a value. */
static bool share_deliveries(const struct graph *graph, const struct graph_call *call,
                             struct table *deliveries)
{
    bool shares = false;

    for (size_t index = 0; index < call->causes.count; index++) {
        struct delivery delivery = delivery_of(&graph->edges.items[call->causes.first + index]);
        struct table_entry *entry = table_find(deliveries, TABLE_KEY(delivery));

        shares = shares || entry;
        if (entry && call->outcome == OUTCOME_OK)
            entry->value = entry;
    }

    return shares;
}

static enum blame blame_of(const struct diagnosis *found, const struct graph_call *call,
                           const struct table *deliveries)
{
    bool has_untried = false;

    TABLE_EACH (entry, deliveries)
        has_untried = has_untried || !entry->value;

    if (!graph_call_failed(call))
        return BLAME_NOTHING;
    if (found->same_call.succeeded)
        return BLAME_STATE;
    if (!has_untried)
        return deliveries->count ? BLAME_PROCESSING : BLAME_UNKNOWN;
    if (found->same_value.failed || found->same_tool.succeeded)
        return BLAME_DATA;

    return found->same_value.succeeded ? BLAME_UNTRIED : BLAME_UNKNOWN;
}

struct diagnosis graph_diagnose(const struct graph *graph, size_t call)
{
    const struct graph_call *subject = &graph->calls.items[call];
    struct diagnosis found = {0};
    struct table deliveries = {0};

    for (size_t index = 0; index < subject->causes.count; index++) {
        const struct graph_edge *edge = &graph->edges.items[subject->causes.first + index];
        struct delivery delivery = delivery_of(edge);

        if (edge->grade != GRADE_DECLARED)
            table_put(&deliveries, TABLE_KEY(delivery));
    }

    for (size_t index = 0; index < graph->calls.count; index++) {
        const struct graph_call *other = &graph->calls.items[index];
        bool same_tool = other->server == subject->server && other->label == subject->label;

        if (index == call)
            continue;

        /* Another failure of this tool on this value could be the fault of either. */
        bool same_value = share_deliveries(graph, other, &deliveries);

        if (same_tool && subject->input_hash && other->input_hash == subject->input_hash)
            count_in(&found.same_call, other);
        else if (same_value && (!same_tool || other->outcome == OUTCOME_OK))
            count_in(&found.same_value, other);
        else if (same_tool && !same_value)
            count_in(&found.same_tool, other);
    }

    found.blame = blame_of(&found, subject, &deliveries);
    found.name = blames[found.blame].name;
    found.sentence = blames[found.blame].sentence;
    table_free(&deliveries, NULL);
    return found;
}
