/* A failed server's last words, and what the recorder advises. */
#include "report/sections.h"
#include "step/servers.h"

enum {
    ADVICE_LIMIT = 10,
};

static void add_last_words(struct builder *builder, size_t run, const json_t *manifest)
{
    json_t *lines = brief_last_words(manifest);

    if (json_array_size(lines))
        json_object_set_new(builder->report, "stderr",
                            comparison_normalise_tree(builder->comparison, run, lines));
    json_decref(lines);
}

/* Advice is not normalised: it names paths that the user has to type. `advice` is a set. */
static void gather_advice(json_t *advice, const json_t *ending)
{
    TREE_EACH (sentence, json_object_get(ending, "advice")) {
        if (json_string_length(sentence) && json_object_size(advice) < ADVICE_LIMIT)
            json_object_set(advice, json_string_value(sentence), sentence);
    }
}

/* The last words are of the first server that had a problem, or else of the first with any. */
static void build_ending(struct builder *builder)
{
    json_t *advice = json_object();
    bool has_problem = false;

    for (size_t run = 0; run < builder->comparison->runs.count; run++) {
        json_t *servers = servers_of(builder->comparison->runs.items[run].begin);

        for (size_t index = 0; index < json_array_size(servers); index++) {
            const json_t *manifest = json_object_get(json_array_get(servers, index), "manifest");
            const json_t *ending = json_object_get(manifest, "ending");
            bool is_first_problem = !has_problem && json_object_get(ending, "problem") &&
                                    json_object_get(ending, "stderr_tail");

            if (is_first_problem || !json_object_get(builder->report, "stderr"))
                add_last_words(builder, run, manifest);

            has_problem |= is_first_problem;
            gather_advice(advice, ending);
        }
        json_decref(servers);
    }

    if (json_object_size(advice))
        json_object_set_new(builder->report, "advice", builder_list_set(json_incref(advice)));
    json_decref(advice);
}

static void write_stderr(struct layout *layout)
{
    layout_lines(layout, &(struct element){.kind = ELEMENT_QUOTE},
                 json_object_get(layout->report, "stderr"));
}

static void write_advice(struct layout *layout)
{
    layout_lines(layout, &(struct element){ELEMENT_ITEM, .label = BYTES("Next")},
                 json_object_get(layout->report, "advice"));
}

const struct section stderr_section = {"stderr", "End of standard error", build_ending,
                                       write_stderr, false};
const struct section advice_section = {"advice", "What may help", NULL, write_advice, false};
