/* What was assumed, and what the recordings cannot show, in sentences. */
#include "report/model/builder.h"

enum {
    SKIPPED_SHOWN = 8,
};

/* `limits` is a set of sentences. */
static void add_limit(struct builder *builder, json_t *limits)
{
    struct bytes sentence = bytes_trim(buffer_bytes(&builder->text));

    if (sentence.size && !bytes_ends(sentence, "."))
        buffer_add_byte(&builder->text, '.');
    if (sentence.size)
        json_object_setn_new(limits, builder->text.data, builder->text.size, json_true());

    buffer_clear(&builder->text);
}

static void add_limit_if(struct builder *builder, json_t *limits, bool applies,
                         const char *sentence)
{
    buffer_add_string(&builder->text, applies ? sentence : "");
    add_limit(builder, limits);
}

static void add_run_limits(struct builder *builder, json_t *limits, size_t index)
{
    const struct compared_run *run = &builder->comparison->runs.items[index];
    struct bytes stopped = tree_get_text(builder_manifest(builder, index, "capture"), "stopped");
    size_t number;
    const json_t *assumed;

    json_array_foreach (json_object_get(run->end, "assumed"), number, assumed) {
        builder_write(builder, index, tree_text(assumed));
        add_limit(builder, limits);
    }

    if (json_array_size(json_object_get(run->begin, "skipped"))) {
        buffer_add_string(&builder->text, "Not read, since they are in no known format: ");
        wording_list(&builder->text, json_object_get(run->begin, "skipped"), SKIPPED_SHOWN);
    }
    add_limit(builder, limits);

    if (stopped.size)
        buffer_printf(&builder->text, "The recording ended early: %s", stopped.data);
    add_limit(builder, limits);

    add_limit_if(builder, limits, json_is_true(json_object_get(run->end, "joined")),
                 "Calls and effects come from separate logs and were joined by time and process "
                 "family, which is weaker than one trace that holds both.");
    add_limit_if(builder, limits,
                 json_is_true(json_object_get(builder_manifest(builder, index, "http"), "remote")),
                 "The server is remote, so its effects could not have been seen.");
    add_limit_if(builder, limits, json_is_true(json_object_get(run->begin, "digests_only")),
                 "Arguments and results were reduced to digests, so nothing that needs their text "
                 "was checked.");
}

/* Two transcripts can be equal by right. Two logs of processes cannot. */
static bool has_copied_run(const struct comparison *comparison)
{
    struct table digests = {0};
    bool found = false;

    for (size_t index = 0; index < comparison->runs.count && !found; index++) {
        const struct compared_run *run = &comparison->runs.items[index];
        const json_t *sources = json_object_get(run->end, "sources");

        /* A set-up, which all runs share, is read first. */
        struct bytes digest =
            tree_get_text(json_array_get(sources, json_array_size(sources) - 1), "digest");

        if (!digest.size || !compared_run_extent(run, ASPECT_PROCESS))
            continue;

        found = table_find(&digests, digest) != NULL;
        table_put(&digests, digest);
    }

    table_free(&digests, NULL);
    return found;
}

json_t *builder_list_limits(struct builder *builder)
{
    const struct comparison *comparison = builder->comparison;
    json_t *limits = json_object();
    json_t *sentences = json_array();
    const char *sentence;
    const json_t *value;

    for (size_t run = 0; run < comparison->runs.count; run++)
        add_run_limits(builder, limits, run);

    add_limit_if(
        builder, limits, builder->coverage.of[ASPECT_NETWORK] != EXTENT_NONE,
        "Data is followed from a sensitive file only as plain text, base64, base32, hex or URL "
        "encoding. Encrypted traffic cannot be checked this way.");
    add_limit_if(builder, limits, builder->phases[PHASE_INSTALL] != NULL,
                 "The set-up ran once, and every run started from its result.");
    add_limit_if(builder, limits, has_copied_run(comparison),
                 "One recording was given more than once, and each copy counts as a run.");
    add_limit_if(builder, limits, comparison->runs.count == 1,
                 "One run cannot show what happens only sometimes.");

    if (comparison_passed_call_limit(comparison))
        buffer_printf(&builder->text,
                      "Calls after the first %zu of a run are judged like the others, "
                      "but shown together by tool.",
                      comparison->options.call_limit);
    add_limit(builder, limits);

    add_limit_if(builder, limits, comparison_passed_other_limit(comparison),
                 "What is counted as \"further\" was judged, but was too much to list. "
                 "mcpsift effects and mcpsift check list it all.");
    add_limit_if(builder, limits, true,
                 "The report covers these calls with these arguments. The server may act otherwise "
                 "on other input.");

    json_object_foreach (limits, sentence, value)
        json_array_append_new(sentences, json_string(sentence));

    json_decref(limits);
    return sentences;
}
