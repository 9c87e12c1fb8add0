#include "judge/graph/summary.h"

#include "base/memory.h"
#include "base/path.h"
#include "judge/graph/query.h"
#include "step/brief.h"

enum grade graph_grade(const struct graph *graph)
{
    enum grade grade = GRADE_OBSERVED;

    for (size_t index = 0; index < graph->edges.count; index++) {
        if (graph->edges.items[index].grade < grade)
            grade = graph->edges.items[index].grade;
    }

    return grade;
}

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
            buffer_printf(out, "%s%zu %s", separator, counts[grade], grade_names[grade]);
            separator = ", ";
        }
    }

    buffer_printf(out, ") link%s %zu of %zu calls", graph->edges.count == 1 ? "s" : "",
                  graph->linked_calls, graph->calls.count);
    if (graph->server_count > 1)
        buffer_printf(out, " on %zu servers", graph->server_count);
    buffer_add_byte(out, '.');

    if (graph->weak_edges) {
        buffer_add_string(out, " --min-grade left out ");
        brief_count(out, graph->weak_edges, "edge");
        buffer_add_byte(out, '.');
    }
}

void graph_describe(struct buffer *out, const struct graph *graph)
{
    if (graph->edges.count)
        describe_edges(out, graph);
    else
        buffer_printf(out,
                      "Causal coverage is zero: %s. Chains, root causes and the critical path are "
                      "withheld, since order in time is no evidence.",
                      why_no_edges(graph));

    if (graph->partial)
        buffer_add_string(out, " Some values were past the window or a limit, so edges may be "
                               "missing or wrong.");
    if (graph->picked)
        buffer_add_string(out, " These are picked steps, so edges may be missing or wrong.");
}

static void add_sentence(json_t *sentences, struct buffer *text)
{
    json_array_append_new(sentences, tree_string(buffer_bytes(text)));
    buffer_clear(text);
}

static void describe_failures(json_t *sentences, struct buffer *text, const struct graph *graph,
                              const struct visits *chains)
{
    struct failure_groups groups = graph_failure_groups(graph, chains);

    for (size_t index = 0; index < groups.count && index < SUMMARY_LIST_LIMIT; index++) {
        const struct failure_group *group = &groups.items[index];
        const struct graph_call *root = &graph->calls.items[group->root];

        buffer_printf(text, "#%lld %s (%.*s) is the root of ", (long long)root->number, root->label,
                      BYTES_PRINTF(path_name(bytes_of(root->at))));
        brief_count(text, group->failures.count, "failure");
        buffer_printf(text, " (%s).", grade_names[group->grade]);
        add_sentence(sentences, text);
    }

    if (groups.count > SUMMARY_LIST_LIMIT) {
        buffer_printf(text, "mcpsift graph lists all %zu groups of failures.", groups.count);
        add_sentence(sentences, text);
    }
    failure_groups_free(&groups);
}

static void describe_path(struct buffer *text, const struct graph *graph, const struct visits *path)
{
    buffer_add_string(text, "The critical path is ");
    for (size_t index = 0; index < path->count && index < SUMMARY_LIST_LIMIT; index++)
        buffer_printf(text, "%s%s", index ? " → " : "",
                      graph->calls.items[path->items[index].call].label);

    if (path->count > SUMMARY_LIST_LIMIT)
        buffer_printf(text, " and %zu more", path->count - SUMMARY_LIST_LIMIT);
    buffer_printf(text, " (%s).", grade_names[visits_grade(path)]);
}

static json_t *node_of(const struct graph_call *call, size_t depth, bool critical)
{
    json_t *node = json_pack("{sIsIsb}", "call", (json_int_t)call->number, "depth",
                             (json_int_t)depth, "critical", critical);

    tree_set_text(node, "server", bytes_of(call->server));
    tree_set_text(node, "label", bytes_of(call->label));
    tree_set_text(node, "outcome", bytes_of(outcome_names[call->outcome]));
    tree_set_text(node, "at", bytes_of(call->at));
    return node;
}

static json_t *link_of(const struct graph_edge *edge)
{
    return json_pack("{sIsIssso}", "from", (json_int_t)edge->from_number, "to",
                     (json_int_t)edge->to_number, "grade", grade_names[edge->grade], "evidence",
                     tree_string(bytes_of(edge->evidence)));
}

static void add_drawing(json_t *summary, const struct graph *graph, const struct visits *chains,
                        const struct visits *path)
{
    bool *critical = memory_new(graph->calls.count);
    bool *drawn = memory_new(graph->calls.count);
    json_t *nodes = json_array();
    json_t *links = json_array();

    for (size_t index = 0; index < path->count; index++)
        critical[path->items[index].call] = true;

    for (size_t index = 0; index < chains->count && index < SUMMARY_NODE_LIMIT; index++) {
        const struct graph_visit *visit = &chains->items[index];

        drawn[visit->call] = true;
        json_array_append_new(
            nodes, node_of(&graph->calls.items[visit->call], visit->depth, critical[visit->call]));
    }

    for (size_t index = 0; index < graph->edges.count; index++) {
        if (drawn[graph->edges.items[index].from] && drawn[graph->edges.items[index].to])
            json_array_append_new(links, link_of(&graph->edges.items[index]));
    }

    json_object_set_new(summary, "left_out",
                        json_integer((json_int_t)(chains->count - json_array_size(nodes))));
    json_object_set_new(summary, "nodes", nodes);
    json_object_set_new(summary, "links", links);
    free(critical);
    free(drawn);
}

json_t *graph_summary(struct graph *graph)
{
    struct buffer text = {0};
    json_t *sentences = json_array();

    graph_finish(graph);
    graph_describe(&text, graph);
    add_sentence(sentences, &text);

    json_t *summary = json_pack("{sIsIsIso}", "calls", (json_int_t)graph->calls.count, "linked",
                                (json_int_t)graph->linked_calls, "edges",
                                (json_int_t)graph->edges.count, "sentences", sentences);

    if (graph->edges.count) {
        double seconds = 0;
        struct visits chains = graph_chains(graph);
        struct visits path = graph_critical_path(graph, &seconds);

        describe_failures(sentences, &text, graph, &chains);
        if (path.count > 1) {
            describe_path(&text, graph, &path);
            add_sentence(sentences, &text);
        }

        json_object_set_new(summary, "grade", json_string(grade_names[graph_grade(graph)]));
        add_drawing(summary, graph, &chains, &path);
        free(chains.items);
        free(path.items);
    }

    buffer_free(&text);
    return summary;
}
