#include "judge/graph/graph.h"

#include <math.h>

#include "base/memory.h"
#include "base/utf8.h"
#include "judge/compare/hosts.h"
#include "judge/graph/arrange.h"
#include "step/brief.h"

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
    struct wire_scanner scanner;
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
    wire_scanner_free(&intake->scanner);
    buffer_free(&intake->text);
    free(intake->orphans.items);
    free(intake);

    free(graph->calls.items);
    free(graph->edges.items);
    free(graph->deeds.items);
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
    const struct wire *causes = step_wire(step, "causes", &graph->intake->scanner);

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

static struct bytes span_key(struct step *step, const char *field)
{
    return arena_printf(&step->arena, "%.*s %.*s", BYTES_PRINTF(step_text(step, "trace_id")),
                        BYTES_PRINTF(step_text(step, field)));
}

/* A tracer writes a span when it ends, so a parent usually follows its children. */
static void take_span(struct graph_intake *intake, struct step *step, int64_t number)
{
    if (step_has(step, "parent_span_id")) {
        struct bytes parent = span_key(step, "parent_span_id");

        if (!table_find(&intake->spans, parent))
            LIST_ADD(&intake->orphans, (struct orphan){number, arena_copy(&intake->arena, parent)});
    }

    if (step_has(step, "span_id"))
        table_put(&intake->spans, span_key(step, "span_id"))->value = (void *)(intptr_t)number;
}

static uint64_t input_hash(const struct step *step)
{
    struct bytes digest = step_json(step, "arguments_digest");
    struct bytes input = digest.size ? digest : step_json(step, "params");

    return input.size ? table_hash(input) | 1 : 0;
}

static void take_call(struct graph *graph, struct step *step)
{
    struct graph_intake *intake = graph->intake;
    struct graph_call call = {
        .number = step_integer(step, "call", 0),
        .server = share(intake, utf8_head(step_text(step, "server"), NAME_SIZE)),
        .label = share(intake, utf8_head(brief_label(step), NAME_SIZE)),
        .outcome = (enum outcome)vocabulary_find(outcome_names, step_text(step, "outcome")),
        .input_hash = input_hash(step),
        .start = step_real(step, "time", NAN),
        .duration = step_real(step, "duration", NAN),
        .failure = "",
    };

    if (call.number <= 0 || step_has(step, "audit") ||
        !(method_does_work(step_text(step, "method")) || step_has(step, "causes")))
        return;

    buffer_clear(&intake->text);
    brief_input(&intake->text, step, &intake->scanner, INPUT_SIZE);
    call.input = keep(intake, buffer_bytes(&intake->text));
    call.at = keep(intake, step_text(step, "at"));

    if (outcome_is_failure(call.outcome)) {
        buffer_clear(&intake->text);
        brief_failure(&intake->text, step);

        struct bytes line = arena_copy(&step->arena, buffer_bytes(&intake->text));

        buffer_clear(&intake->text);
        hosts_write(&intake->text, line, false);
        call.failure = keep(intake, buffer_bytes(&intake->text));
    }

    table_put(&intake->servers, bytes_of(call.server));
    graph->has_payloads |= step_has(step, "result") || step_has(step, "error");
    LIST_ADD(&graph->calls, call);
    take_causes(graph, step, call.number);
    take_span(intake, step, call.number);
}

static enum operation operation_of(struct step *effect)
{
    return (enum operation)vocabulary_find(operation_names, step_text(effect, "op"));
}

/* A cache that one call fills and the next reads is no cause, so a folded write starts no edge. */
static void follow_file(struct graph *graph, struct step *step)
{
    struct graph_intake *intake = graph->intake;
    bool is_folded = step_has(step, "fold");

    if ((is_folded && !intake->writers.count) || !step_boolean(step, "ok", true))
        return;

    enum operation op = operation_of(step);
    struct bytes path = step_text(step, "target");
    int64_t call = step_integer(step, "call", 0);

    if (op == OP_PROBE || step_boolean(step, "bookkeeping", false) ||
        step_boolean(step, "opened_only", false) || bytes_starts(path, "/dev/"))
        return;

    bool writes = op == OP_WRITE || op == OP_RENAME || op == OP_LINK;
    struct table_entry *writer = table_find(&intake->writers, path);

    if (writes && call > 0 && !is_folded) {
        table_put(&intake->writers, path)->value = (void *)(intptr_t)call;
    } else if (writer && (writes || op == OP_DELETE)) {
        table_remove(&intake->writers, writer);
    } else if (writer && call > 0 && (op == OP_READ || op == OP_EXEC)) {
        struct bytes evidence = arena_printf(&step->arena, "wrote %.*s, which this call %s",
                                             BYTES_PRINTF(path), op == OP_READ ? "read" : "ran");

        add_edge(graph, (struct graph_edge){.from_number = (intptr_t)writer->value,
                                            .to_number = call,
                                            .grade = GRADE_OBSERVED,
                                            .evidence = share(intake, evidence)});
    }
}

static void take_deed(struct graph *graph, struct step *step)
{
    if (step_has(step, "fold") || step_integer(step, "call", 0) <= 0 || step_has(step, "status") ||
        step_has(step, "speaks"))
        return;

    struct graph_intake *intake = graph->intake;
    struct graph_deed deed = {
        .call = step_integer(step, "call", 0),
        .serial = (uint32_t)graph->deeds.count,
        .pid = step_integer(step, "pid", 0),
        .parent = step_integer(step, "parent", 0),
        .is_process = step->type == STEP_PROCESS,
        .ok = step_boolean(step, "ok", true),
        .op = operation_of(step),
        .verdict = (enum verdict)vocabulary_find(verdict_names, step_text(step, "verdict")),
    };

    buffer_clear(&intake->text);
    hosts_write(&intake->text, step_text(step, deed.is_process ? "program" : "target"), false);

    deed.target = share(intake, buffer_bytes(&intake->text));
    deed.at = keep(intake, step_text(step, "at"));
    LIST_ADD(&graph->deeds, deed);
}

bool graph_take(struct graph *graph, struct step *step)
{
    if (graph->calls.count + graph->edges.count + graph->deeds.count > GRAPH_SIZE_LIMIT)
        return false;

    switch (step->type) {
    case STEP_RUN:
        graph->run = keep(graph->intake, step_text(step, "run"));
        graph->picked = step_has(step, "picked");
        graph->has_payloads = step_boolean(step, "results_dropped", false);
        break;
    case STEP_CALL:
        take_call(graph, step);
        break;
    case STEP_PROCESS:
        take_deed(graph, step);
        break;
    case STEP_EFFECT:
        follow_file(graph, step);
        take_deed(graph, step);
        break;
    case STEP_END:
        graph->partial = step_boolean(step, "causes_partial", false);
        break;
    default:
        break;
    }

    return true;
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
    graph_arrange(graph);
}
