/* What led to what, in the first run. model.c feeds the graph. */
#include "base/memory.h"
#include "base/path.h"
#include "report/graph/answer.h"
#include "report/sections.h"

enum {
    NODE_LIMIT = 80,
    LIST_LIMIT = 10,
};

static void describe_failures(json_t *sentences, const struct graph *graph,
                              const struct visits *chains)
{
    struct failure_groups groups = graph_failure_groups(graph, chains);

    for (size_t index = 0; index < groups.count && index < LIST_LIMIT; index++) {
        const struct failure_group *group = &groups.items[index];
        const struct graph_call *root = &graph->calls.items[group->root];

        say_among(sentences, "#{} {} ({}) is the root of {} ({}).", root->number, root->label,
                  path_name(bytes_of(root->at)), counted(group->failures.count, "failure"),
                  grade_names[group->grade]);
    }
    if (groups.count > LIST_LIMIT)
        say_among(sentences, "mcpsift graph lists all {} groups of failures.", groups.count);
    failure_groups_free(&groups);
}

static void describe_path(struct buffer *text, const struct graph *graph, const struct visits *path)
{
    buffer_add_string(text, "The critical path is ");
    for (size_t index = 0; index < path->count && index < LIST_LIMIT; index++)
        say(text, "{}{}", index ? " → " : "", graph->calls.items[path->items[index].call].label);

    if (path->count > LIST_LIMIT)
        say(text, " and {} more", path->count - LIST_LIMIT);
    say(text, " ({}).", grade_names[visits_grade(path)]);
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

    for (size_t index = 0; index < chains->count && index < NODE_LIMIT; index++) {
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

json_t *builder_summarise_graph(struct graph *graph)
{
    struct buffer text = {0};
    json_t *sentences = json_array();

    graph_finish(graph);
    graph_describe(&text, graph);
    wording_append(sentences, &text);

    json_t *summary = json_pack("{sIsIsIso}", "calls", (json_int_t)graph->calls.count, "linked",
                                (json_int_t)graph->linked_calls, "edges",
                                (json_int_t)graph->edges.count, "sentences", sentences);

    if (graph->edges.count) {
        double seconds = 0;
        struct visits chains = graph_chains(graph);
        struct visits path = graph_critical_path(graph, &seconds);

        describe_failures(sentences, graph, &chains);
        if (path.count > 1) {
            describe_path(&text, graph, &path);
            wording_append(sentences, &text);
        }

        json_object_set_new(summary, "grade", json_string(grade_names[graph_grade(graph)]));
        add_drawing(summary, graph, &chains, &path);
        free(chains.items);
        free(path.items);
    }

    buffer_free(&text);
    return summary;
}

/* With one call there is nothing that could have caused it. */
static void write_causes(struct layout *layout)
{
    const json_t *graph = json_object_get(layout->report, "graph");
    const json_t *sentences = json_object_get(graph, "sentences");

    if (report_count(graph, "calls") < 2)
        return;

    /* Most tasks have no edge, and one line says that. */
    if (json_array_size(sentences) == 1 && !report_count(graph, "edges"))
        layout_item(layout, NULL,
                    BYTES("No call was seen to feed another, so no chain, root cause or critical "
                          "path is given."));
    else
        layout_lines(layout, &(struct element){.kind = ELEMENT_ITEM}, sentences);
}

const struct section causes_section = {"causes", "Causes", NULL, write_causes, true};
