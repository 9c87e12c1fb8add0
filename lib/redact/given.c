#include "redact/given.h"

#include "base/unescape.h"
#include "redact/suspects.h"
#include "step/placeholder.h"
#include "step/servers.h"
#include "step/step.h"
#include "json/tree.h"

enum {
    NAME_LIMIT = 1000,
};

/* A note's kind goes into a placeholder, so it is one of ours. */
static const char *const kinds[] = {"authorization", "cookie", "key",    "password",
                                    "pin",           "token",  "secret", KIND_PRIVATE_KEY};

static struct secret *learn(struct given *given, struct bytes value, const char *kind)
{
    if (!value.size || suspects_is_common(value) || redact_settings_keep(given->settings, value) ||
        placeholder_in(value))
        return NULL;

    return secrets_add(given->secrets, value, kind, SECRET_SPREADS | SECRET_KNOWN);
}

static void learn_parts(struct given *given)
{
    for (size_t index = 0; index < given->parts.count; index++) {
        const struct secret_part *part = &given->parts.items[index];

        /* A key is found by its shape, and all keys begin alike. */
        if (strcmp(part->kind, KIND_PRIVATE_KEY) == 0)
            continue;

        learn(given, part->text, part->kind);
        if (unescape_layer(&given->scratch, part->text, ESCAPING_PERCENT))
            learn(given, buffer_bytes(&given->scratch), part->kind);
    }
    given->parts.count = 0;
}

static void take_command(struct given *given, const json_t *words)
{
    for (size_t index = 1; index < json_array_size(words); index++)
        parts_of_argument(&given->parts, tree_text(json_array_get(words, index - 1)),
                          tree_text(json_array_get(words, index)));

    learn_parts(given);
}

static void take_manifest(struct given *given, const json_t *manifest)
{
    struct bytes varied = tree_get_text(manifest, "varied");
    const char *name;
    json_t *value;

    TREE_EACH (given_name, json_object_get(json_object_get(manifest, "secrets"), "names")) {
        if (given->settings->names.count < NAME_LIMIT)
            table_put(&given->settings->names, tree_text(given_name));
    }

    json_object_foreach (json_object_get(manifest, "environment"), name, value)
        parts_of_variable(&given->parts, bytes_of(name), tree_text(value));

    parts_of_url(&given->parts, BYTES(""), tree_get_text(json_object_get(manifest, "http"), "url"));
    if (bytes_skip(&varied, "command:"))
        parts_of_argument(&given->parts, BYTES(""), varied);

    take_command(given, json_object_get(manifest, "command"));
    take_command(given, json_object_get(manifest, "reproduce"));
    take_command(given, json_object_get(json_object_get(manifest, "setup"), "command"));
}

static void set_context(struct given *given, const json_t *directories)
{
    if (given->context.policy)
        context_free(&given->context);
    context_begin(&given->context, given->policy, &(struct context_options){0}, directories);
}

static void take_run(struct given *given, struct step *step)
{
    json_t *run = step_to_tree(step);
    json_t *servers = servers_of(run);

    secrets_begin_run(given->secrets);
    set_context(given, json_object_get(json_object_get(run, "manifest"), "context"));
    TREE_EACH (server, servers)
        take_manifest(given, json_object_get(server, "manifest"));

    json_decref(servers);
    json_decref(run);
}

static const char *kind_of(const json_t *note)
{
    for (size_t index = 0; index < COUNT_OF(kinds); index++) {
        if (bytes_is(tree_get_text(note, "kind"), kinds[index]))
            return kinds[index];
    }

    return "secret";
}

static void take_note(struct given *given, const json_t *note)
{
    struct bytes source = tree_get_text(note, "source");
    struct bytes stand_in = tree_get_text(note, "stand_in");

    if (source.data && !(given->context.policy && context_holds_secrets(&given->context, source)))
        return;

    struct secret *secret = learn(given, tree_get_text(note, "value"), kind_of(note));

    if (secret && stand_in.size)
        secrets_stand_for(given->secrets, secret, stand_in);
}

void given_take(struct given *given, struct step *step)
{
    const struct process *process = step_process(step);
    json_t *tree = NULL;

    if (step->type == STEP_RUN)
        take_run(given, step);
    else if (step->type == STEP_CONTEXT)
        set_context(given, tree = step_to_tree(step));
    else if (step->type == STEP_PROCESS && (!process->parent || process->speaks))
        take_command(given, tree = tree_parse(process->argv));
    json_decref(tree);

    if (!step_has(step, "secrets"))
        return;

    tree = step_tree(step, "secrets");
    TREE_EACH (note, tree)
        take_note(given, note);
    json_decref(tree);
    step_remove(step, "secrets");
}

void given_free(struct given *given)
{
    if (given->context.policy)
        context_free(&given->context);
    free(given->parts.items);
    buffer_free(&given->scratch);
}
