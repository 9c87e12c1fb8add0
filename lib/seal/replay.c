/* Makes the steps again as `seal` did, and compares each with the next line of the sealed ones. */
#include <stdlib.h>

#include "mcpsift/pipeline.h"
#include "seal/evidence.h"
#include "seal/verifier.h"
#include "step/placeholder.h"
#include "step/step.h"

/* Steps are compared less what depends on who made them: names of files, and placeholders. */

/* These name files, or count and describe placeholders. */
static const char *const ignored_fields[] = {
    "run", "skipped", "merged", "unread", "policy", "redacted", "redaction", NULL,
};

/* In what was recorded, a key such as `created_at` is no place in a file. */
static const char *const recorded_fields[] = {
    "arguments",     "params",      "result",       "error",    "meta", "input_schema",
    "output_schema", "annotations", "capabilities", "manifest", NULL,
};

static void add_masked(struct buffer *out, struct bytes text)
{
    for (struct bytes found; (found = placeholder_find(text)).data;) {
        buffer_add(out, bytes_between(text.data, placeholder_mark(found).data));
        text = bytes_from(text, (size_t)(found.data - text.data) + found.size - 1);
    }

    buffer_add(out, text);
}

/* Of FILE:LINE, only the line. */
static struct bytes without_file(struct bytes place)
{
    while (bytes_contains(place, ":"))
        bytes_cut(&place, ':');

    return place;
}

static void add_member(struct buffer *out, struct bytes name, const struct wire *value,
                       bool in_source)
{
    struct bytes json = wire_source(value);

    buffer_add_byte(out, '"');
    buffer_add(out, name);
    buffer_add_string(out, "\":");

    if (in_source && bytes_is(name, "name"))
        return;

    if (value->type == WIRE_STRING && (bytes_is(name, "at") || bytes_ends(name, "_at"))) {
        buffer_add(out, without_file(json));
        return;
    }

    if (value->type < WIRE_ARRAY || bytes_among(name, recorded_fields)) {
        add_masked(out, json);
        return;
    }

    buffer_add_byte(out, value->data[0]);
    WIRE_EACH_ELEMENT (element, value)
        add_member(out, BYTES(""), element, bytes_is(name, "sources"));
    WIRE_EACH_MEMBER (key, value)
        add_member(out, wire_inside(key), key + 1, in_source);
    buffer_add_byte(out, value->data[value->size - 1]);
}

/* Replaces `out` with text that is only for comparing. */
static void essence_write(struct buffer *out, const struct step *step, struct wire_scanner *scanner)
{
    buffer_clear(out);

    STEP_EACH_FIELD (field, step) {
        const struct wire *value = wire_parse(scanner, field->json);

        if (value && !bytes_among(field->name, ignored_fields))
            add_member(out, field->name, value, false);
    }
}

/* The replay */

struct replay {
    struct sink sink;
    FILE *sealed;
    size_t line_number;
    bool differs;

    char *line;
    size_t line_capacity;
    struct wire_scanner line_scanner;
    struct wire_scanner field_scanner;
    struct step step;
    struct buffer theirs;
    struct buffer ours;
};

static bool take_sealed_step(struct replay *replay)
{
    ssize_t size = getline(&replay->line, &replay->line_capacity, replay->sealed);

    replay->line_number++;
    return size > 0 &&
           step_from_wire(&replay->step, wire_parse(&replay->line_scanner,
                                                    (struct bytes){replay->line, (size_t)size}));
}

static void replay_put(struct sink *sink, struct step *step)
{
    struct replay *replay = (struct replay *)sink;

    replay->differs = replay->differs || !take_sealed_step(replay);
    if (replay->differs)
        return;

    essence_write(&replay->theirs, &replay->step, &replay->field_scanner);
    essence_write(&replay->ours, step, &replay->field_scanner);
    replay->differs = !bytes_equal(buffer_bytes(&replay->theirs), buffer_bytes(&replay->ours));
}

static void replay_free(struct replay *replay)
{
    fclose(replay->sealed);
    free(replay->line);
    wire_scanner_free(&replay->line_scanner);
    wire_scanner_free(&replay->field_scanner);
    step_free(&replay->step);
    buffer_free(&replay->theirs);
    buffer_free(&replay->ours);
}

static void compare(struct verifier *verifier, const struct options *options, bool with_results,
                    const struct words *recordings)
{
    const char *path = bundle_path(&verifier->bundle, BUNDLE_STEPS);
    struct replay replay = {.sink = {.put = replay_put}, .sealed = fopen(path, "r")};
    struct extract extract;

    if (!replay.sealed) {
        error_set_system(verifier->error, "%s", path);
        return;
    }

    extract_begin(&extract, with_results, &replay.sink);
    pipeline_run(options, recordings, REPORT_STAGES, &extract.sink, verifier->error);

    if (replay.differs || take_sealed_step(&replay) || !feof(replay.sealed))
        proof_add(&verifier->proof, PROOF_FAILED,
                  "From line %zu, " BUNDLE_STEPS " is not what these recordings give. They must "
                  "be all that were sealed, in the same order.",
                  replay.line_number);
    else
        proof_add(&verifier->proof, PROOF_PROVED,
                  BUNDLE_STEPS " is what the recordings give, but for the names of files and the "
                               "numbers in placeholders.");

    extract_free(&extract);
    replay_free(&replay);
}

void replay_check(struct verifier *verifier, const struct options *given,
                  const struct words *recordings)
{
    const json_t *recipe = json_object_get(verifier->manifest, "options");
    struct options options = *given;

    if (!options.context.policy && json_is_true(json_object_get(recipe, "policy_redacted")))
        error_set(verifier->error, "the bundle holds its policy with secrets or patterns left out; "
                                   "give the whole one with --policy");
    else if (!options.context.policy && table_find(&verifier->sums, BYTES(BUNDLE_POLICY)))
        options.context.policy = bundle_path(&verifier->bundle, BUNDLE_POLICY);

    /* Any key gives placeholders of the signer's size, so that text is cut at the same places. */
    if (bytes_is(tree_get_text(recipe, "redaction"), "keyed"))
        options.redact.key = bundle_path(&verifier->bundle, BUNDLE_SUMS);

    if (recipe_read(recipe, &options, verifier->error))
        compare(verifier, &options, json_is_true(json_object_get(recipe, "with_results")),
                recordings);

    if (!given->context.expected_hosts.count)
        free(options.context.expected_hosts.items);
}
