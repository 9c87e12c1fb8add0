#include "seal/extract.h"

#include "step/brief.h"
#include "step/vocabulary.h"

/* A result is often a file's contents. Its digest and a failure's first line stay. */
static void drop_result(struct step *call)
{
    if (outcome_is_failure(vocabulary_find(outcome_names, step_text(call, "outcome")))) {
        struct buffer line = {0};

        brief_failure(&line, call);
        if (line.size)
            step_set_text(call, "failure", buffer_bytes(&line));
        buffer_free(&line);
    }

    step_remove(call, "result");
    step_remove(call, "error");
}

static void extract_put(struct sink *sink, struct step *step)
{
    struct extract *extract = (struct extract *)sink;

    if (step->type == STEP_RUN && !extract->with_results) {
        step_set_boolean(step, "results_dropped", true);
    } else if (step->type == STEP_CONTEXT) {
        json_decref(extract->context);
        extract->context = step_to_tree(step);
    } else if (step->type == STEP_END) {
        json_t *sources = step_tree(step, "sources");

        json_array_extend(extract->recordings, sources);
        json_decref(sources);
    } else if (step->type == STEP_CALL && !extract->with_results) {
        drop_result(step);
    } else if (step->type == STEP_NOTIFY && !extract->with_results) {
        step_remove(step, "params");
    }

    sink_put(sink->next, step);
}

void extract_begin(struct extract *extract, bool with_results, struct sink *next)
{
    *extract = (struct extract){
        .sink = {.put = extract_put, .next = next},
        .with_results = with_results,
        .recordings = json_array(),
    };
}
