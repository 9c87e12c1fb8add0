#include "judge/graph/arrange.h"

#include "base/memory.h"

#define COMPARE(left, right) (((left) > (right)) - ((left) < (right)))

static int by_number(const void *left, const void *right)
{
    const struct graph_call *first = left;
    const struct graph_call *second = right;

    return COMPARE(first->number, second->number);
}

static int by_destination(const void *left, const void *right)
{
    const struct graph_edge *first = left;
    const struct graph_edge *second = right;

    if (first->to_number != second->to_number)
        return COMPARE(first->to_number, second->to_number);
    if (first->grade != second->grade)
        return COMPARE(second->grade, first->grade);

    return COMPARE(first->serial, second->serial);
}

static int by_call(const void *left, const void *right)
{
    const struct graph_deed *first = left;
    const struct graph_deed *second = right;

    return first->call != second->call ? COMPARE(first->call, second->call)
                                       : COMPARE(first->serial, second->serial);
}

/* Most runs are in order already. */
static void sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    for (size_t index = 1; index < count; index++) {
        if (compare((char *)items + (index - 1) * size, (char *)items + index * size) > 0) {
            qsort(items, count, size, compare);
            return;
        }
    }
}

size_t graph_find(const struct graph *graph, int64_t number)
{
    const struct graph_call wanted = {.number = number};
    const struct graph_call *found =
        graph->calls.count
            ? bsearch(&wanted, graph->calls.items, graph->calls.count, sizeof wanted, by_number)
            : NULL;

    return found ? (size_t)(found - graph->calls.items) : GRAPH_NONE;
}

static uint32_t *new_places(size_t count)
{
    return memory_new((count + 1) * sizeof(uint32_t));
}

static void extend(struct range *range, uint32_t place)
{
    if (!range->count++)
        range->first = place;
}

/* Of several edges between two calls the first is the strongest, and it stays. */
static void resolve_edges(struct graph *graph)
{
    uint32_t *last_destination = new_places(graph->calls.count);
    uint32_t kept = 0;

    for (uint32_t index = 0; index < graph->edges.count; index++) {
        struct graph_edge edge = graph->edges.items[index];
        size_t from = graph_find(graph, edge.from_number);
        size_t to = graph_find(graph, edge.to_number);

        if (from == GRAPH_NONE || to == GRAPH_NONE || from == to ||
            last_destination[from] == to + 1)
            continue;

        edge.from = (uint32_t)from;
        edge.to = (uint32_t)to;
        last_destination[edge.from] = edge.to + 1;
        graph->edges.items[kept++] = edge;
    }

    graph->edges.count = kept;
    free(last_destination);
}

static void index_edges(struct graph *graph)
{
    struct graph_call *calls = graph->calls.items;
    uint32_t next = 0;

    for (uint32_t call = 0; call < graph->calls.count; call++)
        calls[call].causes = calls[call].dependents = (struct range){0};

    for (uint32_t index = 0; index < graph->edges.count; index++) {
        extend(&calls[graph->edges.items[index].to].causes, index);
        calls[graph->edges.items[index].from].dependents.count++;
    }

    graph->linked_calls = 0;
    for (uint32_t call = 0; call < graph->calls.count; call++) {
        graph->linked_calls += calls[call].causes.count || calls[call].dependents.count;
        calls[call].dependents.first = next;
        next += calls[call].dependents.count;
        calls[call].dependents.count = 0;
    }

    for (uint32_t index = 0; index < graph->edges.count; index++) {
        struct range *dependents = &calls[graph->edges.items[index].from].dependents;

        graph->outgoing[dependents->first + dependents->count++] = index;
    }
}

/*
 * Puts each call after its causes, by a depth-first walk upstream, and returns each call's place
 * in that order. Where edges form a cycle, one of them ends up pointing backwards.
 */
static uint32_t *order_calls(struct graph *graph)
{
    size_t count = graph->calls.count;
    uint32_t *rank = new_places(count);
    uint32_t *progress = new_places(count); /* 0 before the walk gets there; else 1 + causes done */
    uint32_t *stack = new_places(count);
    uint32_t placed = 0;

    for (uint32_t start = 0; start < count; start++) {
        uint32_t height = 0;

        if (!progress[start]++)
            stack[height++] = start;

        while (height) {
            uint32_t call = stack[height - 1];
            struct range causes = graph->calls.items[call].causes;

            if (progress[call] > causes.count) {
                rank[call] = placed;
                graph->order[placed++] = stack[--height];
                continue;
            }

            uint32_t cause = graph->edges.items[causes.first + progress[call]++ - 1].from;

            if (!progress[cause]) {
                progress[cause] = 1;
                stack[height++] = cause;
            }
        }
    }

    free(progress);
    free(stack);
    return rank;
}

static void break_cycles(struct graph *graph)
{
    uint32_t *rank = order_calls(graph);
    uint32_t kept = 0;

    for (uint32_t index = 0; index < graph->edges.count; index++) {
        if (rank[graph->edges.items[index].from] < rank[graph->edges.items[index].to])
            graph->edges.items[kept++] = graph->edges.items[index];
    }

    if (kept < graph->edges.count) {
        graph->edges.count = kept;
        index_edges(graph);
    }
    free(rank);
}

void graph_arrange(struct graph *graph)
{
    sort(graph->calls.items, graph->calls.count, sizeof *graph->calls.items, by_number);
    sort(graph->edges.items, graph->edges.count, sizeof *graph->edges.items, by_destination);
    sort(graph->deeds.items, graph->deeds.count, sizeof *graph->deeds.items, by_call);

    graph->outgoing = new_places(graph->edges.count);
    graph->order = new_places(graph->calls.count);
    resolve_edges(graph);
    index_edges(graph);
    break_cycles(graph);

    for (uint32_t index = 0; index < graph->deeds.count; index++) {
        size_t call = graph_find(graph, graph->deeds.items[index].call);

        if (call != GRAPH_NONE)
            extend(&graph->calls.items[call].deeds, index);
    }
}
