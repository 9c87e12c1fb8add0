#include "judge/graph/graph.h"

#include "base/memory.h"
#include "base/utf8.h"
#include "judge/compare/hosts.h"
#include "step/brief.h"
#include "step/step.h"

enum {
    INPUT_SIZE = 72,
    NAME_SIZE = 200,
};

/* A span that names a parent which has not been seen yet. */
struct orphan {
    int64_t call;
    struct bytes parent;
};

struct graph_intake {
    bool finished;
    struct arena arena;
    struct table texts; /* what repeats is kept once */
    struct table servers;
    struct table writers; /* a path -> the number of the last call that wrote it */
    struct table spans;   /* trace and span -> a call's number */
    struct buffer text;

    struct {
        struct orphan *items;
        size_t count;
        size_t capacity;
    } orphans;
};

struct graph *graph_new(enum grade floor)
{
    struct graph *graph = memory_new(sizeof *graph);

    graph->floor = floor;
    graph->run = "";
    graph->intake = memory_new(sizeof *graph->intake);
    return graph;
}

void graph_free(struct graph *graph)
{
    if (!graph)
        return;

    struct graph_intake *intake = graph->intake;

    arena_free(&intake->arena);
    table_free(&intake->texts, NULL);
    table_free(&intake->servers, NULL);
    table_free(&intake->writers, NULL);
    table_free(&intake->spans, NULL);
    buffer_free(&intake->text);
    free(intake->orphans.items);
    free(intake);

    free(graph->calls.items);
    free(graph->edges.items);
    free(graph->effects.items);
    free(graph->outgoing);
    free(graph->order);
    free(graph);
}

/* The graph's texts are C strings, so a NUL in one is spelt out rather than left to end it. */
static struct bytes without_nul(struct graph_intake *intake, struct bytes text)
{
    if (!text.size || !memchr(text.data, '\0', text.size))
        return text.size ? text : BYTES("");

    char *copy = arena_reserve(&intake->arena, 3 * text.size);
    size_t size = 0;

    for (size_t index = 0; index < text.size; index++) {
        struct bytes piece = text.data[index] ? (struct bytes){text.data + index, 1} : BYTES("␀");

        memcpy(copy + size, piece.data, piece.size);
        size += piece.size;
    }

    return (struct bytes){copy, size};
}

static const char *keep(struct graph_intake *intake, struct bytes text)
{
    return text.size ? arena_copy(&intake->arena, without_nul(intake, text)).data : "";
}

static const char *share(struct graph_intake *intake, struct bytes text)
{
    return table_put(&intake->texts, without_nul(intake, text))->key.data;
}

static void add_edge(struct graph *graph, struct graph_edge edge)
{
    if (edge.grade < graph->floor) {
        graph->weak_edges++;
        return;
    }

    edge.serial = (uint32_t)graph->edges.count;
    LIST_ADD(&graph->edges, edge);
}

static void take_causes(struct graph *graph, struct step *step, int64_t number)
{
    const struct wire *causes = step_scan(step, step_call(step)->causes);

    WIRE_EACH_ELEMENT (cause, causes) {
        struct graph_edge edge = {
            .to_number = number,
            .grade = grade_of(wire_text(wire_get(cause, "grade"), &step->arena)),
            .evidence = share(graph->intake, wire_text(wire_get(cause, "evidence"), &step->arena)),
        };

        wire_integer(wire_get(cause, "value"), &edge.value);
        if (wire_integer(wire_get(cause, "call"), &edge.from_number))
            add_edge(graph, edge);
    }
}

static struct bytes span_key(struct step *step, struct bytes span)
{
    return arena_printf(&step->arena, "%.*s %.*s", BYTES_PRINTF(step_call(step)->trace_id),
                        BYTES_PRINTF(span));
}

/* A tracer writes a span when it ends, so a parent usually follows its children. */
static void take_span(struct graph_intake *intake, struct step *step, int64_t number)
{
    const struct call *call = step_call(step);

    if (call->parent_span_id.data) {
        struct bytes parent = span_key(step, call->parent_span_id);

        if (!table_find(&intake->spans, parent))
            LIST_ADD(&intake->orphans, (struct orphan){number, arena_copy(&intake->arena, parent)});
    }

    if (call->span_id.data)
        table_put(&intake->spans, span_key(step, call->span_id))->value = (void *)(intptr_t)number;
}

static uint64_t input_hash(const struct call *call)
{
    struct bytes input = call->arguments_digest.size ? call->arguments_digest : call->params;

    return input.size ? table_hash(input) | 1 : 0;
}

static void take_call(struct graph *graph, struct step *step)
{
    struct graph_intake *intake = graph->intake;
    const struct call *recorded = step_call(step);

    if (recorded->head.call <= 0 || recorded->audit.data ||
        !(method_does_work(recorded->method) || recorded->causes.data))
        return;

    struct graph_call call = {
        .number = recorded->head.call,
        .server = share(intake, utf8_head(recorded->head.server, NAME_SIZE)),
        .label = share(intake, utf8_head(call_name(step_call(step)), NAME_SIZE)),
        .outcome = recorded->outcome,
        .input_hash = input_hash(recorded),
        .start = seconds_value(recorded->head.time),
        .duration = seconds_value(recorded->duration),
        .failure = "",
    };

    buffer_clear(&intake->text);
    brief_input(&intake->text, step, INPUT_SIZE);
    call.input = keep(intake, buffer_bytes(&intake->text));
    call.at = keep(intake, recorded->head.at);

    if (outcome_is_failure(call.outcome)) {
        buffer_clear(&intake->text);
        brief_failure(&intake->text, step);

        struct bytes line = arena_copy(&step->arena, buffer_bytes(&intake->text));

        buffer_clear(&intake->text);
        hosts_write(&intake->text, line, false);
        call.failure = keep(intake, buffer_bytes(&intake->text));
    }

    table_put(&intake->servers, bytes_of(call.server));
    graph->has_payloads |= recorded->result.data || recorded->error.data;
    LIST_ADD(&graph->calls, call);
    take_causes(graph, step, call.number);
    take_span(intake, step, call.number);
}

