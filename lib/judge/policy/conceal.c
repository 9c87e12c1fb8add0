#include "judge/policy/conceal.h"

struct collector {
    struct sink sink;
    json_t *names;
};

static void collect(struct sink *sink, struct step *step)
{
    if (step->type == STEP_EFFECT)
        json_array_append_new(((struct collector *)sink)->names, step_tree(step, "target"));
}

json_t *conceal_names(const struct compared_list *effects, redactor_maker *make_redactor,
                      const struct policy *policy, struct error *error)
{
    const struct options options = {0};
    struct collector collector = {.sink.put = collect, .names = json_array()};
    struct sink *redactor = make_redactor(&options, policy, &collector.sink, error);
    struct step step = {0};

    for (size_t index = 0; redactor && index < effects->count; index++) {
        const struct compared *effect = effects->items[index];

        step_begin(&step, STEP_EFFECT, BYTES(""));
        step_set_string(&step, "op", operation_names[effect->op]);
        step_set_text(&step, "target", effect->name.data ? effect->name : BYTES(""));

        /* A name that is looked up may itself be the bytes of a key. */
        if (effect->flows)
            step_set_json(&step, "carries", BYTES("[\"a file\"]"));
        sink_put(redactor, &step);
    }

    sink_close(redactor);
    step_free(&step);
    return collector.names;
}
