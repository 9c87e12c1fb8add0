#include "seal/extract.h"

#include "judge/compare/values.h"
#include "step/brief.h"
#include "step/step.h"

/* A result is often a file's contents. Its digest and the line that says why it failed stay. */
static void drop_result(struct step *call)
{
    if (outcome_is_failure(step_call(call)->outcome)) {
        struct buffer line = {0};

        brief_failure(&line, call);
        if (line.size)
            step_set_text(call, "failure", buffer_bytes(&line));
        buffer_free(&line);
    }

    step_remove(call, "result");
    step_remove(call, "error");
}

static void drop_contents(struct step *step)
{
    if (step->type == STEP_RUN)
        step_set_boolean(step, "results_dropped", true);
    else if (step->type == STEP_CALL)
        drop_result(step);
    else if (step->type == STEP_NOTIFY)
        step_remove(step, "params");
    else if (step->type == STEP_GAP)
        step_remove(step, "payload"); /* it may be a result that was cut or had no request */
}

static void take_notes(struct extract *extract, const struct step *step)
{
    if (step->type == STEP_RUN) {
        json_decref(extract->exe);
        extract->exe = step_tree(step, "exe");
    } else if (step->type == STEP_CONTEXT) {
        json_decref(extract->context);
        extract->context = step_to_tree(step);
    } else if (step->type == STEP_END) {
        json_t *sources = step_tree(step, "sources");

        json_array_extend(extract->recordings, sources);
        json_decref(sources);
    }
}

static void extract_put(struct sink *sink, struct step *step)
{
    struct extract *extract = (struct extract *)sink;

    take_notes(extract, step);
    places_take(extract->places, step);
    if (!extract->with_results && step->type == STEP_CALL)
        values_note_meaning(extract->values, extract->places, step);
    if (!extract->with_results)
        drop_contents(step);
    if (sink->next)
        sink_put(sink->next, step);
}

void extract_begin(struct extract *extract, bool with_results, struct sink *next)
{
    *extract = (struct extract){
        .sink = {.put = extract_put, .next = next},
        .with_results = with_results,
        .places = places_new(),
        .values = values_new(false),
        .recordings = json_array(),
    };
}

void extract_free(struct extract *extract)
{
    places_free(extract->places);
    values_free(extract->values);
    json_decref(extract->recordings);
    json_decref(extract->context);
    json_decref(extract->exe);
}
