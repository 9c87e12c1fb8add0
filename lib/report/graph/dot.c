#include <math.h>

#include "base/escape.h"
#include "report/graph/answer.h"
#include "step/brief.h"

enum {
    LABEL_SIZE = 60,
    EFFECTS_DRAWN = 6,
};

#define CALM "color=\"#5b6b7f\", fillcolor=\"#f2f5f9\""
#define ALARM "color=\"#b3261e\", fillcolor=\"#fdeceb\""

static const char *const edge_styles[] = {
    [GRADE_INFERRED] = "dashed",
    [GRADE_DECLARED] = "solid",
    [GRADE_OBSERVED] = "bold",
};

/* Inside a quoted label, where Graphviz also reads backslash escapes and entities. */
static void escape_dot(struct buffer *out, struct bytes text, size_t limit)
{
    struct buffer short_text = {0};
    struct buffer visible = {0};

    brief_text(&short_text, text, limit);
    escape_terminal(&visible, buffer_bytes(&short_text));

    for (size_t index = 0; index < visible.size; index++) {
        if (visible.data[index] == '"' || visible.data[index] == '\\')
            buffer_add_byte(out, '\\');
        buffer_add_byte(out, visible.data[index]);
        if (visible.data[index] == '&')
            buffer_add_string(out, "amp;");
    }

    buffer_free(&short_text);
    buffer_free(&visible);
}

static void add_call(struct page *page, const struct answer *answer, size_t place)
{
    const struct graph_call *call = &answer->graph->calls.items[place];
    struct buffer *out = &page->out;

    say(out, "  call{} [label=\"#{} ", call->number, call->number);
    if (answer->graph->server_count > 1) {
        escape_dot(out, bytes_of(call->server), LABEL_SIZE);
        buffer_add_string(out, ": ");
    }
    escape_dot(out, bytes_of(call->label), LABEL_SIZE);

    say(out, "\\n{}", call->outcome == OUTCOME_UNKNOWN ? "" : outcome_names[call->outcome]);
    if (!isnan(call->duration))
        say(out, " in {}", lasting(call->duration));
    if (*call->failure) {
        buffer_add_string(out, "\\n");
        escape_dot(out, bytes_of(call->failure), LABEL_SIZE);
    }

    say(out, "\", {}{}];", graph_call_failed(call) ? ALARM : CALM,
        place == answer->subject ? ", penwidth=2.5" : "");
    page_end_line(page);
}

/* A process hangs from its parent and an effect from its process, or else from the call. */
static void add_effect(struct page *page, const struct graph_effect *effect,
                       struct table *processes)
{
    int64_t owner = effect->is_process && !table_find(processes, TABLE_KEY(effect->pid))
                        ? effect->parent
                        : effect->pid;
    const struct graph_effect *process = table_get(processes, TABLE_KEY(owner));
    struct buffer *out = &page->out;

    say(out, "  deed{} [label=\"", effect->serial);
    if (!effect->is_process && effect->op != OP_UNKNOWN)
        say(out, "{} ", operation_names[effect->op]);
    escape_dot(out, bytes_of(effect->target), LABEL_SIZE);
    say(out, "{}\", shape={}, style=filled, fontsize=9, {}];\n", effect->ok ? "" : " (failed)",
        effect->is_process ? "ellipse" : "note", effect->verdict == VERDICT_REVIEW ? ALARM : CALM);

    if (process)
        say(out, "  deed{} -> deed{} [style=bold];", process->serial, effect->serial);
    else
        say(out, "  call{} -> deed{} [style=dotted, arrowhead=none];", effect->call,
            effect->serial);
    page_end_line(page);

    if (effect->is_process)
        table_put(processes, TABLE_KEY(effect->pid))->value = (void *)effect;
}

static void add_effects(struct page *page, const struct graph *graph, const struct graph_call *call)
{
    struct table processes = {0};
    size_t effects = 0;

    for (size_t index = 0; index < call->effects.count; index++) {
        const struct graph_effect *effect = &graph->effects.items[call->effects.first + index];

        if (effect->is_process || effect->verdict == VERDICT_REVIEW ||
            (effect->op != OP_EXEC && effects++ < EFFECTS_DRAWN))
            add_effect(page, effect, &processes);
    }

    if (effects > EFFECTS_DRAWN) {
        long long number = call->number;

        say(&page->out,
            "  more{} [label=\"and {} more\", shape=plaintext, style=\"\"];\n  call{} -> more{} "
            "[style=dotted, arrowhead=none];",
            number, effects - EFFECTS_DRAWN, number, number);
        page_end_line(page);
    }
    table_free(&processes, NULL);
}

static void add_edge(struct page *page, const struct graph_edge *edge)
{
    say(&page->out, "  call{} -> call{} [style={}, label=\"{}\", tooltip=\"", edge->from_number,
        edge->to_number, edge_styles[edge->grade], grade_names[edge->grade]);
    escape_dot(&page->out, bytes_of(edge->evidence), EVIDENCE_SIZE);
    buffer_add_string(&page->out, "\"];");
    page_end_line(page);
}

/* The run's name and the graph's description, a sentence to a line. */
static void add_caption(struct page *page, const struct graph *graph)
{
    buffer_add_string(&page->out, "  label=\"");
    escape_dot(&page->out, bytes_of(graph->run), EVIDENCE_SIZE);

    graph_describe(&page->draft, graph);
    for (struct bytes rest = buffer_bytes(&page->draft); rest.size;) {
        struct bytes sentence = bytes_trim(bytes_cut(&rest, '.'));

        say(&page->out, "\\n{}.", sentence);
    }

    buffer_clear(&page->draft);
    buffer_add_string(&page->out, "\";\n");
}

void answer_as_dot(struct page *page, const struct answer *answer)
{
    const struct graph *graph = answer->graph;

    buffer_add_string(&page->out,
                      "digraph causes {\n"
                      "  rankdir=LR; labelloc=t; fontname=Helvetica; fontsize=11; pad=0.2;\n"
                      "  node [shape=box, style=\"rounded,filled\", fontname=Helvetica, "
                      "fontsize=11];\n"
                      "  edge [color=\"#5b6b7f\", fontcolor=\"#5b6b7f\", fontname=Helvetica, "
                      "fontsize=9];\n");
    add_caption(page, graph);

    for (size_t place = 0; place < graph->calls.count; place++) {
        const struct graph_call *call = &graph->calls.items[place];
        bool alone = !call->causes.count && !call->dependents.count && !call->effects.count &&
                     !graph_call_failed(call) && answer->question == QUESTION_OVERVIEW;

        if (answer->included[place] && !alone) {
            add_call(page, answer, place);
            add_effects(page, graph, call);
        }
    }

    for (size_t index = 0; index < graph->edges.count; index++) {
        if (answer_has_edge(answer, &graph->edges.items[index]))
            add_edge(page, &graph->edges.items[index]);
    }

    buffer_add_string(&page->out, "}");
    page_end_line(page);
}