/* A cache that one call fills and the next reads is no cause, so a folded write starts no edge. */
static void follow_file(struct graph *graph, struct step *step)
{
    struct graph_intake *intake = graph->intake;
    const struct effect *effect = step_effect(step);
    enum operation op = effect->op;
    struct bytes path = effect->target;
    int64_t call = effect->head.call;
    bool is_folded = effect->fold.data != NULL;

    if ((is_folded && !intake->writers.count) || effect_failed(effect) || effect->bookkeeping ||
        effect->opened_only || bytes_starts(path, "/dev/"))
        return;

    bool writes = operation_has(op, OPERATION_PUTS_CONTENT);
    struct table_entry *writer = table_find(&intake->writers, path);

    if (writes && call > 0 && !is_folded) {
        table_put(&intake->writers, path)->value = (void *)(intptr_t)call;
    } else if (writer && (writes || op == OP_DELETE)) {
        table_remove(&intake->writers, writer);
    } else if (writer && call > 0 && operation_has(op, OPERATION_USES_CONTENT)) {
        struct bytes evidence = arena_printf(&step->arena, "wrote %.*s, which this call %s",
                                             BYTES_PRINTF(path), operation_meanings[op].did);

        add_edge(graph, (struct graph_edge){.from_number = (intptr_t)writer->value,
                                            .to_number = call,
                                            .grade = GRADE_OBSERVED,
                                            .evidence = share(intake, evidence)});
    }
}

static void take_effect(struct graph *graph, const struct step *step)
{
    struct graph_intake *intake = graph->intake;
    const struct effect *recorded = step_effect(step);
    const struct process *process = step_process(step);
    bool is_process = step->type == STEP_PROCESS;

    if (recorded->fold.data || step_head(step)->call <= 0 || process->status != PROCESS_RUNNING ||
        process->speaks)
        return;

    buffer_clear(&intake->text);
    hosts_write(&intake->text, is_process ? process->program : recorded->target, false);

    struct graph_effect effect = {
        .call = step_head(step)->call,
        .serial = (uint32_t)graph->effects.count,
        .pid = is_process ? process->pid : recorded->pid,
        .parent = process->parent,
        .is_process = is_process,
        .ok = !effect_failed(recorded),
        .op = recorded->op,
        .verdict = recorded->verdict,
        .target = share(intake, buffer_bytes(&intake->text)),
        .at = keep(intake, step_head(step)->at),
    };

    LIST_ADD(&graph->effects, effect);
}

bool graph_take(struct graph *graph, struct step *step)
{
    if (graph->calls.count + graph->edges.count + graph->effects.count > GRAPH_SIZE_LIMIT)
        return false;

    switch (step->type) {
    case STEP_RUN:
        graph->run = keep(graph->intake, step_head(step)->run);
        graph->picked = step_has(step, "picked");
        graph->has_payloads = step_boolean(step, "results_dropped", false);
        break;
    case STEP_CALL:
        take_call(graph, step);
        break;
    case STEP_PROCESS:
        take_effect(graph, step);
        break;
    case STEP_EFFECT:
        follow_file(graph, step);
        take_effect(graph, step);
        break;
    case STEP_END:
        graph->partial = step_boolean(step, "causes_partial", false);
        break;
    default:
        break;
    }

    return true;
}

/* Arranging */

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
    const struct graph_effect *first = left;
    const struct graph_effect *second = right;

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

static void extend(struct graph_range *range, uint32_t place)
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
        calls[call].causes = calls[call].dependents = (struct graph_range){0};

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
        struct graph_range *dependents = &calls[graph->edges.items[index].from].dependents;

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
            struct graph_range causes = graph->calls.items[call].causes;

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

/* Sorts and indexes the lists, and drops edges that repeat, lead nowhere or close a cycle. */
static void arrange(struct graph *graph)
{
    sort(graph->calls.items, graph->calls.count, sizeof *graph->calls.items, by_number);
    sort(graph->edges.items, graph->edges.count, sizeof *graph->edges.items, by_destination);
    sort(graph->effects.items, graph->effects.count, sizeof *graph->effects.items, by_call);

    graph->outgoing = new_places(graph->edges.count);
    graph->order = new_places(graph->calls.count);
    resolve_edges(graph);
    index_edges(graph);
    break_cycles(graph);

    for (uint32_t index = 0; index < graph->effects.count; index++) {
        size_t call = graph_find(graph, graph->effects.items[index].call);

        if (call != GRAPH_NONE)
            extend(&graph->calls.items[call].effects, index);
    }
}

void graph_finish(struct graph *graph)
{
    struct graph_intake *intake = graph->intake;

    if (intake->finished)
        return;

    for (size_t index = 0; index < intake->orphans.count; index++) {
        const struct orphan *orphan = &intake->orphans.items[index];
        void *parent = table_get(&intake->spans, orphan->parent);

        if (parent)
            add_edge(graph, (struct graph_edge){.from_number = (intptr_t)parent,
                                                .to_number = orphan->call,
                                                .grade = GRADE_DECLARED,
                                                .evidence = "its parent span is that call"});
    }

    intake->finished = true;
    graph->server_count = intake->servers.count;
    arrange(graph);
}
