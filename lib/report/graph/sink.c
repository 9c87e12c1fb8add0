#include "mcpsift/graph.h"

#include "base/memory.h"
#include "report/graph/answer.h"

const char *const graph_formats[] = {"text", "json", "dot", NULL};
const char *const *const graph_grades = grade_names;

static void (*const writers[])(struct page *page, const struct answer *answer) = {
    answer_as_text,
    answer_as_json,
    answer_as_dot,
};

struct graph_sink {
    struct sink sink;
    const struct graph_options *options;
    struct page page;
    struct graph *graph; /* of the current run, or NULL */
    size_t answered;
};

bool answer_has_edge(const struct answer *answer, const struct graph_edge *edge)
{
    return answer->included[edge->from] && answer->included[edge->to];
}

/* The first of a list of choices is the default. */
static unsigned choose(const char *const *choices, const char *choice)
{
    unsigned place = vocabulary_find(choices, bytes_of(choice));

    return choices[place] ? place : 0;
}

static enum question question_of(const struct graph_options *options)
{
    if (options->root_causes)
        return QUESTION_ROOT_CAUSES;
    if (options->slice)
        return QUESTION_SLICE;

    return options->critical_path ? QUESTION_CRITICAL_PATH : QUESTION_OVERVIEW;
}

static long subject_of(const struct graph_options *options)
{
    return options->root_causes ? options->root_causes : options->slice;
}

static void work_out(struct answer *answer)
{
    const struct graph *graph = answer->graph;

    switch (answer->question) {
    case QUESTION_OVERVIEW:
        answer->visits = graph_chains(graph);
        answer->groups = graph_failure_groups(graph, &answer->visits);
        break;
    case QUESTION_ROOT_CAUSES:
        answer->visits = graph_upstream(graph, answer->subject);
        answer->diagnosis = graph_diagnose(graph, answer->subject);
        break;
    case QUESTION_SLICE:
        answer->visits = graph_downstream(graph, answer->subject);
        break;
    case QUESTION_CRITICAL_PATH:
        answer->visits = graph_critical_path(graph, &answer->path_seconds);
        answer->run_seconds = graph_length(graph);
        break;
    }
}

static void write_answer(struct graph_sink *sink)
{
    const struct graph *graph = sink->graph;
    unsigned format = choose(graph_formats, sink->options->format);
    struct answer answer = {
        .graph = graph,
        .question = question_of(sink->options),
        .subject = graph_find(graph, subject_of(sink->options)),
        .withheld = graph->edges.count == 0,
    };

    if (subject_of(sink->options) && answer.subject == GRAPH_NONE)
        return;
    if (!answer.withheld)
        work_out(&answer);

    answer.included = memory_new(graph->calls.count + 1);
    memset(answer.included, answer.question == QUESTION_OVERVIEW, graph->calls.count);
    for (size_t index = 0; index < answer.visits.count; index++)
        answer.included[answer.visits.items[index].call] = true;

    if (sink->answered++ && writers[format] != answer_as_json)
        page_end_line(&sink->page);
    writers[format](&sink->page, &answer);
    page_flush(&sink->page);

    free(answer.included);
    free(answer.visits.items);
    failure_groups_free(&answer.groups);
}

static void end_run(struct graph_sink *sink)
{
    if (sink->graph && !error_is_set(sink->page.error)) {
        graph_finish(sink->graph);
        write_answer(sink);
    }

    graph_free(sink->graph);
    sink->graph = NULL;
}

static void put(struct sink *base, struct step *step)
{
    struct graph_sink *sink = (struct graph_sink *)base;

    if (step->type == STEP_RUN)
        end_run(sink);
    if (!sink->graph)
        sink->graph = graph_new((enum grade)choose(grade_names, sink->options->min_grade));

    if (!graph_take(sink->graph, step))
        error_set(sink->page.error,
                  "%s: the graph has more than %d calls, edges and effects; keep a part of the run "
                  "with mcpsift pick",
                  sink->graph->run, GRAPH_SIZE_LIMIT);
    if (step->type == STEP_END)
        end_run(sink);
}

static void close_sink(struct sink *base)
{
    struct graph_sink *sink = (struct graph_sink *)base;

    end_run(sink);
    if (subject_of(sink->options) && !sink->answered)
        error_set(sink->page.error,
                  "no call that does work has the number %ld; mcpsift show lists the numbers",
                  subject_of(sink->options));

    page_finish(&sink->page);
    free(sink);
}

struct sink *graph_sink_new(const struct graph_options *options, FILE *stream, struct error *error)
{
    struct graph_sink *sink = memory_new(sizeof *sink);

    sink->sink = (struct sink){.put = put, .close = close_sink};
    sink->options = options;
    sink->page = (struct page){.stream = stream, .error = error, .color = options->color};
    return &sink->sink;
}
